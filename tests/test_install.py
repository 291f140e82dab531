"""Installing the project outside its checkout, and running the demo there."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pandas as pd
import pytest

from occamlab.schema.errors import InputError
from occamlab.simulation.demo import run_demo

ROOT = Path(__file__).parents[1]


def pip(*arguments):
    subprocess.run([sys.executable, "-m", "pip", "-q", *arguments], check=True)


@pytest.fixture
def repository(tmp_path):
    """The working tree as a repository of its own, so that builds leave the checkout clean."""
    copy = tmp_path / "repository"
    shutil.copytree(
        ROOT,
        copy,
        ignore=shutil.ignore_patterns(".*", "demo", "build", "*.egg-info", "__pycache__"),
    )
    git = ["git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Snapshot"]):
        subprocess.run([*git, *command], check=True)
    return copy


@pytest.mark.slow
@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_install_runs_the_demo_beside_a_users_analysis_py(tmp_path, repository, source):
    # The new environment borrows this one's dependencies, but not its editable occamlab.
    environment = tmp_path / "environment"
    venv.create(environment)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    requirement = f"git+{repository.as_uri()}"
    if source == "wheel":
        pip("wheel", "--no-deps", "--wheel-dir", tmp_path, repository)
        (requirement,) = tmp_path.glob("occamlab-*.whl")
    python = environment / "bin" / "python"
    pip("--python", python, "install", "--no-deps", "--ignore-installed", requirement)
    shutil.rmtree(repository)

    work = tmp_path / "mes données"
    work.mkdir()
    (work / "analysis.py").write_text("import occamlab.analysis as a; print(a.analyze.__code__)")
    assert str(packages) in subprocess.check_output([python, "analysis.py"], cwd=work, text=True)
    said = subprocess.check_output([environment / "bin" / "occamlab", "demo"], cwd=work, text=True)

    report = work / "demo" / "report"
    assert said.splitlines()[0] == "Everything in these reports is simulated."
    assert said.strip().endswith(str(report / "report.html"))
    assert "Through the headset" in (report / "report.html").read_text("utf-8")
    for folder in (report, work / "demo" / "report-dimensions"):
        assert len(list(folder.glob("figure[23].*"))) == 6
        assert json.loads((folder / "results.json").read_bytes())["kind"] == "simulated"
    assert len(pd.read_table(report / "trials.tsv")) == (12 * 2 + 10) * 600


@pytest.mark.parametrize("theirs", ["occam/protocol.toml", "mock-occam/real/sessions/a.sqlite"])
def test_the_demo_removes_only_its_own_files(tmp_path, theirs):
    (tmp_path / theirs).parent.mkdir(parents=True)
    (tmp_path / theirs).touch()
    if "real" in theirs:
        (tmp_path / ".occamlab-demo").touch()
    with pytest.raises(InputError, match="is not the demo's own"):
        run_demo(tmp_path)
    assert (tmp_path / theirs).exists()
