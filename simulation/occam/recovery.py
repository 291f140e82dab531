"""Recovery of the choice models, from one session's probes."""

from collections import Counter

import numpy as np
import pandas as pd
from scipy.special import expit

from ...analysis.occam.choice_models import best_models, fit_choice_models
from ...analysis.occam.sensitivity import MIN_PROBES, fit_alphas
from ...schema.base import Floats
from ...schema.errors import SettingsError
from ...schema.occam import OccamProtocol
from ...schema.progress import Track
from ...schema.randomness import keyed_rng
from ...stimuli.curves import protocol_models
from ...stimuli.probes import EqualEvidence
from ...stimuli.trials import check_targets, draw_curves, probe_slots

ALPHAS, WEIGHTS, LAPSES, RATES = (0.3, 2.0), (0.0, 2.0), (0.05, 0.3), (0.2, 0.8)


def recover_choice_models(
    protocol: OccamProtocol, people: int, seed: int, track: Track
) -> tuple[pd.DataFrame, pd.DataFrame, str]:
    if len(probe_slots(protocol.trials)) < MIN_PROBES:
        raise SettingsError(f"A fit needs {MIN_PROBES} probes a session. Add some to the protocol.")
    check_targets(protocol)
    rng, difference = keyed_rng(seed, "recovery"), protocol_models(protocol).complexity_difference
    evidence = probe_evidence(protocol, people, rng)
    alpha, weight, lapse, rate = (
        rng.uniform(*limits, (people, 1)) for limits in (ALPHAS, WEIGHTS, LAPSES, RATES)
    )
    rules = {
        "Bayesian": expit(alpha * evidence),
        "fit only": expit(alpha * (evidence - difference)),
        "weight or bias": expit(alpha * (evidence + (weight - 1) * difference)),
        "lapse": lapse / 2 + (1 - lapse) * expit(alpha * evidence),
        "ignores dots": rate,
    }

    probes, fits = {}, {}
    for name, p_m1 in track(rules.items(), "Fitting"):
        probes[name] = _probes(evidence, rng.random(evidence.shape) < p_m1)
        fits[name] = fit_choice_models(probes[name], difference)
    pairs = {
        "α": (alpha, fit_alphas(probes["Bayesian"])["alpha"]),
        "weight on complexity": (weight, fits["weight or bias"]["complexity_weight"]),
        "lapse rate": (lapse, fits["lapse"]["lapse_rate"]),
    }
    parameters = pd.concat(
        pd.DataFrame({"parameter": name, "true": true.ravel(), "fitted": fitted})
        for name, (true, fitted) in pairs.items()
    )
    models = pd.concat(best_models(fit)[["best"]].assign(generating=n) for n, fit in fits.items())
    assumptions = (
        f"{people} people from each model click on one session's {evidence.shape[1]} probes."
        f" Across them, α is uniform on {ALPHAS}, the weight on complexity on {WEIGHTS}, the lapse"
        f" rate on {LAPSES}, and the P(M1) of those who ignore the dots on {RATES}. Within one"
        " protocol a weight on complexity and a bias are the same model. The seed was"
        f" {seed}."
    )
    return parameters.reset_index(drop=True), models.reset_index(drop=True), assumptions


def probe_evidence(protocol: OccamProtocol, people: int, rng: np.random.Generator) -> Floats:
    """Log Bayes factors, shape (people, probes). Only general probes need any dots drawn."""
    models, columns = protocol_models(protocol), []
    for slot, count in Counter(probe_slots(protocol.trials)).items():
        if isinstance(source := slot.source, str):
            _, dots, ends = draw_curves(protocol, source, people * count, rng)
            columns.append(models.log_bayes_factor(dots, ends).reshape(people, count))
        elif isinstance(source, EqualEvidence):
            columns.append(np.full((people, count), source.log_bayes_factor))
        else:
            columns.append(np.full((people, count), models.complexity_difference))
    return np.hstack(columns)


def _probes(evidence: Floats, chose_m1: np.ndarray) -> pd.DataFrame:
    """As the analysis holds clicked probes."""
    people, count = evidence.shape
    return pd.DataFrame(
        {
            "participant": np.arange(people).repeat(count),
            "session": 1,
            "group": "",
            "task": "clicking",
            "log_bayes_factor": evidence.ravel(),
            "chose_m1": chose_m1.ravel(),
            "m1_as_m2": 0.0,
            "m2_as_m1": 0.0,
        }
    )
