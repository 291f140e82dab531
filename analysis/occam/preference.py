"""Which model people prefer on the probes that were made to be ambiguous."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from ...schema.base import Floats
from ..statistics import SIGNIFICANCE, Alternative, SignTest, beta_posterior, sign_test


def recorded_rate(p_m1: ArrayLike, m1_as_m2: ArrayLike, m2_as_m1: ArrayLike) -> Floats:
    """How often M1 is recorded for someone who means it with probability `p_m1`."""
    meant, missed, false = (np.asarray(p, dtype=np.float64) for p in (p_m1, m1_as_m2, m2_as_m1))
    return meant * (1 - missed) + (1 - meant) * false


def preference_test(
    chose_m1: ArrayLike,
    trials: ArrayLike,
    m1_as_m2: ArrayLike = 0.0,
    m2_as_m1: ArrayLike = 0.0,
    *,
    alternative: Alternative = "two-sided",
) -> SignTest:
    """The sign test of people's counts against what misclassification alone would give.

    People run along the last axis, and any axes before it are separate studies. "above" means a
    preference for M1. Someone with no trials does not count.
    """
    return _count_test(chose_m1, trials, recorded_rate(0.5, m1_as_m2, m2_as_m1), alternative)


def count_choices(probes: pd.DataFrame, by: Sequence[str]) -> pd.DataFrame:
    """P(M1) in each cell of `by`, as the median and 95% interval of its Beta posterior.

    `expected` is the mean of the probes' column of that name.
    """
    counts = probes.groupby(list(by), as_index=False).agg(
        trials=("chose_m1", "size"), chose_m1=("chose_m1", "sum"), expected=("expected", "mean")
    )
    estimate = beta_posterior(counts["chose_m1"], counts["trials"])
    return counts.assign(p_m1=estimate.value, low=estimate.low, high=estimate.high)


def tabulate_tests(probes: pd.DataFrame) -> pd.DataFrame:
    """Sign tests against the probes' `expected`: over all tasks and levels, then within each."""
    rows = []
    for task, of_task in _whole_and_parts(probes, "task"):
        for level, cell in _whole_and_parts(of_task, "level"):
            counts = count_choices(cell, ["participant"])
            chose_m1, trials, expected = counts["chose_m1"], counts["trials"], counts["expected"]
            test = _count_test(chose_m1, trials, expected, "two-sided")
            rows.append(
                {
                    "task": task,
                    "level": level,
                    "people": len(counts),
                    "mean_p_m1": chose_m1.sum() / trials.sum(),
                    "expected": cell["expected"].mean(),
                    "toward_m1": int(test.above),
                    "toward_m2": int(test.below),
                    "p_two_sided": float(test.p_value),
                    "p_one_sided_m1": float(
                        _count_test(chose_m1, trials, expected, "greater").p_value
                    ),
                    "p_one_sided_m2": float(
                        _count_test(chose_m1, trials, expected, "less").p_value
                    ),
                    "preference": _verdict(test),
                }
            )
    return pd.DataFrame(rows)


def can_reject(people: int) -> bool:
    """Whether a two-sided sign test would be significant if so many people all agreed."""
    return 2 * 0.5**people < SIGNIFICANCE


def _count_test(
    chose_m1: ArrayLike, trials: ArrayLike, expected: ArrayLike, alternative: Alternative
) -> SignTest:
    # The baseline is rounded to half a trial. Otherwise a correction of a hundredth of a trial
    # would break every tie the same way, and so make a preference out of indifference.
    baseline = np.round(2 * np.multiply(trials, expected)) / 2
    counts = np.where(np.greater(trials, 0), chose_m1, np.nan)
    return sign_test(counts, baseline, alternative=alternative)


def _verdict(test: SignTest) -> str:
    if test.p_value < SIGNIFICANCE:
        return "M1" if test.above > test.below else "M2"
    return (
        "none found" if can_reject(int(test.above + test.below + test.ties)) else "too few people"
    )


def _whole_and_parts(table: pd.DataFrame, column: str) -> list[tuple[str, pd.DataFrame]]:
    parts = [
        (f"{value:.4g}" if isinstance(value, float) else str(value), part)
        for value, part in table.groupby(column)
    ]
    return [("all", table), *parts]
