from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("fastbn", deadline=None, derandomize=True, database=None, max_examples=40)
settings.load_profile("fastbn")


@pytest.fixture(scope="session")
def shared():
    """The folder of public reference data beside the checkout. Tests that need it skip without it."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs the reference data in ../shared/data")
    return folder
