"""The bases of everything that is validated or stored."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Annotated, Any, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import (
    BaseModel,
    ConfigDict,
    PlainSerializer,
    PlainValidator,
    ValidationError,
    model_validator,
)

from .errors import SettingsError

Floats: TypeAlias = NDArray[np.float64]

StoredArray: TypeAlias = Annotated[
    Floats,
    PlainValidator(lambda values: np.asarray(values, dtype=np.float64)),
    PlainSerializer(lambda array: array.tolist()),
]
"""An array field, kept in JSON as nested lists."""


class Frozen(BaseModel):
    """Immutable, validated data that round-trips through JSON."""

    # Validators are built on first use, which keeps short commands quick to start.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class Settings(Frozen):
    """Values that people type into a TOML file; field descriptions become its comments."""

    @model_validator(mode="before")
    @classmethod
    def _name_misspelt_settings(cls, values: Any) -> Any:
        for name in values if isinstance(values, dict) else ():
            if name not in cls.model_fields:
                (nearest,) = get_close_matches(name, cls.model_fields, n=1, cutoff=0)
                raise ValueError(f"there is no setting {name!r}; the nearest is {nearest!r}")
        return values

    def changed(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy. Nested tables are merged, so `{"m1": {"noise_sd_cm": 2}}` works."""
        try:
            return self.model_validate(_merged(self.model_dump(), changes))
        except ValidationError as invalid:
            raise SettingsError(explain(invalid)) from None


def build_validators(base: type[Frozen] = Frozen) -> None:
    """Build them all now, since a first use takes longer than a frame can spare."""
    for model in base.__subclasses__():
        model.model_rebuild()
        build_validators(model)


def explain(invalid: ValidationError) -> str:
    """The first problem, as one line that names the setting."""
    problem = invalid.errors()[0]
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] not in ("value_error", "missing"):
        message += f", not {problem['input']!r}"
    setting = ".".join(map(str, problem["loc"]))
    return f"{setting}: {message}" if setting else message


def _merged(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        nested = isinstance(value, Mapping) and isinstance(base.get(name), Mapping)
        merged[name] = _merged(base[name], value) if nested else value
    return merged
