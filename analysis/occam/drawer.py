"""A model of how one person draws, and what it makes of each of their drawings.

A drawing is M1 or M2 as this person draws it, or it is idle. The model is the cue's but for slips,
and on a probe it is unknown. The evidence of the dots never enters: a reader that used it would
find Occam's razor in anyone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import logsigmoid, pad

from ...schema.base import Floats
from ...stimuli.gaussian import Gaussian, complexity
from ..gradients import descend
from .dataset import Design, Labels, Responses
from .pulled_errors import pulled_errors
from .styles import IDLE_STYLES, STRETCHES, styles_of, waves_needed

_LEARNING_TRIALS, _TIRING_TRIALS = 50, 600
_NOISE_SIZES = torch.tensor([-1.5, -0.5, 0.5, 2.0], dtype=torch.float64)
"""Of a trial's motor noise, in SDs of its log. The last is far out, since jerks are."""
_WIDEST = 1.6
"""Of the posterior's SD, where a sample has 1. Unlimited, it would take up a shaky hand's noise."""
_KNOTS = 6
_FINEST_CM = 0.002
_CURVES = 2 * len(STRETCHES)


class Parameters(NamedTuple):
    """All unbounded. A course is over time: the usual value, the excess at first, and the drift."""

    stretch: Tensor
    """(model, course): the log of the person's length scale over the model's."""
    stretch_sd: Tensor
    """The log of its SD from trial to trial."""
    pull: Tensor
    """(model): how far curves lie towards the line that joins the dots."""
    rounding: Tensor
    """How much that line's own corners are cut."""
    gamma: Tensor
    """(model): the log odds of `_WIDEST` in the share of the posterior's SD that is drawn."""
    bow: Tensor
    """The log SD of a straight or joined trace's smooth departures."""
    noise: Tensor
    """The log SD of motor noise in the slowest wave, and its steps from knot to knot."""
    noise_sd: Tensor
    """The log SD of its log size from trial to trial."""
    noise_shift: Tensor
    """In those SDs: with time, and from M2 to M1."""
    slips: Tensor
    """(course): the log odds of drawing the other model than the cue's."""
    probe_m1: Tensor
    """The log odds of drawing M1 on a probe, whatever its dots."""
    idle: Tensor
    """(style, 3): an idle style's log odds against a curve, their rise on probes, and drift."""
    own_idle: Tensor
    """(model, 2): the log odds that a straight or joined trace is how this person draws it."""


# For each: the prior's mean and SD, and roughly the information in one drawing.
_PRIORS = {
    "stretch": ([[0.0, 0, 0]] * 2, [0.5, 0.3, 0.2], [4, 0.2, 0.3]),
    "stretch_sd": (-1.8, 0.6, 0.2),
    "pull": ([0.0, 0], 0.2, [50, 5]),
    "rounding": (0.3, 0.3, 0.5),
    "gamma": ([-0.5, -0.5], 1.3, 0.2),
    "bow": ([-2.0, -2.5], 0.5, 0.05),
    "noise": ([-3.0] + [-0.3] * (_KNOTS - 1), [1.5] + [0.6] * (_KNOTS - 1), 2),
    "noise_sd": (-1.3, 0.5, 0.5),
    "noise_shift": ([0.0, 0], 0.7, [0.05, 0.1]),
    "slips": ([-3.5, 1, 0], [2, 2, 1], [0.02, 0.003, 0.002]),
    "probe_m1": (0.0, 1.5, 0.07),
    "idle": ([[-4.0, 0, 0], [-4, 0, 0], [-6, 0, 0]], [2, 2, 1], [0.02, 0.01, 0.002]),
    "own_idle": ([[-7.0, -7]] * 2, 2.5, 0.001),
}


@dataclass(frozen=True)
class Reading:
    """One session's drawings, a value a trial, and the habits of the person who drew them."""

    log_odds: Floats
    """log p(drawing | M1 was meant) − log p(drawing | M2 was meant). NaN with no trace."""
    style: Labels
    """The likeliest of "curve" and `IDLE_STYLES`; "" with no trace."""
    length_factors: Floats
    """Their own length scales for M1 and M2, over the models'."""
    gamma: float
    """The share of the posterior's covariance that they draw: 1 for samples, 0 for its mean."""
    slips: float
    """The share of cued trials on which they drew the other model."""
    legibility: float
    """The share that would be read right, were they exact posterior means drawn by this hand."""
    motor: Floats
    """The motor noise's covariance at the design's `drawn_points`."""

    @property
    def motor_sd(self) -> float:
        return float(np.sqrt(self.motor.diagonal().mean()))


