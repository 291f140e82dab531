"""What every script's steps have in common, and the steps that both studies use."""

from typing import Literal

from .base import Frozen


class BaseStep(Frozen):
    """One thing put before the participant, holding everything that will be shown."""

    number: int | None = None
    """The trial's number from 1. None for practice, instructions, questions and breaks."""


class Message(BaseStep):
    """Instructions or a break: text that stays up until the participant goes on."""

    type: Literal["message"] = "message"
    text: str
    minimum_s: float = 0.5
    """Presses are ignored for this long, so a stray click cannot skip the page."""


class Seen(Frozen):
    """The response to a step that asks nothing."""

    type: Literal["seen"] = "seen"
