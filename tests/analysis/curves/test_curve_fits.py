import numpy as np
import pandas as pd
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel

from occamlab.analysis.curves.fits import MAX_DENSE_POINTS, MAX_POINTS, fit_curves
from occamlab.analysis.curves.kernels import CurveKernel
from occamlab.analysis.curves.likelihood import Curves, profile_likelihoods
from occamlab.schema.errors import InputError

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

ESTIMATES = ["length_scale", "signal_sd", "noise_sd"]


def curve(seed, points=40, length_scale=0.15, noise_sd=0.1):
    rng = np.random.default_rng(seed)
    x = rng.random(points).round(3)
    covariance = RBF(length_scale)(x[:, None]) + noise_sd**2 * np.eye(points)
    return x, np.linalg.cholesky(covariance) @ rng.standard_normal(points)


def fit(x, y, **options):
    return fit_curves(x=x, y=y, **options).iloc[0]


def log_likelihood(x, y, length_scale, signal_sd, noise_sd):
    covariance = signal_sd**2 * RBF(length_scale)(x[:, None]) + noise_sd**2 * np.eye(len(x))
    return multivariate_normal(cov=covariance).logpdf(y)


@pytest.mark.parametrize(
    ("points", "length_scale"),
    [(30, 0.1), (300, 0.0005), (300, 0.013), (300, 0.1), (300, 50), (101, 0.03)],
)
def test_every_way_to_the_likelihood_matches_scipy(points, length_scale):
    x, y = curve(0, points)
    x = np.sort(x + 1000 * (x > 0.8))
    ratios = np.array([1e-4, 0.1, 10.0])
    (heights,), (variances,) = profile_likelihoods(
        CurveKernel.parse("squared-exponential"),
        Curves.stack([curve(0, 50), (x, y)]),
        np.array([1]),
        np.log([[length_scale]]),
        ratios,
    )
    for height, variance, ratio in zip(heights, variances, ratios, strict=True):
        kernel = np.exp(-0.5 * ((x[:, None] - x) / length_scale) ** 2) + ratio * np.eye(points)
        assert height == pytest.approx(multivariate_normal(cov=variance * kernel).logpdf(y))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(8))
def test_fits_are_as_good_as_scikit_learn_with_restarts(seed):
    x, y = curve(seed, 12 + 8 * seed, 0.03 * 1.6**seed, 0.3 / (1 + seed) ** 2)
    kernel = ConstantKernel() * RBF(0.2, (0.01, 100)) + WhiteKernel(0.01, (1e-7, 10))
    peer = GaussianProcessRegressor(kernel, n_restarts_optimizer=3, random_state=0)
    found = fit(x, y, center=False)
    assert found.log_likelihood > peer.fit(x[:, None], y).log_marginal_likelihood_value_ - 1e-3
    assert found.log_likelihood == pytest.approx(log_likelihood(x, y, *found[ESTIMATES]), abs=1e-5)


@pytest.mark.validate
def test_fits_to_real_drawings_reach_gpml(data):
    curves = pd.read_csv(data / "drawings" / "curves.csv")
    both = fit_curves(curves, x="x", y="y", by=["subject", "item"], center=False).merge(
        pd.read_csv(data / "drawings" / "gpml_fits.csv")
    )
    assert len(both) == 958
    assert (both["log_likelihood"] >= both["log_ml"] - 0.01).mean() >= 0.995


@pytest.mark.parametrize(("x_unit", "x_offset", "y_unit"), [(1e-9, 0, 1e12), (-3600, 2e9, 1e-9)])
def test_units_offsets_and_order_change_nothing(x_unit, x_offset, y_unit):
    x, y = curve(0)
    plain, moved = fit(x, y), fit(x[::-1] * x_unit + x_offset, y[::-1] * y_unit)
    units = np.abs([x_unit, y_unit, y_unit])
    assert list(moved[ESTIMATES] / units) == pytest.approx(list(plain[ESTIMATES]), rel=1e-3)
    assert moved.log_likelihood + 40 * np.log(y_unit) == pytest.approx(plain.log_likelihood)


