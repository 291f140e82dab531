import pytest

from occamlab.schema.dimensions import DimensionsProtocol
from occamlab.schema.errors import SettingsError


def test_the_defaults_are_the_papers_design():
    protocol = DimensionsProtocol()
    assert (protocol.game_count, protocol.trial_count) == (52, 1800)
    assert list(protocol.games.manipulated) == list(range(4, 31, 2))


@pytest.mark.parametrize(("points", "bonus"), [(0, 0), (675, 2.5), (1350, 5), (1800, 5)])
def test_the_bonus_is_pro_rata_up_to_its_limit(points, bonus):
    assert DimensionsProtocol().bonus(points) == bonus


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"games": {"trials": 30}}, "last_manipulated must be less than trials"),
        ({"games": {"first_manipulated": 31}}, "must not come after"),
        ({"games": {"baseline_games": 0}}, "games.baseline_games"),
        ({"games": {"trials": 5000}}, "games.trials"),
        ({"rewards": {"target_probability": 75}}, "rewards.target_probability"),
        ({"rewards": {"other_probability": 0.8}}, "must be greater than other_probability"),
        ({"learners": ["rl", "rl"]}, "same model twice"),
        ({"learners": ["rl", "../x"]}, "learners.1"),
        ({"rule": "lookahead"}, "look-ahead"),
    ],
)
def test_a_bad_setting_is_named(changes, cause):
    with pytest.raises(SettingsError, match=cause):
        DimensionsProtocol().changed(changes)
