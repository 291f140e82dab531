"""Fig. 1C: what the manipulation would do to people who really were one learner or the other."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ...learners.agent import Agent
from ...schema.base import Floats
from ...schema.dimensions import AIMS, DimensionsProtocol
from ...schema.randomness import keyed_rng
from ...stimuli.dimensions.play import play_block
from ...stimuli.dimensions.schedule import draw_targets, manipulated_block
from .inference import mean_and_sem


@dataclass(frozen=True, eq=False)
class Prediction:
    """Arrays are by player, then tracker, then help and hurt."""

    protocol: DimensionsProtocol
    games: int
    curves: Floats
    """Accuracy on each trial of a game, shape (2, 2, 2, trials)."""
    accuracy: Floats
    """After the last manipulated trial, shape (2, 2, 2)."""
    standard_error: Floats

    def table(self) -> pd.DataFrame:
        names = self.protocol.learners
        helped, hurt = self.accuracy.reshape(4, 2).T
        return pd.DataFrame(
            {
                "player": np.repeat(names, 2),
                "manipulated_by": np.tile(names, 2),
                "help": helped,
                "hurt": hurt,
                "help_minus_hurt": helped - hurt,
                "standard_error": np.linalg.norm(self.standard_error, axis=-1).ravel(),
            }
        )


def predict_manipulation(
    protocol: DimensionsProtocol, *, agents: Sequence[Agent] = (), games: int = 4000, seed: int = 0
) -> Prediction:
    """Simulate `games` games in each cell. `agents` default to the typical ones of each learner."""
    agents = agents or [Agent.typical(name) for name in protocol.learners]
    curves, finals = np.empty((2, 2, 2, protocol.games.trials)), np.empty((2, 2, 2, games))
    for cell in np.ndindex(2, 2, 2):
        player, tracker, aim = cell
        rng = keyed_rng(seed, "prediction", *cell)
        block = manipulated_block(protocol, AIMS[aim], draw_targets(games, rng), rng)
        draws = rng.random((games, protocol.games.trials))
        correct = play_block(agents[player], agents[tracker], block, draws).correct
        curves[cell] = correct.mean(axis=0)
        finals[cell] = correct[:, protocol.games.last_manipulated :].mean(axis=1)
    return Prediction(protocol, games, curves, *mean_and_sem(finals))
