"""`power` on 1,000 studies of each kind, each with and without the effect, as whole processes.

Memory is the peak of the main process, which is the one that gathers results.
"""

import os
import subprocess
import sys
from tempfile import TemporaryDirectory

from occamlab.records.study import init_study

from .race import Row, best_time, seconds
from .stand_in import SIZE, compare_verdicts

SWEEP = """
import resource, sys
from occamlab.simulation.power import estimate_power
table = estimate_power(sys.argv[1], studies=int(sys.argv[2]), jobs=int(sys.argv[3]) or None).table
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, table["power"].sum())
"""


def sweep(study, studies, jobs):
    command = [sys.executable, "-c", SWEEP, study, str(studies), str(jobs)]
    allowed = sorted(os.sched_getaffinity(0))[: jobs or None]
    options = {"text": True, "preexec_fn": lambda: os.sched_setaffinity(0, allowed)}
    took, output = best_time(lambda: subprocess.check_output(command, **options), repeats=1)
    return took, *map(float, output.split())


def stand_in_row():
    cohorts, planned = compare_verdicts(100)
    agreement = (cohorts["real"] == cohorts["stand_in"]).mean()
    return Row(
        f"`power`'s stand-in for the Occam verdict, on {len(cohorts)} cohorts of {SIZE}",
        f"power {cohorts['stand_in'].mean():.2f}; {planned:.2f} planned",
        f"`fit_population`: power {cohorts['real'].mean():.2f}",
        f"the same verdict in {agreement:.0%}",
        "90%",
        agreement >= 0.9,
    )


def rows(data):
    yield stand_in_row()
    for name in ("occam", "dimensions"):
        with TemporaryDirectory() as study:
            init_study(study, name)
            sweep(study, 3, 1)  # compiles
            _, small_memory, _ = sweep(study, 100, 0)
            took, memory, total = sweep(study, 1000, 0)
            growth = memory / small_memory
            result = f"{growth:.2f}× the memory of 100 studies"
            job = f"`power`, 1,000 {name} studies of 25 people"
            yield Row(job, seconds(took), "", result, "5 min, flat", took < 300 and growth < 1.1)

            studies = 1000 if name == "dimensions" else 50_000  # long enough to need workers
            if name == "occam":
                took, _, total = sweep(study, studies, 2)
            alone, _, same = sweep(study, studies, 1)
            yield Row(
                f"`power`, {studies:,} {name} studies on two cores",
                seconds(took),
                f"one core: {seconds(alone)}",
                f"{alone / took:.2f}×; {'the same' if same == total else 'other'} numbers",
                "1.8×",
                alone / took >= 1.8 and same == total,
            )
