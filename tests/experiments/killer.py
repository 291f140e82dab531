"""Runs a mock session again and again, killing it at random moments, and checks it after each.

Usage: killer.py STUDY KILLS. It forks where it can, so that the libraries load only once.
"""

import multiprocessing
import random
import signal
import sys
import time
from contextlib import suppress

from occamlab.experiments.rehearsal import try_study
from occamlab.records.reading import read_session
from occamlab.records.status import study_status
from occamlab.records.study import open_study
from occamlab.rig.scene import Sphere
from occamlab.schema.base import build_validators
from occamlab.schema.colours import PALETTE
from occamlab.simulation.mock_session import run_mock_session

WINDOWS = sys.platform == "win32"
PROCESSES = multiprocessing.get_context("spawn" if WINDOWS else "fork")
KILLED = -signal.SIGTERM if WINDOWS else -signal.SIGKILL


def run_and_tell(study, participant, pipe):
    """Write the end of each stimulus that appears. The trial before it has then finished."""
    seen = set()

    def see(scene):
        red = [
            item.y
            for item in scene.items
            if isinstance(item, Sphere) and item.colour == PALETTE["red"]
        ]
        if red and red[-1] not in seen:
            seen.add(red[-1])
            pipe.send(red[-1])

    def on_open(mock):
        mock.watchers.append(see)
        pipe.send("open")

    run_mock_session(study, participant, on_open=on_open)


def run_until_killed(study, participant, rng):
    """Whether it was killed, and the stimuli that it showed."""
    reading, writing = PROCESSES.Pipe(duplex=False)
    child = PROCESSES.Process(target=run_and_tell, args=(study, participant, writing))
    with writing:
        child.start()
    told = []
    with suppress(EOFError):
        for _ in range(rng.randint(1, 4)):
            told.append(reading.recv())
    if rng.random() < 0.5:
        time.sleep(rng.uniform(0, 0.1))
    else:  # a commit is brief, so half of the kills lie in wait for one
        folder, deadline = open_study(study).roster("simulated").folder, time.monotonic() + 1
        while not any(folder.glob("sessions/*-journal")) and time.monotonic() < deadline:
            pass
        time.sleep(rng.uniform(0, 0.001))
    child.kill()
    child.join()
    with reading, suppress(EOFError):
        while True:
            told.append(reading.recv())
    assert child.exitcode in (0, KILLED), "the session failed by itself"
    return child.exitcode != 0, told[1:]


def stored_trials(study, participant):
    members = [m for m in study_status(study).members if m.participant == participant]
    if not members:
        return [], False
    session = read_session(members[0].sessions[0].path)
    return [record.model_dump() for record in session.trials], session.complete


def main(study, kills):
    opened = open_study(study)
    try_study(opened.roster("simulated").due_session("0", opened.protocol()))  # loads it all
    build_validators()
    rng, person, done, in_commit = random.Random(0), 0, 0, 0
    before = []
    while done < kills:
        killed, shown = run_until_killed(study, str(person), rng)
        done += killed
        in_commit += any(open_study(study).folder.glob("*/sessions/*-journal"))
        after, complete = stored_trials(study, str(person))
        assert after[: len(before)] == before, "a finished trial was lost or changed"
        new = [trial["step"]["end_y"] for trial in after[len(before) :]]
        assert new in (shown, shown[:-1]), "a trial was lost or repeated"
        person, before = (person + 1, []) if complete else (person, after)
    print(f"{done} kills, {in_commit} with a journal left behind")


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]))
