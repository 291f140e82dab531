"""Setting up the learners that track a participant after the break."""

from ...learners.catalogue import find_learner
from ...learners.fitting import fit_learner
from ...schema.choices import Choices
from ...schema.dimensions import DimensionsProtocol, LearnerFit


def fit_baseline(
    protocol: DimensionsProtocol, baseline: Choices, seed: int
) -> tuple[LearnerFit, ...]:
    """The fit in the break: each of the protocol's learners, by maximum likelihood."""
    return tuple(
        fit_learner(find_learner(name), baseline, starts=protocol.fit_starts, seed=seed)
        for name in protocol.learners
    )
