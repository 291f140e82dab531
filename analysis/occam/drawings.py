"""What the cued drawings show of the models that people learnt (the paper's S2, S4, S10, S11)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch
from threadpoolctl import threadpool_limits
from torch import Tensor

from ...schema.base import Floats
from ...schema.occam import MODELS, ModelName
from ...schema.progress import Track, untracked
from ...schema.randomness import keyed_rng
from ...stimuli.curves import GaussianProcess, observed
from ...stimuli.gaussian import log_evidence
from ...stimuli.kernels import ArcsineKernel, make_kernel
from ..gradients import descend
from ..length_scales import drawing_log_likelihoods, fit_length_scales
from .choices import MIN_CUED, Choices
from .dataset import Design

SOURCES = ("early", "late", "posterior sample", "posterior mean", "straight line", "connect all")
"""The first and last third of a person's drawings, then four strategies on the same dots."""
HIGH_FREQUENCY = 3
"""In cycles over the drawn part of the path."""

_LENGTH_FACTORS = 2 ** np.linspace(-2, 2, 17)
_NOISE_FACTORS = 2 ** np.linspace(-2, 2, 9)


@dataclass(frozen=True)
class DrawingResults:
    """Each table has rows for every participant and cue."""

    spectra: pd.DataFrame
    length_scales: pd.DataFrame
    kernels: pd.DataFrame
    likelihoods: pd.DataFrame

    def high_frequencies(self) -> pd.DataFrame:
        """Each person's mean amplitude from `HIGH_FREQUENCY` up: a column a cue."""
        high = self.spectra[
            self.spectra["cycles"] >= min(HIGH_FREQUENCY, self.spectra["cycles"].max())
        ]
        return high.pivot_table("amplitude", "participant", "cue")

    def likelihood_peaks(self) -> pd.DataFrame:
        """The point of the grid that suits each person best under each cue."""
        peaks = self.likelihoods.groupby(["participant", "cue"])["log_likelihood"].idxmax()
        return self.likelihoods.loc[peaks].drop(columns="log_likelihood")

    def cohort_likelihood(self, cue: ModelName) -> pd.DataFrame:
        """The mean over people, below its peak: a row a noise SD and a column a length scale."""
        cued = self.likelihoods[self.likelihoods["cue"] == cue]
        surface = cued.pivot_table("log_likelihood", "noise_sd", "length_scale")
        return surface - surface.to_numpy().max()


@dataclass(frozen=True)
class _Cued:
    """One person's drawings under one cue, in order."""

    participant: str
    cue: ModelName
    drawings: Floats
    ends: Floats
    dots: Floats
    motor: Floats
    model: GaussianProcess

    def table(self, **columns: object) -> pd.DataFrame:
        return pd.DataFrame({"participant": self.participant, "cue": self.cue} | columns)


@threadpool_limits.wrap(1)
def analyze_drawings(
    sessions: Sequence[Choices], design: Design, *, track: Track = untracked
) -> DrawingResults | None:
    """Of each person with enough cued curves of both models under `design`, over their sessions."""
    own: dict[str, list[Choices]] = {}
    for session in sessions:
        own.setdefault(session.responses.participant, []).append(session)
    people = [[_cued(theirs, design, cue) for cue in MODELS] for theirs in own.values()]
    people = [both for both in people if min(len(cued.drawings) for cued in both) >= MIN_CUED]
    if not people:
        return None
    tables = [
        (
            _spectrum(cued, design),
            _length_scales(cued, design),
            _best_kernels(cued),
            _likelihoods(cued),
        )
        for both in track(people, "Fitting drawings")
        for cued in both
    ]
    return DrawingResults(*(pd.concat(t, ignore_index=True) for t in zip(*tables, strict=True)))


def hand_model(design: Design, name: ModelName, motor: Floats) -> GaussianProcess:
    """The model of drawings made with this motor covariance at the design's `drawn_points`."""
    # A huge variance leaves the other points, which were never drawn, out of every comparison.
    covariance = (1000 * design.paper_cm) ** 2 * np.eye(len(design.path_x))
    covariance[np.ix_(design.drawn_points, design.drawn_points)] = motor
    return replace(design[name], motor_covariance=covariance)


