"""Where a session stands in its script."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from ..schema.session import Record, Step
from .script import Script


class Bookmark:
    """Follows the records, stored or live, so that resuming and running are the same thing."""

    def __init__(self, script: Script[Any], records: Iterable[Record] = ()) -> None:
        self._script = script
        self._states = [script.start()]
        self._trial_positions: list[int] = []
        self._attempts = Counter[int]()
        for record in records:
            self.add(record)

    @property
    def position(self) -> int:
        return len(self._states) - 1

    @property
    def attempt(self) -> int:
        return self._attempts[self.position]

    @property
    def trials_done(self) -> int:
        return len(self._trial_positions)

    def due(self) -> Step | None:
        return self._script.next_trial(self._states[-1], self.attempt)

    def add(self, record: Record) -> None:
        self._attempts[record.position] += 1
        if record.spoiled is None:
            self._states.append(self._script.advance(self._states[-1], record))
            if record.step.number is not None:
                self._trial_positions.append(record.position)

    def rewind(self) -> None:
        """Go back to just before the last finished trial."""
        del self._states[self._trial_positions.pop() + 1 :]
