"""Text: each character is drawn once into one texture of fixed size."""

import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.metadata import distribution
from typing import NamedTuple

import moderngl
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from ...schema.base import Floats

EM_PX = 64
CELL_PX = 96
CELLS_ACROSS = 21
CAPACITY = CELLS_ACROSS**2
"""How many different characters one scene can hold. Any more are drawn as "�"."""
LINE_SPACING_EM = 1.3

_PEN_PX = (16, 68)
"""Where a glyph's baseline starts in its cell. The rest leaves room for accents and mipmaps."""
_CAPITAL_EM = 0.73
_ALWAYS = "�" + "".join(map(chr, range(32, 127)))


class Glyph(NamedTuple):
    """A box round the ink, in ems right of and above the pen, and its place in the texture."""

    left: float
    bottom: float
    right: float
    top: float
    texture_left: float
    texture_bottom: float
    texture_right: float
    texture_top: float
    advance: float


@cache
def _font() -> ImageFont.FreeTypeFont:
    # Found without importing matplotlib, which would take longer than opening the display.
    path = distribution("matplotlib").locate_file("matplotlib/mpl-data/fonts/ttf/DejaVuSans.ttf")
    return ImageFont.truetype(str(path), EM_PX, layout_engine=ImageFont.Layout.BASIC)


@lru_cache(maxsize=256)
def _lines(text: str) -> tuple[str, ...]:
    return tuple(unicodedata.normalize("NFC", text).expandtabs(4).splitlines())


class GlyphAtlas:
    """The characters in use. When it fills up it starts again, so it never grows."""

    def __init__(self, gl: moderngl.Context) -> None:
        side = CELLS_ACROSS * CELL_PX
        self.texture = gl.texture((side, side), 1, bytes(side * side))
        self._glyphs: dict[str, Glyph] = {}
        self._add(_ALWAYS)
        self.layout = lru_cache(maxsize=256)(self._layout)

    def prepare(self, texts: Iterable[str]) -> None:
        """Make room for everything that will be laid out for one scene."""
        wanted = {character for text in texts for character in _characters(text)}
        missing = wanted.difference(self._glyphs)
        if not missing:
            return
        if len(self._glyphs) + len(missing) > CAPACITY:
            self._glyphs = {character: self._glyphs[character] for character in _ALWAYS}
            missing = wanted.difference(self._glyphs)
        self._add(sorted(missing)[: CAPACITY - len(self._glyphs)])
        self.layout.cache_clear()

    def _layout(self, text: str) -> Floats:
        """The first eight fields of `Glyph` for each character, in ems from the text's centre."""
        lines = _lines(text)
        boxes = [np.empty((0, 8))]
        for number, line in enumerate(lines):
            if not line:
                continue
            glyphs = np.array([self._glyphs.get(each, self._glyphs["�"]) for each in line])
            advances = glyphs[:, 8]
            glyphs[:, 0:4:2] += (np.cumsum(advances) - advances - advances.sum() / 2)[:, None]
            glyphs[:, 1:4:2] += ((len(lines) - 1) / 2 - number) * LINE_SPACING_EM - _CAPITAL_EM / 2
            boxes.append(glyphs[:, :8])
        return np.concatenate(boxes)

    def _add(self, characters: Iterable[str]) -> None:
        for character in characters:
            row, column = divmod(len(self._glyphs), CELLS_ACROSS)
            corner = np.array([column, row]) * CELL_PX
            cell = Image.new("L", (CELL_PX, CELL_PX))
            ImageDraw.Draw(cell).text(_PEN_PX, character, fill=255, font=_font(), anchor="ls")
            self.texture.write(cell.tobytes(), (*corner.tolist(), CELL_PX, CELL_PX))

            left, top, right, bottom = cell.getbbox() or (*_PEN_PX, *_PEN_PX)
            box = np.clip([[left - 6, bottom + 6], [right + 6, top - 6]], 0, CELL_PX)
            self._glyphs[character] = Glyph._make(
                [
                    *((box - _PEN_PX) * (1, -1) / EM_PX).flat,
                    *((box + corner) / self.texture.width).flat,
                    _font().getlength(character) / EM_PX,
                ]
            )
        self.texture.build_mipmaps(max_level=4)


@lru_cache(maxsize=256)
def _characters(text: str) -> frozenset[str]:
    return frozenset("".join(_lines(text)))
