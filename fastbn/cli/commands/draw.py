"""`fastbn draw`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from fastbn.cli.console import compiling_notice
from fastbn.cli.outputs import check_output
from fastbn.cli.small_files import read_arc_values
from fastbn.cli.table_options import TableOptions
from fastbn.display import drawing
from fastbn.errors import InputError
from fastbn.graph.dag import as_dag


def draw(
    graph: Path,
    /,
    *,
    output: Annotated[Path, Parameter(alias="-o", metavar="FILE")],
    truth: Annotated[Path | None, Parameter(metavar="NETWORK")] = None,
    cpdag: Annotated[bool, Parameter(negative=())] = False,
    strengths: Annotated[Path | None, Parameter(metavar="FILE")] = None,
    data: Annotated[Path | None, Parameter(metavar="TABLE")] = None,
    horizontal: Annotated[bool | None, Parameter(negative="--vertical")] = None,
    table: TableOptions | None = None,
) -> None:
    """Draw a graph as SVG, PNG or PDF.

    Args:
        graph: A graph, result or network file, or a bundled network's name.
        output: The .svg, .png or .pdf file to write.
        truth: The true network's name or file. Arcs are marked as added, missing or reversed.
        cpdag: Draw the equivalence class, in which arcs that could point either way have no head.
        strengths: Weight the arcs by a CSV file with the columns parent, child and strength.
        data: Weight the arcs by the BIC that is lost on this table if each is removed.
        horizontal: Whether arcs run from left to right or downwards. Default: whichever is more compact.
    """
    check_output(output, drawing.PICTURE_EXTENSIONS, [graph, truth, strengths, data])
    if strengths is not None and data is not None:
        raise InputError("--strengths and --data both set the arcs' widths; keep one")
    from fastbn.network.files import load_any, load_graph

    loaded = load_any(graph)
    true_graph = None if truth is None else load_graph(truth)
    weights: Any = None
    if strengths is not None:
        weights = {(parent, child): value for parent, child, value in read_arc_values(strengths, "strength")}
    if data is not None:
        from fastbn.cli.inputs import read_data_for
        from fastbn.stats.scores import arc_losses

        with compiling_notice(watch=True):
            weights = arc_losses(loaded, read_data_for(loaded, table, data))
    shown = getattr(loaded, "pattern", None) or (as_dag(loaded).cpdag() if cpdag else loaded)
    drawing.draw(shown, output, truth=true_graph, strengths=weights, horizontal=horizontal)
