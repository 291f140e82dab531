from itertools import product

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.optimize import minimize
from scipy.special import expit

from occamlab.analysis.psychometric import fit_psychometric, fit_sigmoids

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

X = np.linspace(-3, 5, 20)
DROP = 3.841459 / 2


def people(count, trials=250, *, misread=0.0, offset=0.0, seed=0):
    """α, and choices on log Bayes factors like a session's: a third of them at one value."""
    rng = np.random.default_rng(seed)
    alpha = rng.uniform(0.3, 2, count)
    x = np.where(np.arange(trials) % 3, rng.normal(0, 3, (count, trials)), 2.6)
    meant = rng.random(x.shape) < expit(alpha[:, None] * x + offset)
    return alpha, x, meant ^ (rng.random(x.shape) < misread)


def log_likelihood(x, choice, alpha, bias, lapse, confusion=(0, 0)):
    meant = lapse / 2 + (1 - lapse) * expit(alpha * x + bias)
    recorded = meant * (1 - confusion[0]) + (1 - meant) * confusion[1]
    return np.log(np.where(choice, recorded, 1 - recorded) + 1e-300).sum()


def brute_force(x, choice, *, alpha=None, bias, lapse, confusion):
    """The best log likelihood from several starts, at `alpha` if it is given."""
    bounds = [(-50, 50) if alpha is None else (alpha, alpha), (-50 * bias, 50 * bias)]
    bounds.append((0, 0.99 * lapse))
    return -min(
        minimize(
            lambda theta: -log_likelihood(x, choice, *theta, confusion),
            np.clip([slope, -threshold * (alpha or slope), 0.1], *np.transpose(bounds)),
            bounds=bounds,
        ).fun
        for slope, threshold in product((0.3, 3), (-1, -0.5, 0) if bias else (0,))
    )


def assert_matches_statsmodels(fit, x, choice, *, bias):
    peer = sm.Logit(choice, sm.add_constant(x, prepend=False) if bias else x).fit(disp=0)
    assert (fit.alpha, fit.log_likelihood) == pytest.approx((peer.params[0], peer.llf), rel=1e-7)
    assert (fit.alpha_low, fit.alpha_high) == pytest.approx(peer.conf_int()[0], rel=1e-4)
    if bias:
        assert fit.bias == pytest.approx(peer.params[1], rel=1e-6)


@pytest.mark.parametrize("bias", [False, True])
def test_plain_fits_match_statsmodels(bias):
    _, xs, choices = people(10, 80, offset=0.5)
    for x, choice in zip(xs, choices, strict=True):
        assert_matches_statsmodels(fit_sigmoids(x, choice, bias=bias), x, choice, bias=bias)


@pytest.mark.validate
@pytest.mark.parametrize("bias", [False, True])
def test_fits_to_real_choices_match_statsmodels(data, bias):
    trials = pd.read_csv(data / "psychometric" / "qpdat.csv")
    fits = fit_psychometric(
        trials,
        x="phase",
        choice="resp",
        by=["participant", "cond"],
        bias=bias,
        guess=0,
        lapse=False,
    )
    assert len(fits) == 6
    for fit in fits.itertuples():
        own = trials[(trials["participant"] == fit.participant) & (trials["cond"] == fit.cond)]
        assert_matches_statsmodels(fit, own["phase"].to_numpy(), own["resp"].to_numpy(), bias=bias)


@pytest.mark.parametrize(
    "options",
    [
        {"bias": False, "lapse": False, "confusion": (0.02, 0.06)},
        {"bias": False, "lapse": True, "confusion": (0, 0)},
        {"bias": True, "lapse": False, "confusion": (0.05, 0.01)},
        {"bias": True, "lapse": True, "confusion": (0, 0)},
    ],
)
def test_profiled_fits_and_limits_match_a_general_optimiser(options):
    _, xs, choices = people(5, 200, misread=0.04, offset=0.5 * options["bias"])
    fits = fit_sigmoids(xs, choices, **options)
    for i, (x, choice) in enumerate(zip(xs, choices, strict=True)):
        best = fits.log_likelihood[i]
        at = (fits.alpha[i], fits.bias[i], fits.lapse[i], options["confusion"])
        assert log_likelihood(x, choice, *at) == pytest.approx(best)
        assert best == pytest.approx(brute_force(x, choice, **options), abs=1e-4)
        for limit in (fits.alpha_low[i], fits.alpha_high[i]):
            if np.isinf(limit):
                steps = product(x, np.linspace(0, 0.9, 19))
                heights = [log_likelihood(x - at, choice, 1e9, 0, rate) for at, rate in steps]
                assert max(heights) > best - DROP
            else:
                at_limit = brute_force(x, choice, alpha=limit, **options)
                assert at_limit == pytest.approx(best - DROP, abs=1e-3)