def _cued(sessions: Sequence[Choices], design: Design, cue: ModelName) -> _Cued:
    parts, motors = [], []
    for session in sessions:
        responses = session.responses
        assert responses.drawings is not None
        assert session.reading is not None
        conditions = np.array([own.condition for own in responses.designs or [design]])
        rows = (responses.cue == cue) & (session.choice != "") & (conditions == design.condition)
        dots = responses.dots[rows, : len(design.dot_points)].reshape(-1, len(design.dot_points))
        parts.append((responses.drawings[rows], responses.ends[rows], dots))
        motors.append(session.reading.motor)
    motor, participant = np.mean(motors, axis=0), sessions[0].responses.participant
    drawings, ends, dots = map(np.concatenate, zip(*parts, strict=True))
    return _Cued(participant, cue, drawings, ends, dots, motor, hand_model(design, cue, motor))


def _spectrum(cued: _Cued, design: Design) -> pd.DataFrame:
    """The mean amplitude, once the line between a drawing's ends is taken away."""
    x, y = design.path_x[design.drawn_points], cued.drawings[:, design.drawn_points]
    periodic = (y - np.linspace(y[:, 0], y[:, -1], len(x), axis=1))[:, :-1]
    amplitude = 2 * np.abs(np.fft.rfft(periodic, norm="forward")).mean(axis=0)[1:]
    cycles = np.arange(1, len(amplitude) + 1)
    return cued.table(cycles=cycles, frequency=cycles / np.ptp(x), amplitude=amplitude)


def _length_scales(cued: _Cued, design: Design) -> pd.DataFrame:
    rng = keyed_rng("strategies", cued.participant, cued.cue)
    x, given = design.path_x, observed(cued.ends, cued.dots)
    posterior = design[cued.cue].posterior
    corners = np.column_stack([cued.ends[:, 0], cued.dots, cued.ends[:, 1]])
    strategies = np.array(
        [
            posterior.sample(given, rng),
            posterior.mean(given),
            np.linspace(cued.ends[:, 0], cued.ends[:, 1], len(x), axis=1),
            [np.interp(x, x[[0, *design.dot_points, -1]], y) for y in corners],
        ]
    )
    strategies[..., design.drawn_points] += rng.multivariate_normal(
        np.zeros(len(cued.motor)), cued.motor, strategies.shape[:2], method="cholesky"
    )
    drawings = np.concatenate([cued.drawings, *strategies])
    ends, dots = (np.tile(values, (1 + len(strategies), 1)) for values in (cued.ends, cued.dots))
    fits = fit_length_scales(drawings, ends, dots, cued.model).length_scale
    own, *imitations = fits.reshape(-1, len(cued.drawings))
    early, _, late = np.array_split(own, 3)
    return cued.table(source=SOURCES, length_scale=[*map(np.median, (early, late, *imitations))])


def _best_kernels(cued: _Cued) -> pd.DataFrame:
    """The true kernel's lead in log likelihood a drawing, with each kernel at its best."""
    model = cued.model
    # The network's curves bend as much as the true ones at about twice and six times its values.
    kernel = make_kernel(2 * model.length_scale, 6 * model.signal_sd, ArcsineKernel)
    network = replace(model, kernel=kernel, stretch=1.0, amplitude=1.0)
    return cued.table(advantage=[_best_likelihood(cued, model) - _best_likelihood(cued, network)])


def _best_likelihood(cued: _Cued, model: GaussianProcess) -> float:
    """The best mean log likelihood, over the length scale and the signal SD."""
    drawings, given = torch.tensor(cued.drawings), torch.tensor(observed(cued.ends, cued.dots))

    def loss(logs: Tensor) -> Tensor:
        return -log_evidence(model.scaled(*logs.exp()).drawing, drawings, given).mean()

    low, high = np.array([[-3.0, -3], [2, 3]])
    return -descend(loss, np.zeros(2), low, high, ftol=1e-5, gtol=1e-5)[1]


def _likelihoods(cued: _Cued) -> pd.DataFrame:
    """The log likelihood a drawing, below its peak, on a grid round the true values."""
    scales, noises = np.meshgrid(
        cued.model.length_scale * _LENGTH_FACTORS, cued.model.noise_sd * _NOISE_FACTORS
    )
    surface = drawing_log_likelihoods(
        cued.drawings, cued.ends, cued.dots, cued.model, length_scale=scales, noise_sd=noises
    ).mean(axis=0)
    return cued.table(
        length_scale=scales.ravel(),
        noise_sd=noises.ravel(),
        log_likelihood=(surface - surface.max()).ravel(),
    )
