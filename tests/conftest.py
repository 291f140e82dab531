from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--data", type=Path, help="folder of real data, for the validate tests")


@pytest.fixture(scope="session")
def data(request):
    """The folder of real data. Tests that use it are marked `validate`."""
    folder = request.config.getoption("--data")
    if folder is None or not folder.is_dir():
        pytest.fail(f"No real data at {folder}: run `make validate DATA=<folder>`.")
    return folder
