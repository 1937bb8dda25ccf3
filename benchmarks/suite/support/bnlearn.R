# Rscript bnlearn.R TABLE SEARCH SCORE RESTARTS MOST_RUNS ENOUGH_SECONDS
# Prints the least processor time of a few searches, then an arc a line.
suppressMessages(library(bnlearn))
arguments <- commandArgs(trailingOnly = TRUE)
frame <- read.csv(arguments[1], colClasses = "factor")
numbers <- as.numeric(arguments[4:6])
settings <- c(list(frame, score = arguments[3]), if (numbers[1] > 0) list(restart = numbers[1], perturb = 20))

times <- c()
while (length(times) < numbers[2] && sum(times) <= numbers[3]) {
  set.seed(1)
  spent <- system.time(graph <- do.call(arguments[2], settings))
  times <- c(times, spent[["user.self"]] + spent[["sys.self"]])
}
writeLines(c(format(min(times)), paste(arcs(graph)[, "from"], arcs(graph)[, "to"])))
