"""Using every core for a few seconds' work, which is too short to start new interpreters for."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from operator import call
from typing import Any, TypeVar

from joblib import cpu_count
from threadpoolctl import threadpool_limits

from .progress import Item

Result = TypeVar("Result")

CAN_FORK = sys.platform == "linux"
"""Windows cannot, and macOS's own libraries do not survive it."""

_MOST_THREADS = 4
"""More would only queue for the interpreter."""
_CHUNKS_A_WORKER = 50

_inherited: tuple[Callable[[Any], Any], Sequence[Any]]


def in_threads(work: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """`work(item)` for each, in order. It is for work that is mostly in NumPy, torch or numba."""
    # OpenMP's limit is each thread's own.
    count = min(cpu_count(), _MOST_THREADS)
    with (
        threadpool_limits(1),
        ThreadPoolExecutor(count, initializer=threadpool_limits, initargs=(1,)) as pool,
    ):
        yield from pool.map(work, items)


@contextmanager
def in_forks(
    work: Callable[[Item], Result], items: Sequence[Item], workers: int | None = None
) -> Iterator[Iterator[Result]]:
    """Start `work(item)` for each in copies of this process, and give the results in order.

    With one worker or without `CAN_FORK`, each is done here when it is asked for. Only results are
    pickled. `work` must not use OpenGL, whose threads a copy lacks.
    """
    workers = workers or cpu_count()
    if not CAN_FORK or workers < 2 or not items or multiprocessing.current_process().daemon:
        yield map(work, items)
        return
    fork, chunk = multiprocessing.get_context("fork"), len(items) // (workers * _CHUNKS_A_WORKER)
    with threadpool_limits(1):
        pool = ProcessPoolExecutor(min(workers, len(items)), fork, _inherit, (work, items))
        try:
            yield pool.map(_work_on, range(len(items)), chunksize=max(chunk, 1))
        finally:
            pool.shutdown(cancel_futures=True)


@contextmanager
def meanwhile(work: Callable[[], Result]) -> Iterator[Callable[[], Result]]:
    """Start `work` as `in_forks` does, and give the function that waits for its result."""
    with in_forks(call, [work]) as results:
        yield partial(next, results)


def _inherit(work: Callable[[Item], Any], items: Sequence[Item]) -> None:
    global _inherited
    _inherited = work, items
    # A progress bar's thread may have held these streams' locks at the fork.
    sys.stdout, sys.stderr = (os.fdopen(fd, "w", 1, closefd=False) for fd in (1, 2))
    # threadpoolctl cannot see torch's own MKL, which would wait for threads that were not copied.
    if torch := sys.modules.get("torch"):
        torch.set_num_threads(1)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C is the parent's to report
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """An orphan would hold the parent's locks on a study for ever."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _work_on(index: int) -> Any:
    work, items = _inherited
    return work(items[index])
