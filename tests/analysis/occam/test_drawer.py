"""Reading the drawings of people whose curves and hands are made by other code."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from benchmarks import people
from benchmarks.cohorts import MAIN, as_responses
from occamlab.analysis.occam.choices import read_choices, tabulate_trials
from occamlab.analysis.occam.dataset import Responses
from occamlab.analysis.occam.drawer import read_drawings
from occamlab.analysis.occam.resampling import resample
from occamlab.analysis.occam.study import protocol_design
from occamlab.analysis.statistics import uncertain_proportion
from occamlab.schema.occam import MODELS, OccamProtocol

DRAWING = MAIN.changed({"tasks": ["drawing"]})


def read_one(session, design):
    return read_choices([session], design)[0]


@pytest.fixture(scope="module")
def read(design):
    """The choices of someone with no razor, and the truth about their session."""

    def choices(habits, seed=0):
        person = people.make_person(DRAWING, people.Population(weight=0), habits, seed)
        return read_one(as_responses(DRAWING, person, "p")[0], design), person.sessions[0]

    return choices


@pytest.mark.parametrize("habit", people.ALONE)
def test_no_habit_costs_a_person_their_place_or_moves_their_preference(read, habit):
    choices, truth = read(people.ALONE[habit])
    assert choices.status == "classified"
    curves = (truth.kind != "standard") & (truth.style == "curve")
    assert ((choices.log_odds > 0) == (truth.meant == "M1"))[curves].mean() > 0.9
    shown = curves & (truth.kind == "equal-error")
    found = uncertain_proportion(expit(choices.log_odds[shown])).value
    assert found == pytest.approx((truth.meant[shown] == "M1").mean(), abs=0.06)


def test_slips_are_not_taken_for_errors_of_reading(read):
    choices, truth = read(people.Habits(slips=0.1))
    cued = truth.kind == "standard"
    slipped = (truth.meant != truth.generated_by)[cued].mean()
    assert choices.reading.slips == pytest.approx(slipped, abs=0.015)
    assert (choices.choice == truth.meant).mean() > 0.99


def test_a_persons_own_length_scales_sampling_and_noise_are_recovered(read):
    sampler = read(people.Habits(length_factor=1.4, hand_mm=2))[0].reading
    assert sampler.length_factors == pytest.approx([1.4, 1.4], rel=0.12)
    assert sampler.gamma == pytest.approx(1, abs=0.2)
    guesser = read(people.Habits(sampling=(0, 0), hand_mm=2))[0].reading
    assert guesser.gamma < 0.05
    assert guesser.motor_sd == pytest.approx(0.2, rel=0.2)


@pytest.mark.parametrize(
    ("habits", "style"),
    [(people.Habits(idle_probes=0.3), "straight"), (people.Habits(joined=0.2), "joined dots")],
)
def test_idle_traces_are_not_usable_and_favour_neither_model(read, design, habits, style):
    choices, truth = read(habits)
    trials, idle = tabulate_trials([choices], design), truth.style != "curve"
    assert (trials["style"][idle] == style).mean() > 0.95
    assert trials["usable"][idle].mean() < 0.05 < 0.98 < trials["usable"][~idle].mean()
    assert expit(choices.log_odds[idle]).mean() == pytest.approx(0.5, abs=0.04)


def test_scribbles_are_stray(make_session, design):
    session, meant = make_session(cued=200)
    session.drawings[::20] = np.random.default_rng(0).normal(0, 3, session.drawings[::20].shape)
    choices = read_one(session, design)
    assert set(choices.reading.style[::20]) == {"stray"}
    assert (np.delete(choices.choice == meant, np.s_[::20])).mean() > 0.98


def test_someone_whose_m2_is_dot_to_dot_is_read_as_choosing_m2(make_session, design):
    session, meant = make_session(cued=200)
    x, corners = (
        design.path_x,
        np.column_stack([session.ends[:, 0], session.dots, session.ends[:, 1]]),
    )
    joined = np.array([np.interp(x, x[[0, *design.dot_points, -1]], y) for y in corners])
    joined += np.random.default_rng(0).normal(0, 0.05, joined.shape)
    session.drawings[meant == "M2"] = joined[meant == "M2"]
    choices = read_one(session, design)
    assert choices.status == "classified"
    assert (choices.choice == meant).mean() > 0.97


def test_the_odds_are_calibrated_for_people_with_every_habit(read):
    """Where both models are meant equally often, a drawing's chance of M1 is what it claims."""
    sessions = [read(people.TOGETHER, seed) for seed in range(10)]
    chance = np.concatenate([expit(c.log_odds[t.kind == "equal-error"]) for c, t in sessions])
    each = [t.meant[t.kind == "equal-error"] == "M1" for _, t in sessions]
    meant = np.concatenate(each)
    evening = np.concatenate([np.where(m1, 1 / m1.mean(), 1 / (1 - m1.mean())) for m1 in each])
    for rows in (chance < 0.1, (chance > 0.1) & (chance < 0.9), chance > 0.9):
        assert rows.sum() > 150
        rate = np.average(meant[rows], weights=evening[rows])
        assert rate == pytest.approx(chance[rows].mean(), abs=0.06)


