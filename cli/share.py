"""Publishing a study, and seeing its trials again."""

from pathlib import Path
from typing import Annotated

import typer

from .options import Kind, ParticipantId, StudyFolder, trial_range
from .output import console, track


def export(
    study: StudyFolder,
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    kind: Kind = None,
    notes_and_dates: Annotated[
        bool, typer.Option("--notes-and-dates", help="Include these, which can identify people.")
    ] = False,
) -> None:
    """Write a study as a BIDS data set."""
    from ..records.bids.export import export_bids
    from ..records.study import open_study

    kind = open_study(study).roster(kind).kind
    export_bids(study, out=out, kind=kind, notes_and_dates=notes_and_dates, track=track)
    console.print(f"Exported the {kind} sessions to {out}.")


def replay(
    study: StudyFolder,
    participant: ParticipantId,
    session: Annotated[int, typer.Option(help="The session's number.")] = 1,
    trials: Annotated[
        str | None, typer.Option("--trials", "--trial", metavar="A-B", help="Such as 7 or 101-105.")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="Save a .gif, .png or .webp, and open no window.")
    ] = None,
    kind: Kind = None,
) -> None:
    """See stored trials again, as the participant saw them."""
    from ..experiments.replay import replay_trials
    from ..records.study import open_study

    kind = open_study(study).roster(kind).kind
    chosen = trial_range(trials) if trials else None
    replay_trials(
        study, participant, session=session, trials=chosen, out=out, kind=kind, track=track
    )
    if out:
        console.print(f"Wrote {out}, from a {kind} session.")
