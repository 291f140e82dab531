"""Arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Literal, TypeAlias

import typer

StudyFolder: TypeAlias = Annotated[Path, typer.Argument(metavar="STUDY", help="The study folder.")]
ParticipantId: TypeAlias = Annotated[
    str, typer.Option("--participant", metavar="ID", help="The participant's ID, such as 007.")
]
Kind: TypeAlias = Annotated[
    Literal["real", "pilot", "simulated"] | None,
    typer.Option(help="Which sessions to use. By default the real ones, if there are any."),
]
Seed: TypeAlias = Annotated[int, typer.Option(help="The same seed gives the same result.")]
ObserverName: TypeAlias = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The kind of model participant. A wrong name lists them."),
]
