"""What a study's model participants must do."""

from collections.abc import Mapping, Sequence
from typing import Protocol, TypeAlias

from ..hardware_mocks.arm import Arm
from ..hardware_mocks.desk import MockDesk
from ..rig.scene import Scene
from ..schema.session import Record, Response, SessionHeader, Step

Row: TypeAlias = Mapping[str, str | float]


class Participant(Protocol):
    """One simulated person in one session. `Message` steps are handled for them."""

    def respond(self, step: Step) -> Response:
        """Answer a step directly, with no rig."""
        ...

    def see(self, scene: Scene, now: float, arm: Arm, desk: MockDesk) -> None:
        """At the mock rig: called on every frame, and told nothing but what is on show."""
        ...

    def ground_truth(self, trials: Sequence[Record]) -> list[Row]:
        """What only a simulation can know, such as intended choices. `analyze` never sees it."""
        ...


class Observer(Protocol):
    """A kind of person."""

    def participant(self, header: SessionHeader) -> Participant: ...
