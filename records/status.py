"""Who has done what, and how well the rig behaved."""

from dataclasses import dataclass
from os import PathLike

from ..schema.protocols import StudyProtocol
from ..schema.session import SessionKind
from .roster import Member
from .study import open_study


@dataclass(frozen=True)
class StudyStatus:
    kind: SessionKind
    protocol: StudyProtocol
    members: list[Member]

    @property
    def group_sizes(self) -> dict[str, int]:
        """Active members of each group."""
        active = [member.group for member in self.members if member.withdrawal is None]
        return {group: active.count(group) for group in self.protocol.groups}


def study_status(study: str | PathLike[str], *, kind: SessionKind | None = None) -> StudyStatus:
    """A study's people and sessions. It is safe to ask while a session is running."""
    opened = open_study(study)
    roster = opened.roster(kind)
    members = roster.members()
    protocol = members[0].sessions[0].header.protocol if members else opened.protocol()
    return StudyStatus(roster.kind, protocol, members)


def withdraw(
    study: str | PathLike[str], participant: str, *, reason: str, kind: SessionKind | None = None
) -> None:
    """Free a person's place in their group, and leave their data out of analyses and exports."""
    open_study(study).roster(kind).withdraw(participant, reason)
