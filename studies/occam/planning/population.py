"""The people who might take part in an Occam study: assumed, or taken from a pilot."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Self, TypeAlias

import numpy as np
from scipy.special import expit, logit

from ....analysis.occam.cohort import MIN_ESTIMATE
from ....analysis.occam.dataset import ANALYSES
from ....analysis.occam.estimates import Estimates, estimate
from ....analysis.occam.population import fit_population
from ....analysis.occam.study import read_experiment
from ....analysis.sources import open_source
from ....records.study import init_study
from ....schema.base import Floats
from ....schema.errors import InputError
from ....schema.occam import OccamProtocol
from ....simulation.cohort import simulate
from ....stimuli.curves import protocol_models
from ..observers import OccamObserver

SIMULATED_HANDS = 4

Rules: TypeAlias = Mapping[str, Floats]
"""The choice rule's parameters, named as in its priors, each with a value a person."""
Hands: TypeAlias = Mapping[str, list[Floats]]
"""For each task, some sessions: how surely each probe was read, from ½ for an idle trace to 1 for
a click. A session that the analysis leaves out has no probes."""


@dataclass(frozen=True, eq=False)
class People:
    """Each parameter of the choice rule is normal across people, as in the hierarchical model.

    The arrays have a value for each population that these may be: a pilot leaves many possible.
    """

    centre: Mapping[str, Floats]
    spread: Mapping[str, Floats]

    @classmethod
    def like(cls, observer: OccamObserver) -> Self:
        """Those whom `observer.person` draws one at a time."""
        habits = observer.habits
        normals = {
            "log_alpha": (np.log(observer.alpha), habits.log_alpha_sd),
            "complexity_weight": (observer.complexity_weight, habits.weight_sd),
            "bias": (observer.bias, habits.bias_sd),
            "lapse_log_odds": (logit(observer.lapse), habits.habit_sd),
            "prior_weight": (observer.prior_weight, 0.0),
            "dots_exponent": (observer.dots_exponent, 0.0),
        }
        return cls(*({k: np.array([v[part]]) for k, v in normals.items()} for part in (0, 1)))

    def without(self, *names: str) -> Self:
        """With these parameters at 0 in the centre. People still have values of their own."""
        zeros = dict.fromkeys(names, np.zeros_like(self.centre["bias"]))
        return replace(self, centre={**self.centre, **zeros})

    def draw(self, count: int, rng: np.random.Generator) -> dict[str, Floats]:
        """People from one of the populations."""
        one = rng.integers(len(self.centre["bias"]))
        return {k: rng.normal(v[one], self.spread[k][one], count) for k, v in self.centre.items()}


def mean_complexity_difference(protocol: OccamProtocol) -> float:
    """Over its conditions."""
    return float(
        np.mean([protocol_models(p).complexity_difference for p in protocol.parts().values()])
    )


def read_pilot(folder: Path, protocol: OccamProtocol) -> tuple[People, Hands, Estimates]:
    """The posterior of the pilot's population, and its sessions of the protocol's tasks."""
    found = _estimate(folder)
    if (population := fit_population(found.probes)) is None:
        raise InputError(f"No session in {folder} has enough usable probes to fit. Run more.")
    if len(population.cohort.people) >= MIN_ESTIMATE and not population.posterior.converged:
        raise InputError(f"The fit to {folder} has not converged. See what `analyze` says of it.")

    # One design cannot tell a bias from a weight, so under other models it is taken for a weight.
    theirs = 0 if population.cohort.separable else found.probes["complexity_difference"].mean()
    factor = mean_complexity_difference(protocol) / theirs if theirs else 1.0
    centre, spread = (
        {name: draws.ravel() for name, draws in part.items()}
        for part in (population.draws.centre, population.draws.spread)
    )
    centre["bias"], spread["bias"] = factor * centre["bias"], abs(factor) * spread["bias"]
    hands = {task: seen for task, seen in _hands(found).items() if task in protocol.tasks}
    return People(centre, spread), hands, found


def simulate_hands(protocol: OccamProtocol, observer: OccamObserver, known: Hands) -> Hands:
    """Hands for each of the protocol's tasks. Unless `known`, whole sessions are drawn and read."""
    hands = {"clicking": [np.ones(1)], **known}
    if "drawing" in protocol.tasks and "drawing" not in hands:
        with TemporaryDirectory() as folder:
            init_study(folder, protocol.changed({"tasks": ["drawing"]}))
            simulate(folder, participants=SIMULATED_HANDS, observer=observer)
            hands |= _hands(_estimate(Path(folder)))
    return {task: hands[task] for task in protocol.tasks}


def _hands(found: Estimates) -> dict[str, list[Floats]]:
    session = ["participant", "session"]
    usable = found.sessions.set_index(session)["usable"].to_dict()
    probes = found.trials[found.trials["kind"] != "standard"]
    hands: dict[str, list[Floats]] = {}
    for key, rows in probes.groupby(session):
        task = rows["task"].iloc[0]
        log_odds = rows["drawing_log_odds"].fillna(0) if task == "drawing" else [np.inf]
        hands.setdefault(task, []).append(expit(np.abs(np.array(log_odds if usable[key] else []))))
    return hands


def _estimate(folder: Path) -> Estimates:
    source = open_source(folder)
    if not isinstance(source.protocol, OccamProtocol):
        raise InputError(f"{folder} is not an Occam study, so it cannot be this one's pilot.")
    return estimate(read_experiment(source.with_exclusions(ANALYSES))[0])
