import os
import subprocess
import sys

import psutil
import pytest

from occamlab.schema.cores import CAN_FORK, in_forks, in_threads, meanwhile
from occamlab.schema.errors import InputError

ORPHANED = """
import os, time
from occamlab.schema.cores import in_forks
with in_forks(lambda _: print(os.getpid()) or time.sleep(600), [1], workers=2) as results:
    next(results)
"""


def test_results_come_in_order_from_work_that_cannot_be_pickled():
    with in_forks(lambda n: (n * n, os.getpid()), range(500), workers=2) as results:
        squares, processes = zip(*results, strict=True)
    assert list(squares) == list(in_threads(lambda n: n * n, range(500)))
    assert squares == tuple(n * n for n in range(500))
    assert (os.getpid() not in processes) == CAN_FORK


def test_a_refusal_in_other_work_reaches_whoever_waits_for_it():
    def refuse():
        raise InputError("no such column")

    with meanwhile(refuse) as result, pytest.raises(InputError, match="no such column"):
        result()


def test_no_fork_outlives_a_parent_that_is_killed(until):
    with subprocess.Popen([sys.executable, "-c", ORPHANED], stdout=subprocess.PIPE) as parent:
        worker = psutil.Process(int(parent.stdout.readline()))
        parent.kill()
    assert worker.pid != parent.pid
    until(lambda: not worker.is_running() or worker.status() == psutil.STATUS_ZOMBIE)


def test_forks_do_not_wait_for_torchs_threads_which_they_lack():
    code = """
import torch
from occamlab.schema.cores import in_forks

def work(size):
    return (torch.ones(size, size) @ torch.ones(size, size)).exp().numel()

torch.set_num_threads(2)
work(500)
with in_forks(work, [500, 600], 2) as results:
    print(*results)
"""
    said = subprocess.check_output([sys.executable, "-c", code], text=True, timeout=300)
    assert said.split() == ["250000", "360000"]
