"""The terminal. Users' text is printed as it is, never read as markup."""

from collections.abc import Iterable

from rich.console import Console

from ..schema.progress import Item

console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
errors = Console(markup=False, highlight=False, emoji=False, soft_wrap=True, stderr=True)


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    """A progress bar on standard error, when that is a terminal."""
    if not errors.is_terminal:
        return items
    from rich.progress import track as bar

    return bar(items, description, total, console=errors, transient=True)
