"""`fastbn benchmark`."""

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from fastbn.cli.console import counted, progress_bar, say, show, show_table
from fastbn.cli.outputs import check_output
from fastbn.display.drawing import PICTURE_EXTENSIONS
from fastbn.errors import InputError, import_extra
from fastbn.study.jobs.cluster import dask_executor

if TYPE_CHECKING:
    import pandas as pd

# The figures of the summary, with their headings and formats.
_SHOWN = {
    "seconds": ("seconds", "#.3g"),
    "hamming": ("hamming", ".1f"),
    "cpdag_shd": ("cpdag_shd", ".1f"),
    "bic": ("bic", ",.0f"),
    "held_out_log_likelihood": ("held-out", ".3f"),
}


def benchmark(
    grid: Path,
    /,
    *,
    output: Annotated[Path | None, Parameter(alias="-o", metavar="FILE")] = None,
    workers: int | None = None,
    scheduler: Annotated[str | None, Parameter(metavar="ADDRESS")] = None,
    plot: Annotated[Path | None, Parameter(metavar="FILE")] = None,
) -> None:
    """Run a grid of networks, sizes, seeds and methods.

    Args:
        grid: A TOML file with the lists networks, rows, seeds and methods.
        output: The file to which each run is added as a line of JSON. Runs that it holds are not repeated.
        workers: How many local processes to use. Default: one for each core.
        scheduler: Run on the workers of this Dask scheduler, such as tcp://host:8786.
        plot: An .svg, .png or .pdf file for plots of error and time against rows.
    """
    if workers is not None and scheduler is not None:
        raise InputError("give either --workers or --scheduler, not both")
    if plot is not None:
        check_output(plot, PICTURE_EXTENSIONS, [grid])
        if output is not None and output.resolve() == plot.resolve():
            raise InputError(f"the plot would overwrite the results in {output}; choose another name")
        import_extra("matplotlib", "plot")

    with (
        nullcontext() if scheduler is None else dask_executor(scheduler) as executor,
        progress_bar() as update,
    ):
        from fastbn.study.grids import benchmarking

        runs = benchmarking.benchmark(
            grid, output, executor, workers=workers, progress=lambda p: update(p.stage, p.fraction)
        )
    failed = runs[runs["error"].notna()]
    for label, errors in failed.groupby("label", sort=False)["error"]:
        say(f"warning: {counted(len(errors), 'run')} of {label} failed, the first with {errors.iloc[0]}")
    _show_summary(runs)
    show()
    place = "not saved, as there was no --output" if output is None else f"in {output}"
    show(f"{counted(len(runs), 'run')}, {len(failed):,} failed, {place}")
    if plot is not None:
        from fastbn.display.plots import plot_benchmark

        plot_benchmark(runs, plot)


def _show_summary(runs: "pd.DataFrame") -> None:
    """For each network, size and method, the mean and standard deviation over the seeds that succeeded."""
    shown = {name: look for name, look in _SHOWN.items() if runs[name].notna().any()}
    lines = []
    for (network, rows, label), cell in runs.groupby(["network", "rows", "label"], sort=False):
        figures = [_mean_and_spread(cell[name].dropna(), form) for name, (_, form) in shown.items()]
        lines.append([network, label, f"{rows:,}", cell["error"].isna().sum(), *figures])
    headings = [heading for heading, _ in shown.values()]
    show_table(["network", "method", "rows", "runs", *headings], lines, text_columns=2)


def _mean_and_spread(values: "pd.Series", form: str) -> str:
    if values.empty:
        return "-"
    spread = f" ({values.std():{form}})" if len(values) > 1 else ""
    return f"{values.mean():{form}}{spread}"
