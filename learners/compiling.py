"""How the trial-by-trial loops are compiled."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

from numba import njit
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run during calls."""
    # numba's cache notices edits to a function's own file, but not to the functions that it calls.
    # Cache files are named after the function, so that name is made to depend on theirs.
    used: list[Any] = [function.__globals__.get(name) for name in function.__code__.co_names]
    callees = [cast(Any, callee).py_func for callee in used if is_jitted(callee)]
    function.__qualname__ += f"_{fingerprint(*callees)}"
    options: Any = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    return cast(Function, njit(**options)(function))


def fingerprint(*functions: Callable[..., Any]) -> str:
    """Changes with the names of these functions, and with any edit to their files."""
    digest = hashlib.blake2b(digest_size=6)
    for function in functions:
        digest.update(function.__qualname__.encode())
        digest.update(Path(inspect.getfile(function)).read_bytes())
    return digest.hexdigest()
