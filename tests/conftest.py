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


SHORT_OCCAM = {
    "trials": {
        "practice": 0,
        "training": 2,
        "standard": 0,
        "equal_error": 3,
        "equal_evidence": 1,
        "general": 2,
    },
    "pace": {"feedback_s": 0.1, "machine_draw_s": 0.1, "hold_s": 0.1},
}


@pytest.fixture
def short_study(tmp_path):
    """Makes an Occam study whose sessions have two standard trials and then six probes."""
    from occamlab.records.study import init_study
    from occamlab.schema.protocols import preset

    def make(folder="étude 1", *, name="occam", rig=None, **changes):
        protocol = preset(name).changed(SHORT_OCCAM).changed(changes)
        return init_study(tmp_path / folder, protocol, rig=rig)

    return make
