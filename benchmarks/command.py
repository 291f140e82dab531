"""Timing a command as a whole process, imports and all, with the workers that it starts."""

import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from .race import seconds


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float
    """At the peak, over all its processes, with a page that they share counted once."""

    def __str__(self):
        return f"{seconds(self.seconds)}, {self.megabytes:.0f} MB"


def run_command(words, folder, *, cores=None, memory=False, **variables):
    """Run `occamlab` in a folder, on the first few `cores`. Watching its `memory` slows it."""
    environment = os.environ | {"PYTHONDONTWRITEBYTECODE": ""}
    environment |= {name: str(value) for name, value in variables.items()}
    allowed = sorted(os.sched_getaffinity(0))[:cores]
    command = [sys.executable, "-c", "from occamlab.cli.app import main; main()", *map(str, words)]
    began, peak = time.perf_counter(), 0
    with psutil.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        preexec_fn=lambda: os.sched_setaffinity(0, allowed),
    ) as process:
        while memory and process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.1)
    assert process.returncode == 0, words
    return Cost(time.perf_counter() - began, peak / 1e6)
