"""How `occamlab analyze` grows with the people and with the dots.

The cohorts (12 × 2 × 600 and 10 × 600 trials) are simulated once. The large studies hold each
session ten times, under ten IDs, which the analysis treats as different people. The answers agree
if everyone keeps their α. Factorising a covariance takes time as the cube of the points, and memory
as their square, but with seven times the points neither may yet outgrow them.
"""

import json
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from occamlab.records.reading import read_session
from occamlab.records.study import init_study, open_study
from occamlab.records.writing import SessionWriter, create_session, new_sitting
from occamlab.schema.protocols import preset
from occamlab.simulation.cohort import simulate

from .command import run_command
from .race import Row

COHORTS = {"occam": 12, "occam-control": 10}
COPIES = 10
LEFT_OUT = ("practice", "standard", "equal_error", "equal_evidence")
SHORT = dict.fromkeys(LEFT_OUT, 0) | {"training": 60, "general": 30}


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


def analyze(folder, *studies):
    return run_command(["analyze", *studies, "--out", "report"], folder, memory=True)


def alphas(folder):
    results = json.loads((folder / "report" / "results.json").read_bytes())
    return np.sort([fit["alpha"] for fit in results["main"]["sensitivity"]["alphas"]])


def growth(job, large, usual, most, agrees=True):
    times, memory = large.seconds / usual.seconds, large.megabytes / usual.megabytes
    return Row(
        job=job,
        ours=str(large),
        peer=f"at the usual size: {usual}",
        result=f"{times:.1f}× the time, {memory:.1f}× the memory{'; other α' * (not agrees)}",
        target="at most {}× and {}×".format(*most),
        met=times <= most[0] and memory <= most[1] and agrees,
    )


def rows(data):
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for name, people in COHORTS.items():
            init_study(folder / "one" / name, name)
            simulate(folder / "one" / name, participants=people)
            multiply(folder / "one" / name, folder / "ten" / name)
        _, one, ten = (analyze(folder / size, *COHORTS) for size in ("one", "one", "ten"))
        agrees = np.allclose(alphas(folder / "one").repeat(COPIES), alphas(folder / "ten"))
        yield growth("`analyze` at ten times a cohort", ten, one, (10, 3), agrees)

        short = preset("occam").changed({"tasks": ["drawing"], "trials": SHORT})
        dense = short.changed({"geometry": {"points": 200, "dot_points": list(range(1, 199))}})
        for name, protocol in (("few", short), ("many", dense)):
            simulate(init_study(folder / name / "study", protocol).folder, participants=3)
        few, many = (analyze(folder / name, "study") for name in ("few", "many"))
        yield growth("`analyze` of three short sessions with 198 dots", many, few, (7, 2))
