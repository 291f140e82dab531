"""The two parts of OpenXR that differ by system: naming a GL context, and telling the time."""

import ctypes
import sys
import time
from typing import Any

import xr

if sys.platform == "win32":
    from ctypes import wintypes

    from OpenGL import WGL

    TIME_EXTENSION = "XR_KHR_win32_convert_performance_counter_time"

    def current_context() -> Any:
        return xr.GraphicsBindingOpenGLWin32KHR(WGL.wglGetCurrentDC(), WGL.wglGetCurrentContext())

    def runtime_now_ns(instance: Any) -> int:
        counter = wintypes.LARGE_INTEGER()
        ctypes.windll.kernel32.QueryPerformanceCounter(ctypes.byref(counter))
        return xr.convert_win32_performance_counter_to_time_khr(instance, counter).value

else:
    from OpenGL import GLX

    TIME_EXTENSION = "XR_KHR_convert_timespec_time"

    def current_context() -> Any:
        # The specification wants the context's configuration too, though few runtimes read it.
        glx: Any = GLX
        display, context = glx.glXGetCurrentDisplay(), glx.glXGetCurrentContext()
        number, found, visual = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
        glx.glXQueryContext(display, context, glx.GLX_FBCONFIG_ID, ctypes.byref(number))
        wanted = (ctypes.c_int * 3)(glx.GLX_FBCONFIG_ID, number.value, 0)
        configuration = glx.glXChooseFBConfig(display, 0, wanted, ctypes.byref(found))[0]
        glx.glXGetFBConfigAttrib(display, configuration, glx.GLX_VISUAL_ID, ctypes.byref(visual))
        return xr.GraphicsBindingOpenGLXlibKHR(
            display, visual.value, configuration, glx.glXGetCurrentDrawable(), context
        )

    def runtime_now_ns(instance: Any) -> int:
        now: Any = xr.timespec(*divmod(time.monotonic_ns(), 10**9))
        return xr.convert_timespec_time_to_time_khr(instance, now).value
