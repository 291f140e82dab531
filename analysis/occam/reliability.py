"""What a person's cued drawings say about how far their other drawings can be trusted."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...schema.base import Floats

MIN_ACCURACY = 0.9
"""Someone who ignores the cue and always draws one in-between length scale looks Bayesian on the
probes. Only the cued trials give them away."""
MIN_CUED = 20
"""Of each model. With fewer, such a person could reach `MIN_ACCURACY` by luck."""


def reliable(right: ArrayLike, cued: ArrayLike) -> NDArray[np.bool_]:
    """Whether enough of one model's cued drawings were read as that model."""
    return np.greater_equal(cued, MIN_CUED) & (np.asarray(right) >= np.multiply(MIN_ACCURACY, cued))


def estimated_confusion(right: ArrayLike, cued: ArrayLike) -> Floats:
    """The share that was misread, with a tenth of a trial added to each side.

    A rate of exactly 0 would let one misread drawing flatten a sigmoid. Adding more, such as the
    usual half, would raise a steady hand's α above that of its clicks.
    """
    return (np.subtract(cued, right) + 0.1) / np.add(cued, 0.2)