def read_drawings(session: Responses, usual: Design) -> Reading:
    """Fit a person to a `session`'s drawings, of which at least one has no NaN.

    With few of them, the person stays near the typical one of the priors. `usual` is the design
    of trials that have none of their own.
    """
    assert session.drawings is not None
    whole, cue = np.isfinite(session.drawings.sum(axis=1)), session.cue
    layouts = sorted(session.by_design(usual), key=lambda layout: layout[0].condition)
    wave_count = max(waves_needed(design) for design, _, _ in layouts)
    styles, parts, covariances = styles_of(usual, wave_count), [], []
    for _, alike in groupby(layouts, lambda layout: layout[0].condition):
        # Where the dots move, each trial has its own means, but the condition's mean covariance.
        total, count = 0.0, 0
        for design, rows, dots in alike:
            own, kept = styles_of(design, wave_count), whole[rows]
            parts.append((rows[kept], *own.means(session.ends[rows[kept]], dots[kept])))
            total, count = total + kept.sum() * own.covariances, count + int(kept.sum())
        covariances += [(count, total / count)] if count else []
    rows, means, pulls = zip(*parts, strict=True)
    drawn, means, pulls = np.concatenate(rows), np.hstack(means), np.hstack(pulls)
    model = _Model(
        departures=styles.waves(session.drawings[drawn]) - means,
        pulls=pulls - means,
        covariances=covariances,
        cue=cue[drawn],
        trial=drawn,
    )
    person = _fit(model)
    with torch.no_grad():
        joint = model.joint(person)
        m1, m2 = joint.logsumexp(dim=1)
        chances = (joint + model.meant(person)[:, None]).logsumexp(dim=0).softmax(dim=0).numpy()
        variances = model.motor_variances(person).T @ model.noise_weights(person).exp().mean((0, 2))

    log_odds, style = np.full(len(cue), np.nan), np.full(len(cue), "", dtype="U16")
    log_odds[drawn] = m1 - m2
    style[drawn] = np.array(["curve", *IDLE_STYLES])[
        np.where(chances[0] >= 0.5, 0, 1 + chances[1:].argmax(axis=0))
    ]
    slips = model.slips(person).sigmoid()[model.cued]
    return Reading(
        log_odds=log_odds,
        style=style,
        length_factors=person.stretch[:, 0].exp().numpy(),
        gamma=float(((_WIDEST * person.gamma.sigmoid()) ** 2).mean()),
        slips=float(slips.mean()),
        legibility=styles.legibility(means, variances.numpy()),
        motor=styles.at_points(variances.numpy()),
    )


