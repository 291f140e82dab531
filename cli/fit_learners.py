"""`occamlab fit learners`."""

import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..schema.errors import InputError
from .options import Kind
from .output import console, track

_NUMBER = r"\s*(\d*\.?\d+(?:e[+-]?\d+)?)\s*"


def learners(
    source: Annotated[Path, Argument(help="A dimensions study, or the Niv lab's .mat file")],
    out: Annotated[Path, Option(help="The TSV file to write")],
    trials: Annotated[
        str | None, Option(metavar="A-B", help="Count only these trials, such as 1-500")
    ] = None,
    beta_prior: Annotated[
        str | None, Option(metavar="SHAPE,SCALE", help="A gamma prior on beta, such as 2,3")
    ] = None,
    learner: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="A learner to fit; may be repeated. Default: the protocol's"),
    ] = None,
    kind: Kind = None,
) -> None:
    """Fit the RL and Bayesian learners to each person's choices in the dimensions task."""
    span = _pair("--trials", trials, r"\s*(\d{1,9})\s*[-–]\s*(\d{1,9})\s*", "1-500")
    prior = _pair("--beta-prior", beta_prior, f"{_NUMBER},{_NUMBER}", "2,3")
    if out.resolve() == source.resolve():
        raise InputError(f"--out {out} could overwrite data. Name a .tsv file.")

    from ..analysis.dimensions.fits import fit_learners
    from ..records.tables import write_table

    fits = fit_learners(
        source,
        trials=span and (int(span[0]), int(span[1])),
        beta_prior=prior,
        learners=learner or (),
        kind=kind,
        track=track,
    )
    write_table(fits, out)
    count = fits["participant"].nunique()
    console.print(
        f"Wrote fits to the {fits['data'].iloc[0]} data of"
        f" {count} {'person' if count == 1 else 'people'} to {out}. Means:"
    )
    means = fits.drop(columns="choices").groupby("model", sort=False).mean(numeric_only=True)
    console.print(
        means.dropna(axis="columns", how="all")
        .reset_index()
        .to_string(index=False, na_rep="", float_format="{:.3f}".format)
    )


def _pair(option: str, typed: str | None, pattern: str, example: str) -> tuple[float, float] | None:
    if typed is None:
        return None
    if found := re.fullmatch(pattern, typed):
        return float(found[1]), float(found[2])
    raise InputError(f"{option} cannot be {typed!r}. Give two positive numbers, like {example}.")