def test_the_level_of_y_changes_nothing_unless_the_mean_is_held_at_zero():
    x, y = curve(0)
    assert fit(x, y + 500, center=False).status == "far-from-zero"
    centred = fit(x, y + 500)
    assert (centred.status, centred["mean"]) == ("ok", pytest.approx(y.mean() + 500))
    assert centred.length_scale == pytest.approx(
        fit(x, y - y.mean(), center=False).length_scale, rel=1e-3
    )


@pytest.mark.parametrize("length_scale", [0.002, 0.05])
def test_a_long_curve_gives_back_its_parameters(length_scale):
    found = fit(*curve(1, 1500, length_scale))
    assert found.length_scale == pytest.approx(length_scale, rel=0.15)
    assert found.noise_sd == pytest.approx(0.1, rel=0.06)


def test_curves_that_cannot_be_fitted_say_why_and_spoil_no_other():
    x, y = curve(0)
    line = np.linspace(-1, 1, 20)
    curves = {
        "ok": (x, y),
        "constant": (x, x * 0 + 0.1),
        "too-few-points": ([0, 1], [1, 2]),
        "no-signal": (line, (-1.0) ** np.arange(20)),
        "noise-at-bound": (line, np.sin(3 * line)),
    }
    table = pd.concat(pd.DataFrame({"status": k, "x": a, "y": b}) for k, (a, b) in curves.items())
    table = pd.concat([table, pd.DataFrame({"status": ["ok", "empty"], "x": 1, "y": np.nan})])
    fits = fit_curves(table, x="x", y="y", by="status")
    assert fits["status"].tolist() == [*curves, "too-few-points"]
    assert fits["by_status"].tolist() == [*curves, "empty"]
    assert fits["length_scale"].isna().tolist() == [False, True, True, True, False, True]
    assert fits["missing"].tolist() == [1, 0, 0, 0, 0, 1]
    assert fits["log_likelihood"][0] == pytest.approx(fit(x, y).log_likelihood)


def test_a_length_scale_that_the_points_cannot_resolve_is_flagged():
    x = np.arange(12.0).repeat(3)
    y = (-1.0) ** x + np.random.default_rng(0).normal(0, 0.05, 36)
    assert fit(x, y).status == "length-at-bound"


def test_a_resting_hand_is_counted_and_changes_nothing():
    x, y = curve(0)
    copies = np.ones(40, dtype=int)
    copies[[0, 17, 39]] = 30, 2, 9
    moving, resting = fit(x, y), fit(x.repeat(copies), y.repeat(copies))
    assert (moving.repeats, resting.repeats) == (0, 38)
    assert resting.drop("repeats").equals(moving.drop("repeats"))
    assert fit(x.repeat(copies), y.repeat(copies), keep_repeats=True).points == 78


def test_copies_are_found_within_each_curve_and_a_return_to_a_point_is_no_copy():
    x, y = [0, 5, 0, 6, 1, 7, 0, 8], [1, 1, 1, 2, 2, 1, 1, 3]
    assert fit_curves(x=x, y=y, by=[*"abababab"])["repeats"].tolist() == [1, 0]


@pytest.mark.validate
def test_rests_change_no_fit_to_real_movements(data):
    by = ["participant", "trial"]
    paths = pd.read_csv(data / "mouse" / "movements.csv")[[*by, "x_px", "y_px"]]
    moving = paths[(paths != paths.shift()).any(axis="columns")]
    whole, thinned = (fit_curves(t, x="x_px", y="y_px", by=by) for t in (paths, moving))
    assert whole["repeats"].sum() == len(paths) - len(moving) > 1000
    pd.testing.assert_frame_equal(whole.drop(columns="repeats"), thinned.drop(columns="repeats"))


@pytest.mark.parametrize(
    ("kernel", "limit"), [("squared-exponential", MAX_POINTS), ("matern", MAX_DENSE_POINTS)]
)
def test_an_oversized_curve_is_refused(kernel, limit):
    with pytest.raises(InputError, match="--by"):
        fit(np.arange(limit + 1), np.zeros(limit + 1), kernel=kernel)
