"""The protocols that a study can follow."""

from collections.abc import Callable
from typing import TypeAlias

from .dimensions import DimensionsProtocol
from .errors import SettingsError
from .occam import OccamProtocol, control_protocol

StudyProtocol: TypeAlias = OccamProtocol | DimensionsProtocol

PRESETS: dict[str, Callable[[], StudyProtocol]] = {
    "occam": OccamProtocol,
    "occam-control": control_protocol,
    "dimensions": DimensionsProtocol,
}


def preset(name: str) -> StudyProtocol:
    """A shipped protocol with its defaults."""
    if name not in PRESETS:
        raise SettingsError(f"There is no protocol {name!r}. Choose from {', '.join(PRESETS)}.")
    return PRESETS[name]()
