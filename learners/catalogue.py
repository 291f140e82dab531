"""Finding a learner by the name that a protocol or a command gives."""

from importlib import import_module
from importlib.util import find_spec

from ..schema.errors import SettingsError
from . import bayes, rl
from .learner import Learner

BUILT_IN = {learner.name: learner for learner in (rl.LEARNER, bayes.LEARNER)}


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
    learner = getattr(import_module(module), "LEARNER", None)
    if not isinstance(learner, Learner) or learner.name != name:
        raise SettingsError(f"{module}.py must set LEARNER = Learner(name={name!r}, ...).")
    return learner
