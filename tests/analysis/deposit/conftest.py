"""A synthetic deposit in the documented layout. It shares no code with occamlab.

Its lengths are in metres, and its models, dots and levels all differ from the shipped protocols'.
"""

import io
import zipfile
from dataclasses import dataclass, field
from functools import cache

import numpy as np
import pytest
from scipy.io import savemat
from scipy.special import expit

X = np.linspace(0.02, 0.26, 29)
DOTS = [2, 6, 10, 14, 18, 22, 26]
GIVEN = {"none": [], "start": [0], "start-and-end": [0, 28]}


@dataclass(frozen=True)
class Model:
    length_scale: float
    signal_sd: float
    noise_sd: float
    amplitude: float = 0.0

    @property
    def mean(self):
        return self.amplitude * np.sin(2 * np.pi * (X - X[0]) / 0.1)

    @property
    def kernel(self):
        return self.signal_sd**2 * np.exp(-0.5 * ((X[:, None] - X) / self.length_scale) ** 2)

    def given(self, points, values, noise=0.0):
        """The curve's mean (a row for each row of `values`) and covariance."""
        k = self.kernel
        gain = np.linalg.solve(k[np.ix_(points, points)] + np.eye(len(points)) * noise, k[points])
        return self.mean + (values - self.mean[points]) @ gain, k - k[:, points] @ gain

    def dots_given(self, ends, conditioning):
        points = GIVEN[conditioning]
        mean, covariance = self.given(points, ends[:, : len(points)])
        return mean[:, DOTS], covariance[np.ix_(DOTS, DOTS)] + self.noise_sd**2 * np.eye(7)

    def score(self, ends, dots, conditioning):
        """The fit error and the log evidence."""
        mean, covariance = self.dots_given(ends, conditioning)
        error = 0.5 * np.vecdot((dots - mean) @ np.linalg.inv(covariance), dots - mean)
        return error, -error - 0.5 * np.linalg.slogdet(covariance)[1]

    def draw(self, rng, points, values, noise=0.0):
        mean, covariance = self.given(points, values, noise)
        zero = np.zeros(29)
        return mean + rng.multivariate_normal(zero, covariance, len(mean), check_valid="ignore")


MAIN = (Model(0.065, 0.022, 0.012), Model(0.028, 0.022, 0.012))
CONTROL = (Model(0.065, 0.022, 0.012), Model(0.03, 0.005, 0.01, amplitude=0.011))


@dataclass(frozen=True)
class Recipe:
    conditioning: str = "none"
    """Of the fit errors."""
    pinned: str = "start-and-end"
    """Of the true curves."""
    tolerance: float = 0.05
    levels: tuple = (2.0, 3.2, 4.6)
    people: int = 6
    """In each order group."""
    controls: int = 9
    standard: int = 350
    general: int = 160
    equal: int = 90
    seed: int = 0


@dataclass
class Synthetic:
    files: dict = field(default_factory=dict)
    """The variables of each file."""
    level: dict = field(default_factory=dict)
    """For each file, each trial's true level, or NaN."""
    main: tuple = MAIN
    control: tuple = CONTROL

    def write(self, path, prefix=""):
        with zipfile.ZipFile(path, "w") as archive:
            for name, variables in self.files.items():
                savemat(contents := io.BytesIO(), variables, oned_as="column")
                archive.writestr(prefix + name, contents.getvalue())
        return path


def ordinary(rng, models, recipe, count):
    """Which model (0 or 1), its curve, and the dots."""
    which = rng.integers(2, size=count)
    points = GIVEN[recipe.pinned]
    ends = np.column_stack([np.zeros(count), rng.normal(0, 0.005, count)])[:, : len(points)]
    curves = np.where(which[:, None], *(m.draw(rng, points, ends) for m in models[::-1]))
    noise_sd = np.array([m.noise_sd for m in models])[which, None]
    return which, curves, curves[:, DOTS] + noise_sd * rng.normal(size=(count, 7))


