import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from typer.testing import CliRunner

from occamlab.analysis.curves import fit_curves
from occamlab.analysis.psychometric import fit_psychometric
from occamlab.cli.app import app
from occamlab.schema.errors import InputError


@pytest.fixture
def trials(tmp_path, monkeypatch):
    """Also saved in the working folder, as a German Excel would."""
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    x = rng.normal(size=80)
    table = pd.DataFrame(
        {
            "who": np.repeat(["007", "=1+1"], 40),
            "x": x,
            "y": np.sin(3 * x) + rng.normal(0, 0.1, 80),
            "said": np.where(rng.random(80) < expit(x), "left", "right"),
        }
    )
    table.loc[3, ["y", "said"]] = None
    table.to_csv("Messung ä.csv", sep=";", decimal=",", na_rep="NA", encoding="utf-8-sig")
    return table


def run(command, options, out="fits.tsv"):
    arguments = ["fit", command, "Messung ä.csv", "--out", out, *options.split()]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def assert_written(expected):
    written = pd.read_csv("fits.tsv", sep="\t", dtype={"who": str})
    pd.testing.assert_frame_equal(written, expected.assign(who=["007", "'=1+1"]))


def test_fit_curves_writes_what_the_function_returns(trials):
    output = run("curves", "--x X --y y --by who")
    assert output == "Wrote 2 curve fits to fits.tsv: 2 ok.\nLeft out 1 row with no X or y.\n"
    assert_written(fit_curves(trials, x="x", y="y", by="who"))


def test_fit_psychometric_writes_what_the_function_returns(trials):
    run("psychometric", "--x x --choice said --by who --bias --positive LEFT")
    assert_written(
        fit_psychometric(trials, x="x", choice="said", by="who", bias=True, positive="left")
    )


def test_a_fit_never_overwrites_its_input(trials, tmp_path):
    before = (tmp_path / "Messung ä.csv").read_bytes()
    with pytest.raises(InputError, match="would overwrite"):
        run("curves", "--x x --y y", out="./Messung ä.csv")
    assert (tmp_path / "Messung ä.csv").read_bytes() == before


def test_fitting_a_table_loads_no_heavy_library():
    code = (
        "import sys, occamlab.cli.app, occamlab.records.tables\n"
        "import occamlab.analysis.curves, occamlab.analysis.psychometric\n"
        "print({'torch', 'numba', 'matplotlib', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
