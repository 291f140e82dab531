"""OpenGL 3.3 contexts."""

import ctypes
import ctypes.util
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

import moderngl

from ...schema.errors import RigError

GRAPHICS_CURE = (
    "Install the graphics driver; on Debian or Ubuntu, "
    "`apt install libegl1 libegl-mesa0 libgl1 libglx-mesa0 libgl1-mesa-dri`."
)


@dataclass(frozen=True)
class Graphics:
    """A context, and the way to make it current again after something else has drawn."""

    gl: moderngl.Context
    activate: Callable[[], object]


def create_context(**settings: Any) -> moderngl.Context:
    """`moderngl.create_context`, failing with the cure."""
    try:
        return moderngl.create_context(require=330, **settings)
    except Exception as failure:  # glcontext raises nothing more specific
        raise RigError(f"OpenGL 3.3 is not available ({failure}).\n{GRAPHICS_CURE}") from None


@contextmanager
def open_windowless() -> Iterator[Graphics]:
    """A context that needs no screen."""
    backend = {"backend": "egl"} if sys.platform == "linux" else {}
    gl = create_context(standalone=True, **backend)
    try:
        yield Graphics(gl, gl.__enter__)
    finally:
        # A context that is still current outlives its release, and would block a window's.
        gl.__exit__(None, None, None)
        gl.release()


@cache
def system_gl() -> ctypes.CDLL:
    """The system's OpenGL library, for the version 1.1 calls that moderngl does not wrap."""
    name = {"win32": "opengl32", "darwin": "OpenGL"}.get(sys.platform, "GL")
    return ctypes.CDLL(ctypes.util.find_library(name))
