"""Everyone's choices, clicked or read from drawings, and whether they can be trusted."""

from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from ...schema.occam import MODELS, ModelName
from .classifier import Classification, Classifier
from .dataset import Design, Labels, Responses
from .reliability import MIN_CUED, estimated_confusion, reliable

Status: TypeAlias = Literal["clicked", "classified", "unclassifiable", "too few cued trials"]


@dataclass(frozen=True)
class Choices:
    """One session's choices."""

    responses: Responses
    choice: Labels
    """"M1" or "M2", or "" where the trace could not be used."""
    classification: Classification | None = None

    def cued(self, model: ModelName) -> tuple[int, int]:
        """How many trials with this cue were answered with it, and out of how many."""
        answers = self.choice[(self.responses.cue == model) & (self.choice != "")]
        return int((answers == model).sum()), len(answers)

    @property
    def status(self) -> Status:
        if self.classification is None:
            return "clicked"
        counts = [self.cued(model) for model in MODELS]
        if any(total < MIN_CUED for _, total in counts):
            return "too few cued trials"
        return "classified" if all(reliable(*count) for count in counts) else "unclassifiable"

    @property
    def usable(self) -> bool:
        """Whether conclusions may be drawn from this session's probes."""
        return self.status in ("clicked", "classified")

    def confusion(self, model: ModelName, kind: str = "standard") -> float:
        """How often a response meant as this model is recorded as the other, in a kind of trial."""
        if self.classification is None:
            return 0.0
        right, total = self.cued(model)
        rate = float(estimated_confusion(right, total))
        if kind == "standard" or total == 0:
            return rate
        # A model's own dots are easier than ambiguous ones, and more so for M2 than for M1. Left
        # at the cued rates, a shaky hand would seem to prefer M1 by a point or so.
        risk = self.classification.risk[MODELS.index(model)]
        harder = risk[self.responses.kind == kind].mean() - risk[self.responses.cue == model].mean()
        return max(0.0, rate + float(harder))


def read_choices(responses: Responses, classifier: Classifier) -> Choices:
    if responses.drawings is None:
        assert responses.clicks is not None, "a session has drawings or clicks"
        return Choices(responses, responses.clicks)
    read = classifier.cross_validate(
        responses.drawings, responses.ends, responses.dots, responses.cue
    )
    return Choices(responses, np.select([read.log_odds > 0, read.log_odds <= 0], MODELS, ""), read)


def tabulate_confusion(sessions: list[Choices]) -> pd.DataFrame:
    """The misclassification rates in each kind of trial that each session has."""
    rows = [
        (
            s.responses.participant,
            s.responses.session,
            kind,
            *(s.confusion(m, kind) for m in MODELS),
        )
        for s in sessions
        for kind in np.unique(s.responses.kind).tolist()
    ]
    return pd.DataFrame(rows, columns=["participant", "session", "kind", "m1_as_m2", "m2_as_m1"])


def tabulate_sessions(sessions: list[Choices]) -> pd.DataFrame:
    """One row a session: how well its cued trials were answered."""
    return pd.DataFrame([_session_row(session) for session in sessions])


def tabulate_trials(sessions: list[Choices], design: Design) -> pd.DataFrame:
    """One row a trial."""
    table = pd.concat([_trial_rows(session) for session in sessions], ignore_index=True)
    ends = np.concatenate([session.responses.ends for session in sessions])
    dots = np.concatenate([session.responses.dots for session in sessions])
    # Rounded, so that an equal-evidence probe does not favour a model by its last bit.
    table["log_bayes_factor"] = design.models.log_bayes_factor(dots, ends).round(8) + 0.0
    for suffix, models in {
        "": design.models,
        "_given_ends": replace(design, conditioning="start-and-end").models,
        "_unconditioned": replace(design, conditioning="none").models,
    }.items():
        errors = models.fit_errors(dots, ends)
        table[f"error_m1{suffix}"], table[f"error_m2{suffix}"] = np.round(errors, 8)
    return table


def _session_row(session: Choices) -> dict[str, object]:
    responses, hand = session.responses, session.classification and session.classification.hand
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
    return row | {
        "unreadable": int((session.choice == "").sum()),
        "m1_as_m2": session.confusion("M1"),
        "m2_as_m1": session.confusion("M2"),
        "gamma": hand.gamma if hand else np.nan,
        "motor_sd": hand.motor_sd if hand else np.nan,
    }


def _trial_rows(session: Choices) -> pd.DataFrame:
    responses = session.responses
    optional = {
        "drawing_log_odds": session.classification and session.classification.log_odds,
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
