"""Finding a learner by the name that a protocol or a command gives."""

from functools import cache
from importlib import import_module
from importlib.util import find_spec

import numpy as np

from ..schema.base import Floats
from ..schema.errors import SettingsError
from . import bayes, rl
from .compiling import compiled
from .learner import FEATURE_COUNT, Learner, belief, update, value

BUILT_IN = {learner.name: learner for learner in (rl.LEARNER, bayes.LEARNER)}

_STIMULUS, _ODDS = (2, 5, 8), (0.75, 0.25)


@cache
def find_learner(name: str) -> Learner:
    """A built-in learner, or the `LEARNER` of an importable module `occamlab_<name>`.

    The prefix means that a name in somebody else's session file cannot import any other code.
    """
    if name in BUILT_IN:
        return BUILT_IN[name]
    module = f"occamlab_{name}"
    if not module.isidentifier() or find_spec(module) is None:
        raise SettingsError(
            f"There is no learner {name!r}. Choose from {', '.join(BUILT_IN)},"
            f" or put {module}.py in a folder on PYTHONPATH."
        )
    try:
        learner = getattr(import_module(module), "LEARNER", None)
        if not isinstance(learner, Learner) or learner.name != name:
            raise SettingsError(f"it must set LEARNER = Learner(name={name!r}, ...)")
        _try_out(learner)
    except Exception as failure:
        # numba's reports run to pages, and give the root cause after the last of these headings.
        cause = str(failure).rpartition("(step: nopython frontend)")[2].strip().partition("\n")[0]
        raise SettingsError(
            f"{module}.py cannot be used ({type(failure).__name__}: {cause}). Correct that file."
        ) from failure
    return learner


def _try_out(learner: Learner) -> None:
    """First as plain Python, which unlike compiled code notices an index that is out of range."""
    values, parameters, beliefs = learner.start(), learner.vector(), np.zeros(FEATURE_COUNT)
    for reward in (1.0, 0.0):
        learner.update(values, _STIMULUS, reward, parameters, _ODDS)
    learner.value(values, _STIMULUS, parameters, _ODDS)
    learner.belief(values, parameters, beliefs)
    if not np.isfinite(_run_compiled(learner, values, parameters, beliefs) + values.sum()):
        raise SettingsError("its values are not finite numbers")


@compiled
def _run_compiled(learner: Learner, values: Floats, parameters: Floats, beliefs: Floats) -> float:
    update(learner, values, _STIMULUS, 1.0, parameters, _ODDS)
    belief(learner, values, parameters, beliefs)
    return value(learner, values, _STIMULUS, parameters, _ODDS)
