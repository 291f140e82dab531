"""`occamlab fit curves` and `occamlab fit psychometric`: fits to any table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..schema.errors import InputError
from .output import console, track

if TYPE_CHECKING:
    from pandas import DataFrame

Table = Annotated[Path, Argument(help="A CSV, TSV or xlsx table with a header row")]
Out = Annotated[Path, Option(help="The TSV file to write")]
By = Annotated[str, Option(help="Columns that tell the groups apart, such as subject,item")]


def curves(
    file: Table,
    x: Annotated[str, Option(help="Column of positions")],
    y: Annotated[str, Option(help="Column of values")],
    out: Out,
    by: By = "",
    center: Annotated[
        bool, Option("--center", help="Take each curve's own mean as the GP's mean, not zero")
    ] = False,
) -> None:
    """Fit a squared-exponential Gaussian process to each curve in a table."""
    from ..analysis.curves import fit_curves

    table, groups = _read(file, out, by, numbers=[x, y], text=[])
    fits = fit_curves(table, x=x, y=y, by=groups, center=center, track=track)
    _write(fits, out, "curve", f"{x} or {y}")
    if (fits["status"] == "far-from-zero").any():
        console.print("The GP's mean is zero. For curves far from zero, fit again with --center.")


def psychometric(
    file: Table,
    x: Annotated[str, Option(help="Column of stimulus values")],
    choice: Annotated[str, Option(help="Column of choices: 1/0, true/false, yes/no or M1/M2")],
    out: Out,
    by: By = "",
    bias: Annotated[bool, Option("--bias", help="Fit an intercept")] = False,
    lapse: Annotated[bool, Option("--lapse", help="Fit a share of random choices")] = False,
    positive: Annotated[
        str | None, Option(help="The choice that counts as 1, for any other pair of choices")
    ] = None,
) -> None:
    """Fit P(choice) = sigmoid(alpha x) to each group of trials in a table."""
    from ..analysis.psychometric import fit_psychometric
    from ..records.tables import MISSING

    table, groups = _read(file, out, by, numbers=[x], text=[choice])
    table[choice] = table[choice].mask(table[choice].str.lower().isin(MISSING))
    fits = fit_psychometric(
        table, x=x, choice=choice, by=groups, bias=bias, lapse=lapse, positive=positive, track=track
    )
    _write(fits, out, "sigmoid", f"{x} or {choice}")


def _read(
    file: Path, out: Path, by: str, *, numbers: list[str], text: list[str]
) -> tuple["DataFrame", list[str]]:
    from ..records.tables import check_labels, read_table

    groups = [name.strip() for name in by.split(",") if name.strip()]
    table = read_table(file, text=[*groups, *text], numbers=numbers)
    if out.exists() and out.samefile(file):
        raise InputError(f"--out would overwrite {file}. Choose another name.")
    for name in groups:
        check_labels(table[name], file)
    return table, groups


def _write(fits: "DataFrame", out: Path, noun: str, needed: str) -> None:
    from ..records.tables import write_table

    write_table(fits, out)
    counts = ", ".join(f"{n:,} {status}" for status, n in fits["status"].value_counts().items())
    console.print(f"Wrote {len(fits):,} {noun} fit{'s' * (len(fits) != 1)} to {out}: {counts}.")
    if missing := fits["missing"].sum():
        console.print(f"Left out {missing:,} row{'s' * int(missing != 1)} with no {needed}.")
