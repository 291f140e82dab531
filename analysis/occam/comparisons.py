"""The paper's tests of drawing against clicking, and of one order group against the other."""

import numpy as np
import pandas as pd

from ..statistics import sign_test


def compare(measure: str, sessions: pd.DataFrame) -> list[dict[str, object]]:
    """Two-sided tests on the sessions' `value`, for each comparison that the data allow."""
    sessions = sessions.dropna(subset="value")
    rows = []
    tasks = sessions.groupby(["participant", "task"])["value"].median().unstack()
    if tasks.shape[1] == 2 and len(paired := tasks.dropna()):
        # arctan keeps the order, and lets two infinite α tie.
        test = sign_test(np.arctan(paired["drawing"]), np.arctan(paired["clicking"]))
        sides = {task: paired[task] for task in ("drawing", "clicking")}
        rows.append(_row(measure, sides, "sign", float(test.p_value), 2 * 0.5 ** len(paired)))
    people = sessions.groupby(["group", "participant"])["value"].mean().dropna()
    sides = {str(group): values for group, values in people.groupby(level="group", sort=True)}
    if len(sides) == 2:
        from scipy.stats import mannwhitneyu  # slow to import, and planning does without

        first, second = (np.arctan(values.to_numpy()) for values in sides.values())
        apart = mannwhitneyu(np.arange(len(first)), len(first) + np.arange(len(second)))
        p = float(mannwhitneyu(first, second).pvalue)
        rows.append(_row(measure, dict(reversed(sides.items())), "Mann–Whitney", p, apart.pvalue))
    return rows


def _row(
    measure: str, sides: dict[str, pd.Series], test: str, p: float, least_p: float
) -> dict[str, object]:
    first, second = sides.values()
    return {
        "measure": measure,
        "comparison": " against ".join(sides),
        "people_first": len(first),
        "people_second": len(second),
        "median_first": first.median(),
        "median_second": second.median(),
        "test": test,
        "p_two_sided": p,
        "least_possible_p": min(1.0, float(least_p)),
    }
