"""How the trial-by-trial loops are compiled, and kept on disk."""

import hashlib
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from numba import njit
from numba.core.caching import IndexDataCacheFile
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

_OPTIONS: Any = {"cache": True, "nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile on first use, keep the result on disk, and let other threads run during calls."""
    # numba's cache notices edits to a function's own file, but not to the functions that it calls.
    # Cache files are named after the function, so that name is made to depend on theirs.
    used: list[Any] = [function.__globals__.get(name) for name in function.__code__.co_names]
    callees: list[Any] = [callee for callee in used if is_jitted(callee)]
    function.__qualname__ += f"_{fingerprint(function, *(callee.py_func for callee in callees))}"
    dispatcher: Any = njit(**_OPTIONS)(function)
    cache = dispatcher._cache
    cache._cache_file = _FilePerSignature(cache.cache_path, function.__qualname__)
    return dispatcher


def fingerprint(*functions: Callable[..., Any]) -> str:
    """Changes with the names of these functions, and with any edit to their files."""
    digest = hashlib.blake2b(digest_size=6)
    for function in functions:
        digest.update(function.__qualname__.encode())
        digest.update(Path(inspect.getfile(function)).read_bytes())
    return digest.hexdigest()


@dataclass(frozen=True)
class _FilePerSignature:
    """numba numbers a function's cache files without a lock. Two processes that compile it for
    different learners at once can take the same number, and then one learner runs as the other.
    """

    folder: str
    name: str

    def save(self, key: Any, code: Any) -> None:
        self._file(key).save(key, code)

    def load(self, key: Any) -> Any:
        return self._file(key).load(key)

    def _file(self, key: Any) -> IndexDataCacheFile:
        digest = hashlib.blake2b(f"{key}{sys.version}".encode(), digest_size=8).hexdigest()
        return IndexDataCacheFile(self.folder, f"{self.name}-{digest}", source_stamp=None)
