"""The ways in which a trace can come about, each a Gaussian given the trial's ends and dots.

Traces are described by their slowest cosine waves, in units of the paper's centimetres. Faster
waves hold nothing but motor noise.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import torch
from scipy.fft import dct
from scipy.special import ndtr

from ...schema.base import Floats
from ...schema.occam import MODELS
from ...stimuli.curves import observed
from ...stimuli.gaussian import Conditional
from ...stimuli.kernels import make_kernel
from .dataset import Design

STRETCHES = np.log(2) * np.arange(-4, 6) / 3
"""The logs of a drawn length scale over the model's own: 0.4 to 3.2 times it."""
IDLE_STYLES = ("straight", "joined dots", "stray")
"""Traces that follow neither model. A stray one is any that nothing else accounts for."""

_FEWEST_WAVES = 12
_CORNER_CM = 0.7
_SCRIBBLE_CM = 3.0


@dataclass(frozen=True)
class Styles:
    """M1 at each of `STRETCHES`, then M2, then `IDLE_STYLES`."""

    design: Design
    wave_count: int

    def waves(self, curves: Floats) -> Floats:
        """From (..., points) to (..., waves)."""
        return curves @ self._basis

    def means(self, ends: Floats, dots: Floats) -> tuple[Floats, Floats]:
        """Each style's mean, and what a hand may be pulled towards: (styles, trials, waves) each.

        Curves are pulled towards the line that joins the dots, and that line's corners are cut.
        """
        design, given = self.design, observed(ends, dots)
        x = design.path_x
        corners = np.column_stack([ends[:, 0], dots, ends[:, 1]])
        straight = ends @ _tents(x, x[[0, -1]])
        joined = corners @ _tents(x, x[[0, *design.dot_points, -1]])
        curves = [
            mean
            for both in self._posteriors
            for mean in both.offset[:, None] + given @ both.gain.mT
        ]
        blur = np.exp(-0.5 * (np.subtract.outer(x, x) / (_CORNER_CM * design.paper_cm)) ** 2)
        rounded = straight + (joined - straight) @ (blur / blur.sum(axis=0))
        means = [*curves, straight, joined, straight]
        pulls = [*[joined] * len(curves), straight, rounded, straight]
        return self.waves(np.array(means)), self.waves(np.array(pulls))

    @cached_property
    def covariances(self) -> Floats:
        """Shape (styles, waves, waves): the posteriors', then a bow twice, and a scribble."""
        x, size = self.design.path_x / self.design.paper_cm, self.design.paper_cm**2
        arches = np.arange(1, 9)
        bows = np.sin(np.pi * np.outer((x - x[0]) / np.ptp(x), arches)) / arches**1.5
        bow = size * bows @ bows.T
        points = torch.tensor(x)[:, None]
        scribble = size * make_kernel(1.0, _SCRIBBLE_CM).forward(points, points).to_dense().numpy()
        posteriors = np.concatenate([stretched.covariance for stretched in self._posteriors])
        return self._basis.T @ np.array([*posteriors, bow, bow, scribble]) @ self._basis

    def legibility(self, means: Floats, variances: Floats) -> float:
        """How often the two models' means would be told apart, through noise of these variances."""
        m1, m2 = means[: 2 * len(STRETCHES)][np.tile(STRETCHES == 0, 2)]
        return float(ndtr(np.sqrt(((m1 - m2) ** 2 / variances).sum(axis=1)) / 2).mean())

    def at_points(self, variances: Floats) -> Floats:
        """The covariance at the drawn points of noise with these variances, a wave each.

        Faster waves are taken to be as strong as the last.
        """
        count = len(self.design.drawn_points)
        cosines = _cosines(count) * self.design.paper_cm
        return count * cosines * np.pad(variances, (0, count - len(variances)), "edge") @ cosines.T

    @cached_property
    def _posteriors(self) -> list[Conditional[Floats]]:
        """Each model's, as a batch over `STRETCHES`."""
        return [self.design[name].scaled(np.exp(STRETCHES)).posterior for name in MODELS]

    @cached_property
    def _basis(self) -> Floats:
        """Scaled so that a trace's mean square is the sum of its waves' squares."""
        design, points, count = self.design, self.design.drawn_points, self.wave_count
        basis = np.zeros((len(design.path_x), count))
        basis[points] = _cosines(len(points))[:, :count] / np.sqrt(len(points)) / design.paper_cm
        return basis


@lru_cache(maxsize=16)
def styles_of(design: Design, wave_count: int) -> Styles:
    """Sessions share them, and with them their factorisations."""
    return Styles(design, wave_count)


def waves_needed(design: Design) -> int:
    shortest = min(design.m1.length_scale, design.m2.length_scale)
    count = max(_FEWEST_WAVES, min(round(1.7 * np.ptp(design.path_x) / shortest), 32))
    return min(count, len(design.drawn_points))


def _cosines(count: int) -> Floats:
    return np.asarray(dct(np.eye(count), norm="ortho"))


def _tents(x: Floats, corners: Floats) -> Floats:
    """Straight lines between corners, as a matrix from their heights to the heights at `x`."""
    return np.array([np.interp(x, corners, row) for row in np.eye(len(corners))])
