"""Many independent simulations, on every core or on a cluster."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from joblib import Parallel, delayed, effective_n_jobs
from joblib.parallel import LokyBackend, get_active_backend

from ..schema.cores import CAN_FORK, Result, in_forks
from ..schema.progress import Item, Track

_WORTH_FORKS_S, _WORTH_WORKERS_S = 0.5, 15.0
"""Shorter sweeps stay in this process. joblib's workers take seconds to import what they need."""


def sweep(
    simulate: Callable[[Item], Result], runs: Sequence[Item], *, jobs: int | None, track: Track
) -> Iterator[Result]:
    """`simulate(run)` for each run, in order and one at a time.

    A run brings its own seed, so workers cannot change a result. `jobs` is joblib's `n_jobs`; by
    default every core is used if that would be quicker.
    """
    forks = CAN_FORK and isinstance(get_active_backend()[0], LokyBackend)
    # The first run compiles, so that workers find the code ready. Where a wrong guess at the time
    # would cost seconds, a second run is timed.
    alone, worth_s = (1, _WORTH_FORKS_S) if forks else (2, _WORTH_WORKERS_S)

    def results() -> Iterator[Result]:
        took_s = 0.0
        for run in runs[:alone]:
            started = time.perf_counter()
            result = simulate(run)
            took_s = time.perf_counter() - started
            yield result
        workers = jobs or (-1 if took_s * len(runs) > worth_s else 1)
        if forks:
            with in_forks(simulate, runs[alone:], effective_n_jobs(workers)) as found:
                yield from found
        else:
            pool: Any = Parallel(workers, return_as="generator")
            yield from pool(map(delayed(simulate), runs[alone:]))

    return iter(track(results(), "Simulating", len(runs)))
