"""Results as JSON that every parser accepts."""

import json
import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel


def to_json(results: Any) -> bytes:
    """A table becomes a list of rows, and a number that is missing or infinite becomes null."""
    return json.dumps(_plain(results), indent=1, ensure_ascii=False, allow_nan=False).encode()


def _plain(value: Any) -> Any:
    match value:
        case float():
            return float(value) if math.isfinite(value) else None
        case str() | int() | None:
            return value
        case Mapping():
            return {str(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return [_plain(item) for item in value]
        case pd.DataFrame():
            return _plain(value.to_dict("records"))
        case np.ndarray() | np.generic():
            return _plain(value.tolist())
        case BaseModel():
            return value.model_dump(mode="json")
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    return None if value is pd.NA else value
