"""Timing a job beside its peer, in one run on one input."""

import time
from dataclasses import dataclass


@dataclass(frozen=True)
class Row:
    """A line of the table in docs/performance.md."""

    job: str
    ours: str
    peer: str
    result: str
    target: str
    met: bool | None
    """None where there is no target."""


def best_time(work, repeats=3):
    """The shortest of several runs in seconds, and what the last one returned."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = work()
        times.append(time.perf_counter() - start)
    return min(times), result


def seconds(duration):
    return f"{duration * 1000:.3g} ms" if duration < 1 else f"{duration:.3g} s"


def speed_row(job, *, ours_s, peer, peer_s, target, agreement, agrees):
    """A row that is met when we are `target` times as fast and the answers agree."""
    ratio = peer_s / ours_s
    return Row(
        job=job,
        ours=seconds(ours_s),
        peer=f"{peer}: {seconds(peer_s)}",
        result=f"{ratio:,.{0 if ratio >= 20 else 1}f}×; {agreement}",
        target=f"{target:g}×",
        met=ratio >= target and agrees,
    )
