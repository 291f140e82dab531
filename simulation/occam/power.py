"""Whole Occam studies, reduced to the counts that the sign test uses.

Every equal-error probe has the same Bayes factor, so a person's choices on them are binomial and
no dots need drawing.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ...analysis.occam.preference import preference_test, recorded_rate
from ...analysis.occam.reliability import estimated_confusion, reliable
from ...schema.base import Floats
from ...schema.randomness import keyed_rng


@dataclass(frozen=True, eq=False)
class Hands:
    """How often each of some people's drawings are misread: shape (people, M1 and M2)."""

    cued: Floats
    equal_error: Floats

    @classmethod
    def flawless(cls) -> "Hands":
        return cls(np.zeros((1, 2)), np.zeros((1, 2)))


@dataclass(frozen=True, eq=False)
class PlannedOccam:
    tasks: tuple[str, ...]
    levels: int
    cued_trials: int
    """Of each model, in a session."""
    trial_counts: tuple[int, ...]
    log_odds: Floats
    """Of choosing M1 on an equal-error probe, for the people to draw from."""
    hands: Hands
    assumptions: str = ""

    @property
    def tests(self) -> list[str]:
        return [
            f"Sign test on {task}, {part}"
            for task in self.tasks
            for part in ("all levels pooled", "one level")
        ]

    def p_values(self, sizes: Sequence[int], seed: int, *, null: bool) -> Floats:
        rng = keyed_rng(seed, "null" if null else "effect")
        log_odds = rng.choice(self.log_odds, sizes[-1])
        if null:  # people have preferences of their own, but as many lean one way as the other
            log_odds = log_odds * rng.choice([-1, 1], len(log_odds))
        enrolled = np.arange(len(log_odds)) < np.array(sizes)[:, None]
        counts = np.array(self.trial_counts)[:, None, None]

        p_values = []
        for task in self.tasks:
            true, believed, usable = self._misreading(task, len(log_odds), rng)
            p_m1 = recorded_rate(expit(log_odds), *true.T)
            for probes in (counts, -(-counts // self.levels)):
                chose_m1, trials = rng.binomial(probes, p_m1), probes * (enrolled & usable)
                p_values.append(preference_test(chose_m1, trials, *believed.T).p_value)
        return np.array(p_values)

    def _misreading(
        self, task: str, people: int, rng: np.random.Generator
    ) -> tuple[Floats, Floats, np.ndarray]:
        """Each person's error rates, what their cued trials suggest, and whether they are kept."""
        if task == "clicking":
            return np.zeros((people, 2)), np.zeros((people, 2)), np.ones(people, dtype=bool)
        hand = rng.integers(len(self.hands.cued), size=people)
        cued, true = self.hands.cued[hand], self.hands.equal_error[hand]
        right = self.cued_trials - rng.binomial(self.cued_trials, cued)
        believed = np.maximum(0, estimated_confusion(right, self.cued_trials) + true - cued)
        return true, believed, np.logical_and(*reliable(right, self.cued_trials).T)
