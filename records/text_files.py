"""text.toml: all that participants read, over the shipped text in the same language."""

import re
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ..schema.errors import SettingsError
from ..schema.names import nearest
from ..schema.session import StudyProtocol
from ..studies.definition import LANGUAGES, SHARED_TEXT, Study, find_study
from .settings_files import read_toml, toml_value

_PLACEHOLDER = re.compile(r"\{[^{}]*\}")
_BRACED = re.compile(r"[{｛][^{}｛｝\s]*[}｝]?|[}｝]")


class Wording(NamedTuple):
    """As a session's header holds it."""

    wording: dict[str, str]
    language: str
    fonts: tuple[str, ...]


def read_wording(protocol: StudyProtocol, folder: Path | None = None) -> Wording:
    """What a new session in this study `folder` would freeze. It need have no text.toml."""
    path, study = (folder or Path()) / "text.toml", find_study(protocol.name)
    try:
        typed = read_toml(path)[1] if folder and path.exists() else {}
        own = {_spelt(name): text for name, text in typed.items()}
        language = own.pop("language", "en")
        if not isinstance(language, str):
            raise SettingsError('language must be a tag in quotes, like "de"')
        shipped = _shipped(study, re.split("[-_]", language.lower())[0])
        fonts = own.pop("fonts", shipped.get("fonts", []))
        if not (isinstance(fonts, list) and all(isinstance(font, str) for font in fonts)):
            raise SettingsError('fonts must be a list, like ["NotoSansCJKjp-Regular.otf"]')
        usual = {k: v for k, v in shipped.items() if k not in ("language", "fonts")}
        asked = [name for question in protocol.questions for name in question.text_names]
        wording = usual | dict(_checked(own, usual | dict.fromkeys(asked, "")))
        if missing := [name for name in asked if not wording.get(name)]:
            lines = "".join(f'\n{toml_value(name)} = "..."' for name in missing)
            raise SettingsError(f"the protocol's questions need their words. Add:{lines}")
    except SettingsError as error:
        raise SettingsError(f"{path}: {error}") from None
    return Wording(wording, language, tuple(fonts))


def text_toml(study: Study, language: str) -> str:
    """The file that `init` writes, with the shipped files' comments."""
    if language not in LANGUAGES:
        raise SettingsError(
            f"There is no text in {language!r}. Choose from {', '.join(LANGUAGES)}, and translate"
            " text.toml for any other language."
        )
    shared = _file(SHARED_TEXT, language).read_text(encoding="utf-8")
    if isinstance(study.text, Path):
        return f"{shared}\n{_file(study.text, language).read_text(encoding='utf-8')}"
    own = "".join(f"{toml_value(name)} = {toml_value(text)}\n" for name, text in study.text.items())
    # A study's own text may take a shared one's name, which TOML allows only once.
    kept = (
        line for line in shared.splitlines() if line.partition(" =")[0].strip('"') not in study.text
    )
    return "\n".join([*kept, "", own])


def _checked(own: Mapping[str, Any], usual: Mapping[str, str]) -> Iterator[tuple[str, str]]:
    """Only the placeholders of the usual text get through, so filling them in can run nothing."""
    names = {_spelt(name).casefold(): name for name in usual}
    for typed, text in own.items():
        if not isinstance(text, str):
            raise SettingsError(f"{typed!r} must be text in quotes, and under no [heading]")
        if (name := typed if typed in usual else names.get(typed.casefold())) is None:
            if typed.lower().startswith("question, "):
                continue  # one that the protocol does not ask just now
            raise SettingsError(f"there is no text {typed!r}{nearest(typed, usual)}")
        allowed = dict.fromkeys(_PLACEHOLDER.findall(usual[name]))
        strays = [found for found in _BRACED.findall(text) if found not in allowed]
        if strays and text != usual[name]:
            raise SettingsError(
                f"{name!r} has the broken placeholder {strays[0][:40]}."
                f" It can have {', '.join(allowed) or 'none'}, and no other braces."
            )
        yield name, text if text == usual[name] else text.strip()


def _spelt(name: str) -> str:
    name = " ".join(name.replace(",", ", ").split())
    return name.lower() if name.lower() in ("language", "fonts") else name


@cache
def _shipped(study: Study, language: str) -> Mapping[str, Any]:
    own = read_toml(_file(study.text, language))[1] if isinstance(study.text, Path) else study.text
    return {**read_toml(_file(SHARED_TEXT, language))[1], **own}


def _file(folder: Path, language: str) -> Path:
    found = (path for path in folder.glob("text.*.toml") if path.name == f"text.{language}.toml")
    return next(found, folder / "text.en.toml")
