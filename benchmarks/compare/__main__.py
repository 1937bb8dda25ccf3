"""Compare two commits' time, work, memory and graphs. Exit with 1 if any is worse, and 2 on an error."""

import argparse

from benchmarks.commits import ROOT, source_of
from benchmarks.compare.changes import Change, changes
from benchmarks.compare.probes import NAMES
from benchmarks.isolation import Failed


def line(change: Change) -> str:
    old, new = (f"{value:.3g}" if change.measure == "seconds" else f"{value:,}" for value in change[2:])
    share = f" ({change.new / change.old - 1:+.1%})" if change.old else ""
    return f"{'WORSE ' if change.worse else 'better'}  {change.name}, {change.measure}: {old} -> {new}{share}"


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.compare", description=__doc__)
    parser.add_argument("old", help="a commit")
    parser.add_argument("new", nargs="?", help="another; by default the files as they are now")
    parser.add_argument(
        "--only", nargs="+", choices=NAMES, default=NAMES, metavar="NAME", help=", ".join(NAMES)
    )
    options = parser.parse_args()
    try:
        sources = source_of(options.old), source_of(options.new) if options.new else ROOT
    except LookupError as error:
        parser.error(str(error))
    worse = 0
    try:
        for change in changes(*sources, options.only):
            print(line(change), flush=True)
            worse += change.worse
    except Failed as error:
        parser.exit(2, f"a benchmark failed: {error}\n")
    print(f"Figures that are worse: {worse}." if worse else "Nothing is worse.")
    parser.exit(bool(worse))


if __name__ == "__main__":
    main()
