from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.interpolate import CubicSpline
from scipy.optimize import minimize
from scipy.signal import lfilter
from scipy.stats import multivariate_normal

from occamlab.analysis.occam.choices import read_choices
from occamlab.analysis.occam.classifier import Classifier
from occamlab.analysis.occam.resampling import resample
from occamlab.analysis.occam.study import protocol_design
from occamlab.schema.occam import MODELS, OccamProtocol
from occamlab.stimuli.curves import observed

# Filters in time, not covariances in space, so none is of the classifier's own family.
NOISES = {
    "drift": ([1, -2 * 0.93, 0.93**2], np.inf),
    "jerks": ([1, -2 * 0.9, 0.9**2], 3),
    "tremor": ([1, -2 * 0.97 * np.cos(0.35), 0.97**2], np.inf),
}


def untidy_hand(path_x, noise, sd):
    """Pauses, turns back, and either overshoots or stops short."""
    poles, freedom = NOISES[noise]
    gain = np.linalg.norm(lfilter([1], poles, np.eye(1, 1000)[0]))

    def shake(count, rng):
        kicks = rng.normal(size=count + 200)
        if np.isfinite(freedom):
            kicks = rng.standard_t(freedom, count + 200) / np.sqrt(freedom / (freedom - 2))
        return sd * lfilter([1], poles, kicks)[200:] / gain

    def draw(plan, rng):
        time = np.linspace(0, 1, 240)
        x = path_x[0] + np.ptp(path_x) * (3 * time**2 - 2 * time**3)
        for at in rng.integers(20, 220, rng.poisson(1)):
            x = np.insert(x, at, np.full(rng.integers(20, 100), x[at]))
        for at in rng.integers(40, 200, rng.poisson(0.7)):
            back = rng.uniform(0.5, 3) * np.sin(np.linspace(0, np.pi, 60)) ** 2
            x = np.insert(x, at, x[at] - back)
        y = CubicSpline(path_x, plan)(x.clip(path_x[0]))
        if rng.random() < 0.5:
            loop = np.linspace(0, np.pi, 40)
            x, y = np.append(x, x[-1] + 1.5 * np.sin(loop)), np.append(y, y[-1] + np.sin(2 * loop))
        else:
            x, y = x[x < path_x[-1] - 0.6], y[x < path_x[-1] - 0.6]
        return np.column_stack([x + 0.3 * shake(len(x), rng), y + shake(len(x), rng)])

    return lambda plans, ends, rng: np.array(
        [resample(draw(plan, rng), path_x, end) for plan, end in zip(plans, ends, strict=True)]
    )


def equal_error_accuracy(design, make_session, people, **options):
    """By class, pooled over people who mean each model half of the time."""
    rows = []
    for person in range(people):
        session, meant = make_session(str(person), p_m1=lambda _: 0.5, general=0, **options)
        right = read_choices(session, Classifier(design)).choice == meant
        rows.append(pd.DataFrame({"meant": meant, "right": right})[session.kind == "equal-error"])
    return pd.concat(rows).groupby("meant")["right"].mean()


def departures(design, session, model):
    posterior, points = design.models[model].posterior, design.drawn_points
    residuals = session.drawings - posterior.mean(observed(session.ends, session.dots))
    return residuals[:, points], posterior.covariance[np.ix_(points, points)]


@pytest.mark.parametrize("means", [False, True])
def test_an_untidy_hand_is_classified(design, make_session, means):
    hand = untidy_hand(design.path_x, "drift", 0.2)
    assert equal_error_accuracy(design, make_session, 3, hand=hand, means=means).min() >= 0.95


@pytest.mark.slow
@pytest.mark.parametrize("means", [False, True])
@pytest.mark.parametrize("sd", [0.1, 0.3])
@pytest.mark.parametrize("noise", NOISES)
def test_each_class_is_95_percent_right_with_1_to_3_mm_of_foreign_noise(
    design, make_session, noise, sd, means
):
    hand = untidy_hand(design.path_x, noise, sd)
    options = {"hand": hand, "means": means, "cued": 350, "each_level": 100}
    accuracy = equal_error_accuracy(design, make_session, 8, **options)
    print(accuracy.round(3).tolist())
    assert accuracy.min() >= 0.95


