"""Numbers and lists as a report's sentences and tables give them."""

import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd


def number(value: float) -> str:
    """Three significant digits, or a dash where there is no number."""
    if math.isnan(value):
        return "–"
    text = f"{value:,.0f}" if 999.5 <= abs(value) < 1e9 else f"{value + 0.0:.3g}"
    return text.replace("inf", "∞").replace("-", "−")


def cell(value: Any) -> str:
    """Any value of a table."""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, float | np.floating):
        # Trailing zeros stay, so that a column's digits line up.
        padded = f"{value:#.3g}".replace("-", "−")
        return padded if 1e-4 <= abs(value) < 99.95 else number(float(value))
    return "–" if pd.isna(value) else str(value)


def heading(column: object) -> str:
    """A column's name for reading: "mean_p_m1" gives "mean P(M1)"."""
    words = re.sub(r"\b(m\d|sd)\b", lambda word: word[0].upper(), str(column).replace("_", " "))
    return re.sub(r"\bp (M\d)", r"P(\1)", words)


def p_value(p: float) -> str:
    return "p < 0.0001" if p < 1e-4 else f"p = {p:.2g}"


def counted(count: int, one: str, many: str | None = None) -> str:
    """Such as "1 person" and "1,200 trials"."""
    return f"{count:,} {one if count == 1 else many or one + 's'}"


def people(count: int) -> str:
    return counted(count, "person", "people")


def listed(items: Iterable[object]) -> str:
    """Such as "a, b and c"."""
    *rest, last = map(str, items)
    return f"{', '.join(rest)} and {last}" if rest else last