def test_an_unreadable_hand_is_kept_with_a_wide_interval(read):
    def width(hand_mm):
        choices, truth = read(people.Habits(hand_mm=hand_mm, sampling=(0, 0)))
        assert choices.usable
        interval = uncertain_proportion(expit(choices.log_odds[truth.kind == "equal-error"]))
        return interval.high - interval.low

    assert width(15) > 1.7 * width(1)


def test_only_those_who_ignore_the_cue_are_left_out(read, make_session, design):
    assert read(people.Habits(slips=0.25))[0].usable
    assert read(people.Habits(slips=0.5))[0].status == "ignores the cue"
    drawn, _ = make_session()
    swapped = replace(drawn, generated_by=np.where(drawn.generated_by == "M1", "M2", "M1"))
    assert read_one(swapped, design).status == "ignores the cue"
    assert read(people.Habits(idle_cued=1, idle_probes=1))[0].status == "ignores the cue"
    session, _ = make_session(task="clicking")
    assert read_one(session, design).usable
    always = replace(session, clicks=np.full(len(session.kind), "M1"))
    assert read_one(always, design).status == "ignores the cue"


@pytest.mark.parametrize("scale", [0.05, 20])
def test_the_scale_changes_no_odds(make_session, design, scale):
    session, _ = make_session(motor_sd=0.3)
    lengths = {name: scale * getattr(session, name) for name in ("ends", "dots", "drawings")}
    scaled_design = protocol_design(OccamProtocol(scale=scale))
    scaled = read_one(replace(session, **lengths), scaled_design)
    original = read_one(session, design)
    assert expit(scaled.log_odds) == pytest.approx(expit(original.log_odds), abs=0.02)


def test_a_hand_with_no_noise_at_all_is_read(make_session, design):
    session, meant = make_session(means=True, motor_sd=0.0)
    assert (read_one(session, design).choice == meant).all()


@pytest.mark.validate
def test_the_posters_two_human_drawings_are_m1_and_m2(design, data):
    stimulus = pd.read_csv(data / "poster" / "fig1c_stimulus.csv")["y_cm"].to_numpy()
    drawn = pd.read_csv(data / "poster" / "fig1c_drawn.csv")
    ends, dots = stimulus[[0, -1]], stimulus[1:-1]
    traces = [drawn[["x_cm", f"drawn_{model}_y_cm"]].to_numpy() for model in MODELS]
    drawings = np.array([resample(trace, design.path_x, ends) for trace in traces])

    def read(rows):
        """As probes, so that the reader does not know the cues."""
        probes, unknown, blank = (np.full(len(rows), each) for each in ("general", np.nan, ""))
        shown = probes, unknown, blank, *(np.tile(y, (len(rows), 1)) for y in (ends, dots)), unknown
        return read_drawings(Responses("poster", 1, "", *shown, drawings[rows]), design)

    together = read([0, 1])
    print(together.log_odds)
    assert together.style.tolist() == ["curve"] * 2
    assert (together.log_odds * [1, -1] > 2).all()
    # One trace alone cannot show how steady its hand is, so its wiggles may be a tremor.
    assert read([0]).log_odds.item() > 0 > read([1]).log_odds.item()
