"""Two simulations that explain the design, and use nobody's responses (the paper's S1 and S5)."""

import numpy as np
import pandas as pd

from ...schema.base import Floats
from ...schema.occam import MODELS, ModelName
from ...schema.randomness import keyed_rng
from ...stimuli.curves import ends_at, observed
from ..length_scales import (
    drawing_log_likelihoods,
    fit_length_scales,
    length_scale_bounds,
    steady_hand,
)
from ..peaks import interpolated_peak
from .dataset import Design
from .drawings import hand_model

_DATA_SETS = 10_000
_SLICES = 20
_QUARTER_OCTAVES = np.arange(-6, 7)
_DRAWINGS = 300


def evidence_over_data_sets(design: Design) -> pd.DataFrame:
    """Each model's median log evidence for data sets from both, ranked by the simpler model's."""
    rng = keyed_rng("evidence")
    ends = ends_at(np.zeros(_DATA_SETS))
    dots = np.concatenate([design[name].dots.sample(ends, rng) for name in MODELS])
    evidence = {name: design[name].log_evidence(dots, ends[0]) for name in MODELS}
    slices = np.argsort(-evidence[design.simpler]).reshape(_SLICES, -1)
    return pd.DataFrame(
        {"rank_percent": (np.arange(_SLICES) + 0.5) * 100 / _SLICES}
        | {name: np.median(evidence[name][slices], axis=1) for name in MODELS}
    )


def mixed_length_scales(design: Design) -> pd.DataFrame:
    """The fits to drawings whose length scales spread evenly, in ratio, round the true one."""
    return pd.concat([_fit_mixtures(design, name) for name in MODELS], ignore_index=True)


def _fit_mixtures(design: Design, name: ModelName) -> pd.DataFrame:
    rng = keyed_rng("mixtures", name)
    variants = [design[name].scaled(factor) for factor in 2 ** (_QUARTER_OCTAVES / 4)]
    ends = ends_at(np.zeros(_DRAWINGS * len(variants)))
    dots = design[name].dots.sample(ends, rng)
    givens = np.split(observed(ends, dots), len(variants))
    drawings = np.concatenate(
        [v.posterior.sample(g, rng) for v, g in zip(variants, givens, strict=True)]
    )
    motor = design.paper_cm**2 * steady_hand(design.path_x[design.drawn_points] / design.paper_cm)
    drawings[:, design.drawn_points] += rng.multivariate_normal(
        np.zeros(len(motor)), motor, len(drawings), method="cholesky"
    )
    model = hand_model(design, name, motor)
    each = fit_length_scales(drawings, ends, dots, model).length_scale
    candidates = np.geomspace(*length_scale_bounds(model), 56)
    likelihoods = drawing_log_likelihoods(
        drawings, ends, dots, model, length_scale=candidates, precision=np.float32
    )

    spreads = np.arange(_QUARTER_OCTAVES.max() + 1)
    mixtures = np.abs(np.repeat(_QUARTER_OCTAVES, _DRAWINGS)) <= spreads[:, None]
    position, _ = interpolated_peak(mixtures @ likelihoods)
    return pd.DataFrame(
        {
            "model": name,
            "spread": 2 ** (spreads / 4),
            "true_median": design[name].length_scale,
            "one_fit_to_all": _between(candidates, position),
            "median_of_fits": [np.median(each[mixture]) for mixture in mixtures],
        }
    )


def _between(candidates: Floats, position: Floats) -> Floats:
    return candidates[0] * (candidates[1] / candidates[0]) ** position