def test_log_odds_are_those_of_the_drawing_alone_without_the_evidence_of_the_dots(
    design, make_session
):
    session, _ = make_session()
    read = read_choices(session, Classifier(design)).classification
    m1, m2 = (
        multivariate_normal(cov=read.hand.gamma * covariance + read.hand.motor).logpdf(residuals)
        for residuals, covariance in (departures(design, session, model) for model in MODELS)
    )
    probes = session.kind != "standard"
    assert read.log_odds[probes] == pytest.approx((m1 - m2)[probes])
    assert not np.isclose(read.log_odds, m1 - m2)[~probes].any(), "cued trials are held out"


def test_the_hand_is_as_likely_as_a_general_optimiser_can_make_it(design, make_session):
    session, _ = make_session(motor_sd=0.2)
    hand = read_choices(session, Classifier(design)).classification.hand
    distance = np.abs(np.subtract.outer(*[design.path_x[design.drawn_points]] * 2))
    noises = [distance == 0, np.exp(-distance / 3)]
    noises += [np.exp(-0.5 * (distance / length) ** 2) for length in (0.7, 1.4, 2.8)]
    parts = {model: departures(design, session, model) for model in MODELS}

    def loss(gamma, motor):
        return -sum(
            multivariate_normal(cov=gamma * covariance + motor).logpdf(r[session.cue == m]).sum()
            for m, (r, covariance) in parts.items()
        )

    best = minimize(
        lambda w: loss(np.exp(w[0]), np.tensordot(np.exp(w[1:]), noises, 1)),
        [0, -5, -5, -5, -5, -5],
        bounds=[(-10.5, 2)] * 6,
    )
    assert loss(hand.gamma, hand.motor) < best.fun + 0.05


@pytest.mark.parametrize(("means", "gamma"), [(False, 1.0), (True, 0.0)])
def test_gamma_tells_samples_from_means(design, make_session, means, gamma):
    session, _ = make_session(means=means, motor_sd=0.2, cued=350)
    hand = read_choices(session, Classifier(design)).classification.hand
    assert hand.gamma == pytest.approx(gamma, abs=0.12)
    assert hand.motor_sd == pytest.approx(0.2, rel=0.25)


@pytest.mark.parametrize("scale", [0.05, 0.5, 20])
def test_the_scale_changes_no_odds(design, make_session, scale):
    session, _ = make_session()
    lengths = {name: scale * getattr(session, name) for name in ("ends", "dots", "drawings")}
    scaled_design = protocol_design(OccamProtocol(scale=scale))
    scaled = read_choices(replace(session, **lengths), Classifier(scaled_design))
    original = read_choices(session, Classifier(design))
    assert scaled.classification.log_odds == pytest.approx(original.classification.log_odds, 1e-5)


def test_a_hand_with_no_noise_at_all_is_classified(design, make_session):
    session, meant = make_session(means=True, motor_sd=0.0)
    assert (read_choices(session, Classifier(design)).choice == meant).all()


def test_error_rates_on_probes_are_foreseen_though_cued_errors_are_more_lopsided(
    design, make_session
):
    foreseen, cued, actual = [], [], []
    for person in range(25):
        options = {"means": True, "motor_sd": 0.3, "cued": 350, "each_level": 100, "general": 0}
        session, meant = make_session(str(person), p_m1=lambda _: 0.5, **options)
        choices, probes = read_choices(session, Classifier(design)), session.kind == "equal-error"
        foreseen.append([choices.confusion(model, "equal-error") for model in MODELS])
        cued.append([choices.confusion(model) for model in MODELS])
        actual.append([(choices.choice[probes & (meant == m)] != m).mean() for m in MODELS])
    assert np.mean(foreseen, axis=0) == pytest.approx(np.mean(actual, axis=0), abs=0.01)
    assert np.mean(cued, axis=0) != pytest.approx(np.mean(actual, axis=0), abs=0.01)


@pytest.mark.validate
def test_the_posters_two_human_drawings_are_m1_and_m2(design, data):
    stimulus = pd.read_csv(data / "poster" / "fig1c_stimulus.csv")["y_cm"].to_numpy()
    drawn = pd.read_csv(data / "poster" / "fig1c_drawn.csv")
    ends, dots = stimulus[[0, -1]], stimulus[1:-1]
    drawings = np.array(
        [
            resample(drawn[["x_cm", f"drawn_{m}_y_cm"]].to_numpy(), design.path_x, ends)
            for m in MODELS
        ]
    )
    m1, m2 = Classifier(design).log_odds(drawings, ends[None], dots[None])
    print(m1, m2)
    assert m1 > 0 > m2
