"""The Occam study (Genewein & Braun 2014): its protocol.

Task space is in centimetres: x runs forward from the participant and y to their left. Each
description ends with the source of the default: the paper, its authors' other material, or assumed.
"""

from functools import lru_cache
from itertools import product
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field, model_validator

from .base import Floats, Name, Settings
from .colours import ColourSetting, name_of
from .curves import Condition, CurveSettings, Geometry, Length
from .errors import SettingsError
from .session import StudyProtocol

ModelName: TypeAlias = Literal["M1", "M2"]
TrialKind: TypeAlias = Literal["standard", "general", "equal-error", "equal-evidence", "adaptive"]
Conditioning: TypeAlias = Literal["start-and-end", "start", "none"]
OccamTask: TypeAlias = Literal["drawing", "clicking"]

MODELS: tuple[ModelName, ModelName] = ("M1", "M2")
ANALYSES = ("preference", "psychometric", "drawings")
"""What a participant can be left out of: the tests on equal-error probes; the fits of α; and the
spectra, length scales and kernels of the drawings. The population needs the first two."""

Count: TypeAlias = Annotated[int, Field(ge=0, le=10_000)]
Duration: TypeAlias = Annotated[float, Field(ge=0, le=600)]

_COUNTS = [
    "practice",
    "training",
    "standard",
    "equal_error",
    "equal_evidence",
    "general",
    "adaptive",
]

SOLE = "default"
"""The name of the one condition in a protocol that lists none."""


class TrialMix(Settings):
    """A session: practice, then training, then all the rest shuffled."""

    practice: Count = Field(default=4, description="Unnumbered standard trials (assumed)")
    training: Count = Field(default=100, description="Standard trials that come first (assumed)")
    standard: Count = Field(default=250, description="Standard trials among the probes (assumed)")
    equal_error: Count = Field(default=90, description="Probes both models fit alike (assumed)")
    equal_evidence: Count = Field(default=30, description="Probes at a set Bayes factor (assumed)")
    general: Count = Field(default=130, description="Probes drawn from either model (assumed)")
    adaptive: Count = Field(
        default=0, description="Probes placed by the clicks so far, to measure the weight (paper)"
    )
    error_levels: tuple[Annotated[float, Field(gt=0)], ...] = Field(
        default=(2.5, 3.5, 4.5),
        min_length=1,
        max_length=12,
        description="Fit errors of the equal-error probes, used in turn (authors)",
    )
    target_log_bayes_factor: float = Field(
        default=0.0, description="Of the equal-evidence probes; positive favours M1 (assumed)"
    )

    @model_validator(mode="after")
    def _check_not_empty(self) -> Self:
        if self.total == 0:
            raise ValueError("a session needs at least one trial")
        return self

    @property
    def probes(self) -> int:
        return self.equal_error + self.equal_evidence + self.general + self.adaptive

    @property
    def total(self) -> int:
        return self.training + self.standard + self.probes

    def portion(self, start: float, end: float) -> Self:
        """The trials of each kind between these shares of them. Adjoining portions add up."""
        counts = {name: getattr(self, name) for name in _COUNTS}
        return self.model_copy(
            update={k: round(n * end) - round(n * start) for k, n in counts.items()}
        )


class Pace(Settings):
    """How long things stay on show."""

    hold_s: Duration = Field(default=0.3, description="Rest in the start sphere (assumed)")
    machine_draw_s: Duration = Field(
        default=1.0, description="Time to draw the chosen model's curve after a click (assumed)"
    )
    feedback_s: Duration = Field(default=1.0, description="The finished trial stays up (assumed)")
    break_every: Count = Field(default=100, description="Trials between breaks; 0: none (assumed)")
    break_s: Duration = Field(default=20.0, description="Shortest break (assumed)")


class Limits(Settings):
    """A drawing that breaks one of these is spoiled, and repeated with fresh dots."""

    min_duration_s: Duration = Field(
        default=0.3, description="Least time from the dots' appearing to the end (assumed)"
    )
    min_crossing_s: Duration = Field(
        default=0.12, description="Least time to cross the middle 80% of the path (assumed)"
    )
    max_skip_cm: Length = Field(
        default=6.0, description="Longest forward jump between two samples (assumed)"
    )
    max_miss_cm: Length = Field(
        default=4.0, description="Furthest finish from the end sphere's centre (assumed)"
    )
    max_repeats: int = Field(
        default=2,
        ge=0,
        le=100,
        description="Repeats of one trial; the next drawing ends it, marked if flawed (assumed)",
    )


