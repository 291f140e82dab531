"""The command line, in a process of its own."""

import subprocess
import sys

import pandas as pd
import pytest

from occamlab.records.roster import Roster
from occamlab.simulation.cohort import simulate

WITHOUT = """
import sys
sys.modules.update(dict.fromkeys({blocked!r}))
from occamlab.cli.app import main
main()
"""


@pytest.fixture
def occamlab(tmp_path):
    def run(*arguments, without=()):
        command = [sys.executable, "-c", WITHOUT.format(blocked=without), *map(str, arguments)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)

    return run


def test_help_and_status_load_no_heavy_library(occamlab, short_study):
    study = short_study()
    simulate(study.folder, participants=1)
    study.roster().withdraw("sim001", "[bold]unwell[/]")
    heavy = ("torch", "scipy", "pandas", "matplotlib", "numba", "moderngl")
    assert "analyze" in occamlab("--help", without=(*heavy, "numpy")).stdout
    status = occamlab("status", study.folder, without=heavy).stdout
    assert "Simulated participants" in status
    assert "8/8" in status
    assert "[bold]unwell[/]" in status.replace("\n", "").replace(" ", "")


def test_analysis_needs_no_opengl_vr_or_serial_library(occamlab, short_study, tmp_path):
    study = short_study()
    simulate(study.folder, participants=1)
    blocked = ("moderngl", "glcontext", "glfw", "openvr", "xr", "OpenGL", "serial")
    done = occamlab("analyze", study.folder, "--out", "report", without=blocked)
    assert done.returncode == 0, done.stderr
    assert len(pd.read_table(tmp_path / "report" / "trials.tsv")) == 16


def test_with_no_steamvr_and_no_port_run_says_so_and_leaves_nothing(occamlab, short_study):
    study = short_study()
    done = occamlab("run", study.folder, "--participant", "007")
    headset, port = done.stderr.strip().splitlines()
    assert done.returncode == 1
    assert "SteamVR" in headset
    assert "COM3" in port
    assert not Roster(study.folder / "real", "real").folder.exists()


def test_probes_have_the_documented_columns(occamlab, tmp_path):
    options = "--protocol occam-control --kind equal-error --error 3 --count 4 --seed 1 --out p.tsv"
    assert occamlab("probes", *options.split()).returncode == 0
    table = pd.read_table(tmp_path / "p.tsv")
    dots = [f"y{number}" for number in range(1, 8)]
    assert list(table) == ["end_y", *dots, "error_m1", "error_m2", "log_bayes_factor"]
    assert table["error_m1"].to_numpy() == pytest.approx(4 * [3], abs=1e-9)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("status nowhere", "nowhere is not a study folder"),
        ("run . --participant a --mock --pilot", "not a pilot"),
        ("replay . --participant a", "not a study folder"),
        ("probes --kind equal-error --count 1 --out a.sqlite", "could overwrite data"),
        ("init a-file/study", "cannot be written"),
    ],
)
def test_an_error_is_a_line_with_no_traceback(occamlab, tmp_path, arguments, message):
    (tmp_path / "a-file").touch()
    done = occamlab(*arguments.split())
    assert done.returncode == 1
    assert message in done.stderr
    assert len(done.stderr.strip().splitlines()) == 1
