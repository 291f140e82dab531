"""A kernel as it is fitted to curves: its free parameters, their bounds, and its matrices."""

import statistics
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy.special import softmax

from ...schema.base import Floats
from ...schema.errors import InputError, SettingsError
from ...schema.kernels import Formula, parse_kernel

LONGEST = 100.0
"""The longest length scale, in spans of x."""
REACH = 8.5
"""In length scales. Beyond it a squared exponential, or its spectrum, is lost in rounding."""

_SECOND = {"periodic": "period", "rational-quadratic": "mixture"}
"""What these kernels have besides a length scale."""


def median_gap(x: Floats) -> float:
    """Between the distinct values of a sorted `x`."""
    gaps = x[1:] - x[:-1]
    return statistics.median(gaps[gaps > 0].tolist())


def squared_exponential(distance: Floats) -> Floats:
    """Of a distance in length scales."""
    exponent = distance * distance
    exponent *= -0.5
    # The floor keeps out subnormal numbers, on which arithmetic is many times slower.
    return np.exp(np.maximum(exponent, -(REACH**2), out=exponent), out=exponent)


def _matern(distance: Floats) -> Floats:
    scaled = np.minimum(np.abs(distance) * np.sqrt(5), REACH**2)
    return (1 + scaled * (1 + scaled / 3)) * np.exp(-scaled)


_WRITTEN_OUT = {"squared-exponential": squared_exponential, "matern": _matern}
"""Loading gpytorch takes longer than a thousand fits of these two. It supplies all the others."""


@dataclass(frozen=True)
class CurveKernel:
    """A sum of products of kernels, on an x that spans 1 and has a mean of 0.

    Its parameters are logarithms: each part's own, and each later term's variance over the first's.
    """

    formula: Formula

    @classmethod
    def parse(cls, text: str) -> Self:
        try:
            formula = parse_kernel(text, ["smoothness"])
        except SettingsError as error:
            raise InputError(f"--kernel cannot be {text!r}: {error}.") from None
        for name, settings in (part for term in formula for part in term):
            if settings and (name != "matern" or settings["smoothness"] not in (0.5, 1.5, 2.5)):
                raise InputError(
                    f"--kernel cannot be {text!r}: only matern has a smoothness, which is 0.5,"
                    " 1.5 or 2.5."
                )
        return cls(formula)

    @cached_property
    def name(self) -> str:
        return " + ".join(
            " * ".join(
                name + "".join(f"({key}={value})" for key, value in settings.items())
                for name, settings in term
            )
            for term in self.formula
        )

    @cached_property
    def parameters(self) -> list[tuple[str, int]]:
        """What each is, and the number of its part, from 1.

        A line has a "run": the distance over which it moves by its SD at x = 0.
        """
        found, number = [], 1
        for term in self.formula:
            found += [("signal_sd", number)] * (number > 1)
            for part in term:
                kinds = ["run" if part.name == "linear" else "length_scale", _SECOND.get(part.name)]
                found += [(kind, number) for kind in kinds if kind]
                number += 1
        return found

    @cached_property
    def columns(self) -> list[str]:
        """The names of all that is estimated. A later part's end in its number."""
        everything = [*self.parameters, ("signal_sd", 1)]
        everything.sort(key=lambda each: (each[1], each[0] == "signal_sd"))
        return [_column(kind, number) for kind, number in everything]

    def bounds(self, gaps: Floats) -> Floats:
        """(2, curves, parameters), for curves with these median `gaps`."""
        ranges = {
            "length_scale": (np.clip(gaps / 3, 1e-8, 0.01), LONGEST),
            "run": (1e-4, LONGEST),
            "period": (np.clip(2 * gaps, 1e-3, 0.5), 4),
            "mixture": (0.01, 1000),
            "signal_sd": (1e-10, 1e10),
        }
        ends = [np.broadcast_arrays(*ranges[kind], gaps)[:2] for kind, _ in self.parameters]
        return np.log(ends).transpose(1, 2, 0)

    def matrices(self, x: Floats, theta: Floats) -> Floats:
        """(rows, points, points), for rows of `x` and of `theta`. The largest variance is 1."""
        if written_out := _WRITTEN_OUT.get(self.name):
            scaled = x * np.exp(-theta)
            return written_out(scaled[:, :, None] - scaled[:, None])
        total = self._sum(x, theta)
        total /= total.diagonal(0, 1, 2).max(axis=1)[:, None, None]
        return total

    def describe(self, x: Floats, theta: Floats, span: float, signal_sd: float) -> dict[str, float]:
        """The parameters by column, for an x of this `span` and a largest SD of `signal_sd`."""
        if self.name in _WRITTEN_OUT:
            return {"length_scale": span * np.exp(theta[0]), "signal_sd": signal_sd}
        largest = self._sum(x[None, [0, -1]], theta[None]).max()
        sds = iter(signal_sd * np.sqrt(self._shares(theta[None])[0] / largest))
        values = {"signal_sd": (sd := next(sds))}
        for (kind, number), value in zip(self.parameters, np.exp(theta), strict=True):
            if kind == "signal_sd":
                value = sd = next(sds)
            elif kind != "mixture":
                value = sd / (value * span) if kind == "run" else value * span
            values[_column(kind, number)] = value
        return values

    def _shares(self, theta: Floats) -> Floats:
        """Each term's share of the variance."""
        later = theta[:, [kind == "signal_sd" for kind, _ in self.parameters]]
        return softmax(np.column_stack([np.zeros(len(theta)), later]), axis=1)

    def _sum(self, x: Floats, theta: Floats) -> Floats:
        """Every part is gpytorch's at settings of 1, on a stretched x and raised to a power.

        So one call serves a whole batch of parameters.
        """
        import torch

        own = theta[:, [kind != "signal_sd" for kind, _ in self.parameters]]
        values, units = iter(torch.tensor(own).exp().T[:, :, None, None]), iter(self._units)
        points, total = torch.tensor(x)[:, :, None], torch.zeros(())
        for term, share in zip(self.formula, torch.tensor(self._shares(theta)).T, strict=True):
            product = share[:, None, None]
            for part in term:
                scale, power = next(values), None
                if part.name == "periodic":
                    period = next(values)
                    scale, power = period, (period / scale) ** 2
                elif part.name == "rational-quadratic":
                    power = next(values)
                    scale = scale * power.sqrt()
                at = points / scale
                matrix = next(units).forward(at, at)
                product = product * (matrix if power is None else (power * matrix.log()).exp())
            total = total + product
        return torch.nn.functional.hardshrink(total, 1e-40).numpy()  # no subnormal numbers

    @cached_property
    def _units(self) -> list[Any]:
        from ...stimuli.kernels import base_kernel

        return [
            base_kernel(name, 1.0, **settings).requires_grad_(False)
            for term in self.formula
            for name, settings in term
        ]


def _column(kind: str, number: int) -> str:
    return kind.replace("run", "slope_sd") + f"_{number}" * (number > 1)
