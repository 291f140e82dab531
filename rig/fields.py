"""Force fields, which a scene asks for. They lie in the task plane: x forward and y to the left.

Places are in centimetres, as in scenes. Gains are in the literature's units: N/m and N s/m.
"""

import math
from dataclasses import dataclass
from operator import add
from typing import Any, TypeAlias

Pair: TypeAlias = tuple[float, float]
Matrix: TypeAlias = tuple[float, float, float, float]
"""Row by row."""


@dataclass(frozen=True)  # with slots it would be slow to pickle, which it is every frame
class ForceField:
    """force = `bias` − `stiffness` · position − `damping` · velocity, in N, m and s.

    The matrices are 2 × 2, row by row. Fields add, as in `spring(...) + viscosity(...)`.
    """

    bias: Pair = (0.0, 0.0)
    stiffness: Matrix = (0.0, 0.0, 0.0, 0.0)
    damping: Matrix = (0.0, 0.0, 0.0, 0.0)

    def __post_init__(self) -> None:
        if not math.isfinite(sum(self.bias) + sum(self.stiffness) + sum(self.damping)):
            raise ValueError(f"A force field needs finite numbers, not {self}")

    def __add__(self, other: "ForceField") -> "ForceField":
        def total(part: str) -> Any:
            return tuple(map(add, getattr(self, part), getattr(other, part)))

        return ForceField(total("bias"), total("stiffness"), total("damping"))

    def force(self, position_m: complex, velocity: complex) -> complex:
        """Each vector is x + iy."""
        pull, drag = product(self.stiffness, position_m), product(self.damping, velocity)
        return complex(*self.bias) - pull - drag


def spring(centre: Pair, stiffness: float) -> ForceField:
    """Pulls toward `centre` (cm), with `stiffness` in N/m."""
    return _pull(centre, (stiffness, 0.0, 0.0, stiffness))


def viscosity(damping: float) -> ForceField:
    """Resists movement, with `damping` in N s/m."""
    return ForceField(damping=(damping, 0.0, 0.0, damping))


def curl(gain: float) -> ForceField:
    """Pushes across the movement, with `gain` in N s/m: to its left if positive."""
    return ForceField(damping=(0.0, gain, -gain, 0.0))


def channel(start: Pair, end: Pair, stiffness: float, damping: float) -> ForceField:
    """Holds the hand to the line through `start` and `end` (cm), and leaves it free along it.

    Across the line, `stiffness` is in N/m and `damping` in N s/m.
    """
    if not (length := math.dist(start, end)):
        raise ValueError("A channel needs two different points")
    x, y = (start[1] - end[1]) / length, (end[0] - start[0]) / length

    def across(gain: float) -> Matrix:
        return gain * x * x, gain * x * y, gain * x * y, gain * y * y

    return _pull(start, across(stiffness)) + ForceField(damping=across(damping))


def product(matrix: Matrix, vector: complex) -> complex:
    xx, xy, yx, yy = matrix
    return complex(xx * vector.real + xy * vector.imag, yx * vector.real + yy * vector.imag)


def _pull(centre: Pair, stiffness: Matrix) -> ForceField:
    bias = product(stiffness, complex(*centre) / 100)
    return ForceField((bias.real, bias.imag), stiffness)
