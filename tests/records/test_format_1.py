"""Simulated sessions in format version 1, which every release must open whole.

Never regenerate the files. Between them they hold every kind of step and response, a calibration,
a note, a spoiled attempt, a redo and a resumed sitting.
"""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pandas as pd
import pytest

from occamlab.analysis import analyze
from occamlab.experiments.replay import glimpses
from occamlab.records import init_study, read_recording, read_session

FILES = Path(__file__).with_name("format-1")


def holds(opened, stored):
    """Whether everything that was stored is there, beside any fields added since."""
    if isinstance(stored, dict):
        return all(holds(opened[name], value) for name, value in stored.items())
    return opened == stored


@pytest.mark.parametrize(
    ("name", "trials", "attempts", "samples", "frames", "presses"),
    [
        ("drawing", 2, 8, 4361, 1570, 4),
        ("clicking", 2, 5, 838, 302, 6),
        ("dimensions", 10, 39, 2026, 2026, 38),
    ],
)
def test_a_session_opens_whole(tmp_path, name, trials, attempts, samples, frames, presses):
    path = Path(shutil.copy(FILES / f"{name}.sqlite", tmp_path))
    session = read_session(path)
    assert (len(session.trials), len(session.records), session.complete) == (trials, attempts, True)
    tables = {"header": [session.header]} | {
        table: getattr(session, table) for table in ("sittings", "records", "events")
    }
    with closing(sqlite3.connect(path)) as database:
        for table, models in tables.items():
            rows = database.execute(f"SELECT json FROM {table} ORDER BY rowid")
            for model, (stored,) in zip(models, rows, strict=True):
                assert holds(model.model_dump(mode="json"), json.loads(stored))

    recordings = [read_recording(path, record) for record in session.records]
    assert sum(len(recording.samples) for recording in recordings) == samples
    assert sum(len(recording.frames) for recording in recordings) == frames
    assert sum(len(recording.presses) for recording in recordings) == presses
    assert len(list(glimpses(path))) > 100

    roster = init_study(tmp_path / "study", session.header.protocol).roster("simulated")
    (roster.folder / "sessions").mkdir(parents=True)
    shutil.copy(path, roster.session_path(session.header))
    analyze(tmp_path / "study", out=tmp_path / "report")
    assert len(pd.read_table(tmp_path / "report" / "trials.tsv")) == trials
