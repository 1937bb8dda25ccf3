"""Repeat both papers' experiments and rewrite the tables of docs/papers.md, leaving its text alone."""

import argparse
import re
from pathlib import Path

from benchmarks.papers import experiments, tables
from fastbn.output import replacing

PAGE = Path(__file__).parents[2] / "docs" / "papers.md"
SAMPLES, QUICK_SAMPLES = 20, 2
PLACE = re.compile(r"^<!-- table: (\S+) -->\n.*?^<!-- end -->$", re.DOTALL | re.MULTILINE)


def all_tables(samples):
    """Each table by the name of its place in the page."""
    benedict = experiments.benedict(samples)
    annealing = {network: experiments.annealing(network, samples) for network in experiments.ANNEALING_ROWS}
    return {
        "stopping-rules": tables.stopping_rules(benedict),
        "separators": tables.separators(benedict),
        "separator-pairs": tables.separator_pairs(benedict),
        "sample-sizes": tables.sample_sizes(benedict),
        "true-graphs": tables.true_graphs(annealing),
        **{network: tables.annealing(runs) for network, runs in annealing.items()},
    }


def filled(page, by_name):
    """The page with these tables in their places."""
    if sorted(places := PLACE.findall(page)) != sorted(by_name):
        raise SystemExit(f"{PAGE.name} has places for {places}, but the tables are {list(by_name)}")
    return PLACE.sub(lambda place: f"<!-- table: {place[1]} -->\n\n{by_name[place[1]]}\n\n<!-- end -->", page)


def main():
    parser = argparse.ArgumentParser(prog="python -m benchmarks.papers", description=__doc__)
    parser.add_argument(
        "--quick", action="store_true", help=f"use {QUICK_SAMPLES} samples, not {SAMPLES}, and only print"
    )
    quick = parser.parse_args().quick
    by_name = all_tables(QUICK_SAMPLES if quick else SAMPLES)
    print(*(f"{name}\n\n{table}\n" for name, table in by_name.items()), sep="\n")
    page = filled(PAGE.read_text(encoding="utf-8"), by_name)
    if not quick:
        with replacing(PAGE) as draft:
            draft.write_text(page, encoding="utf-8")


if __name__ == "__main__":
    main()
