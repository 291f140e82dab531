import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy import stats
from scipy.optimize import minimize
from scipy.special import expit

from occamlab.analysis.psychometric import fit_psychometric
from occamlab.schema.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

LEVELS = np.arange(1.0, 9.0)
RISING = np.array([1, 3, 7, 15, 24, 33, 37, 39])
ACCURACY = np.array([20, 19, 21, 24, 32, 38, 40, 40])
BOTH = np.array([9, 8, 10, 17, 26, 32, 33, 32])
DROP = stats.chi2(1).ppf(0.95) / 2


def fit(counts, x=LEVELS, **options):
    return fit_psychometric(x=x, choice=counts, trials=np.full(len(x), 40), **options).iloc[0]


def trials_of(counts):
    return LEVELS.repeat(40), 1 * (np.arange(40) < counts[:, None]).ravel()


def glm(counts, x=LEVELS, link=None):
    table = np.column_stack([counts, 40 - counts])
    return sm.GLM(table, sm.add_constant(x), sm.families.Binomial(link)).fit(tol=1e-12)


def scipy_fit(counts, **fixed):
    """The best log likelihood of a logistic with a floor and a ceiling, and its parameters."""
    bounds = {"threshold": (1, 8), "alpha": (0, None), "floor": (0, 0.8), "ceiling": (0.3, 1)}
    bias = fixed.pop("bias", None)
    bounds |= {name: (value, value) for name, value in fixed.items()}

    def cost(theta):
        threshold, alpha, floor, ceiling = theta
        alpha = alpha if bias is None else -bias / threshold
        p = np.clip(
            floor + (ceiling - floor) * expit(alpha * (LEVELS - threshold)), 1e-12, 1 - 1e-12
        )
        return -(counts @ np.log(p) + (40 - counts) @ np.log1p(-p))

    starts = [4.4, 0.7, 0.2, 0.9], [4.4, 3, 0.2, 0.9], [4.1, 3, 0.22, 0.78]
    fits = [minimize(cost, start, bounds=bounds.values(), tol=1e-12) for start in starts]
    best = min(fits, key=lambda each: each.fun)
    return -best.fun, dict(zip(bounds, best.x, strict=True))


def test_rising_data_at_positive_levels_get_the_logistic_regression():
    x = 450 + 50 * LEVELS
    found, peer = fit(RISING, x), glm(RISING, x)
    assert (found.bias, found.alpha) == pytest.approx(peer.params, rel=1e-4)
    assert found.threshold == pytest.approx(-peer.params[0] / peer.params[1])
    assert expit(found.alpha * found.width / 2) == pytest.approx(0.95)
    assert found.deviance == pytest.approx(peer.deviance, rel=1e-5)
    assert found.fit_p == pytest.approx(stats.chi2(peer.df_resid).sf(peer.deviance))
    assert (found.asymptotes, found.status) == ("none", "ok")
    assert fit(RISING, x, bias=False).status == "poor-fit"


def test_with_no_asymptotes_allowed_the_intervals_are_wald_s_and_fieller_s():
    found, peer = fit(RISING, guess=0, lapse=False), glm(RISING)
    limits = found[["bias_low", "bias_high", "alpha_low", "alpha_high"]]
    assert list(limits) == pytest.approx(peer.conf_int().ravel(), rel=1e-4)
    for limit in (found.threshold_low, found.threshold_high):
        assert peer.t_test([1, limit]).pvalue == pytest.approx(0.05, rel=1e-3)


@pytest.mark.parametrize(
    ("counts", "options", "fixed", "asymptotes"),
    [
        (ACCURACY, {}, {"ceiling": 1}, "floor"),
        (ACCURACY, {"guess": 0.5}, {"floor": 0.5, "ceiling": 1}, "none"),
        (ACCURACY, {"lapse": True}, {}, "both"),
        (40 - ACCURACY[::-1], {}, {"floor": 0}, "ceiling"),
        (np.array([9, 8, 8, 14, 28, 32, 33, 32]), {}, {}, "both"),
        (BOTH, {"guess": 0.25, "lapse": True}, {"floor": 0.25}, "ceiling"),
    ],
)
def test_the_asymptotes_that_data_demand_are_found(counts, options, fixed, asymptotes):
    found, (height, peer) = fit(counts, **options), scipy_fit(counts, **fixed)
    assert (found.asymptotes, found.status) == (asymptotes, "ok")
    assert found.log_likelihood == pytest.approx(height, abs=1e-5)
    assert dict(found[list(peer)]) == pytest.approx(peer, abs=2e-3)


