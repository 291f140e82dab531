"""Psychometric functions by maximum likelihood.

    P(choice 1) = floor + (ceiling − floor) · F(α·x + bias)

Ordinary logistic fits get Wald intervals, as in statsmodels. With asymptotes, with confusion rates,
or with no peak, the likelihood is far from quadratic and the intervals are profile ones.
"""

from collections.abc import Collection
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from ...schema.base import Floats
from ...schema.errors import InputError
from ...schema.names import nearest
from ...schema.progress import Track, untracked
from ..grouping import By, Column, column, numbers, refuse, split
from .levels import pool
from .responses import tally_choices, tally_counts
from .selection import QUANTITIES, fit_choices
from .sigmoids import SHAPES, Choices, ShapeName, Sigmoid
from .table import tabulate

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BATCH = 150_000
"""Cells fitted at a time."""


@dataclass(frozen=True)
class SigmoidFits:
    """Each field has the batch's shape, or is a NumPy scalar for a single fit."""

    alpha: Floats
    alpha_low: Floats
    alpha_high: Floats
    """The 95% interval. An end is infinite where the data set no limit on that side."""
    bias: Floats
    lapse: Floats
    log_likelihood: Floats
    """The maximum, or the limit that it approaches."""
    trials: NDArray[np.int64]
    status: NDArray[np.str_]
    """One of:

    - "ok"
    - "separated": no slope fits better than a step, so α is infinite.
    - "one-choice": the choice never varies. α is NaN, or infinite if x never changes sign.
    - "undetermined": the data rule out no α at all, so it is NaN.
    """


