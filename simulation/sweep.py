"""Many independent simulations, through joblib."""

import time
from collections.abc import Callable, Iterator
from typing import TypeVar

from joblib import Parallel, delayed

from ..schema.progress import Track
from ..schema.randomness import derive_seed

Result = TypeVar("Result")

_WORTH_WORKERS_S = 8.0
"""Starting worker processes takes a few seconds, so shorter sweeps stay in this one."""


def sweep(
    simulate: Callable[[int], Result], count: int, *, seed: int, jobs: int | None, track: Track
) -> Iterator[Result]:
    """`simulate(own_seed)` for each of `count` runs, in order and one at a time.

    Each run's seed depends on `seed` and its number alone, so workers cannot change a result.
    `jobs` is joblib's `n_jobs`; by default every core is used if that would be quicker.
    """

    def results() -> Iterator[Result]:
        # The first run also compiles, so that workers find the code in the cache.
        here, took_s = min(count, 2), 0.0
        for run in range(here):
            started = time.perf_counter()
            result = simulate(derive_seed(seed, run))
            took_s = time.perf_counter() - started
            yield result
        workers = jobs or (-1 if took_s * count > _WORTH_WORKERS_S else 1)
        tasks = (delayed(simulate)(derive_seed(seed, run)) for run in range(here, count))
        yield from Parallel(workers, return_as="generator")(tasks)  # pyright: ignore[reportReturnType]

    return iter(track(results(), "Simulating", count))
