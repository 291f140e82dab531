"""Everyone's choices, clicked or read from drawings, and whose can be used."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache, partial
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd
import torch

from ...schema.base import Floats
from ...schema.cores import in_forks
from ...schema.occam import MODELS, ModelName
from ...schema.progress import Track, untracked
from .dataset import Design, Labels, Responses
from .drawer import Reading, read_drawings

Status: TypeAlias = Literal["clicked", "classified", "ignores the cue", "too few cued trials"]

MIN_CUED = 20
"""Of each model. Fewer show neither how someone draws it, nor whether they heed the cue."""
MIN_ACCURACY = 0.6
"""On cued trials, where an idle trace counts as half right. Chance is 0.5."""
_CONDITIONINGS = {"_given_ends": "start-and-end", "_unconditioned": "none"}
_LEGIBLE = 0.9
"""A hand that is shakier than this could hide that its owner follows the cue."""


@dataclass(frozen=True)
class Choices:
    """One session's choices."""

    responses: Responses
    log_odds: Floats
    """How much each response favours M1: infinite for a click, and NaN with no usable trace."""
    reading: Reading | None = None

    @cached_property
    def choice(self) -> Labels:
        """The likelier model, or "" where the trace is idle or missing."""
        meant = self.reading.style == "curve" if self.reading else True
        return np.select([meant & (self.log_odds > 0), meant & (self.log_odds <= 0)], MODELS, "")

    def cued(self, model: ModelName) -> tuple[int, int]:
        """How many trials with this cue were answered with it, of those answered with a model."""
        answers = self.choice[(self.responses.cue == model) & (self.choice != "")]
        return int((answers == model).sum()), len(answers)

    @cached_property
    def status(self) -> Status:
        clicked = self.responses.drawings is None
        shown = np.array([self.responses.cue == model for model in MODELS])
        answered = (shown & ~np.isnan(self.log_odds)).sum(axis=1)
        if answered.min() < MIN_CUED:
            return "clicked" if clicked else "too few cued trials"
        right, total = np.transpose([self.cued(model) for model in MODELS])
        accuracy = np.mean((right + (answered - total) / 2) / answered)
        if accuracy < MIN_ACCURACY and (not self.reading or self.reading.legibility > _LEGIBLE):
            return "ignores the cue"
        return "clicked" if clicked else "classified"

    @property
    def usable(self) -> bool:
        """Whether conclusions may be drawn from this session's probes."""
        return self.status in ("clicked", "classified")


def read_choices(
    sessions: Sequence[Responses], design: Design, track: Track = untracked
) -> list[Choices]:
    drawn = [s for s in sessions if s.drawings is not None and np.isfinite(s.drawings).all(1).any()]
    # Where torch has seen a graphics card, it refuses to take gradients in a fork.
    workers = 1 if len(drawn) < 2 or torch.cuda.is_available() else None
    with in_forks(partial(read_drawings, usual=design), drawn, workers) as found:
        readings = dict(zip(map(id, track(drawn, "Reading drawings")), found, strict=True))
    return [_choices(session, readings.get(id(session))) for session in sessions]


def _choices(responses: Responses, reading: Reading | None) -> Choices:
    if reading:
        return Choices(responses, reading.log_odds, reading)
    answers = [np.broadcast_to(responses.clicks == model, len(responses.kind)) for model in MODELS]
    return Choices(responses, np.select(answers, [np.inf, -np.inf], np.nan))


def tabulate_sessions(sessions: list[Choices]) -> pd.DataFrame:
    """One row a session: how well its cued trials were answered, and how the person draws."""
    return pd.DataFrame([_session_row(session) for session in sessions])


def tabulate_trials(sessions: list[Choices], design: Design) -> pd.DataFrame:
    """One row a trial."""
    tables = [_trial_rows(s).assign(**_stimulus_columns(s.responses, design)) for s in sessions]
    return pd.concat(tables, ignore_index=True)