def fit_sigmoids(
    x: ArrayLike,
    choice: ArrayLike,
    *,
    bias: bool = False,
    lapse: bool = False,
    confusion: tuple[ArrayLike, ArrayLike] = (0.0, 0.0),
) -> SigmoidFits:
    """Fits of lapse / 2 + (1 − lapse) · sigmoid(α·x + bias), for simulations and sessions.

    There is one along the last axis of `x` and `choice` (0 or 1). Trials with a NaN are left out.
    `confusion` holds known error rates of whatever recorded the choices, each a number, one a fit
    or one a trial: how often a meant 1 is recorded as 0, and how often a meant 0 is recorded as 1.
    `bias` and `lapse` free those parameters.
    """
    xs, choices = np.broadcast_arrays(np.asarray(x, dtype=np.float64), np.asarray(choice))
    batch = xs.shape[:-1]
    if xs.shape[-1] == 0:
        xs = choices = np.full((*batch, 1), np.nan)
    xs, choices = xs.reshape(-1, xs.shape[-1]), choices.reshape(-1, xs.shape[-1])
    given = [rate if np.ndim(rate) > len(batch) else np.expand_dims(rate, -1) for rate in confusion]
    rates = np.array(np.broadcast_arrays(*given, np.zeros((*batch, 1)))[:2], dtype=np.float64)
    rates = np.nan_to_num(rates.reshape(2, len(xs), rates.shape[-1]))
    if np.any((rates < 0) | (rates > 1)):
        raise InputError("Confusion rates are probabilities. Give values from 0 to 1.")
    model = Sigmoid(bias=bias, lapse=lapse, symmetric=lapse)
    size = max(1, _BATCH // xs.shape[1])
    blocks = []
    for rows in (slice(first, first + size) for first in range(0, max(len(xs), 1), size)):
        data = _trials(xs[rows], choices[rows], rates[:, rows])
        fits = fit_choices(data, [model], ["alpha"])
        none = np.zeros(len(data))
        offset = fits.estimates["bias"][0] if bias else none
        random = 2 * fits.estimates["miss"][0] if lapse else none
        trials = data.count.sum(axis=1).astype(np.int64)
        blocks.append(
            (*fits.estimates["alpha"], offset, random, fits.log_likelihood, trials, fits.status)
        )
    return SigmoidFits(
        *(np.concatenate(field).reshape(batch)[()] for field in zip(*blocks, strict=True))
    )


def fit_psychometric(
    data: pd.DataFrame | None = None,
    *,
    x: Column,
    choice: Column,
    by: By = None,
    trials: Column | None = None,
    positive: object = None,
    missing: Collection[object] | str | float = (),
    shape: ShapeName = "logistic",
    bias: bool = True,
    guess: float | None = None,
    lapse: bool | None = None,
    plot: str | PathLike[str] | None = None,
    track: Track = untracked,
) -> pd.DataFrame:
    """A row for each group of trials: its psychometric function, with 95% intervals.

    `x`, `choice`, `trials` and `by` are columns of `data`, or arrays. Choices may be 1/0, 1/−1,
    true/false, yes/no or M1/M2; for any other pair, `positive` names the one that counts as 1.
    With `trials`, `choice` counts the 1s among them. `missing` holds the codes of missed trials.

    `shape` is F. A floor and a ceiling are fitted where the data demand them. `guess` fixes the
    floor, and `lapse` says whether a share of the choices is random. Without `bias`, the model is
    only what `guess` and `lapse` ask for. `plot` names a file in which to draw the fits.
    """
    models = _models(shape, bias=bias, guess=guess, lapse=lapse)
    levels, choices = column(data, x, "x"), column(data, choice, "choice")
    codes = [missing] if isinstance(missing, str | int | float) else missing
    if trials is None:
        tally = tally_choices(choices, positive, codes)
    elif positive is None:
        tally = tally_counts(choices, column(data, trials, "trials"), codes)
    else:
        raise InputError("With --trials the choices are counts, so leave out --positive.")
    xs = numbers(levels)
    groups = split(data, by, xs, tally[0])
    if shape == "weibull":
        refuse(
            levels, xs < 0, "is negative, and a Weibull function starts at 0. Use another shape."
        )
    panels = None
    if plot is not None:
        from ..fit_plots import Panels

        panels = Panels(Path(plot), groups.titles())
    scaled = _on_axis(xs, shape, xs)
    tables, curves = [], np.empty((len(groups.rows), 5))
    for members, pooled in track(pool(scaled, tally, groups.rows, _BATCH), "Fitting sigmoids"):
        fits = fit_choices(pooled, models, QUANTITIES)
        tables.append(tabulate(pooled, fits, models).set_index(members))
        curves[members] = fits.curves
    results = pd.concat(tables).sort_index()

    def draw(ax: "Axes", group: int) -> None:
        from ..fit_plots import draw_choices

        def chance(at: Floats) -> Floats:
            return models[0].chance(curves[[group]], _on_axis(at, shape, xs))[0]

        rows = groups.rows[group]
        draw_choices(ax, xs[rows], tally[:, rows], chance, results.iloc[group])

    if panels:
        panels.save(
            draw, str(levels.name), f"P({choices.name}{f' = {positive}' * (positive is not None)})"
        )
    return groups.table(results)


def _models(
    shape: ShapeName, *, bias: bool, guess: float | None, lapse: bool | None
) -> list[Sigmoid]:
    """The models that the options leave open, from the simplest to the one that holds them all."""
    if shape not in SHAPES:
        raise InputError(
            f"There is no shape {shape!r}{nearest(shape, SHAPES)}. Use one of {', '.join(SHAPES)}."
        )
    if guess is not None and not 0 <= guess < 0.99:
        raise InputError(
            f"--guess cannot be {guess:g}. Give a chance, such as 0.5 for two alternatives."
        )
    if shape == "weibull" and not bias:
        raise InputError("A Weibull function needs its threshold fitted. Leave out --no-bias.")
    asked = Sigmoid(shape, bias, guess or 0.0, bool(lapse), symmetric=bool(lapse) and guess is None)
    if not bias:
        return [asked]
    if asked.symmetric:
        return [asked, replace(asked, guess=None, symmetric=False)]
    floors = [0.0, None] if guess is None else [guess]
    ceilings = [False, True] if lapse is None else [lapse]
    return [replace(asked, guess=floor, lapse=ceiling) for ceiling in ceilings for floor in floors]


def _on_axis(x: Floats, shape: ShapeName, levels: Floats) -> Floats:
    """x as F takes it. A Weibull function takes its logarithm, with 0 far below all `levels`."""
    if shape != "weibull":
        return x
    return np.log(np.maximum(x, 1e-15 * np.min(levels, where=levels > 0, initial=1.0)))


def _trials(x: Floats, choice: np.ndarray, confusion: Floats) -> Choices:
    """A cell for each trial. It is empty if the trial lacks its x or its choice."""
    sign = 2.0 * choice - 1.0
    count = np.abs(sign)
    if not (np.isfinite(x).all() and (count == 1).all()):
        present = ~np.isnan(x + sign)
        if np.isinf(x).any() or np.any(count[present] != 1):
            raise InputError(
                "x must be finite and each choice 0 or 1. Use NaN for a missing trial."
            )
        x, sign, count = (np.where(present, part, 0.0) for part in (x, sign, count))
    missed, false = confusion
    slip = np.where(sign > 0, false, missed) if confusion.any() else missed
    return Choices(x, sign, count, slip, 1 - missed - false)
