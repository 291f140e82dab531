"""Games played by one learner while another tracks it, as in the paper's Fig. 1C."""

from typing import NamedTuple

import numpy as np

from ...learners.agent import Agent, choose
from ...learners.compiling import compiled
from ...learners.learner import FEATURE_COUNT, Learner, belief, stimulus_at, update
from ...schema.base import Floats
from ...schema.choices import Integers, Mask
from .displays import LAYOUTS, Setting, choose_layout, reward
from .schedule import Block


class Played(NamedTuple):
    """The trials of a block, each array of shape (games, trials)."""

    layout: Integers
    """Indices into `LAYOUTS`."""
    position: Integers
    reward: Floats
    correct: Mask
    beliefs: Floats
    """The player's belief in each feature as each game ends, shape (games, 9)."""


def play_block(player: Agent, tracker: Agent, block: Block, choice_draws: Floats) -> Played:
    """`choice_draws` are the player's uniform numbers, one row a game."""
    shape = block.draws.shape[:2]
    played = Played(
        layout=np.empty(shape, np.int64),
        position=np.empty(shape, np.int64),
        reward=np.empty(shape),
        correct=np.empty(shape, np.bool_),
        beliefs=np.empty((shape[0], FEATURE_COUNT)),
    )
    _play(
        *(player.learner, player.parameters, player.learner.start()),
        *(tracker.learner, tracker.parameters, tracker.learner.start()),
        *(block, choice_draws, played),
    )
    return played


@compiled
def _play(
    player: Learner,
    own_parameters: Floats,
    own_start: Floats,
    tracker: Learner,
    fitted: Floats,
    tracked_start: Floats,
    block: Block,
    choice_draws: Floats,
    out: Played,
) -> None:
    for game in range(len(block.targets)):
        setting = Setting(block.rule, block.targets[game], block.odds)
        own, tracked = own_start.copy(), tracked_start.copy()
        for trial in range(len(block.kinds)):
            draws = block.draws[game, trial]
            layout = choose_layout(tracker, fitted, tracked, block.kinds[trial], setting, draws)
            shown = LAYOUTS[layout]
            first, second, third = (
                stimulus_at(shown, 0),
                stimulus_at(shown, 1),
                stimulus_at(shown, 2),
            )
            position = choose(
                player, own_parameters, own, (first, second, third), block.odds,
                choice_draws[game, trial],
            )  # fmt: skip
            chosen = stimulus_at(shown, position)
            points = float(reward(layout, position, setting, draws))
            update(player, own, chosen, points, own_parameters, block.odds)
            update(tracker, tracked, chosen, points, fitted, block.odds)
            out.layout[game, trial], out.position[game, trial] = layout, position
            out.reward[game, trial] = points
            out.correct[game, trial] = chosen[setting.target // 3] == setting.target
        belief(player, own, own_parameters, out.beliefs[game])
