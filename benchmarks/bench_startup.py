"""`--help`, and `status` on a full cohort, as whole processes against `import torch`.

Both sides have their bytecode on disk, as after any install.
"""

import compileall
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from occamlab.records.study import init_study
from occamlab.simulation.cohort import simulate

from .race import best_time, speed_row


def timed(*command):
    return best_time(lambda: subprocess.check_output(command, text=True), repeats=9)


def rows(data):
    occamlab = Path(sys.executable).with_name("occamlab")
    for package in Path(__file__).parents[1].glob("*/__init__.py"):
        compileall.compile_dir(package.parent, quiet=1)
    with TemporaryDirectory() as study:
        simulate(init_study(study, "occam").folder, participants=12)
        peer_s, _ = timed(sys.executable, "-c", "import torch")
        for job, arguments, expected in [
            ("`--help`", ["--help"], "analyze"),
            ("`status` of 24 sessions", ["status", study], "sim012"),
        ]:
            ours_s, output = timed(occamlab, *arguments)
            yield speed_row(
                job,
                ours_s=ours_s,
                peer="`import torch`",
                peer_s=peer_s,
                target=4,
                agreement="output checked",
                agrees=expected in output,
            )
