"""`occamlab fit curves` and `occamlab fit psychometric`: fits to any table."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from typer import Argument, Option

from ..schema.errors import InputError
from .output import console, track

if TYPE_CHECKING:
    from pandas import DataFrame, Series

Table = Annotated[Path, Argument(help="A CSV, TSV or xlsx table with a header row")]
Out = Annotated[Path, Option(help="The TSV file to write")]
By = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="Tells the groups apart. Repeat it, or join names with commas"),
]
Plot = Annotated[
    Path | None, Option(metavar="FILE", help="Draw each group's data and fit: PNG, SVG or PDF")
]

_ADVICE = {
    "far-from-zero": "The GP's mean is zero. For curves far from zero, leave out --no-center.",
    "floor-uncertain": "Some data neither show nor rule out a floor. Give the floor with"
    " --guess: 0.5 for accuracy with two alternatives, or 0 if there is none.",
    "poor-fit": "Some data depart from the fitted function. See how with --plot.",
}


def curves(
    file: Table,
    x: Annotated[str, Option(help="Column of positions")],
    y: Annotated[str, Option(help="Column of values")],
    out: Out,
    by: By = None,
    kernel: Annotated[
        list[str] | None,
        Option(
            metavar="NAME",
            help="squared-exponential (the default), matern, rational-quadratic, periodic or"
            ' linear, or such as "periodic * matern + linear". Repeat it to compare kernels',
        ),
    ] = None,
    center: Annotated[bool, Option(help="The GP's mean is each curve's own, or else zero")] = True,
    keep_repeats: Annotated[
        bool, Option("--keep-repeats", help="Fit consecutive copies of a point too")
    ] = False,
    plot: Plot = None,
) -> None:
    """Fit a Gaussian process to each curve in a table."""
    from ..analysis.curves.fits import fit_curves

    table, groups = _read(file, out, by, numbers=[x, y], text=[])
    fits = fit_curves(
        table,
        x=x,
        y=y,
        by=groups,
        kernel=_listed(kernel) or "squared-exponential",
        center=center,
        keep_repeats=keep_repeats,
        plot=plot,
        track=track,
    )
    _write(fits, out, plot, "curve")
    each = fits[fits["kernel"] == fits["kernel"][0]]
    _left_out(each["missing"], f"with no {x} or {y}")
    _left_out(each["repeats"], "that repeated the point before")
    if "best" in fits:
        wins = fits.groupby("kernel", sort=False)["best"].sum()
        console.print(f"Best by BIC: {', '.join(f'{name} for {n:,}' for name, n in wins.items())}.")


def psychometric(
    file: Table,
    x: Annotated[str, Option(help="Column of stimulus values")],
    choice: Annotated[
        str, Option(help="Column of choices (1/0, true/false, yes/no or M1/M2), or of counts")
    ],
    out: Out,
    by: By = None,
    trials: Annotated[
        str | None, Option(metavar="COLUMN", help="Trials in each row, if --choice holds counts")
    ] = None,
    positive: Annotated[
        str | None, Option(help="The choice that counts as 1, for any other pair of choices")
    ] = None,
    missing: Annotated[
        list[str] | None, Option(metavar="CODE", help="Marks a missed trial. It may be repeated")
    ] = None,
    shape: Annotated[
        Literal["logistic", "gaussian", "weibull"], Option(case_sensitive=False, help="The sigmoid")
    ] = "logistic",
    bias: Annotated[
        bool, Option(help="Fit an intercept. Without one, the model is sigmoid(alpha x)")
    ] = True,
    guess: Annotated[
        float | None,
        Option(help="Fix the floor, such as at 0.5. By default it is fitted if the data demand it"),
    ] = None,
    lapse: Annotated[
        bool | None,
        Option(help="Fit a share of random choices. By default, if the data demand a ceiling"),
    ] = None,
    plot: Plot = None,
) -> None:
    """Fit a psychometric function to each group of trials in a table."""
    from ..analysis.psychometric.fits import fit_psychometric

    counts = [trials] if trials else []
    # Codes such as "timeout" may stand among counts, so those are read as text too.
    table, groups = _read(file, out, by, numbers=[x, *counts], text=[choice])
    fits = fit_psychometric(
        table,
        x=x,
        choice=choice,
        by=groups,
        trials=trials,
        positive=positive,
        missing=missing or (),
        shape=shape,
        bias=bias,
        guess=guess,
        lapse=lapse,
        plot=plot,
        track=track,
    )
    _write(fits, out, plot, "sigmoid")
    _left_out(fits["missing"], f"with no {x} or {choice}")
    for kind in ("floor",) if lapse else ("floor", "ceiling"):
        if n := fits["asymptotes"].isin([kind, "both"]).sum():
            console.print(f"The data demanded a {kind} in {_count(n, 'fit')}.")


def _listed(values: list[str] | None) -> list[str]:
    """The values of an option that may be repeated, or hold several between commas."""
    return [part.strip() for value in values or [] for part in value.split(",") if part.strip()]


def _read(
    file: Path, out: Path, by: list[str] | None, *, numbers: list[str], text: list[str]
) -> tuple["DataFrame", list[str]]:
    from ..records.replacing import check_table_path
    from ..records.tables import check_labels, read_table

    groups = _listed(by)
    table = read_table(file, text=[*groups, *text], numbers=numbers)
    if out.exists() and out.samefile(file):
        raise InputError(f"--out would overwrite {file}. Choose another name.")
    check_table_path(out)
    # A row with no data, such as an instruction screen's, needs no label.
    has_data = table[numbers].notna().all(axis="columns")
    for name in groups:
        check_labels(table.loc[has_data | (table[name] != ""), name], file)
    return table, groups


def _write(fits: "DataFrame", out: Path, plot: Path | None, noun: str) -> None:
    from ..records.tables import write_table

    write_table(fits, out)
    statuses = fits["status"].value_counts()
    counts = ", ".join(f"{n:,} {status}" for status, n in statuses.items())
    console.print(f"Wrote {_count(len(fits), f'{noun} fit')} to {out}: {counts}.")
    if plot:
        console.print(f"Drew {plot}.")
    for status, advice in _ADVICE.items():
        if status in statuses:
            console.print(advice)


def _left_out(counts: "Series", reason: str) -> None:
    if rows := int(counts.sum()):
        console.print(f"Left out {_count(rows, 'row')} {reason}.")


def _count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