class Colours(Settings):
    """Each is a name, such as "blue", or is like "#0072b2". The instructions follow them."""

    m1: ColourSetting = Field(default="yellow", description="M1's cue and drawn curve (paper)")
    m2: ColourSetting = Field(default="green", description="M2's (paper)")
    dots: ColourSetting = Field(default="red", description="The dots and the end sphere (paper)")
    true_curve: ColourSetting = Field(default="red", description="It is also dashed (paper)")

    @model_validator(mode="after")
    def _check_distinct(self) -> Self:
        taken = {"white": "the cursor", "grey": "a probe's start sphere"}
        for part in ("m1", "m2", "dots"):
            if (other := taken.setdefault(name := name_of(getattr(self, part)), part)) != part:
                raise ValueError(f"{part} and {other} would both be {name}. Change one")
        return self


class Scoring(Settings):
    """Points on standard trials, and never on probes. The paper had none."""

    enabled: bool = Field(
        default=False, description="Points favour smoothed drawings, so off (assumed)"
    )
    max_bonus: float = Field(
        default=0.0, ge=0, le=1e6, description="For full points; 0: no bonus (assumed)"
    )
    currency: str = Field(
        default="$", max_length=8, description="It stands before the amount (assumed)"
    )

    @model_validator(mode="after")
    def _check_earnable(self) -> Self:
        if self.max_bonus and not self.enabled:
            raise ValueError("a bonus needs points to earn it, so set enabled = true")
        return self


