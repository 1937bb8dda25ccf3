"""Finding the sections, and running one.

A section is a file under benchmarks/sections/ with a function `measure(bench)`, which yields pairs: the name
of a marked block, and its text or lines. Those in long/ take many minutes, and run only when named.
"""

from importlib import import_module

from benchmarks.commits import ROOT
from benchmarks.report.bench import Bench, Missing
from benchmarks.report.blocks import fill


def find_sections() -> dict[str, str]:
    """Each section's module, by its name: that of its file, with hyphens."""
    found: dict[str, str] = {}
    for path in sorted((ROOT / "benchmarks" / "sections").rglob("[!_]*.py")):
        name = path.stem.replace("_", "-")
        if name in found:
            raise SystemExit(f"two sections are named {name}")
        found[name] = ".".join(path.relative_to(ROOT).with_suffix("").parts)
    return found


def run_section(module: str, bench: Bench) -> str:
    """Print and write each block as soon as it is measured. Return how the section ended."""
    try:
        for name, lines in import_module(module).measure(bench):
            text = lines if isinstance(lines, str) else "\n".join(lines)
            print(f"[{name}]\n{text}\n", flush=True)
            fill(ROOT, name, text, write=not bench.small)
    except Missing as reason:
        return f"skipped: {reason}"
    return "done"
