"""One person's dimensions-task trials as arrays: what learners are fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .base import Floats
from .dimensions import DimensionsTrial, Odds, Pick
from .session import Record

Integers: TypeAlias = NDArray[np.int64]
Mask: TypeAlias = NDArray[np.bool_]

MISSED = -1


@dataclass(frozen=True, eq=False)
class Choices:
    """Each array has one row a trial, in the order played."""

    game: Integers
    """A learner starts afresh wherever this changes."""
    stimuli: Integers
    """Shape (trials, 3 positions, 3 dimensions), holding features."""
    position: Integers
    """The stimulus chosen, or `MISSED`."""
    reward: Floats
    target: Integers
    reaction_time_s: Floats
    scored: Mask
    """The choices that count towards a likelihood. A learner also learns from the others."""
    odds: Odds

    def __len__(self) -> int:
        return len(self.game)

    @classmethod
    def from_records(cls, records: Iterable[Record], odds: Odds) -> Self:
        """The numbered trials among a session's finished records."""
        played = [
            (record.step, record.response)
            for record in records
            if isinstance(record.step, DimensionsTrial)
            and isinstance(record.response, Pick)
            and record.step.number is not None
        ]
        position = np.array(
            [MISSED if pick.position is None else pick.position for _, pick in played], np.int64
        )
        return cls(
            game=np.array([trial.game for trial, _ in played], np.int64),
            stimuli=np.array([trial.stimuli for trial, _ in played], np.int64).reshape(-1, 3, 3),
            position=position,
            reward=np.array([pick.points(trial) for trial, pick in played], np.float64),
            target=np.array([trial.target for trial, _ in played], np.int64),
            reaction_time_s=np.array([pick.reaction_time_s for _, pick in played], np.float64),
            scored=position != MISSED,
            odds=odds,
        )

    @property
    def chosen(self) -> Integers:
        """The features of the stimulus chosen, shape (trials, 3); `MISSED` where none was."""
        features = self.stimuli[np.arange(len(self)), self.position]
        return np.where(self.position[:, None] == MISSED, MISSED, features)

    @property
    def correct(self) -> Floats:
        """1 where the choice held the target, 0 where it did not, and NaN for a miss."""
        held = (self.chosen == self.target[:, None]).any(axis=1)
        return np.where(self.position == MISSED, np.nan, held)

    def scoring(self, wanted: Mask) -> Self:
        """Count only the `wanted` choices. Their games stay whole, as learning needs them."""
        scored = self.scored & wanted
        kept = np.isin(self.game, self.game[scored])
        arrays = {f.name: getattr(self, f.name)[kept] for f in fields(self) if f.name != "odds"}
        return replace(self, **arrays | {"scored": scored[kept]})

    def between(self, first: int, last: int) -> Self:
        """Count only these trials, numbered from 1 and both included."""
        number = np.arange(1, len(self) + 1)
        return self.scoring((first <= number) & (number <= last))
