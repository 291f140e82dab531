"""The psychometric function, and its likelihood.

    P(choice 1) = floor + (ceiling − floor) · F(α·(x − pivot) + offset)

A *curve* is a row of (α, offset, floor, 1 − ceiling, pivot). The pivot is never fitted. It lets a
curve be as steep as a step without losing its place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias

import numpy as np
from scipy.special import ndtr, ndtri

from ...schema.base import Floats
from ..newton import Rows, Terms, maximize

ALPHA, OFFSET, FLOOR, MISS, PIVOT = range(5)
STEP = 1e12
"""The α that stands for a step, where x is of order 1."""
NEAR = 0.15
"""A chance within this of 0 or 1 has come near it."""
Z_95 = float(ndtri(0.975))

_MOST = 0.99
"""The largest share of choices that may ignore x."""
_BLOCK = 16_000
"""Cells worked on at a time, so that they stay in the processor's cache."""

ShapeName: TypeAlias = Literal["logistic", "gaussian", "weibull"]


@dataclass(frozen=True)
class Shape:
    """An F that is a half at 0."""

    terms: Callable[[Floats, Floats], tuple[Floats, Floats, Floats]]
    """Of z and a sign: F if that is positive and 1 − F if not, then F′, then F″ / F′."""
    rise: float
    """The distance in z from F = 0.05 to F = 0.95."""


# Each clips z where a chance is still far from underflow.
def _logistic(z: Floats, sign: Floats) -> tuple[Floats, Floats, Floats]:
    odds = np.exp(np.clip(-sign * z, -200, 200))
    chance = 1 / (1 + odds)
    return chance, odds * chance * chance, sign * (1 - 2 * chance)


def _gaussian(z: Floats, sign: Floats) -> tuple[Floats, Floats, Floats]:
    z = np.clip(z, -20, 20)
    return ndtr(sign * z), np.exp(-0.5 * z * z) / np.sqrt(2 * np.pi), -z


def _gumbel(z: Floats, sign: Floats) -> tuple[Floats, Floats, Floats]:
    hazard = np.log(2) * np.exp(np.clip(z, -200, 5.7))
    survival = np.exp(-hazard)
    return np.where(sign > 0, -np.expm1(-hazard), survival), hazard * survival, 1 - hazard


SHAPES: dict[ShapeName, Shape] = {
    "logistic": Shape(_logistic, 2 * np.log(19)),
    "gaussian": Shape(_gaussian, 2 * float(ndtri(0.95))),
    "weibull": Shape(_gumbel, np.log(np.log(0.05) / np.log(0.95))),  # of log x
}


@dataclass(frozen=True)
class Choices:
    """Data sets, one a row. A cell holds the `count` of like choices at one `x`."""

    x: Floats
    sign: Floats
    """+1 or −1 for the two choices, and 0 in an empty cell."""
    count: Floats
    slip: Floats
    """The chance of recording this choice when the other was meant. It may have one column."""
    fidelity: Floats
    """How much likelier it is to be recorded when it was meant. It may have one column."""

    def __getitem__(self, rows: Rows | slice) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def __len__(self) -> int:
        return len(self.x)


