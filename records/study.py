"""The study folder: its settings, and a subfolder for each kind of session."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import get_args

from ..schema.errors import RecordError
from ..schema.protocols import StudyProtocol, preset
from ..schema.rig import RigSettings, desktop_rig
from ..schema.session import SessionKind
from .roster import Roster
from .settings_files import read_protocol, read_rig, to_toml


@dataclass(frozen=True)
class Study:
    folder: Path

    def protocol(self) -> StudyProtocol:
        """protocol.toml as it is now. Each session also holds the one that it ran under."""
        return read_protocol(self.folder / "protocol.toml")

    def rig(self) -> RigSettings:
        return read_rig(self.folder / "rig.toml")

    def roster(self, kind: SessionKind | None = None) -> Roster:
        """The people of one kind: by default the real ones, or else the one other kind present."""
        if kind is not None:
            return Roster(self.folder / kind, kind)
        real, *others = (self.roster(kind) for kind in get_args(SessionKind))
        present = [roster for roster in others if roster.session_files()]
        if real.session_files() or not present:
            return real
        if len(present) > 1:
            raise RecordError(
                f"{self.folder} has pilot and simulated sessions, and no real ones."
                " Choose with --kind pilot or --kind simulated."
            )
        return present[0]


def open_study(folder: str | PathLike[str]) -> Study:
    """An existing study folder."""
    folder = Path(folder)
    if not (folder / "protocol.toml").is_file():
        raise RecordError(
            f"{folder} is not a study folder: it has no protocol.toml."
            " Make one with `occamlab init`."
        )
    return Study(folder)


def init_study(
    folder: str | PathLike[str],
    protocol: str | StudyProtocol = "occam",
    *,
    rig: RigSettings | None = None,
) -> Study:
    """Make a study folder with commented settings.

    The rig defaults to a headset and a serial device, or a desktop for the dimensions task.
    """
    folder = Path(folder)
    settings = preset(protocol) if isinstance(protocol, str) else protocol
    rig = rig or (desktop_rig() if settings.name == "dimensions" else RigSettings())
    files = {folder / "protocol.toml": settings, folder / "rig.toml": rig}
    for path in files:
        if path.exists():
            raise RecordError(f"{path} already exists. Edit it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for path, contents in files.items():
        path.write_text(to_toml(contents), encoding="utf-8")
    return Study(folder)