def equal_error(rng, models, recipe, level, count):
    """Ends and dots with both errors within the tolerance of `level`, by rejection from a shell."""
    kept = np.empty((0, 9))
    pool = ordinary(rng, models, recipe, 500)[1][:, [0, -1]]
    mean, covariance = models[0].dots_given(pool, recipe.conditioning)
    while len(kept) < count:
        rows = rng.integers(len(pool), size=50_000)
        z = rng.normal(size=(len(rows), 7))
        error = level + recipe.tolerance * rng.uniform(-1, 1, len(rows))
        z *= np.sqrt(2 * error / np.vecdot(z, z))[:, None]
        dots = mean[rows] + z @ np.linalg.cholesky(covariance).T
        other, _ = models[1].score(pool[rows], dots, recipe.conditioning)
        near = np.abs(other - level) < (recipe.tolerance or 0.05)
        kept = np.vstack([kept, np.hstack([pool[rows][near], dots[near]])])
    ends, dots = kept[:count, :2], kept[:count, 2:]
    if recipe.tolerance == 0:
        gaussians = [m.dots_given(ends, recipe.conditioning) for m in models]
        for _ in range(10):  # Newton's method
            slopes = np.stack([(dots - m) @ np.linalg.inv(c) for m, c in gaussians], axis=1)
            misses = np.stack([m.score(ends, dots, recipe.conditioning)[0] - level for m in models])
            dots = dots - (np.linalg.pinv(slopes) @ misses.T[..., None])[..., 0]
    return np.hstack([ends, dots])


def add_experiment(deposit, rng, models, recipe, names):
    each = recipe.equal // len(recipe.levels)
    pools = [equal_error(rng, models, recipe, e, each * len(names)) for e in recipe.levels]
    for number, name in enumerate(names):
        equal = np.vstack([pool[number :: len(names)] for pool in pools])
        which, curves, dots = ordinary(rng, models, recipe, recipe.standard + recipe.general)
        ends = np.vstack([curves[:, [0, -1]], equal[:, :2]])
        dots = np.vstack([dots, equal[:, 2:]])
        which = np.append(which, np.zeros(len(equal), dtype=int))
        curves = np.vstack([curves, np.zeros((len(equal), 29))])
        count = len(dots)
        probe = np.arange(count) >= recipe.standard
        evidence = [m.score(ends, dots, recipe.conditioning)[1] for m in models]
        chosen = np.where(probe, rng.random(count) > expit(evidence[0] - evidence[1]), which)
        drawn = [
            m.draw(rng, [0, 28, *DOTS], np.hstack([ends, dots]), [0, 0, *[m.noise_sd**2] * 7])
            for m in models
        ]
        hand = np.where(chosen[:, None], drawn[1], drawn[0]) + rng.normal(0, 0.0005, (count, 29))
        order = rng.permutation(count)
        variables = {
            "TrialType": 1 + probe,
            "ChosenModel": 1 + chosen,
            "TrueGeneratingModel": 1 + which,
            "NoisySamples": in_space(dots, X[DOTS]),
            "FirstSample": in_space(ends[:, 0], X[0]),
            "LastSample": in_space(ends[:, 1], X[-1]),
            "YUnderlying": curves,
            "YSubjectTrajectory": hand,
        }
        deposit.files[name] = {key: v[order] for key, v in variables.items()} | {"xunderlying": X}
        levels = np.repeat([np.nan, *recipe.levels], [count - len(equal), *[each] * len(pools)])
        deposit.level[name] = levels[order]


def in_space(lateral, forward):
    return np.stack(np.broadcast_arrays(lateral, -0.1, forward), axis=-1)


@cache
def synthesize(recipe):
    rng, deposit = np.random.default_rng(recipe.seed), Synthetic()
    main = [
        f"{group}First - Session{session}/Subject{subject + 1}.mat"
        for group in ("Drawing", "Clicking")
        for session in (1, 2)
        for subject in range(recipe.people)
    ]
    control = [
        f"SpatialFrequency_ControlExperiment/Subject{n + 1}.mat" for n in range(recipe.controls)
    ]
    for models, names in ((MAIN, main), (CONTROL, control)):
        if names:
            add_experiment(deposit, rng, models, recipe, names)
    return deposit


@pytest.fixture(scope="session")
def synthetic():
    """Makes a deposit from the fields of a `Recipe`. The caller may change its `files`."""

    def make(**changes):
        deposit = synthesize(Recipe(**changes))
        return Synthetic({name: dict(v) for name, v in deposit.files.items()}, deposit.level)

    return make
