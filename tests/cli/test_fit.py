import subprocess
import sys
from pathlib import Path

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
    save(table)
    return table


def save(table):
    options = {"sep": ";", "decimal": ",", "na_rep": "", "encoding": "utf-8-sig", "index": False}
    table.to_csv("Messung ä.csv", **options)


def run(command, options, out="fits.tsv"):
    arguments = ["fit", command, "Messung ä.csv", "--out", out, *options.split()]
    return CliRunner().invoke(app, arguments, catch_exceptions=False).output


def written():
    return pd.read_csv("fits.tsv", sep="\t", dtype={"who": str})


def assert_written(expected):
    pd.testing.assert_frame_equal(written(), expected.assign(who=["007", "'=1+1"]))


def test_fit_curves_writes_what_the_function_returns(trials):
    output = run("curves", "--x X --y y --by who")
    assert output == "Wrote 2 curve fits to fits.tsv: 2 ok.\nLeft out 1 row with no X or y.\n"
    assert_written(fit_curves(trials, x="x", y="y", by="who"))


def test_fit_psychometric_writes_what_the_function_returns(trials):
    run("psychometric", "--x x --choice said --by who --no-bias --positive LEFT")
    assert_written(
        fit_psychometric(trials, x="x", choice="said", by="who", bias=False, positive="left")
    )


@pytest.mark.parametrize("by", ["--by who --by half", "--by who,half"])
@pytest.mark.parametrize(("command", "column"), [("curves", "--y"), ("psychometric", "--choice")])
def test_every_by_column_counts(trials, command, column, by):
    save(trials.assign(half=np.arange(80) % 2, y=1 * (trials["said"] == "left")))
    run(command, f"--x x {column} y {by}")
    assert written()[["who", "half"]].drop_duplicates().shape == (4, 2)


def test_counts_are_read_with_their_trials_and_codes(trials):
    save(pd.DataFrame({"x": [1, 2, 3, 4, 5], "k": [2, 9, "late", 17, -1], "n": 20}))
    output = run("psychometric", "--x x --choice k --trials n --missing late --missing -1")
    assert "Left out 2 rows" in output
    assert written()["trials"].tolist() == [60]


def test_an_instruction_row_is_missing_and_needs_no_label(trials):
    save(pd.concat([pd.DataFrame({"intro.keys": ["space"]}), trials]))
    run("psychometric", "--x x --choice said --by who --positive left")
    assert written()["missing"].tolist() == [2, 0]


def test_a_row_of_data_needs_its_label(trials):
    save(trials.assign(who=trials["who"].mask(trials.index == 7)))
    with pytest.raises(InputError, match="row 9: column 'who' is empty"):
        run("curves", "--x x --y y --by who")


def test_kernels_are_compared_and_rows_left_out_are_counted_once(trials):
    output = run("curves", "--x x --y y --by who --kernel matern --kernel squared-exponential")
    assert written()["kernel"].tolist() == ["matern", "squared-exponential"] * 2
    assert "Left out 1 row with" in output
    assert "Best by BIC: matern for" in output


@pytest.mark.parametrize(
    ("command", "options"),
    [("curves", "--y y"), ("psychometric", "--choice said --positive left")],
)
def test_a_plot_has_a_panel_for_each_group_and_replaces_only_a_figure(trials, command, options):
    save(pd.concat([trials, pd.DataFrame({"who": ["$absent$"]})]))
    run(command, f"--x x {options} --by who --plot fits.svg")
    figure = Path("fits.svg").read_text(encoding="utf-8")
    assert figure.count('id="axes_') == 3
    assert "$absent$" in figure
    run(command, f"--x x {options} --plot fits.svg")
    Path("photo.png").write_bytes(b"a photograph")
    with pytest.raises(InputError, match="not an earlier figure"):
        run(command, f"--x x {options} --plot photo.png")
    assert Path("photo.png").read_bytes() == b"a photograph"


def test_many_groups_take_the_pages_of_a_pdf(trials):
    with pytest.raises(InputError, match=r"Name a \.pdf"):
        fit_curves(x=range(101), y=range(101), by=np.arange(101), plot="fits.png")
    fit_curves(x=range(21), y=range(21), by=np.arange(21), plot="fits.pdf")
    assert b"/Count 2 " in Path("fits.pdf").read_bytes()


def test_a_fit_never_overwrites_its_input(trials, tmp_path):
    before = (tmp_path / "Messung ä.csv").read_bytes()
    with pytest.raises(InputError, match="would overwrite"):
        run("curves", "--x x --y y", out="./Messung ä.csv")
    assert (tmp_path / "Messung ä.csv").read_bytes() == before


def test_fitting_a_table_loads_no_heavy_library():
    code = (
        "import sys, occamlab.cli.app, occamlab.records.tables\n"
        "from occamlab.analysis import fit_curves, fit_psychometric\n"
        "print({'torch', 'numba', 'matplotlib', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
