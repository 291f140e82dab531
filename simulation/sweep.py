"""Many independent simulations, through joblib."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from joblib import Parallel, delayed

from ..schema.progress import Item, Track

Result = TypeVar("Result")

_WORTH_WORKERS_S = 15.0
"""Starting worker processes takes a few seconds, so shorter sweeps stay in this one."""


def sweep(
    simulate: Callable[[Item], Result], runs: Sequence[Item], *, jobs: int | None, track: Track
) -> Iterator[Result]:
    """`simulate(run)` for each run, in order and one at a time.

    A run brings its own seed, so workers cannot change a result. `jobs` is joblib's `n_jobs`; by
    default every core is used if that would be quicker.
    """

    def results() -> Iterator[Result]:
        # The first run compiles, so that workers find the code in the cache. The second is timed.
        took_s = 0.0
        for run in runs[:2]:
            started = time.perf_counter()
            result = simulate(run)
            took_s = time.perf_counter() - started
            yield result
        workers = jobs or (-1 if took_s * len(runs) > _WORTH_WORKERS_S else 1)
        pool: Any = Parallel(workers, return_as="generator")
        yield from pool(map(delayed(simulate), runs[2:]))

    return iter(track(results(), "Simulating", len(runs)))
