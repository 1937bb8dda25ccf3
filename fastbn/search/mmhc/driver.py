"""Max-min hill climbing (Tsamardinos, Brown and Aliferis 2006)."""

from fastbn.search.hill_climb.driver import hill_climb
from fastbn.search.hill_climb.settings import Tabu
from fastbn.search.mmhc.neighbours import max_min_pairs
from fastbn.search.mmhc.settings import MMHC
from fastbn.search.run import Found, Run


def mmhc(run: Run, method: MMHC) -> Found:
    """Find which pairs may be adjacent by tests, then search among their arcs by score."""
    rules, run.rules = run.rules, run.rules.within(*max_min_pairs(run, method))
    if run.start is not None:
        run.start = [
            [
                parent
                for parent in members
                if parent in rules.required[child] or run.rules.allows(parent, child)
            ]
            for child, members in enumerate(run.start)
        ]
    found = hill_climb(run, Tabu(method.score))
    run.rules = rules
    return found