@pytest.mark.parametrize("name", ["threshold", "alpha", "bias", "floor", "ceiling"])
@pytest.mark.parametrize("counts", [RISING, BOTH])
def test_every_limit_is_where_the_profile_with_free_asymptotes_falls_off(counts, name):
    found = fit(counts)
    limits = [limit for limit in found[[f"{name}_low", f"{name}_high"]] if 0 < abs(limit) < np.inf]
    assert limits
    for limit in set(limits) - {1}:
        height, _ = scipy_fit(counts, **{name: limit})
        assert height == pytest.approx(found.log_likelihood - DROP, abs=2e-3)


def test_falling_data_mirror_rising_data():
    rising, falling = fit(ACCURACY), fit(ACCURACY, -LEVELS)
    same = ["width", "width_high", "floor", "floor_low", "log_likelihood"]
    assert list(falling[same]) == pytest.approx(list(rising[same]), rel=1e-3)
    assert falling.threshold_low == pytest.approx(-rising.threshold_high, rel=1e-3)


def test_accuracy_gets_its_floor_on_less_evidence_than_data_that_come_near_zero():
    counts = np.array([20, 22, 24, 28, 33, 36, 39, 39])
    found = fit(counts)
    assert found.log_likelihood - fit(counts, guess=0).log_likelihood < DROP
    assert (found.asymptotes, found.floor) == ("floor", pytest.approx(0.5, abs=0.06))


def test_a_floor_that_the_data_leave_in_doubt_is_not_called_ok():
    counts = np.array([19, 24, 29, 33, 36, 38, 39, 39])
    assert fit(counts).status == "floor-uncertain"
    assert {fit(counts, guess=guess).status for guess in (0, 0.5)} == {"ok"}


def test_choices_that_ignore_x_have_no_threshold_to_speak_of():
    found = fit(np.array([19, 22, 18, 21, 20, 23, 19, 21]))
    assert (found.status, found.threshold_low, found.width_high) == ("flat", -np.inf, np.inf)


def test_a_step_lies_midway_between_its_levels():
    found = fit(np.array([0, 0, 0, 40, 40, 40, 40, 40]))
    assert (found.status, found.threshold, found.width) == ("separated", pytest.approx(3.5), 0)
    assert (found.threshold_low, found.threshold_high) == pytest.approx((3, 4), abs=1e-3)


def test_a_steep_rise_among_levels_that_span_decades_is_found():
    x = np.geomspace(1e-7, 1, 8)
    counts = np.array([4, 5, 21, 37, 38, 37, 38, 38])

    def cost(theta):
        p = theta[2] / 2 + (1 - theta[2]) * expit(theta[0] * 1e5 * x + theta[1])
        return -(counts @ np.log(p) + (40 - counts) @ np.log1p(-p))

    peer = minimize(cost, [2, -2, 0.1], bounds=[(0, 50), (-50, 0), (0.01, 0.5)], tol=1e-12)
    found = fit(counts, x, lapse=True)
    assert (found.status, found.asymptotes) == ("ok", "symmetric")
    assert (found.log_likelihood, found.lapse) == pytest.approx((-peer.fun, peer.x[2]), abs=1e-4)


def test_the_gaussian_shape_is_the_probit_regression():
    found, peer = fit(RISING, shape="gaussian"), glm(RISING, link=sm.families.links.Probit())
    curve = stats.norm(-peer.params[0] / peer.params[1], 1 / peer.params[1])
    expected = curve.median(), np.ptp(curve.interval(0.9))
    assert (found.threshold, found.width) == pytest.approx(expected, rel=1e-4)


def test_the_weibull_shape_is_the_complementary_log_log_regression_and_takes_a_level_of_zero():
    found = fit(np.append(0, RISING), np.append(0, LEVELS), shape="weibull")
    offset, slope = glm(RISING, np.log(LEVELS), sm.families.links.CLogLog()).params
    curve = stats.weibull_min(slope, scale=np.exp(-offset / slope))
    expected = slope, curve.median(), np.ptp(np.log(curve.interval(0.9)))
    assert (found.alpha, found.threshold, found.width) == pytest.approx(expected, rel=1e-4)


def test_a_curve_that_no_sigmoid_fits_is_called_poor_on_thin_levels_too():
    x = np.random.default_rng(0).uniform(0, 3, 300)
    assert fit_psychometric(x=x, choice=np.abs(x - 1.5) < 0.6)["status"][0] == "poor-fit"


@pytest.mark.slow
@pytest.mark.parametrize(("floor", "guess"), [(0.0, None), (0.5, None), (0.5, 0.5)])
def test_intervals_cover_the_truth_whether_or_not_the_asymptotes_show(floor, guess):
    rng = np.random.default_rng(0)
    threshold = rng.uniform(3.5, 5.5, 300)
    counts = rng.binomial(30, floor + (0.98 - floor) * expit(1.5 * (LEVELS - threshold[:, None])))
    fits = fit_psychometric(
        x=np.tile(LEVELS, 300),
        choice=counts.ravel(),
        trials=np.full(counts.size, 30),
        by=np.arange(300).repeat(8),
        guess=guess,
    )
    truth = {"threshold": threshold, "width": 2 * np.log(19) / 1.5, "ceiling": 0.98}
    for name, value in truth.items():
        assert 0.92 < np.mean((fits[f"{name}_low"] <= value) & (value <= fits[f"{name}_high"])) < 1
    assert (fits["status"] == "poor-fit").mean() < 0.03


