"""How long work reports its progress without knowing who is watching."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Track(Protocol):
    """Passes `items` through, and may show a progress bar meanwhile."""

    def __call__(
        self, items: Iterable[Item], description: str, total: int | None = None
    ) -> Iterable[Item]: ...


def untracked(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """The `Track` that shows nothing."""
    return items
