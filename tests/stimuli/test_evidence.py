import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import multivariate_normal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from occamlab.schema.protocols import preset
from occamlab.stimuli.curves import ends_at, observed, protocol_models
from occamlab.stimuli.gaussian import log_evidence

# The stimulus of Fig. 1c, model-read from Genewein & Braun's Bernstein Conference poster (2013).
POSTER_DOTS = np.array([-0.07, 2.26, 0.45, 2.86, -0.99, -1.52, -0.34])
POSTER_ENDS = np.array([-0.01, 0.52])


def prior_mean(settings, x):
    return settings.mean_amplitude_cm * np.sin(2 * np.pi * (x - 1.87) / settings.mean_wavelength_cm)


def scikit_posterior(settings, x, y, noise, at):
    kernel = ConstantKernel(settings.signal_sd_cm**2) * RBF(settings.length_scale_cm)
    gp = GaussianProcessRegressor(kernel, alpha=np.asarray(noise), optimizer=None)
    if len(x):
        gp.fit(x[:, None], y - prior_mean(settings, x))
    mean, covariance = gp.predict(at[:, None], return_cov=True)
    return mean + prior_mean(settings, at), covariance


@pytest.mark.parametrize(
    ("conditioning", "ends"), [("start-and-end", 2), ("start", 1), ("none", 0)]
)
@pytest.mark.parametrize("name", ["occam", "occam-control"])
@given(y=st.lists(st.floats(-6, 6), min_size=9, max_size=9).map(np.array))
def test_evidence_agrees_with_scikit_learn_and_scipy(name, conditioning, ends, y):
    protocol = preset(name).changed({"conditioning": conditioning})
    models = protocol_models(protocol)
    for model, settings in [(models.m1, protocol.m1), (models.m2, protocol.m2)]:
        end_x = protocol.path_x[[0, -1]][:ends]
        mean, covariance = scikit_posterior(settings, end_x, y[:ends], [0], protocol.dot_x)
        oracle = multivariate_normal(mean, covariance + settings.noise_sd_cm**2 * np.eye(7))
        assert log_evidence(model.dots, y[2:], y[:2]) == pytest.approx(
            oracle.logpdf(y[2:]), abs=1e-8
        )


@pytest.mark.parametrize("name", ["occam", "occam-control"])
def test_the_posterior_agrees_with_scikit_learn(name):
    protocol = preset(name)
    posterior, given_y = protocol_models(protocol).m2.posterior, observed(POSTER_ENDS, POSTER_DOTS)
    x = np.r_[protocol.path_x[[0, -1]], protocol.dot_x]
    noise = [0, 0] + 7 * [protocol.m2.noise_sd_cm**2]
    mean, covariance = scikit_posterior(protocol.m2, x, given_y, noise, protocol.path_x)
    np.testing.assert_allclose(posterior.mean(given_y), mean, atol=1e-8)
    np.testing.assert_allclose(posterior.root @ posterior.root, covariance, atol=1e-8)


@pytest.mark.parametrize(
    ("name", "difference", "simpler"), [("occam", 2.637, "M1"), ("occam-control", -2.989, "M2")]
)
def test_complexity_differences_are_the_reference_values(name, difference, simpler):
    models = protocol_models(preset(name))
    assert models.complexity_difference == pytest.approx(difference, abs=5e-4)
    assert models.simpler == simpler


def test_the_posters_stimulus_has_the_reference_errors():
    # The reference puts the dots at the poster's rounded x, which moves the third decimal.
    errors = protocol_models(preset("occam")).fit_errors(POSTER_DOTS, POSTER_ENDS)
    assert errors == pytest.approx((6.007, 2.362), abs=2e-3)


@pytest.mark.parametrize("name", ["occam", "occam-control"])
def test_scale_leaves_bayes_factors_unchanged(name):
    full, half = (protocol_models(preset(name).changed({"scale": s})) for s in (1, 0.5))
    assert half.log_bayes_factor(POSTER_DOTS / 2, ends_at(0.2)) == pytest.approx(
        full.log_bayes_factor(POSTER_DOTS, ends_at(0.4)), abs=1e-10
    )
