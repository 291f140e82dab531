import numpy as np
import pytest
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor, kernels

from occamlab.analysis import fit_plots
from occamlab.analysis.curves import fit_curves
from occamlab.analysis.curves.kernels import CurveKernel
from occamlab.schema.errors import InputError
from occamlab.stimuli.kernels import base_kernel

pytestmark = [
    pytest.mark.filterwarnings("error::RuntimeWarning"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]

RNG = np.random.default_rng(0)
X = np.sort(RNG.uniform(100, 130, 40))
NOISE = RNG.normal(0, 0.2, 40)
WAVE = np.sin(2 * np.pi * X / 4.3) + 0.5 * np.cos(4 * np.pi * X / 4.3) + NOISE
BUMPS = 3 * np.exp(-(((X - 110) / 4) ** 2)) - np.abs(X - 122) / 4 + NOISE
TREND = 0.2 * X
CENTRED = (X - X.mean())[:, None]


def periodic(fit):
    return kernels.ExpSineSquared(2 * np.pi * fit.length_scale / fit.period, fit.period)


def line(signal_sd, slope_sd):
    return slope_sd**2 * kernels.DotProduct(signal_sd / slope_sd)


CASES = {
    "matern": (BUMPS, lambda f: f.signal_sd**2 * kernels.Matern(f.length_scale, nu=2.5)),
    "matern(smoothness=0.5)": (
        BUMPS,
        lambda f: f.signal_sd**2 * kernels.Matern(f.length_scale, nu=0.5),
    ),
    "rational-quadratic": (
        BUMPS,
        lambda f: f.signal_sd**2 * kernels.RationalQuadratic(f.length_scale, f.mixture),
    ),
    "periodic": (WAVE, lambda f: f.signal_sd**2 * periodic(f)),
    "linear": (TREND + NOISE, lambda f: line(f.signal_sd, f.slope_sd)),
    "periodic * matern + linear": (
        WAVE * (X - 90) / 20 + TREND,
        lambda f: (
            f.signal_sd**2 * periodic(f) * kernels.Matern(f.length_scale_2, nu=2.5)
            + line(f.signal_sd_3, f.slope_sd_3)
        ),
    ),
}


@pytest.mark.parametrize("kernel", CASES)
def test_the_reported_parameters_give_the_likelihood_and_scikit_learn_cannot_better_it(kernel):
    y, theirs = CASES[kernel]
    fit = fit_curves(x=X, y=y, kernel=kernel).iloc[0]
    whole = theirs(fit) + kernels.WhiteKernel(fit.noise_sd**2)
    at_fit = multivariate_normal(cov=whole(CENTRED)).logpdf(y - y.mean())
    assert fit.log_likelihood == pytest.approx(at_fit, abs=1e-5)
    peer = GaussianProcessRegressor(whole, n_restarts_optimizer=2, random_state=0)
    assert (
        fit.log_likelihood > peer.fit(CENTRED, y - y.mean()).log_marginal_likelihood_value_ - 0.02
    )
    if "period" in fit:
        assert fit.period == pytest.approx(4.3, rel=0.02)


@pytest.mark.parametrize("name", ["squared-exponential", "matern"])
def test_the_kernels_that_are_written_out_match_gpytorch(name):
    import torch

    theirs = base_kernel(name, 2.5)(torch.tensor(X)).to_dense().detach().numpy()
    ours = CurveKernel.parse(name).matrices(X[None], np.log([[2.5]]))[0]
    assert ours == pytest.approx(theirs, abs=1e-10)


def test_comparing_kernels_finds_the_one_that_made_each_curve():
    names = ["matern", "periodic", "linear"]
    y = np.concatenate([BUMPS, WAVE, TREND + NOISE, 0 * X])
    fits = fit_curves(x=np.tile(X, 4), y=y, by=np.repeat([*names, "none"], 40), kernel=names)
    assert fits.loc[fits["best"], ["group", "kernel"]].to_numpy().tolist() == [
        [n, n] for n in names
    ]
    assert fits.groupby("group", sort=False)["weight"].sum().tolist() == pytest.approx([1, 1, 1, 0])
    assert fits["bic"][1] == pytest.approx(4 * np.log(40) - 2 * fits["log_likelihood"][1])


def test_the_plot_shows_scikit_learn_s_posterior(tmp_path, monkeypatch):
    drawn = []
    monkeypatch.setattr(fit_plots, "draw_curve", lambda ax, x, y, lines, fits: drawn.extend(lines))
    fit = fit_curves(x=X, y=BUMPS + 50, kernel="matern", plot=tmp_path / "fit.svg").iloc[0]
    peer = GaussianProcessRegressor(CASES["matern"][1](fit), alpha=fit.noise_sd**2, optimizer=None)
    along, mean, sd = drawn[0]
    theirs = peer.fit(X[:, None], BUMPS + 50 - fit["mean"]).predict(along[:, None], return_std=True)
    assert np.array([mean - fit["mean"], sd]) == pytest.approx(np.array(theirs), abs=1e-6)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("mattern", "nearest is 'matern'"),
        ("periodic +", "no kernel"),
        ("matern(smoothness=2)", "0.5, 1.5 or 2.5"),
        ([], "no kernel to fit"),
    ],
)
def test_a_wrong_kernel_is_named(kernel, message):
    with pytest.raises(InputError, match=message):
        fit_curves(x=X, y=WAVE, kernel=kernel)
