"""Which script and screens a session runs. Each study's libraries load only when it is used."""

from typing import Any

from ..rig.scene import Area
from ..schema.occam import OccamProtocol
from ..schema.protocols import StudyProtocol
from ..schema.session import SessionHeader
from .script import Screens, Script


def script_for(header: SessionHeader) -> Script[Any]:
    """The session's script, warmed up. An impossible protocol is refused here."""
    if isinstance(header.protocol, OccamProtocol):
        from .occam.script import OccamScript

        return OccamScript(header)
    from .dimensions.script import DimensionsScript

    return DimensionsScript(header)


def screens_for(header: SessionHeader) -> Screens:
    if isinstance(header.protocol, OccamProtocol):
        from .occam.screens import OccamScreens

        return OccamScreens(header)
    from .dimensions.screens import DimensionsScreens

    return DimensionsScreens(header)


def hand_reach(protocol: StudyProtocol) -> Area:
    """The part of the task plane that a manipulandum must cover."""
    if isinstance(protocol, OccamProtocol):
        from .occam.screens import reach

        return reach(protocol)
    return Area()