class OccamProtocol(StudyProtocol):
    """Occam's razor in drawing (Genewein & Braun 2014)."""

    INCIDENTAL: ClassVar = (
        *StudyProtocol.INCIDENTAL,
        "pace",
        "limits",
        "colours",
        "score.currency",
        *(f"trials.{n}" for n in _COUNTS),
    )

    name: Name = "occam"
    tasks: tuple[OccamTask, ...] = Field(
        default=("drawing", "clicking"),
        min_length=1,
        max_length=12,
        description='A session each, "drawing" or "clicking", in this order (paper)',
    )
    both_orders: bool = Field(
        default=True, description="Half of the people take the tasks in reverse (paper)"
    )
    scale: float = Field(
        default=1.0,
        ge=0.05,
        le=20,
        description="Multiplies every length, for small devices; evidence is unchanged (assumed)",
    )
    conditioning: Conditioning = Field(
        default="start-and-end",
        description='What evidence takes as given: "start-and-end", "start" or "none" (assumed)',
    )
    prior_odds: float = Field(
        default=1.0, ge=0.05, le=20, description="Curves from M1 for each one from M2 (assumed)"
    )
    order: Literal["interleaved", "blocked"] = Field(
        default="interleaved",
        description='Of any [[conditions]]: "interleaved" or "blocked" (assumed)',
    )
    geometry: Geometry = Geometry()
    m1: CurveSettings = CurveSettings(length_scale_cm=6.0)
    m2: CurveSettings = CurveSettings(length_scale_cm=2.0)
    trials: TrialMix = TrialMix()
    pace: Pace = Pace()
    limits: Limits | None = Limits()
    """None in sessions of format version 1, which accepted any drawing."""
    colours: Colours = Colours()
    score: Scoring = Scoring()
    conditions: tuple[Condition, ...] = Field(default=(), max_length=12)

    if TYPE_CHECKING:  # frozen models are hashable, which type checkers cannot see

        def __hash__(self) -> int: ...

    @model_validator(mode="before")
    @classmethod
    def _complete_models(cls, values: Any) -> Any:
        """A condition's m1 and m2 need give only what differs from the protocol's."""
        if not (isinstance(values, dict) and isinstance(values.get("conditions"), list | tuple)):
            return values

        def completed(name: str, own: Any) -> Any:
            if name.lower() not in ("m1", "m2") or not isinstance(own, dict):
                return own
            usual = values.get(name.lower()) or cls.model_fields[name.lower()].default
            return dict(usual) | {key.lower(): value for key, value in own.items()}

        conditions = [
            {name: completed(name, own) for name, own in each.items()}
            if isinstance(each, dict)
            else each
            for each in values["conditions"]
        ]
        return values | {"conditions": conditions}

    @model_validator(mode="after")
    def _check_design(self) -> Self:
        if self.m1 == self.m2 and not self.conditions:
            raise ValueError("m1 and m2 are the same model, so there is nothing to choose between")
        if self.trials.adaptive and "drawing" in self.tasks:
            raise ValueError(
                'adaptive probes follow clicks, so every one of tasks must be "clicking"'
            )
        for kind, names in ("condition", [c.name for c in self.conditions]), ("group", self._arms):
            folded = [name.casefold() for name in names]
            if twice := next((name for name in names if folded.count(name.casefold()) > 1), None):
                raise ValueError(f"{twice!r} names more than one {kind}, or is spelt in two ways")
        for condition in self.conditions:
            try:
                self._under(condition)
            except SettingsError as error:
                raise ValueError(f"in the condition {condition.name!r}, {error}") from None
        return self

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """Each group's tasks, one a session: every group that a condition names, in each order."""
        return {name: tasks for name, (_, tasks) in self._cells.items()}

    def parts(self, group: str | None = None) -> "dict[str, OccamProtocol]":
        """The conditions that one of `groups` meets, or else all, each as a protocol of its own.

        A part lists no conditions, and its trials are its share of a session's.
        """
        return _parts(self, group) if self.conditions else {SOLE: self}

    def with_dots(self, points: tuple[int, ...]) -> "OccamProtocol":
        """With its dots fixed at these `points` of the path."""
        if points == self.geometry.dot_points and not self.geometry.fresh_places:
            return self
        geometry = self.geometry.model_copy(update={"dot_points": points, "fresh_places": False})
        return self.model_copy(update={"geometry": geometry})

    @property
    def _arms(self) -> list[str]:
        return list(dict.fromkeys(g for condition in self.conditions for g in condition.groups))

    @property
    def _cells(self) -> dict[str, tuple[str, tuple[str, ...]]]:
        orders = {f"{self.tasks[0]}-first": self.tasks}
        if self.both_orders and (backward := self.tasks[::-1]) != self.tasks:
            name = "reversed" if backward[0] == self.tasks[0] else f"{backward[0]}-first"
            orders[name] = backward
        cells = {}
        for arm, (order, tasks) in product(self._arms or [""], orders.items()):
            name = f"{arm}, {order}" if arm and len(orders) > 1 else arm or order
            cells[name] = arm, tasks
        return cells

    def _under(self, own: Condition) -> "OccamProtocol":
        usual = self.geometry.dot_points
        points = own.dot_points or (self.geometry.spread(own.dots) if own.dots else usual)
        levels = [round(level * len(points) / len(usual), 6) for level in self.trials.error_levels]
        fresh = self.geometry.fresh_places if own.fresh_places is None else own.fresh_places
        noise = {"noise_sd_cm": own.noise_sd_cm} if own.noise_sd_cm else {}
        return self.changed(
            {
                "conditions": [],
                "prior_odds": self.prior_odds if own.prior_odds is None else own.prior_odds,
                "geometry": {"dot_points": points, "fresh_places": fresh},
                "m1": dict(own.m1 or self.m1) | noise,
                "m2": dict(own.m2 or self.m2) | noise,
                "trials": {"error_levels": own.error_levels or levels},
            }
        )

    @property
    def trial_count(self) -> int:
        return self.trials.total

    @property
    def path_x(self) -> Floats:
        """Forward positions of the path's points in cm, as shown (`scale` applied)."""
        path = self.geometry
        return self.scale * _even(path.start_x_cm, path.end_x_cm, path.points)

    @property
    def dot_x(self) -> Floats:
        """Forward positions of the dots in cm, as shown."""
        return self.path_x[list(self.geometry.dot_points)]

    def points_at(self, x: ArrayLike) -> tuple[int, ...]:
        """The points of the path at these forward positions, which are in cm as shown."""
        path = self.geometry
        along = (np.divide(x, self.scale) - path.start_x_cm) / (path.end_x_cm - path.start_x_cm)
        return tuple(np.rint(along * (path.points - 1)).astype(int).tolist())


_even = lru_cache(maxsize=16)(np.linspace)


@lru_cache(maxsize=64)
def _parts(protocol: OccamProtocol, group: str | None) -> dict[str, OccamProtocol]:
    arm = group and protocol._cells[group][0]
    met = [c for c in protocol.conditions if not arm or not c.groups or arm in c.groups]
    edges = np.cumsum([0, *(c.share for c in met)]) / sum(c.share for c in met)
    parts = {condition.name: protocol._under(condition) for condition in met}
    return {
        name: part.model_copy(update={"trials": part.trials.portion(start, end)})
        for (name, part), start, end in zip(parts.items(), edges[:-1], edges[1:], strict=True)
    }
