"""The observers that each study offers by name."""

from collections.abc import Mapping

from ..schema.errors import SettingsError
from ..schema.occam import OccamProtocol
from ..schema.protocols import StudyProtocol
from .participant import Observer


def observers_for(protocol: StudyProtocol) -> Mapping[str, Observer]:
    """The first is the default."""
    if isinstance(protocol, OccamProtocol):
        from .occam.observers import OBSERVERS

        return OBSERVERS
    from .dimensions.participant import observers

    return observers(protocol)


def find_observer(protocol: StudyProtocol, observer: str | Observer | None) -> Observer:
    if observer is not None and not isinstance(observer, str):
        return observer
    named = observers_for(protocol)
    name = (observer or next(iter(named))).casefold()
    if name not in named:
        raise SettingsError(f"There is no observer {observer!r}. Choose from {', '.join(named)}.")
    return named[name]
