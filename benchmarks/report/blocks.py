"""The marked blocks of the README and the docs: `<!-- report: NAME -->` up to `<!-- end -->`."""

import re
from pathlib import Path

from fastbn.output import replacing


def fill(root: Path, name: str, text: str, *, write: bool = True) -> None:
    """Put `text` in every block of this name. A block that starts within a line stays within it."""
    block = re.compile(rf"(<!-- report: {re.escape(name)} -->)(\n?)(?:(?!<!--).)*(<!-- end -->)", re.DOTALL)
    pages = {path: path.read_text("utf-8") for path in [root / "README.md", *root.glob("docs/*.md")]}
    pages = {path: page for path, page in pages.items() if block.search(page)}
    if not pages:
        raise LookupError(f"no page has <!-- report: {name} --> followed by <!-- end -->")
    for path, page in pages.items() if write else ():
        filled = block.sub(lambda old: (old[2] * 2).join([old[1], text.strip(), old[3]]), page)
        with replacing(path) as draft:
            draft.write_text(filled, "utf-8")
