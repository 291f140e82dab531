"""Keeping a live session whole when its file is replaced, overwritten, moved or deleted."""

import os
import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from ..schema.errors import RecordError
from .database import explained, snapshot
from .drafts import drafting
from .reading import contents
from .survey import beside
from .writing import Result, SessionWriter

_NEWEST = """
    SELECT (SELECT count(*) FROM records), (SELECT count(*) FROM events), group_concat(tail)
    FROM (SELECT hex(substr(samples, -64)) AS tail FROM recordings ORDER BY record DESC LIMIT 2)
"""
"""What an older copy would lack, even if it landed inside a commit and so took on its rows."""


class GuardedWriter(SessionWriter):
    """Holds a second copy of the session in memory, and checks the file before each write.

    A sync tool or a restore takes no notice of SQLite's locks, and SQLite little notice of them.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self.notice = ""
        """What was last found wrong, and what was done about it."""
        self._place = path.resolve()
        self._memory = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
        with explained(path):
            self._database.backup(self._memory)
        self._known = self._place.stat()
        self._in_doubt = False

    def close(self) -> None:
        try:
            self._recover()
        finally:
            super().close()
            self._memory.close()

    def _write(self, work: Callable[[sqlite3.Connection], Result]) -> Result:
        if self._in_doubt or self._disturbed():
            self._recover()
        self._in_doubt = True
        try:
            result = super()._write(work)
        except RecordError:  # the file may have gone between the check and the write
            self._recover()
            result = super()._write(work)
        work(self._memory)
        with suppress(OSError):
            if os.path.samestat(now := self._place.stat(), self._known):
                self._known, self._in_doubt = now, False
        return result

    def _disturbed(self) -> bool:
        try:
            now, known = self._place.stat(), self._known
            self._database.execute("PRAGMA shrink_memory")  # or its cache would answer
            return not (
                os.path.samestat(now, known)
                and (now.st_size, now.st_mtime_ns) == (known.st_size, known.st_mtime_ns)
                and self._database.execute(_NEWEST).fetchall()
                == self._memory.execute(_NEWEST).fetchall()
            )
        except (OSError, sqlite3.Error):
            return True

    def _recover(self) -> None:
        """Open the file afresh, having made it hold just what the memory does."""
        self._in_doubt = True
        self._database.close()
        if not self._place.exists() and (moved := self._moved_to()):
            self.path = self._place = moved
            self.notice = f"The session's folder was renamed. Its file is now {moved}."
        ours, found = contents(self._memory), self._found()
        if found != ours:
            self._restore(keep=self._place.exists() and not (found and found < ours))
        self._open(self._place)
        self._known = self._place.stat()

    def _found(self) -> set[int] | None:
        with suppress(RecordError), snapshot(self._place) as database:
            if database.execute("PRAGMA quick_check").fetchall() == [("ok",)]:
                return contents(database)
        return None

    def _moved_to(self) -> Path | None:
        """The same file, under a new name for the outermost of its folders that has gone."""
        with suppress(OSError, StopIteration):
            above = next(folder for folder in self._place.parents if folder.exists())
            within = self._place.relative_to(above).parts[1:]
            for candidate in (other.joinpath(*within) for other in above.iterdir()):
                with suppress(OSError):
                    if within and os.path.samestat(candidate.stat(), self._known):
                        return candidate
        return None

    def _restore(self, *, keep: bool) -> None:
        """`keep` says that what is there may hold something that the memory does not."""
        place, kept = self._place, beside(self._place)
        with drafting(place.parent) as draft, explained(place):
            with closing(sqlite3.connect(draft / place.name)) as restored:
                self._memory.backup(restored)
            if keep:
                place.rename(kept)
        self.notice = (
            f"Something replaced or removed {place}. It has been written again, with every trial."
            + f" What was found there is now {kept.name}." * keep
            + " Stop whatever syncs or restores that folder."
        )
