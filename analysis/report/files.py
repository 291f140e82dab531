"""Putting a report's files in their folder."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from tempfile import TemporaryDirectory

from ...schema.errors import RecordError


def write_files(out: Path, files: Mapping[str, bytes], *, remove: Iterable[Path] = ()) -> None:
    """Write them all before replacing any, so that a full disk leaves the earlier ones whole."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out, prefix=".writing-") as drafts:
            for name, contents in files.items():
                Path(drafts, name).write_bytes(contents)
            for path in remove:
                path.unlink()
            for name in files:
                Path(drafts, name).replace(out / name)
    except OSError as failure:
        raise RecordError(
            f"{failure.filename2 or failure.filename or out} cannot be written"
            f" ({failure.strerror}). Close any program that has it open, or choose another folder."
        ) from None
