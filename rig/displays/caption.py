"""The experimenter's caption: lines of text on a dark band along the top of a window."""

import textwrap
from functools import lru_cache

import numpy as np

from ..rendering.glyphs import LINE_SPACING_EM
from ..scene import Area, Line, Scene, Text

_EMS_ACROSS = 50.0
_CHARACTERS_ACROSS = 80


@lru_cache(maxsize=4)
def caption_scene(caption: str, size: tuple[int, int]) -> Scene:
    """A scene, in ems, that fills a window of `size` pixels."""
    lines = [textwrap.fill(line, _CHARACTERS_ACROSS) for line in caption.splitlines()]
    text = "\n".join(lines)
    depth = (text.count("\n") + 1) * LINE_SPACING_EM + 0.6
    ends = np.array([[-depth / 2, -_EMS_ACROSS], [-depth / 2, _EMS_ACROSS]])
    return Scene(
        (Line(ends, depth, (0.0, 0.0, 0.0)), Text(text, -depth / 2, 0)),
        Area(near_x=-_EMS_ACROSS * size[1] / size[0], far_x=0, half_width=_EMS_ACROSS / 2),
    )
