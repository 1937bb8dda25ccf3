"""Execute the notebooks, and fail if one does. The stored files change only with --store."""

import argparse
import base64
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory

import nbformat
from jupyter_client import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError
from PIL import Image

from fastbn.output import replacing

FOLDER = Path(__file__).parent
# The tag of a cell that reads a file which the repository does not hold.
OUTSIDE_DATA = "outside-data"
# A first run compiles kernels.
CELL_SECONDS = 900


def execute(notebook):
    """Run every cell, or return False if the notebook's data is absent."""
    with TemporaryDirectory() as sockets:
        kernel = AsyncKernelManager(transport="ipc", ip=str(Path(sockets, "kernel")))
        client = NotebookClient(
            notebook, kernel, timeout=CELL_SECONDS, record_timing=False, coalesce_streams=True
        )
        started = []
        client.on_cell_execute = lambda cell, **_: started.append(cell)
        try:
            client.execute(cwd=FOLDER, cleanup_kc=True)
        except CellExecutionError as error:
            if error.ename == "FileNotFoundError" and OUTSIDE_DATA in started[-1].metadata.get("tags", ()):
                return False
            raise
    return True


def store(notebook, path):
    """Write the notebook with small pictures and nothing of this machine."""
    notebook.metadata.language_info = {"name": "python"}
    for output in (output for cell in notebook.cells for output in cell.get("outputs", ())):
        if output.get("name") == "stderr":
            raise SystemExit(f"{path.name} is not stored, since warnings name local paths:\n{output.text}")
        if "image/png" in output.get("data", ()):
            output.data.pop("image/svg+xml", None)
            output.data["image/png"] = _with_palette(output.data["image/png"])
    with replacing(path) as draft:
        nbformat.write(notebook, draft)


def _with_palette(encoded):
    picture, small = Image.open(BytesIO(base64.b64decode(encoded))), BytesIO()
    picture.convert("RGB").quantize(256, Image.Quantize.MAXCOVERAGE).save(small, "png", optimize=True)
    return base64.b64encode(small.getvalue()).decode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("notebooks", nargs="*", type=Path, help="by default, all")
    parser.add_argument("--store", action="store_true", help="write the new outputs into the notebooks")
    arguments = parser.parse_args()
    for path in arguments.notebooks or sorted(FOLDER.glob("*.ipynb")):
        notebook = nbformat.read(path, as_version=4)
        ran = execute(notebook)
        if ran and arguments.store:
            store(notebook, path)
        print(f"{path.name}: {'ran' if ran else 'skipped, since its data file is absent'}", flush=True)


if __name__ == "__main__":
    main()