class _Model:
    """The likelihood of one session's drawings. Tensors have trials last.

    Trials come in runs, one a condition, and `covariances` has each run's length and its styles'.
    """

    def __init__(
        self,
        departures: Floats,
        pulls: Floats,
        covariances: Sequence[tuple[int, Floats]],
        cue: Labels,
        trial: np.ndarray,
    ) -> None:
        self.count = len(trial)
        self.cued, self._cued_m1 = torch.tensor(cue != ""), torch.tensor(cue == "M1")
        edges = np.cumsum([count for count, _ in covariances])[:-1]
        runs = np.split(np.array([departures.mT, pulls.mT], np.float32), edges, axis=-1)
        self._runs = [np.ascontiguousarray(run) for run in runs]
        self._covariances = [torch.tensor(own) for _, own in covariances]

        knots = np.linspace(0, _KNOTS - 1, departures.shape[-1])[:, None] - np.arange(_KNOTS)
        self._ramps = torch.tensor(np.clip(knots + 1, 0, 1))
        early, late = np.exp(-trial / _LEARNING_TRIALS), (trial - trial.mean()) / _TIRING_TRIALS
        self._course = torch.tensor(np.array([np.ones(len(trial)), early, late]))
        probe = (cue == "").astype(np.float64)
        self._occasion = torch.stack([self._course[0], torch.tensor(probe), self._course[2]])

    def log_likelihood(self, person: Parameters) -> Tensor:
        return (self.meant(person) + self.joint(person).logsumexp(dim=1)).logsumexp(dim=0).sum()

    def errors(self, person: Parameters) -> Tensor:
        """The share of cued drawings that read as the other model, with one added to each side."""
        m1, m2 = self.joint(person).logsumexp(dim=1)
        return (1 + ((m1 > m2) != self._cued_m1)[self.cued].sum()) / (2 + self.cued.sum())

    def slips(self, person: Parameters) -> Tensor:
        return person.slips @ self._course

    def meant(self, person: Parameters) -> Tensor:
        """log P(model), shape (model, trials)."""
        slips = self.slips(person)
        m1 = torch.where(self.cued, torch.where(self._cued_m1, -slips, slips), person.probe_m1)
        return logsigmoid(torch.stack([m1, -m1]))

    def joint(self, person: Parameters) -> Tensor:
        """log p(drawing, style | model meant), shape (model, curve and idle styles, trials)."""
        densities, sizes = self._densities(person), self.noise_weights(person)
        curves = densities[:_CURVES].unflatten(0, (2, -1)) + sizes[:, None]
        idle = (densities[_CURVES:] + sizes.mean(dim=0).log_softmax(dim=0)).logsumexp(dim=1)

        spread = torch.hypot(person.stretch_sd.exp(), torch.tensor(0.08))
        away = torch.tensor(STRETCHES)[:, None] - (person.stretch @ self._course)[:, None]
        lengths = (-0.5 * (away / spread) ** 2).log_softmax(dim=1)
        curves = (curves + lengths[:, :, None]).logsumexp(dim=(1, 2))

        own = pad(person.own_idle, (1, 0)).log_softmax(dim=1)[..., None]
        heeded = (own + torch.cat([curves[:, None], idle[:2].expand(2, -1, -1)], 1)).logsumexp(1)
        shares = pad(person.idle @ self._occasion, (0, 0, 1, 0)).log_softmax(dim=0)
        return shares + torch.cat([heeded[:, None], idle.expand(2, -1, -1)], dim=1)

    def motor_variances(self, person: Parameters) -> Tensor:
        """Shape (noise sizes, waves)."""
        log_sd = self._ramps @ person.noise + person.noise_sd.exp() * _NOISE_SIZES[:, None]
        return (2 * log_sd).exp() + _FINEST_CM**2

    def noise_weights(self, person: Parameters) -> Tensor:
        """The log chance of each size of noise, shape (model, noise sizes, trials)."""
        with_time, with_model = person.noise_shift
        shift = with_time * self._course[2] + with_model * torch.tensor([0.5, -0.5])[:, None, None]
        return (-0.5 * (_NOISE_SIZES[:, None] - shift) ** 2).log_softmax(dim=1)

    def _densities(self, person: Parameters) -> Tensor:
        """Shape (styles, noise sizes, trials), less their constant."""
        each = len(STRETCHES)
        shares = _WIDEST * person.gamma.sigmoid().repeat_interleave(each)
        sizes = torch.cat([shares, person.bow.exp(), torch.ones(1)])
        pull = torch.cat(
            [person.pull.repeat_interleave(each), person.rounding.expand(len(IDLE_STYLES))]
        )
        motor, densities = torch.diag_embed(self.motor_variances(person)), []
        for covariances, run in zip(self._covariances, self._runs, strict=True):
            styles = Gaussian((sizes[:, None, None] ** 2 * covariances)[:, None] + motor)
            errors = pulled_errors(styles.whitener, pull, *run)
            densities.append(-complexity(styles)[..., None] - errors)
        return torch.cat(densities, dim=-1)


def _fit(model: _Model) -> Parameters:
    """The posterior's peak. Each parameter is searched in units of about its standard error."""
    shapes = [np.shape(prior[0]) for prior in _PRIORS.values()]
    columns = [np.reshape(np.broadcast_arrays(*prior), (3, -1)) for prior in _PRIORS.values()]
    mean, sd, information = torch.tensor(np.hstack(columns))
    unit = (sd**-2 + model.count * information) ** -0.5

    def unpack(values: Tensor) -> Parameters:
        parts = values.split([math.prod(shape) for shape in shapes])
        return Parameters(**dict(zip(_PRIORS, map(torch.reshape, parts, shapes), strict=True)))

    def loss(shift: Tensor) -> Tensor:
        penalty = (shift * unit / sd).square().sum() / 2
        return penalty - model.log_likelihood(unpack(mean + unit * shift))

    # Slips start where the typical person would have them. Otherwise someone who has the colours
    # the wrong way round is fitted as drawing a short M1 and a long M2.
    start = torch.zeros_like(mean)
    unpack(start).slips[0] = (model.errors(unpack(mean)).logit() - unpack(mean).slips[0]).clamp(0)
    limit = (6 * sd / unit).numpy()
    options = {"gtol": 0.1, "ftol": 0, "maxiter": 150, "maxcor": 40}
    shift, _ = descend(loss, (start / unit).numpy(), -limit, limit, **options)
    return unpack(mean + unit * shift)
