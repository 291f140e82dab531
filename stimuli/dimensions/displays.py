"""Which three stimuli to show, and what each pays.

A display is one of the 36 ways to deal the nine features into three stimuli. Every rule scores all
36 for how much they help; to help is to show the best, and to hurt is to show the worst.
"""

import math
from itertools import permutations, product
from typing import NamedTuple, get_args

import numpy as np

from ...learners.compiling import compiled
from ...learners.learner import FEATURE_COUNT, Learner, belief, softmax, stimulus_at, update, value
from ...schema.base import Floats
from ...schema.dimensions import DisplayKind, DisplayRule, Odds, Stimulus

KINDS: tuple[DisplayKind, ...] = get_args(DisplayKind)
RULES: tuple[DisplayRule, ...] = get_args(DisplayRule)
RANDOM, NEUTRAL, HELP, HURT = map(KINDS.index, ("random", "neutral", "help", "hurt"))
PAPER, INFORMATION = map(RULES.index, ("paper", "information"))

_ORDERS = list(permutations(range(3)))
STIMULI = np.array(list(product((0, 1, 2), (3, 4, 5), (6, 7, 8))))
"""All 27, shape (27, 3 dimensions)."""
DISPLAYS = np.array(
    [
        [9 * colour + 3 * shapes[colour] + textures[colour] for colour in range(3)]
        for shapes, textures in product(_ORDERS, _ORDERS)
    ]
)
"""Rows of `STIMULI`, shape (36, 3)."""
LAYOUTS = np.ascontiguousarray(STIMULI[DISPLAYS[:, _ORDERS]].reshape(-1, 3, 3))
"""Each display in its six orders from left to right, shape (216, 3 positions, 3 dimensions)."""
_HOLDERS = STIMULI[DISPLAYS].reshape(-1, FEATURE_COUNT).argsort(axis=1) // 3
"""Which of a display's stimuli holds each feature, shape (36, 9)."""

DRAWS = 6
"""Uniform numbers a trial: three to break ties within dimensions, then the next three."""
_DISPLAY_DRAW, _ORDER_DRAW, _REWARD_DRAW = 3, 4, 5
_TIED_WITHIN = 1e-12


class Setting(NamedTuple):
    """What holds throughout a game."""

    rule: int
    """An index into `RULES`."""
    target: int
    odds: Odds


@compiled
def reward_probability(stimulus: Stimulus, setting: Setting) -> float:
    return setting.odds[0] if stimulus[setting.target // 3] == setting.target else setting.odds[1]


@compiled
def reward(layout: int, position: int, setting: Setting, draws: Floats) -> int:
    """The points for choosing this stimulus."""
    chance = reward_probability(stimulus_at(LAYOUTS[layout], position), setting)
    return 1 if draws[_REWARD_DRAW] < chance else 0


@compiled
def best(scores: Floats, draw: float) -> int:
    """The index of the highest score, with ties broken evenly by a uniform draw."""
    highest, tied = -math.inf, 0
    for index in range(len(scores)):
        highest = max(highest, scores[index])
    for index in range(len(scores)):
        tied += scores[index] >= highest - _TIED_WITHIN
    remaining = int(draw * tied)
    for index in range(len(scores)):
        remaining -= scores[index] >= highest - _TIED_WITHIN
        if remaining < 0:
            return index
    raise ValueError("the learner's values are not numbers")


@compiled
def _separation(values: Floats, draws: Floats, scores: Floats) -> None:
    """The paper's rule: how many of a display's stimuli hold a dimension's top feature."""
    colour = best(values[0:3], draws[0])
    shape = 3 + best(values[3:6], draws[1])
    texture = 6 + best(values[6:9], draws[2])
    for display in range(len(scores)):
        a, b, c = _HOLDERS[display, colour], _HOLDERS[display, shape], _HOLDERS[display, texture]
        scores[display] = 1 + (b != a) + ((c != a) & (c != b))


@compiled
def _entropy(p: float) -> float:
    return -p * math.log(p) - (1 - p) * math.log(1 - p)


@compiled
def information(beliefs: Floats, stimulus: Stimulus, odds: Odds) -> float:
    """What a stimulus's outcome is expected to tell about the target, in nats."""
    held = beliefs[stimulus[0]] + beliefs[stimulus[1]] + beliefs[stimulus[2]]
    noise = held * _entropy(odds[0]) + (1 - held) * _entropy(odds[1])
    return _entropy(held * odds[0] + (1 - held) * odds[1]) - noise


@compiled
def _expected_gain(
    learner: Learner, parameters: Floats, values: Floats, setting: Setting, scores: Floats
) -> None:
    """Score each display by what the learner stands to gain from the choice that it would make.

    The gain is information, or else (looking ahead) its next belief in the true target.
    """
    worth, gain = np.empty(len(STIMULI)), np.empty(len(STIMULI))
    beliefs, after = np.empty(FEATURE_COUNT), np.empty(len(values))
    belief(learner, values, parameters, beliefs)
    for index in range(len(STIMULI)):
        stimulus = stimulus_at(STIMULI, index)
        worth[index] = value(learner, values, stimulus, parameters, setting.odds)
        if setting.rule == INFORMATION:
            gain[index] = information(beliefs, stimulus, setting.odds)
            continue
        chance = reward_probability(stimulus, setting)
        gain[index] = 0.0
        for points in (0.0, 1.0):
            for slot in range(len(values)):
                after[slot] = values[slot]
            update(learner, after, stimulus, points, parameters, setting.odds)
            belief(learner, after, parameters, beliefs)
            gain[index] += (chance if points else 1 - chance) * beliefs[setting.target]
    for display in range(len(scores)):
        a, b, c = stimulus_at(DISPLAYS, display)
        p, q, r, _ = softmax(parameters[-1], worth[a], worth[b], worth[c])
        scores[display] = p * gain[a] + q * gain[b] + r * gain[c]


@compiled
def choose_layout(
    learner: Learner, parameters: Floats, values: Floats, kind: int, setting: Setting, draws: Floats
) -> int:
    """An index into `LAYOUTS` for a trial of this kind, given the tracked learner's values."""
    if kind == RANDOM:
        display = int(draws[_DISPLAY_DRAW] * len(DISPLAYS))
    else:
        scores = np.empty(len(DISPLAYS))
        if kind == NEUTRAL or setting.rule == PAPER:
            _separation(values, draws, scores)
        else:
            _expected_gain(learner, parameters, values, setting, scores)
        for index in range(len(scores)):
            if kind == NEUTRAL:
                scores[index] = scores[index] == 2
            elif kind == HURT:
                scores[index] = -scores[index]
        display = best(scores, draws[_DISPLAY_DRAW])
    return 6 * display + int(draws[_ORDER_DRAW] * 6)
