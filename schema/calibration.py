"""The stored result of `calibrate`."""

from .base import Frozen
from .workspace import Workspace


class Calibration(Frozen):
    """A workspace, and the evidence that it can be trusted."""

    workspace: Workspace
