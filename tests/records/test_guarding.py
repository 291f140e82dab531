"""A live session's file is replaced under it. Windows itself refuses to move an open file."""

import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from occamlab.records import merge, read_recording, read_session, study_status, writing
from occamlab.records.guarding import GuardedWriter
from occamlab.records.reading import read_summary
from occamlab.simulation.mock_session import run_mock_session


def overwrite(path, old):
    with path.open("r+b") as file:
        file.write(old)
        file.truncate()


def overwrite_unseen(path, old):
    """As if in the instant after a commit, or on a drive whose times are coarse."""
    was = path.stat()
    overwrite(path, old.ljust(was.st_size, b"\0"))
    os.utime(path, ns=(was.st_atime_ns, was.st_mtime_ns))


def swap(path, old):
    path.with_suffix(".tmp").write_bytes(old)
    path.with_suffix(".tmp").replace(path)


@pytest.mark.parametrize("at", [5, 8], ids=["midway", "after the last trial"])
@pytest.mark.parametrize(
    "accident",
    [
        overwrite,
        overwrite_unseen,
        swap,
        pytest.param(lambda path, old: path.unlink(), id="delete"),
    ],
)
def test_an_older_copy_costs_no_trial_of_any_sitting(short_study, sit, texts, accident, at):
    study = short_study()
    old = sit(study, "a", 1).read_bytes()
    sit(study, "a", 2)
    path = sit(study, "a", after=lambda w, step: step.number == at and accident(w.path, old))
    assert texts(path) == list("01234567")
    assert read_session(path).complete
    assert study.roster().session_files() == [path]


def test_a_copy_with_trials_of_its_own_is_kept_beside_the_restored_file(short_study, sit, texts):
    study, other = short_study(), short_study("other")
    theirs = sit(other, "a", 3).read_bytes()
    path = sit(study, "a", after=lambda w, step: step.number == 2 and overwrite(w.path, theirs))
    (kept,) = set(study.roster().session_files()) - {path}
    assert (len(texts(path)), texts(kept)) == (8, ["0", "1", "2"])
    assert study_status(study.folder).problems[0].serious


def test_a_study_moved_out_of_sight_can_take_its_session_back(short_study, sit, texts, tmp_path):
    study, moved = short_study(), tmp_path / "archive" / "study"
    path = sit(
        study, "a", after=lambda _, step: step.number == 2 and shutil.move(study.folder, moved)
    )
    merge(moved, path)
    assert len(texts(moved / path.relative_to(study.folder))) == 8


@pytest.mark.parametrize("accident", ["overwrite", "rename"])
def test_a_sitting_says_what_happened_and_keeps_its_recordings(short_study, until, accident):
    study = short_study(name="occam-control")
    old, notices = [], []

    def meddle(status):
        notices.append(status.notice)
        if len(old) < 2:  # between commits
            until(
                lambda: read_summary(study.roster().session_files()[0]).trials == status.trials_done
            )
        if status.trials_done == 1 and not old:
            old.append(study.roster().session_files()[0].read_bytes())
        elif status.trials_done == 3 and len(old) == 1:
            old.append(None)
            if accident == "rename":
                study.folder.rename(study.folder.with_name("renamed"))
            else:
                overwrite(study.roster().session_files()[0], old[0])

    done = run_mock_session(study.folder, "a", trials=5, report=meddle)
    session = read_session(done.path)
    assert [trial.step.number for trial in session.trials] == [1, 2, 3, 4, 5]
    assert all(len(read_recording(done.path, r).samples) for r in session.records)
    assert study.folder.exists() == (accident == "overwrite")
    assert notices[-1]
    assert [event.detail for event in session.events if event.name == "file"] == notices[-1:]


@pytest.mark.parametrize("copied_at", [0, 2, 3])
def test_an_overwrite_inside_a_commit_is_put_right_by_the_next(short_study, monkeypatch, copied_at):
    study = short_study(name="occam-control")
    copies, add_record, score = [], GuardedWriter.add_record, writing.score

    def add_and_copy(writer, *trial):
        copies.append(writer.path.read_bytes())
        add_record(writer, *trial)
        if len(copies) == 6:
            shutil.copy(writer.path, study.folder / "at the time")

    def score_and_overwrite(*trial):
        if len(copies) == 5 and any(study.folder.rglob("*-journal")):
            overwrite(study.roster().session_files()[0], copies[copied_at])
        return score(*trial)

    monkeypatch.setattr(GuardedWriter, "add_record", add_and_copy)
    monkeypatch.setattr(writing, "score", score_and_overwrite)
    done = run_mock_session(study.folder, "a", trials=7)
    with closing(sqlite3.connect(study.folder / "at the time")) as database:
        assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert database.execute("SELECT count(*) FROM recordings").fetchall() == [(6,)]
    assert "file" in [event.name for event in read_session(done.path).events]
