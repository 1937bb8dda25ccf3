import warnings

import pytest

from fastbn import DataWarning, read_table


@pytest.fixture
def quiet():
    """Let DataWarnings pass, in a file whose other tests take them as errors."""
    with warnings.catch_warnings(action="ignore", category=DataWarning):
        yield


@pytest.fixture
def read(tmp_path):
    """Save text or bytes and read them as a table."""

    def read(content, name="table.csv", **options):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return read


@pytest.fixture
def cells():
    """A Dataset's labels, as a list of rows for each column."""

    def cells(data):
        return {
            name: [labels[code] for code in data.codes[data.index(name)]]
            for name, labels in data.schema.states.items()
        }

    return cells
