"""A simulated person in an Occam session."""

import math
from collections.abc import Callable, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, cast

import numpy as np

from ...hardware_mocks.arm import STEP_S, Arm, movement, tremor
from ...hardware_mocks.desk import MockDesk
from ...rig.scene import Colour, Line, Scene, Shape, Sphere
from ...schema.base import Floats
from ...schema.colours import rgb
from ...schema.occam import ModelName, OccamProtocol
from ...schema.occam_trials import Click, Drawing, OccamTrial
from ...schema.randomness import keyed_rng
from ...schema.recording import LEFT_BUTTON, RIGHT_BUTTON
from ...schema.session import Record, SessionHeader
from ...schema.steps import Response
from ...simulation.participant import Row
from ...stimuli.curves import ends_at, protocol_models
from .habits import Form, Habits
from .screens import button_choices, cue_colours
from .script import session_schedule
from .strokes import Intent, Percept, Strokes, Style

if TYPE_CHECKING:
    from .observers import OccamObserver

DRAWING_S = 3.0
FLICK_S = 0.1
REACHING_S = 0.6
REACTION_S = 0.6


class OccamParticipant:
    def __init__(self, observer: "OccamObserver", header: "SessionHeader[OccamProtocol]") -> None:
        protocol = header.protocol
        self._observer, self._habits, self._header = observer, observer.habits, header
        self._parts = protocol.parts(header.group)
        blocks = session_schedule(header).blocks if protocol.conditions else []
        self._conditions = [slot.condition for b in blocks for slot in b.training + b.mixed]
        self._mix, self._end_x = protocol.trials, protocol.path_x[-1]
        self._clicking, self._has_habits = header.task == "clicking", observer.habits != Habits()
        self._colours, self._dots_colour = cue_colours(protocol), rgb(protocol.colours.dots)
        self._cues: dict[Colour, ModelName | None] = {c: cue for cue, c in self._colours.items()}
        self._trials_done: Callable[[], int] = lambda: 0
        self._facing: tuple[Percept, Intent, np.random.Generator] | None = None
        self._act_at = np.inf
        self._intents: dict[Percept, Intent] = {}

    def respond(self, step: OccamTrial) -> Response:
        percept, done = self._situation(step)
        intent, rng = self._decide(percept, done, step.condition)
        self._intents[percept] = intent
        if self._clicking:
            (button,) = (b for b, m in button_choices(self._header).items() if m == intent.model)
            return Click(choice=intent.model, button=button, reaction_time_s=intent.wait_s)
        plan = Strokes(self._observer, intent.protocol).plan(percept, intent, rng)
        hand = movement(plan, intent.moving_s, rng, self._wobble_s(intent))
        hand += _tremor(len(hand))
        crossed = np.flatnonzero(hand[:, 0] >= self._end_x)
        last = int(crossed[0]) if len(crossed) else len(hand) - 1
        path = hand[last % 3 : last + 1 : 3].round(3)
        return Drawing(path=path, duration_s=intent.wait_s + last * STEP_S)

    def recall(self, trials_done: Callable[[], int]) -> None:
        if self._habits.drifting or self._conditions:
            self._trials_done = trials_done

    def see(self, scene: Scene, now: float, arm: Arm, desk: MockDesk) -> None:
        spheres = [item for item in scene.items if isinstance(item, Sphere)]
        stimulus = [sphere for sphere in spheres if sphere.colour == self._dots_colour]
        if not stimulus:
            self._facing = None
            if spheres and not arm.moving:
                self._go_to(spheres[0], now, arm)
            return

        if self._facing is None and not any(isinstance(item, Line) for item in scene.items):
            *dots, end = (sphere.y for sphere in stimulus)
            points = self._header.protocol.points_at([sphere.x for sphere in stimulus[:-1]])
            percept = Percept(self._cues[spheres[0].colour], points, tuple(dots), end)
            intent, rng = self._decide(percept, self._trials_done())
            self._facing, self._act_at = (percept, intent, rng), now + intent.wait_s
        if self._facing is not None and now >= self._act_at:
            percept, intent, rng = self._facing
            self._act_at = np.inf
            if buttons := {item.colour: item.y for item in scene.items if isinstance(item, Shape)}:
                desk.press(
                    LEFT_BUTTON if buttons[self._colours[intent.model]] > 0 else RIGHT_BUTTON
                )
            else:
                plan = Strokes(self._observer, intent.protocol).plan(percept, intent, rng)
                arm.follow(plan[1:], intent.moving_s, self._wobble_s(intent))

    def ground_truth(self, trials: Sequence[Record]) -> list[Row]:
        names = ("alpha", "complexity_weight", "bias", "lapse")
        parameters = {name: getattr(self._observer, name) for name in names} | self._habits.own
        person = {name: str(value) for name, value in parameters.items()}
        situations = (self._situation(cast(OccamTrial, record.step)) for record in trials)
        intents = (self._intents.get(p) or self._decide(p, done)[0] for p, done in situations)
        return [
            {
                "trial": record.step.number or 0,
                "intended": intent.model,
                **person,
                "slipped": int(intent.slipped),
                "style": intent.style,
            }
            for record, intent in zip(trials, intents, strict=True)
        ]

    def _situation(self, step: OccamTrial) -> tuple[Percept, int]:
        """What the step shows, and how many numbered trials came before it."""
        points = step.made_under(self._header.protocol).geometry.dot_points
        percept = Percept(step.cue, points, tuple(step.dots_y.tolist()), step.end_y)
        return percept, (step.number or 1) - 1

    def _recognise(self, points: tuple[int, ...], done: int) -> str:
        """A condition by its dots. Among those that look alike, they know the schedule's."""
        return next(
            name
            for name in [*self._conditions[done : done + 1], *self._parts]
            if (own := self._parts[name].geometry).dot_points == points
            or (own.fresh_places and len(own.dot_points) == len(points))
        )

    def _decide(
        self, percept: Percept, done: int, condition: str | None = None
    ) -> tuple[Intent, np.random.Generator]:
        """It depends on its arguments alone, so it survives a kill and needs no log."""
        habits, form = self._habits, self._habits.after(done, self._mix)
        key = repr(percept.dots_y)
        rng = keyed_rng(self._header.seed, "participant", key)
        part = self._parts[condition or self._recognise(percept.dot_points, done)]
        protocol = part.with_dots(percept.dot_points)
        if percept.cue is None:
            models = protocol_models(protocol)
            errors = models.fit_errors(np.array(percept.dots_y), ends_at(percept.end_y))
            lean = float(self._observer.log_odds(models, *errors)) / 2
            m1 = rng.random() < 0.5 + 0.5 * math.tanh(lean)
            # The mean time that a drift-diffusion takes to a choice with these odds, at most 1.
            doubt = math.tanh(lean) / lean if lean else 1.0
        else:
            m1, doubt = percept.cue == "M1", form.unlearnt

        # Habits have a stream of their own, so that none of them changes a choice or a sample.
        luck = keyed_rng(self._header.seed, "habits", key) if self._has_habits else None
        mistake, slip, *chances = luck.random(6).tolist() if luck else [1.0] * 6
        length, waiting, moving = luck.normal(size=3).tolist() if luck else [0.0] * 3
        mistaken = percept.cue is not None and mistake < form.unlearnt / 2
        slipped = slip < habits.slips * form.carelessness
        style = self._style(percept, form, chances)
        wait_s = REACTION_S * self._clicking + habits.hesitation_s * doubt
        intent = Intent(
            protocol=protocol,
            model="M1" if m1 ^ mistaken ^ slipped else "M2",
            slipped=slipped,
            style=style,
            form=form,
            length_error=habits.length_sd * length,
            wait_s=0.0 if style == "flick" else wait_s * math.exp(habits.time_sd * waiting),
            moving_s=FLICK_S if style == "flick" else DRAWING_S * math.exp(habits.time_sd * moving),
        )
        return intent, rng

    def _style(self, percept: Percept, form: Form, chances: Sequence[float]) -> Style:
        if self._clicking:
            return "click"
        habits = self._habits
        shares: dict[Style, float] = {
            "flick": habits.flicks,
            "miss": habits.misses,
            "idle": form.carelessness * (habits.idle_cued if percept.cue else habits.idle_probes),
            "joined": habits.joined,
        }
        for (style, share), chance in zip(shares.items(), chances, strict=True):
            if chance < share:
                return style
        return "curve"

    def _wobble_s(self, intent: Intent) -> float:
        # Noise that grew with a flick's speed would throw the hand off the workspace.
        ballistic = FLICK_S / DRAWING_S if intent.style == "flick" else 1.0
        return self._observer.wobble_s * intent.form.shakiness * ballistic

    def _go_to(self, start: Sphere, now: float, arm: Arm) -> None:
        centre = np.array([[start.x, start.y]])
        if np.linalg.norm(arm.positions(np.array([now])) - centre) > start.radius / 2:
            arm.follow(centre, REACHING_S)


@lru_cache(maxsize=512)
def _tremor(steps: int) -> Floats:
    return tremor(np.linspace(0, STEP_S * steps, steps, endpoint=False))
