"""The commands that have no peer, each as a whole process, imports included.

"First use" runs with an empty cache of compiled code, which is filled once after an install.
"""

import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from .race import Row, best_time, seconds

COMMANDS = [
    ("`init`", "init o"),
    ("`preview`", "preview o"),
    ("`probes`, 10", "probes --kind equal-error --count 10 --out p.tsv"),
    ("`probes`, 100,000", "probes --kind equal-error --count 100000 --out p.tsv"),
    ("`run --mock`, 600 drawings", "run o --participant 007 --mock"),
    ("`export` of that session", "export o --out bids"),
    ("`replay` of one trial", "replay o --participant 007 --out trial.gif"),
    ("`analyze` of one session", "analyze o --out report"),
    ("`calibrate --mock`", "calibrate o --mock"),
    ("`check --mock`", "check o --mock"),
    ("`simulate`, 48 Occam people", "simulate o --participants 48"),
    ("`recover`, Occam", "recover o"),
    (
        "`fit curves`, 958 curves",
        "fit curves {data}/drawings/curves.csv --x x --y y --by subject,item --out f.tsv",
    ),
    (
        "`fit psychometric`, 1,280 trials",
        "fit psychometric {data}/psychometric/qpdat.csv --x phase --choice resp --out f.tsv",
    ),
    ("`fit learners`, 22 people, first use", "fit learners {niv} --out f.tsv"),
    ("`fit learners`, 22 people", "fit learners {niv} --out f.tsv"),
]


def rows(data):
    occamlab, data = Path(sys.executable).with_name("occamlab"), data.resolve()
    niv = data / "niv2015" / "BehavioralDataOnline.mat"
    with TemporaryDirectory() as folder:

        def timed(job, line, cache):
            command = [occamlab, *(word.format(data=data, niv=niv) for word in line.split())]
            environment = os.environ | {"NUMBA_CACHE_DIR": str(Path(folder, cache))}
            took, _ = best_time(
                lambda: subprocess.check_output(command, cwd=folder, env=environment), 1
            )
            return Row(job, seconds(took), "", "", "", None)

        for job, line in COMMANDS:
            yield timed(job, line, "cache")
        yield timed("`demo`, first use", "demo", "demo-cache")
