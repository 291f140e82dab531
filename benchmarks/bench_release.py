"""Commands beside those of the last release, which is taken from this checkout's history.

The two take turns on the same libraries, after a run that compiles, and the best time counts. Both
analyse the same files, which the release simulates.
"""

import shutil
import subprocess
import tarfile
from pathlib import Path
from tempfile import TemporaryDirectory

from .command import run_command
from .race import Row, seconds

RELEASE = "e8597ca"
ANALYZE = "analyze ../main ../control --out report"
JOBS = [  # what, its command, the target, and how many turns
    ("`analyze`, a main study and a control", ANALYZE, 1.5, 3),
    ("`demo`", "demo", 2, 2),
    ("`preview`", "preview study", 2, 3),
    ("`run --mock`, 600 drawings", "run study --participant 007 --mock", 2, 1),
    ("`simulate`, 48 people", "simulate study --participants 48", 4, 2),
    ("`probes`, 100,000", "probes --kind equal-error --count 100000 --out p.tsv", 3, 3),
]


def unpack_release(folder):
    command = ["git", "-C", Path(__file__).parents[1], "archive", "--prefix=occamlab/", RELEASE]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE) as git,
        tarfile.open(fileobj=git.stdout, mode="r|") as archive,
    ):
        archive.extractall(folder, filter="data")


def rows(data):
    with TemporaryDirectory() as scratch:
        unpack_release(release := Path(scratch, "release"))
        sides = {"now": "", "then": release}

        def afresh(side, line, **options):
            shutil.rmtree(folder := Path(scratch, side), ignore_errors=True)
            folder.mkdir()
            run_command(["init", "study"], folder, PYTHONPATH=sides[side])
            return run_command(line.split(), folder, PYTHONPATH=sides[side], **options)

        for name, protocol, people in (("main", "occam", 12), ("control", "occam-control", 10)):
            for line in (
                f"init {name} --protocol {protocol}",
                f"simulate {name} --participants {people}",
            ):
                run_command(line.split(), scratch, PYTHONPATH=release)
        for side in sides:
            afresh(side, "demo")

        for job, line, target, turns in JOBS:
            times = [[afresh(side, line).seconds for side in sides] for _ in range(turns)]
            now, then = map(min, zip(*times, strict=True))
            ratio = then / now
            yield Row(
                job, seconds(now), seconds(then), f"{ratio:.2f}×", f"{target}×", ratio >= target
            )

        now, then = (afresh(side, ANALYZE, memory=True).megabytes for side in sides)
        yield Row(
            "That `analyze`'s memory",
            f"{now:.0f} MB",
            f"{then:.0f} MB",
            f"{now / then:.2f} of it",
            "no more",
            now <= then,
        )
        times = [[afresh("now", ANALYZE, cores=n).seconds for n in (2, 1)] for _ in range(2)]
        two, one = map(min, zip(*times, strict=True))
        yield Row(
            "That `analyze` on two cores",
            seconds(two),
            f"one core: {seconds(one)}",
            f"{one / two:.2f}×",
            "1.5×",
            one / two >= 1.5,
        )
