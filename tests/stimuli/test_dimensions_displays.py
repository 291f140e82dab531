import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special, stats

from occamlab.analysis.dimensions.prediction import predict_manipulation
from occamlab.learners.agent import Agent
from occamlab.schema.dimensions import DimensionsProtocol
from occamlab.stimuli.dimensions.displays import (
    DRAWS,
    KINDS,
    LAYOUTS,
    RULES,
    Setting,
    choose_layout,
    reward,
)
from occamlab.stimuli.dimensions.schedule import plan_session

ODDS = (0.75, 0.25)
DISPLAYS = LAYOUTS[::6]

stimuli = st.tuples(st.integers(0, 2), st.integers(3, 5), st.integers(6, 8))
situations = given(
    name=st.sampled_from(["rl", "bayes"]),
    history=st.lists(st.tuples(stimuli, st.booleans()), max_size=30),
    target=st.integers(0, 8),
    draws=st.lists(st.floats(0, 1, exclude_max=True), min_size=DRAWS, max_size=DRAWS),
)


def after(name, history):
    agent = Agent.typical(name)
    values = agent.learner.start()
    for chosen, won in history:
        values = agent.learn(values, chosen, won, ODDS)
    return agent, values


def layout(agent, values, kind, rule, target, draws):
    setting = Setting(RULES.index(rule), target, ODDS)
    return choose_layout(
        agent.learner, agent.parameters, values, KINDS.index(kind), setting, np.array(draws)
    )


def check_extremes(agent, values, rule, target, draws, gain):
    """Help has the highest `gain` expected under the learner's softmax, and hurt the lowest."""

    def expected(display):
        worth = [agent.learner.value(values, s, agent.parameters, ODDS) for s in display]
        chances = special.softmax(agent.parameters[-1] * np.array(worth))
        return chances @ [gain(tuple(s)) for s in display.tolist()]

    every = [expected(display) for display in DISPLAYS]
    for kind, extreme in (("help", max), ("hurt", min)):
        shown = LAYOUTS[layout(agent, values, kind, rule, target, draws)]
        assert expected(shown) == pytest.approx(extreme(every), abs=1e-10)


def beliefs(agent, values):
    return (
        values if agent.learner.name == "bayes" else special.softmax(agent.parameters[-1] * values)
    )


def test_no_two_stimuli_share_a_feature_in_any_layout():
    assert (np.sort(LAYOUTS, axis=1) == np.arange(9).reshape(3, 3).T).all()
    assert len({shown.tobytes() for shown in LAYOUTS}) == 216
    assert len({frozenset(map(tuple, shown.tolist())) for shown in DISPLAYS}) == 36


@situations
def test_the_papers_rule_parts_joins_or_pairs_the_top_features(name, history, target, draws):
    agent, values = after(name, history)
    by_dimension = values.reshape(3, 3)
    tied = np.flatnonzero(by_dimension >= by_dimension.max(axis=1, keepdims=True) - 1e-12)
    tops = [tied[tied // 3 == d][int(draws[d] * (tied // 3 == d).sum())] for d in range(3)]
    cases = [("help", "paper", 3), ("hurt", "paper", 1), *(("neutral", r, 2) for r in RULES)]
    for kind, rule, holders in cases:
        shown = LAYOUTS[layout(agent, values, kind, rule, target, draws)]
        assert np.isin(shown, tops).any(axis=1).sum() == holders


@situations
def test_the_information_rule_shows_the_most_and_least_informative(name, history, target, draws):
    agent, values = after(name, history)
    prior = beliefs(agent, values)

    def entropy_lost(stimulus):
        pays = np.where(np.isin(np.arange(9), stimulus), *ODDS)
        joints = (prior * pays, prior * (1 - pays))
        return special.entr(prior).sum() - sum(
            j.sum() * special.entr(j / j.sum()).sum() for j in joints
        )

    check_extremes(agent, values, "information", target, draws, entropy_lost)


@situations
def test_the_look_ahead_rule_moves_belief_in_the_target_most(name, history, target, draws):
    agent, values = after(name, history)

    def next_belief(stimulus):
        pays = ODDS[target not in stimulus]
        won, lost = (beliefs(agent, agent.learn(values, stimulus, r, ODDS))[target] for r in (1, 0))
        return pays * won + (1 - pays) * lost

    check_extremes(agent, values, "look-ahead", target, draws, next_belief)


@pytest.mark.parametrize("kind", KINDS)
def test_ties_and_positions_favour_no_layout(kind):
    agent, values = after("rl", [])
    draws = np.random.default_rng(0).random((10_000, DRAWS))
    counts = np.bincount([layout(agent, values, kind, "paper", 0, d) for d in draws], minlength=216)
    assert stats.chisquare(counts).pvalue > 0.001


def test_the_target_pays_three_times_in_four_and_the_rest_once():
    setting, evenly = Setting(0, 4, ODDS), np.tile(np.arange(100)[:, None] / 100, DRAWS)
    for position, stimulus in enumerate(LAYOUTS[100]):
        points = sum(reward(100, position, setting, draws) for draws in evenly)
        assert points == (75 if 4 in stimulus else 25)


@given(st.integers(0, 2**63 - 1))
def test_conditions_are_balanced_and_the_target_always_changes(seed):
    schedule = plan_session(DimensionsProtocol(), seed)
    assert schedule.order.shape == (4, 10)
    assert sorted(schedule.order.ravel()) == list(range(40))
    later = np.ravel([block.targets for block in schedule.conditions])[schedule.order.argsort(None)]
    assert np.diff([*schedule.practice.targets, *schedule.baseline.targets, *later]).all()


@pytest.mark.parametrize(
    ("rule", "reference"),
    [("paper", [0.037, 0.009, 0.029, 0.045]), ("look-ahead", [0.288, -0.061, -0.022, 0.069])],
)
@pytest.mark.parametrize("games", [2000, pytest.param(20_000, marks=pytest.mark.slow)])
def test_help_minus_hurt_matches_an_independent_prototype(rule, reference, games):
    table = predict_manipulation(DimensionsProtocol(rule=rule), games=games).table()
    error = np.hypot(table["standard_error"], 0.003)  # the prototype's own is 0.003
    assert (abs(table["help_minus_hurt"] - reference) < 3 * error).all()
