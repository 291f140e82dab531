"""Participant IDs. They are text, so `007` stays `007`, and letter case does not tell two apart."""

import unicodedata

from ..schema.errors import InputError

MAX_ID_BYTES = 48


def checked_id(participant: str) -> str:
    """The ID as it is stored."""
    cleaned = unicodedata.normalize("NFC", participant.strip())
    if not cleaned or not cleaned.isprintable() or len(cleaned.encode()) > MAX_ID_BYTES:
        raise InputError(
            f"{participant[:60]!r} cannot be a participant ID."
            f" Use printable characters, from 1 to {MAX_ID_BYTES} bytes."
        )
    return cleaned


def id_key(participant: str) -> str:
    """Equal for all the spellings of one person's ID."""
    return unicodedata.normalize("NFC", participant.strip().casefold())


def file_stem(participant: str) -> str:
    """A name for the person's files that is safe on every file system, and unique to them."""
    return "sub-" + "".join(
        letter if letter.isascii() and (letter.isalnum() or letter == "-") else f"%{ord(letter):x}_"
        for letter in id_key(participant)
    )
