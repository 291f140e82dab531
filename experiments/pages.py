"""Pages of text: instructions, breaks and notices."""

from ..rig.loop import Screen
from ..rig.scene import GREY, Scene, Text
from ..schema.recording import LEFT_BUTTON, RIGHT_BUTTON
from ..schema.steps import Message, Seen

PROMPT = Text("Click to continue", 2.0, 0.0, 0.8, GREY)
GO_ON = (LEFT_BUTTON, RIGHT_BUTTON, " ", "enter")


def page(text: str, *, prompt: bool = False) -> Scene:
    body = Text(text, 13.0, 0.0)
    return Scene((body, PROMPT) if prompt else (body,))


def read(message: Message) -> Screen[Seen]:
    """Show a message until the participant goes on.

    People take the headset off in a break, so a fault here only holds the page.
    """
    waiting, ready = page(message.text), page(message.text, prompt=True)
    frame = yield waiting
    until = frame.shown_at + message.minimum_s
    while frame.time < until:
        frame = yield waiting
    frame = yield ready
    while frame.fault or not frame.pressed(*GO_ON):
        frame = yield ready
    return Seen()