def test_trials_counts_and_proportions_give_one_fit():
    x, choice = trials_of(ACCURACY)
    by_trial = fit_psychometric(x=x[::-1], choice=choice[::-1]).iloc[0]
    assert by_trial.equals(fit(ACCURACY))
    assert by_trial.equals(fit((ACCURACY / 40).round(2)))


@pytest.mark.parametrize(
    ("code", "options"),
    [("None", {}), ("[]", {}), ("Late", {"missing": "late"}), (99, {"missing": [0, "99.0"]})],
)
def test_missed_trials_are_counted_and_left_out(code, options):
    x, choice = trials_of(RISING)
    said = [*np.where(choice, "right", "left"), *[code] * 400]
    found = fit_psychometric(x=[*x, *[1] * 400], choice=said, positive="right", **options).iloc[0]
    assert (found.missing, found.alpha) == (400, fit(RISING).alpha)


def test_no_key_is_a_choice_where_there_is_only_one_key():
    x, choice = trials_of(RISING)
    found = fit_psychometric(x=x, choice=np.where(choice, "space", "None"), positive="space")
    assert found.iloc[0].equals(fit(RISING))


def test_a_table_gets_a_row_a_group_in_its_own_order():
    x, choice = (np.random.default_rng(0).permutation(part) for part in trials_of(RISING))
    who = np.repeat(["b", "007", "a", "none"], [200, 30, 89, 1])
    table = pd.DataFrame({"who": who, "x": x, "said": np.where(choice, "M1", "m2")})
    table.loc[[0, 319], "said"] = None
    fits = fit_psychometric(table, x="x", choice="said", by="who")
    assert fits[["who", "trials", "missing"]].to_numpy().tolist() == [
        ["b", 199, 1],
        ["007", 30, 0],
        ["a", 89, 0],
        ["none", 0, 1],
    ]
    alone = fit_psychometric(x=x[230:319], choice=choice[230:319])
    assert fits["alpha"][2] == pytest.approx(alone["alpha"][0])


def test_a_row_with_no_data_is_missing_from_a_group_that_has_its_other_labels():
    table = pd.DataFrame({"who": [*"aabbb"], "task": ["t", "t", "", "t", "t"], "said": 1})
    table["x"] = [1, 2, None, 1, 2]
    fits = fit_psychometric(table, x="x", choice="said", by=["who", "task"])
    assert fits[["who", "task", "missing"]].to_numpy().tolist() == [["a", "t", 0], ["b", "t", 1]]


def test_choices_with_no_natural_order_need_the_positive_one_named():
    x, choice = trials_of(RISING)
    with pytest.raises(InputError, match=r"holds '1' and '2'.*--positive"):
        fit_psychometric(x=x, choice=choice + 1)
    assert fit_psychometric(x=x, choice=choice + 1, positive=2).iloc[0].equals(fit(RISING))


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"x": [1, 2, 3, 4, 5], "choice": [0, 0, 1, 1, 9]}, "Row 4: '9'.*third choice.*--missing"),
        ({"x": LEVELS, "choice": RISING}, "--trials"),
        ({"x": [1, 2], "choice": [3, 11], "trials": [10, 10]}, "Row 1: '11'.*not a count"),
        ({"x": [1, 2], "choice": [3, 4], "trials": [10, 7.5]}, "Row 1: '7.5'.*number of trials"),
        ({"x": [1, -2], "choice": [0, 1], "shape": "weibull"}, "Row 1: '-2'.*negative"),
        ({"x": [1, 2], "choice": [0, 1], "shape": "gausian"}, "nearest is 'gaussian'"),
        ({"x": [1, 2], "choice": [0, 1], "guess": 50}, "--guess cannot be 50"),
        ({"x": [1, "far"], "choice": [0, 1]}, "Row 1: 'far'"),
        ({"x": [1, 2], "choice": [0, 1, 1]}, "differ in length"),
        ({"x": [1, 2], "choice": [None, None]}, "nothing to fit"),
        ({"data": pd.DataFrame({"phase": [1]}), "x": "phas", "choice": [1]}, "nearest is 'phase'"),
    ],
)
def test_bad_columns_and_options_are_named(columns, message):
    with pytest.raises(InputError, match=message):
        fit_psychometric(**columns)