def tabulate_flaws(sessions: list[Choices]) -> pd.DataFrame:
    """How many drawings broke the limits, for each kind of trial and cue, and for each flaw."""
    drawn = [s.responses for s in sessions if s.responses.drawings is not None]
    cell = ["kind", "cue"]
    flaws = pd.DataFrame([flaw for s in drawn for flaw in s.flaws], columns=[*cell, "flaw"])
    shown = pd.DataFrame(
        [row for s in drawn for row in zip(s.kind, s.cue, strict=True)], columns=cell
    )
    table = shown.groupby(cell).size().to_frame("trials")
    for flaw, rows in [("flawed", flaws), *flaws.groupby("flaw")]:
        table[flaw] = rows.groupby(cell).size().reindex(table.index, fill_value=0)
    return table.reset_index()


def _session_row(session: Choices) -> dict[str, object]:
    responses, reading = session.responses, session.reading
    row: dict[str, object] = {
        "participant": responses.participant,
        "session": responses.session,
        "group": responses.group,
        "task": responses.task,
        "trials": len(responses.kind),
        "complete": responses.complete,
        "status": session.status,
        "usable": session.usable,
    }
    for model in MODELS:
        row[f"right_{model.lower()}"], row[f"cued_{model.lower()}"] = session.cued(model)
    unreadable = int(np.isnan(session.log_odds).sum())
    m1_length, m2_length = reading.length_factors if reading else (np.nan, np.nan)
    return row | {
        "idle": int((session.choice == "").sum()) - unreadable,
        "unreadable": unreadable,
        "flawed": len(responses.flaws),
        "slips": reading.slips if reading else np.nan,
        "length_factor_m1": m1_length,
        "length_factor_m2": m2_length,
        "gamma": reading.gamma if reading else np.nan,
        "motor_sd": reading.motor_sd if reading else np.nan,
    }


def _stimulus_columns(responses: Responses, usual: Design) -> dict[str, np.ndarray]:
    columns: dict[str, np.ndarray] = {}
    for design, rows, dots in responses.by_design(usual):
        given = dots, responses.ends[rows]
        values = {
            "condition": np.array(design.condition, dtype=object),
            "dots": len(design.dot_points),
            "complexity_difference": design.complexity_difference,
            "prior_odds": design.prior_odds,
            # Rounded, so that an equal-evidence probe does not favour a model by its last bit.
            "log_bayes_factor": design.log_bayes_factor(*given).round(8) + 0.0,
        }
        for suffix, conditioning in {"": design.conditioning, **_CONDITIONINGS}.items():
            errors = _conditioned(design, conditioning).fit_errors(*given)
            values[f"error_m1{suffix}"], values[f"error_m2{suffix}"] = np.round(errors, 8)
        for name, value in values.items():
            columns.setdefault(name, np.empty(len(responses.kind), np.asarray(value).dtype))[
                rows
            ] = value
    return columns


@lru_cache(maxsize=64)
def _conditioned(design: Design, conditioning: str) -> Design:
    return (
        design if conditioning == design.conditioning else design.changed(conditioning=conditioning)
    )


def _trial_rows(session: Choices) -> pd.DataFrame:
    responses = session.responses
    optional = {
        "style": session.reading and session.reading.style,
        "drawing_log_odds": None if responses.drawings is None else session.log_odds,
        "authors_choice": responses.authors_choice,
        "response_time_s": responses.response_time_s,
    }
    return pd.DataFrame(
        {
            "participant": responses.participant,
            "session": responses.session,
            "trial": np.arange(1, len(responses.kind) + 1),
            "group": responses.group,
            "task": responses.task,
            "kind": responses.kind,
            "level": responses.level,
            "generated_by": responses.generated_by,
            "choice": session.choice,
            "usable": session.usable & (session.choice != ""),
        }
        | {name: column for name, column in optional.items() if column is not None}
    )
