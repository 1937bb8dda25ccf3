"""Running a built-in method's driver: for `learn`, or for a method that needs an order first."""

from dataclasses import replace
from importlib import import_module

from fastbn.search.order_search.settings import OrderSearch
from fastbn.search.rules import topological_order
from fastbn.search.run import Found, Run
from fastbn.search.settings import Method

SEEN_ROWS_NOTE = (
    "Each test took the rows in which all its columns are seen, which assumes that gaps fall at random."
)


def drive(run: Run, method: Method) -> Found:
    """Run the method, on completions of the table if it needs them, and count the tables that it takes."""
    if run.data.has_unknown and method.unknown_cells == "em":
        from fastbn.search.structural_em.driver import with_gaps

        return with_gaps(run, method, drive)
    module, _, function = method.driver.rpartition(".")
    engine = run.data.prepare(run.workers.threads)
    counted = engine.tables_counted
    found = getattr(import_module(f"fastbn.search.{module}"), function)(run, method)
    run.work["tables"] += engine.tables_counted - counted
    if run.data.has_unknown:
        run.notes.append(SEEN_ROWS_NOTE)
    return found


def ensure_order(run: Run) -> None:
    """Give the run an order of the graph that order search finds, unless it has one."""
    if run.rules.order is not None:
        return
    # The method that asked keeps half of the time, and counts the tables of its own engine.
    engine, inner = run.data.prepare(run.workers.threads), replace(run, steps={}, notes=[])
    counted = engine.tables_counted
    with run.until_time_limit(0.5):
        found = drive(inner, OrderSearch())
    run.work["tables"] -= engine.tables_counted - counted
    run.rules, run.stopped = run.rules.under(topological_order(found.parents, run.rules.tiers)), inner.stopped
    run.notes.append("No order was given, so the order was taken from the graph that order search found.")
