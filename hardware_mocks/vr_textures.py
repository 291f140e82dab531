"""Looking into OpenGL textures by name, as a compositor does."""

from ctypes import byref, c_int, c_void_p

import numpy as np

from ..rig.displays.offscreen import Picture
from ..rig.rendering.context import system_gl

TEXTURE_2D = 0x0DE1
RGBA8 = 0x8058
_WIDTH, _HEIGHT, _INTERNAL_FORMAT = 0x1000, 0x1001, 0x1003
_BINDING_2D, _RGBA, _UNSIGNED_BYTE = 0x8069, 0x1908, 0x1401


def describe_texture(name: int) -> tuple[int, int, int] | None:
    """Width, height and internal format; None unless it is a plain 2D texture in this context."""
    gl, value = system_gl(), c_int()
    if not gl.glIsTexture(name) & 0xFF:
        return None
    gl.glBindTexture(TEXTURE_2D, name)
    gl.glGetIntegerv(_BINDING_2D, byref(value))
    if value.value != name:
        return None

    def query(parameter: int) -> int:
        gl.glGetTexLevelParameteriv(TEXTURE_2D, 0, parameter, byref(value))
        return value.value

    return query(_WIDTH), query(_HEIGHT), query(_INTERNAL_FORMAT)


def read_texture(name: int) -> Picture:
    """The picture as a wearer sees it: OpenGL's first row is the bottom one."""
    description = describe_texture(name)
    if description is None:
        raise LookupError("The eyes can be read only while the display is open and drew last.")
    width, height, _ = description
    pixels = np.empty((height, width, 4), np.uint8)
    system_gl().glGetTexImage(TEXTURE_2D, 0, _RGBA, _UNSIGNED_BYTE, c_void_p(pixels.ctypes.data))
    return pixels[::-1, :, :3].copy()
