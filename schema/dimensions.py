"""The dimensions task (Geana & Niv 2014): its protocol, steps and responses."""

from typing import Literal, TypeAlias

from pydantic import Field

from .base import Frozen, Settings
from .steps import BaseStep


class DimensionsProtocol(Settings):
    """Causal model comparison in the dimensions task (Geana & Niv 2014)."""

    name: Literal["dimensions"] = Field(
        default="dimensions",
        description="Settings left out of this file take this protocol's defaults",
    )
    seed: int = Field(default=2014, description="With the participant's ID, fixes the stimuli")

    @property
    def groups(self) -> dict[str, tuple[str, ...]]:
        """Everyone sits the same single session."""
        return {"all": ("dimensions",)}

    @property
    def trial_count(self) -> int:
        return 1800


class DimensionsTrial(BaseStep):
    type: Literal["dimensions"] = "dimensions"


class Pick(Frozen):
    type: Literal["pick"] = "pick"


DimensionsStep: TypeAlias = DimensionsTrial
DimensionsResponse: TypeAlias = Pick