@dataclass(frozen=True)
class Sigmoid:
    """A family of curves: its shape, and what is free in it."""

    shape: ShapeName = "logistic"
    bias: bool = True
    guess: float | None = 0.0
    """The floor, or None if it is free."""
    lapse: bool = False
    """Whether the ceiling is free."""
    symmetric: bool = False
    """Whether the floor is as far above 0 as the ceiling is below 1."""

    @property
    def parameters(self) -> int:
        return 1 + self.bias + (self.guess is None) + self.lapse

    @property
    def asymptotes(self) -> str:
        """Those that are fitted."""
        names = ("none", "ceiling", "floor", "both")
        return "symmetric" if self.symmetric else names[2 * (self.guess is None) + self.lapse]

    @property
    def bounds(self) -> Floats:
        """The least and the greatest (α, offset, floor, 1 − ceiling)."""
        offset = (-np.inf, np.inf) if self.bias else (0, 0)
        floor = (0, _MOST) if self.guess is None else (self.guess, self.guess)
        miss = (0, self.lapse * _MOST * (0.5 if self.symmetric else 1 - floor[0]))
        return np.array([(-STEP, STEP), offset, floor, miss]).T

    def chance(self, curves: Floats, x: Floats) -> Floats:
        """P(choice 1) of each curve along its row of `x`."""
        alpha, offset, floor, miss, pivot = curves.T[:, :, None]
        rising, _, _ = SHAPES[self.shape].terms(alpha * (x - pivot) + offset, np.ones(1))
        return floor + (1 - floor - miss) * rising

    def reach(self, curves: Floats, data: Choices) -> tuple[Floats, Floats]:
        """The lowest and the highest chance of each curve at the levels of its data."""
        chance, tested = self.chance(curves, data.x), data.count > 0
        return chance.min(1, where=tested, initial=1), chance.max(1, where=tested, initial=0)

    def climb(
        self, data: Choices, owners: Rows, starts: Floats, fixed: Rows | None = None
    ) -> tuple[Floats, Floats]:
        """The best curve near each of `starts` for its owner's data, and its log likelihood.

        `fixed` names a parameter of each start that must keep its value.
        """
        theta, pivot = starts[:, :PIVOT].copy(), starts[:, PIVOT]
        low, high = self.bounds[:, None].repeat(len(starts), axis=1)
        if fixed is not None:
            cells = np.arange(len(starts)), fixed
            low[cells] = high[cells] = theta[cells]
        # At an asymptote of 0 or 1, one stray choice makes the likelihood too steep to climb.
        theta[:, FLOOR] = np.clip(theta[:, FLOOR], 0.002, 0.995 - np.maximum(low[:, MISS], 0.002))
        theta = np.clip(theta, low, high)
        theta[:, MISS] = np.clip(theta[:, MISS], 0.002, 0.995 - theta[:, FLOOR])

        def terms(points: Floats, rows: Rows) -> Terms:
            size = max(1, _BLOCK // data.x.shape[1])
            blocks = [
                self._terms(
                    data[owners[rows[i : i + size]]],
                    points[i : i + size],
                    pivot[rows[i : i + size]],
                )
                for i in range(0, len(rows), size)
            ]
            height, gradient, curvature = map(np.concatenate, zip(*blocks, strict=True))
            return height, gradient, curvature

        stride = np.abs(theta) * [0.5, 0.5, 0, 0] + [1, 2, 0.2, 0.2]
        peaks = maximize(terms, theta, low, high, stride=stride, tolerance=1e-8)
        curves = np.column_stack([peaks.point, pivot])
        curves[:, FLOOR] += self.symmetric * curves[:, MISS]
        return curves, peaks.height

    def _terms(self, data: Choices, theta: Floats, pivot: Floats) -> Terms:
        alpha, offset, floor, miss = theta.T[:, :, None]
        floor = floor + self.symmetric * miss
        rise = np.maximum(1 - floor - miss, 1e-9)
        x, up = data.x - pivot[:, None], data.sign > 0
        meant, density, bend = SHAPES[self.shape].terms(alpha * x + offset, data.sign)
        p = data.slip + data.fidelity * (np.where(up, floor, miss) + rise * meant)
        share = data.fidelity / p
        scores = np.empty((4, *x.shape))
        np.multiply(share * density, rise * data.sign, out=scores[OFFSET])
        np.multiply(scores[OFFSET], x, out=scores[ALPHA])
        np.multiply(share, up - meant, out=scores[FLOOR])
        np.multiply(share, ~up - meant, out=scores[MISS])
        if self.symmetric:
            scores[MISS] += scores[FLOOR]
        gradient = np.vecdot(scores, data.count).T
        curvature = (scores * data.count).swapaxes(0, 1) @ scores.transpose(1, 2, 0)
        # What remains of the Hessian comes from the second derivatives of p.
        bend *= data.count
        curvature[:, :FLOOR, ALPHA] -= np.vecdot(scores[:FLOOR], bend * x).T
        curvature[:, :FLOOR, OFFSET] -= np.vecdot(scores[:FLOOR], bend).T
        cross = (gradient[:, :FLOOR] / rise)[:, :, None] * [1, 1 + self.symmetric]
        curvature[:, :FLOOR, FLOOR:] += cross
        curvature[:, FLOOR:, :FLOOR] += cross.mT
        height = np.vecdot(np.log(p), data.count)
        return np.where(rise[:, 0] > 1e-9, height, -np.inf), gradient, curvature
