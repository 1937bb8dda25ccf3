# Rscript record.R PREFIX, in the folder that record.py fills. The values here are from bnlearn 5.1.
suppressMessages(library(bnlearn))
prefix <- commandArgs(trailingOnly = TRUE)[1]
frame <- read.csv("table.csv", colClasses = "factor", na.strings = "")

save <- function(rows, part) write.csv(rows, paste0(prefix, "-", part, ".csv"), row.names = FALSE, quote = FALSE)
answers <- function(file, answer) {
  lines <- readLines(file)
  data.frame(nodes = lines, do.call(rbind, lapply(strsplit(lines, " "), answer)), check.names = FALSE)
}

save(answers("families.txt", function(nodes) {
  graph <- empty.graph(names(frame))
  if (length(nodes) > 1) parents(graph, nodes[1]) <- nodes[-1]
  own <- function(type, ...) score(graph, frame, type, ..., by.node = TRUE)[[nodes[1]]]
  c(loglik = own("loglik"), bic = own("bic"), aic = own("aic"), k2 = own("k2"),
    bdeu = own("bde", iss = 1), bdeu10 = own("bde", iss = 10))
}), "families")

save(answers("tests.txt", function(nodes) {
  figures <- function(test) {
    given <- if (length(nodes) > 2) list(z = nodes[-(1:2)])
    found <- do.call(ci.test, c(list(x = nodes[1], y = nodes[2], data = frame, test = test), given))
    c(statistic = found$statistic[[1]], df = found$parameter[[1]], p_value = found$p.value)
  }
  c(full = figures("mi"), adjusted = figures("mi-adf"))
}), "tests")

truth <- empty.graph(names(frame))
arcs(truth) <- as.matrix(read.csv("arcs.csv"))
save(arcs(cpdag(truth)), "cpdag")

# Both break ties by the order of the columns, where fastbn goes by their names.
by_name <- frame[sort(names(frame), method = "radix")]
save(arcs(tree.bayes(by_name, tail(names(by_name), 1))), "tan")
save(arcs(mmpc(by_name)), "mmpc")
