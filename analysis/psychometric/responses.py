"""A column of choices, or of counts, as how many 1s and how many 0s each row holds."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from ...records.tables import MISSING
from ...schema.base import Floats
from ...schema.errors import InputError
from ..grouping import numbers, refuse

_CODINGS = (("1", "0"), ("1", "-1"), ("true", "false"), ("yes", "no"), ("m1", "m2"))
_NO_KEY = {"none", "[]"}
"""What PsychoPy writes when no key was pressed."""
_IF_COUNTS = (
    "If the column holds counts, name the column of totals with --trials (in Python, trials=)."
)


def tally_choices(choices: pd.Series, positive: object, missing: Collection[object]) -> Floats:
    """(2, rows), with NaN for a missed trial. `missing` holds further codes for one."""
    codes, distinct = pd.factorize(choices)
    labels = [_label(value) for value in distinct]
    absent = (MISSING - _NO_KEY) | set(map(_label, missing))
    # In a go/no-go task, pressing no key is one of the two choices.
    if positive is None or len(set(labels) - absent) > 2:
        absent |= _NO_KEY - {_label(positive) if positive is not None else ""}
    counts = pd.Series(np.bincount(codes[codes >= 0]), labels).groupby(level=0).sum()
    pair = set(counts.drop(list(absent), errors="ignore").nlargest(2).index)
    refuse(
        choices,
        np.array([*(label not in pair | absent for label in labels), False])[codes],
        f"is a third choice beside {_both(pair)}. If it marks a missed trial, name it with"
        f" --missing (in Python, missing=). {_IF_COUNTS}",
    )
    if positive is None:
        one = next((coding[0] for coding in _CODINGS if pair <= set(coding)), None)
    else:
        one = _label(positive)
    if one is None or (positive is not None and pair and one not in pair):
        numeric = all(label.replace(".", "").isdigit() for label in pair)
        raise InputError(
            f"Column {choices.name!r} holds {_both(pair)}. Name the one that counts as 1"
            f" with --positive (in Python, positive=).{f' {_IF_COUNTS}' * numeric}"
        )
    ones = np.array([*(label == one if label in pair else np.nan for label in labels), np.nan])
    return np.array([ones[codes], 1 - ones[codes]])


def tally_counts(counts: pd.Series, trials: pd.Series, missing: Collection[object]) -> Floats:
    """The same, from how many of each row's `trials` were 1s, or what proportion."""
    if len(counts) != len(trials):
        raise InputError("The counts and the trials differ in length. Give one value a row.")
    absent = MISSING | _NO_KEY | set(map(_label, missing))
    labels = counts.map(_label, na_action="ignore")
    ones, total = numbers(labels.mask(labels.isin(absent))), numbers(trials)
    refuse(trials, (total < 0) | (total % 1 > 0), "is not a number of trials.")
    if (ones % 1 > 0).any() and not (ones > 1).any():
        ones = ones * total
        # Proportions are often saved to two decimals.
        ones = np.where(np.abs(ones - ones.round()) <= 0.0051 * total, ones.round(), ones)
    refuse(
        counts,
        (ones < 0) | (ones > total) | (ones % 1 > 0),
        f"is not a count, or a proportion, of the trials in column {trials.name!r}.",
    )
    return np.where(total > 0, [ones, total - ones], np.nan)


def _label(value: object) -> str:
    """One spelling for 1, 1.0 and "1,0", and one for "Yes" and "yes"."""
    text = str(value).strip().casefold()
    try:
        return f"{float(text.replace(',', '.').replace('−', '-')) + 0:.15g}"
    except ValueError:
        return text


def _both(pair: set[str]) -> str:
    return " and ".join(repr(label[:40]) for label in sorted(pair))
