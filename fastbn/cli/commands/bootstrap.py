"""`fastbn bootstrap`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from fastbn.cli.console import counted, progress_bar, show, show_json, show_table
from fastbn.cli.outputs import check_output, with_gzip
from fastbn.cli.search_options import SearchOptions
from fastbn.cli.table_options import TableOptions
from fastbn.display.drawing import PICTURE_EXTENSIONS, draw
from fastbn.errors import InputError, check_number, import_extra
from fastbn.graph.arc_list import arc_list_text
from fastbn.graph.dag import Dag
from fastbn.graph.files import GRAPH_EXTENSIONS, NETWORK_EXTENSIONS, extension, write_lines
from fastbn.search.methods import method_name
from fastbn.study.jobs.cluster import dask_executor

if TYPE_CHECKING:
    from fastbn.data.dataset import Dataset
    from fastbn.study.consensus import Bootstrap


def bootstrap(
    data: Path,
    /,
    *,
    replicates: int = 200,
    threshold: float | None = None,
    output: Annotated[tuple[Path, ...], Parameter(alias="-o", metavar="FILE")] = (),
    strengths: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    seed: int = 0,
    threads: int | None = None,
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    json: Annotated[bool, Parameter(negative=())] = False,
    search: SearchOptions | None = None,
    table: TableOptions | None = None,
) -> None:
    """Measure how far each arc can be trusted, by learning again from resampled rows.

    Args:
        data: The table, or - for standard input.
        replicates: How many resamples to learn from.
        threshold: The least strength of an arc of the consensus, from 0 to 1. Default: estimated.
        output: A file for the consensus; repeat for several. .bif, .xml, .net and .xdsl hold a fitted
            network, .json, .csv and .dot the graph, and .svg, .png and .pdf a drawing with the strengths.
        strengths: A .csv file for the strength and direction of every arc that was ever learned.
        seed: The seed of the resamples and the searches.
        threads: How many threads to use. Default: one for each core.
        scheduler: Run on the workers of this Dask scheduler, such as tcp://host:8786.
        json: Print one JSON object instead of text.
    """
    search, table = search or SearchOptions(), table or TableOptions()
    if threads is not None and scheduler is not None:
        raise InputError("give either --threads or --scheduler, not both")
    if threshold is not None:
        check_number("--threshold", threshold, 0, 1, closed=True)
    _check_outputs(output, strengths, [data, *search.files])

    with nullcontext() if scheduler is None else dask_executor(scheduler) as executor:
        dataset, method, constraints = search.prepare(table, data)
        from fastbn.study.bootstrap import driver as bootstrapping

        with progress_bar() as update:
            found = bootstrapping.bootstrap(
                dataset,
                method,
                replicates,
                executor,
                constraints=constraints,
                seed=seed,
                threads=threads,
                progress=lambda progress: update(progress.stage, progress.fraction),
            )
    cut = found.threshold if threshold is None else threshold
    consensus = found.consensus(cut)
    # Files come first, so that a closed pipe loses none; the answer is printed even if one fails.
    try:
        if strengths is not None:
            _write_strengths(found, strengths)
        for path in output:
            _write_consensus(consensus, found, dataset, path)
    finally:
        if json:
            answer = {
                "nodes": found.nodes,
                "arcs": consensus.arcs,
                "method": method_name(method),
                "seed": seed,
            }
            rows = found.strengths.to_dict("records")
            show_json(answer | {"replicates": replicates, "threshold": cut, "strengths": rows})
        else:
            _show(found, consensus, f"{cut:.3g} ({'estimated' if threshold is None else 'given'})")


def _check_outputs(outputs: tuple[Path, ...], strengths: Path | None, inputs: list[Path]) -> None:
    for path in outputs:
        check_output(path, [*with_gzip(NETWORK_EXTENSIONS + GRAPH_EXTENSIONS), *PICTURE_EXTENSIONS], inputs)
        if extension(path) in PICTURE_EXTENSIONS:
            import_extra("pygraphviz", "plot")
    if strengths is not None:
        check_output(strengths, with_gzip([".csv"]), inputs)
        if strengths.resolve() in [path.resolve() for path in outputs]:
            raise InputError(
                f"{strengths} is given for both the strengths and the consensus; choose two names"
            )


def _write_strengths(found: "Bootstrap", path: Path) -> None:
    lines = [",".join(found.strengths.columns)]
    for parent, child, strength, direction in found.strengths.itertuples(index=False):
        # An arc list's own row, in which no name can act as a spreadsheet's formula.
        names = arc_list_text(Dag([parent, child], [(parent, child)]), ",").partition("\n")[2]
        lines.append(f"{names},{strength:.6g},{direction:.6g}")
    write_lines(path, lines)


def _write_consensus(consensus: Dag, found: "Bootstrap", dataset: "Dataset", path: Path) -> None:
    if extension(path) in PICTURE_EXTENSIONS:
        draw(consensus, path, strengths=found)
    elif extension(path) in NETWORK_EXTENSIONS:
        from fastbn.network.fitting import fit

        fit(consensus, dataset).save(path)
    else:
        consensus.save(path)


def _show(found: "Bootstrap", consensus: Dag, threshold: str) -> None:
    arcs = set(consensus.arcs)
    rows = []
    for parent, child, strength, direction in found.strengths.itertuples(index=False):
        if (parent, child) in arcs:
            rows.append([f"{parent} -> {child}", f"{strength:.3f}", f"{direction:.3f}"])
        elif (child, parent) in arcs:
            rows.append([f"{child} -> {parent}", f"{strength:.3f}", f"{1 - direction:.3f}"])
    if rows:
        show_table(["arc", "strength", "direction"], rows)
        show()
    show(
        f"{counted(len(arcs), 'arc')} in the consensus of {counted(found.replicates, 'replicate')}, "
        f"at the threshold {threshold}; {counted(len(found.strengths) - len(rows), 'other pair')} left out"
    )
