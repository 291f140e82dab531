"""`occamlab demo`."""

from pathlib import Path
from typing import Annotated

import typer

from .output import console, track


def demo(
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where its files go.")] = Path("demo"),
) -> None:
    """Run mock sessions, simulate both studies, and write their reports."""
    from ..simulation.demo import run_demo

    done = run_demo(out, track=track)
    for limit in done.limits:
        console.print(limit)
    console.print("Everything in these reports is simulated.")
    console.print(f"Dimensions task: {done.dimensions_report.resolve()}")
    console.print(f"Occam's razor:   {done.occam_report.resolve()}")
