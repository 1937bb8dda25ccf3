"""Run fastbn and other libraries on the same tables, and write the comparison page and its plot.

Runs that are already saved are not repeated. The page shows every saved run, chosen now or not.
"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path

from benchmarks.cases import CASES, LARGE, OBSERVED, SMALL
from benchmarks.peers.page import page, summary
from benchmarks.peers.plot import plot
from benchmarks.peers.runs import LEARNERS, Sheet
from benchmarks.suite.support.learners import OURS, Learner
from benchmarks.suite.support.rivals import RIVALS, Bnlearn
from fastbn.output import replacing

ROOT = Path(__file__).parents[2]
PLOT = "images/comparison.png"
GROUPS = {"small": SMALL, "large": LARGE, "observed": OBSERVED, "fastbn": OURS, "peers": RIVALS}
# Elsewhere these would mostly wait for the timeout.
ONLY_ON = {
    "pgmpy": [*SMALL, "nltcs"],
    "bnlearn-restarts": [*SMALL, "nltcs"],
    "annealing-random": [*SMALL],
    "benedict-dsep": [*SMALL, "andes", "alarm-1m"],
    "pc": [*SMALL, "andes", "alarm-1m", "nltcs"],
}


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    for option, names in [
        ("--cases", [*CASES, "small", "large", "observed"]),
        ("--learners", [*LEARNERS, "fastbn", "peers"]),
    ]:
        add(option, nargs="*", choices=names, metavar="NAME", help=f"{', '.join(names)}; by default all")
    add("--networks", type=Path, metavar="DIR", help="holds hailfinder, andes, pigs and link as .bif[.gz]")
    add("--tables", type=Path, metavar="DIR", help="holds NAME.train.data[.gz] and NAME.test.data[.gz]")
    add("--rscript", default="Rscript", metavar="PATH", help="the Rscript that has bnlearn")
    add("--timeout", type=float, default=150, metavar="S", help="for a learner on a table (default: 150)")
    add("--redo", action="store_true", help="repeat the chosen runs even if they are saved")
    add("--slow", action="store_true", help="run the slowest learners on the largest tables too")
    add("--seed", type=int, default=1, help="of the samples and the columns' names (default: 1)")
    add("--results", type=Path, default=ROOT / ".benchmarks/peers", metavar="DIR", help="keeps the runs")
    add("--docs", type=Path, default=ROOT / "docs", metavar="DIR", help="gets the page and the plot")
    return parser.parse_args()


def chosen(names: list[str] | None, known: list[str]) -> list[str]:
    wanted = known if names is None else [member for name in names for member in GROUPS.get(name, [name])]
    return [name for name in known if name in wanted]


def installed(options: argparse.Namespace) -> dict[str, Learner]:
    learners = {}
    for name in chosen(options.learners, list(LEARNERS)):
        learner = LEARNERS[name]
        if isinstance(learner, Bnlearn):
            learner = replace(learner, rscript=options.rscript)
        if learner.version():
            learners[name] = learner
        else:
            print(f"Skipping {learner.label}: {learner.package} is not installed.")
    return learners


def run_all(options: argparse.Namespace) -> int:
    """Make the runs that are missing, and return how many failed."""
    options.results.mkdir(parents=True, exist_ok=True)
    learners, failures = installed(options), 0
    for case in chosen(options.cases, list(CASES)) if learners else []:
        try:
            problem = CASES[case].load(options.networks, options.tables, options.seed)
        except FileNotFoundError as error:
            print(f"Skipping {CASES[case].label}: {error}.")
            continue
        sheet = Sheet(options.results / f"{case}.json", problem, options.seed)
        for name, learner in learners.items():
            suits = problem.truth is not None or not learner.ordered
            quick = case in ONLY_ON.get(name, CASES)
            if suits and (quick or options.slow) and (options.redo or not sheet.has(name, options.timeout)):
                run = sheet.run(name, learner, options.timeout)
                failures += "error" in run
                print(
                    f"{CASES[case].label}, {learner.label}: {summary(run)}", run.get("error", ""), flush=True
                )
    return failures


def main() -> None:
    options = parse()
    failures = run_all(options)
    files = {case: options.results / f"{case}.json" for case in CASES}
    sheets = {case: json.loads(path.read_text()) for case, path in files.items() if path.exists()}
    if not sheets:
        sys.exit("nothing has been run, so no page is written")
    (options.docs / PLOT).parent.mkdir(parents=True, exist_ok=True)
    with replacing(options.docs / PLOT) as draft:
        plot(sheets).savefig(draft, dpi=110)
    with replacing(options.docs / "comparison.md") as draft:
        draft.write_text("\n".join(page(sheets, PLOT)) + "\n", encoding="utf-8")
    print(f"Wrote {options.docs / 'comparison.md'} and {options.docs / PLOT}.")
    sys.exit(f"failed runs: {failures}" if failures else 0)


if __name__ == "__main__":
    main()
