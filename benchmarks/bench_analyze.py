"""`occamlab analyze` on the paper's two cohorts, and on ten times as many people.

The cohorts (12 × 2 × 600 and 10 × 600 trials) are simulated once. The large studies hold each
session ten times, under ten IDs, which the analysis treats as different people. Each size is one
run of the command in a fresh process, imports included. Time is that process's CPU time, and memory
is its largest resident size, read every 20 ms. The answers agree if everyone keeps their α.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import closing, suppress
from pathlib import Path

import numpy as np
import psutil

from occamlab.records.reading import read_session
from occamlab.records.study import init_study, open_study
from occamlab.records.writing import SessionWriter, create_session, new_sitting
from occamlab.simulation.cohort import simulate

from .race import Row, seconds

COHORTS = {"occam": 12, "occam-control": 10}
COPIES = 10


def multiply(study, folder):
    original = open_study(study)
    roster = init_study(folder, original.protocol()).roster("simulated")
    for session in map(read_session, original.roster().session_files()):
        for copy in range(COPIES):
            name = f"{session.header.participant}-{copy}"
            header = session.header.model_copy(update={"participant": name})
            create_session(roster.session_path(header), header)
            with closing(SessionWriter(roster.session_path(header))) as writer:
                sitting = writer.add_sitting(new_sitting())
                writer.add_simulated(session.records)
                writer.mark_complete(sitting)


def measure(folder):
    """CPU seconds, peak bytes, and the main experiment's α in order of size."""
    command = [sys.executable, "-c", "from occamlab.cli.app import main; main()", "analyze"]
    command += [*(folder / name for name in COHORTS), "--out", folder / "report"]
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    cpu_s = peak = 0
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            cpu_s, peak = sum(process.cpu_times()[:2]), max(peak, process.memory_info().rss)
        time.sleep(0.02)
    results = json.loads((folder / "report" / "results.json").read_bytes())
    return cpu_s, peak, np.sort([fit["alpha"] for fit in results["main"]["sensitivity"]["alphas"]])


def compare(folder):
    for name, people in COHORTS.items():
        init_study(folder / "one" / name, name)
        simulate(folder / "one" / name, participants=people)
        multiply(folder / "one" / name, folder / "ten" / name)
    (one_s, one_bytes, one), (ten_s, ten_bytes, ten) = (measure(folder / n) for n in ("one", "ten"))
    agrees = np.allclose(one.repeat(COPIES), ten)
    return Row(
        job="`analyze` at ten times a cohort",
        ours=f"{seconds(ten_s)}, {ten_bytes / 1e6:.0f} MB",
        peer=f"itself at one cohort: {seconds(one_s)}, {one_bytes / 1e6:.0f} MB",
        result=f"{ten_s / one_s:.1f}× the time, {ten_bytes / one_bytes:.1f}× the memory;"
        f" {'the same' if agrees else 'different'} α",
        target="at most 11× and 3×",
        met=ten_s <= 11 * one_s and ten_bytes <= 3 * one_bytes and agrees,
    )


def rows(data):
    with tempfile.TemporaryDirectory() as folder:
        yield compare(Path(folder))
