"""Fitting learners to everyone in a study or in the Niv lab's file."""

from collections.abc import Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import pandas as pd

from ...learners.catalogue import find_learner
from ...learners.fitting import GammaPrior
from ...records.reading import read_session
from ...schema.choices import Choices
from ...schema.dimensions import ANALYSES, DimensionsProtocol
from ...schema.errors import InputError
from ...schema.progress import Track, untracked
from ...schema.session import SessionKind
from ..sources import open_source
from .comparison import compare_learners, fit_and_judge, tabulate_fits, with_kernels
from .niv import read_niv
from .population import fit_each_population


@dataclass(frozen=True)
class _Data:
    people: dict[str, Choices]
    """Everyone with a choice that counts."""
    protocol: DimensionsProtocol
    kind: SessionKind

    def marked(self, table: pd.DataFrame) -> pd.DataFrame:
        """With `data`, which says whether the choices were real, pilot or simulated."""
        table = table.copy()
        place = list(table).index("choices") + 1 if "choices" in table else table.shape[1]
        table.insert(place, "data", self.kind)
        return table


def fit_learners(
    source: str | PathLike[str],
    *,
    trials: tuple[int, int] | None = None,
    beta_prior: tuple[float, float] | None = None,
    learners: Sequence[str] = (),
    kind: SessionKind | None = None,
    track: Track = untracked,
) -> pd.DataFrame:
    """One row for each person and learner, by maximum likelihood unless there is a `beta_prior`.

    `source` is a dimensions study's folder or the Niv lab's .mat file. `trials` is the first and
    last to count, from 1. `learners` defaults to the protocol's, or to "rl" and "bayes".
    The prior is a gamma's shape and scale. `kind` chooses real, pilot or simulated sessions.
    A value that the choices do not determine is NaN, and the row's `status` says so.
    """
    data = _read_choices(source, trials, kind)
    models = dict.fromkeys(map(find_learner, learners or data.protocol.learners))
    prior = GammaPrior(*beta_prior) if beta_prior else None
    fits = (
        (participant, fit_and_judge(model, choices, prior))
        for participant, choices in track(data.people.items(), "Fitting learners")
        for model in models
    )
    return data.marked(tabulate_fits(fits))


def select_learners(
    source: str | PathLike[str],
    *,
    trials: tuple[int, int] | None = None,
    learners: Sequence[str] = (),
    kind: SessionKind | None = None,
    track: Track = untracked,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The fits with their `held_out_log_likelihood`, and the random-effects selection.

    The arguments are those of `fit_learners`, but `learners` defaults to the protocol's and their
    rivals, each with and without a kernel.
    """
    data = _read_choices(source, trials, kind)
    names = learners or with_kernels(data.protocol.candidates)
    if len(set(names)) < 2:
        raise InputError("A comparison needs at least two learners. Name more, or none.")
    comparison = compare_learners(data.people, names, track)
    if not comparison.people:
        raise InputError(f"Nobody has enough choices. {comparison.describe_left_out()}")
    return data.marked(comparison.fit_table()), data.marked(comparison.selection)


def fit_populations(
    source: str | PathLike[str],
    *,
    trials: tuple[int, int] | None = None,
    learners: Sequence[str] = (),
    kind: SessionKind | None = None,
    seed: int = 0,
    track: Track = untracked,
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Everyone fitted together: each person's posterior, and each population's, with 95% intervals.

    `seed` is the sampler's, and the other arguments are those of `fit_learners`.
    """
    data, people, summaries = _read_choices(source, trials, kind), [], []
    models = dict.fromkeys(map(find_learner, learners or data.protocol.learners))
    for population in fit_each_population([*models], data.people, seed, track):
        alone = [fit_and_judge(population.learner, choices) for choices in data.people.values()]
        status = ["from population" if fit.status == "undetermined" else "ok" for fit in alone]
        table = population.people().assign(
            choices=[judged.fit.choices for judged in alone],
            status=status if population.posterior.converged else "not converged",
        )
        people.append(table)
        summaries.append(population.summary())
    everyone, last = pd.concat(people, ignore_index=True), ["choices", "status"]
    everyone = everyone[[*everyone.columns.drop(last), *last]]
    return data.marked(everyone), data.marked(pd.concat(summaries, ignore_index=True))


def _read_choices(
    source: str | PathLike[str], trials: tuple[int, int] | None, kind: SessionKind | None
) -> _Data:
    if trials and not 1 <= trials[0] <= trials[1]:
        raise InputError(f"Trials {trials[0]}-{trials[1]} is no range. Count upwards from 1.")
    data = _read_all(Path(source), kind)
    counted = {name: made.between(*trials or (1, len(made))) for name, made in data.people.items()}
    if not any(counted.values()):
        within = f" in trials {trials[0]}-{trials[1]}" if trials else ""
        raise InputError(f"{source} has no choice to fit{within}. Check the range and exclusions.")
    people = {name: choices for name, choices in counted.items() if choices}
    return _Data(people, data.protocol, data.kind)


def _read_all(source: Path, kind: SessionKind | None) -> _Data:
    if not source.is_dir():
        return _Data(read_niv(source), DimensionsProtocol(), "real")
    study = open_source(source, kind)
    if not isinstance(protocol := study.protocol, DimensionsProtocol):
        raise InputError(
            f"{source} follows the {protocol.name} protocol. Learners fit only the dimensions task."
        )
    exclusions = study.with_exclusions(ANALYSES).exclusions
    people = {
        name: Choices.from_records(read_session(session.path).trials, protocol.rewards.odds)
        for session in study.sessions
        if not exclusions.excludes(name := session.header.participant, "fits")
    }
    return _Data(people, protocol, study.kind)