@pytest.mark.parametrize("misread", [0.0, 0.02])
def test_intervals_cover_the_true_alpha(misread):
    alpha, x, choice = people(1000, misread=misread)
    fits = fit_sigmoids(x, choice, confusion=(misread, misread))
    assert 0.93 <= np.mean((fits.alpha_low <= alpha) & (alpha <= fits.alpha_high)) <= 0.97
    assert np.median(fits.alpha / alpha) == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize(
    "options", [{}, {"bias": True}, {"lapse": True}, {"confusion": (0.02, 0.02)}]
)
def test_separated_choices_give_an_infinite_alpha_and_one_limit(options):
    rising, falling = (fit_sigmoids(x, X > 0, **options) for x in (X, -X))
    assert (rising.status, rising.alpha, rising.alpha_high) == ("separated", np.inf, np.inf)
    assert (falling.alpha, falling.alpha_low) == (-np.inf, -np.inf)
    assert falling.alpha_high == pytest.approx(-rising.alpha_low)
    options = {"bias": False, "lapse": False, "confusion": (0, 0)} | options
    at_limit = brute_force(X, X > 0, alpha=rising.alpha_low, **options)
    assert at_limit == pytest.approx(rising.log_likelihood - DROP, abs=1e-3)


def test_mixed_choices_at_the_step_itself_are_still_separated():
    fit = fit_sigmoids([1, 2, 3, 3, 3, 4, 5] * 3, [0, 0, 0, 1, 1, 1, 1] * 3, bias=True)
    assert (fit.status, fit.alpha) == ("separated", np.inf)
    assert fit.log_likelihood == pytest.approx(3 * np.log(1 / 3) + 6 * np.log(2 / 3))


@pytest.mark.parametrize("options", [{}, {"bias": True}, {"bias": True, "lapse": True}])
def test_one_choice_throughout_gives_no_alpha(options):
    fit = fit_sigmoids(X, np.ones(20), **options)
    assert fit.status == "one-choice"
    assert np.isnan([fit.alpha, fit.alpha_low, fit.alpha_high]).all()


def test_one_choice_on_one_side_gives_a_lower_limit():
    fit = fit_sigmoids(np.full(30, 2.0), np.ones(30))
    assert (fit.status, fit.alpha) == ("one-choice", np.inf)
    assert 30 * np.log(expit(2 * fit.alpha_low)) == pytest.approx(-DROP, abs=1e-5)


@pytest.mark.parametrize(
    ("x", "options"),
    [
        (X[:0], {}),
        (X * np.nan, {}),
        (X * 0, {}),
        (X * 0 + 0.1, {"bias": True}),
        (X, {"confusion": (0.5, 0.5)}),
    ],
)
def test_data_that_say_nothing_of_alpha_give_none(x, options):
    fit = fit_sigmoids(x, np.arange(len(x)) % 2, **options)
    assert fit.status == "undetermined"
    assert np.isnan(fit.alpha)


@pytest.mark.parametrize("lapse", [False, True])
def test_units_offsets_and_missing_trials_change_nothing(lapse):
    _, x, choice = people(3, misread=0.03)
    plain = fit_sigmoids(x, choice, bias=True, lapse=lapse)
    gaps = np.insert(x * 1e-6 + 5, [0, 7], np.nan, axis=1), np.insert(choice, [0, 7], 1, axis=1)
    moved = fit_sigmoids(*gaps, bias=True, lapse=lapse)
    assert moved.alpha * 1e-6 == pytest.approx(plain.alpha, rel=1e-4)
    assert moved.log_likelihood == pytest.approx(plain.log_likelihood)
    assert moved.trials.tolist() == [250] * 3
