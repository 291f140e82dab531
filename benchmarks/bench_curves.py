"""`fit curves` on 958 real pencil drawings, against scikit-learn from one start.

The peer has the same kernel and the same bounds on the length scale, and bounds on the variances
that admit the same noise ratios. It starts from each curve's own scale: a fifth of its span, its
mean square, and a hundredth of that as noise. Both run on one thread, on a table already read.
"""

import warnings

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, WhiteKernel
from threadpoolctl import threadpool_limits

from occamlab.analysis.curves import LONGEST, NOISE_TO_SIGNAL, fit_curves, shortest_length_scale

from .race import best_time, speed_row

BY = ["subject", "item"]


def scikit_learn_fit(curve):
    x, y = curve["x"].to_numpy(), curve["y"].to_numpy()
    span, power = np.ptp(x), np.mean(y**2)
    signal = ConstantKernel(power, (1e-4 * power, 1e6 * power))
    shape = RBF(span / 5, (shortest_length_scale(x), LONGEST * span))
    noise = WhiteKernel(power / 100, (NOISE_TO_SIGNAL[0] ** 2 * power, 10 * power))
    fit = GaussianProcessRegressor(signal * shape + noise, alpha=0).fit(x[:, None], y)
    return fit.log_marginal_likelihood_value_


def rows(data):
    table = pd.read_csv(data / "drawings" / "curves.csv")
    curves = [curve for _, curve in table.groupby(BY, sort=False)]
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        ours_s, fits = best_time(lambda: fit_curves(table, x="x", y="y", by=BY))
        peer_s, peer = best_time(lambda: np.array([scikit_learn_fit(c) for c in curves]), repeats=1)
    lead = fits["log_likelihood"] - peer
    as_good = (lead >= -0.01).mean()
    yield speed_row(
        f"`fit curves` on {len(curves)} real drawings",
        ours_s=ours_s,
        peer="scikit-learn",
        peer_s=peer_s,
        target=5,
        agreement=f"likelihood as good on {as_good:.1%}, better on {(lead > 0.01).mean():.0%}",
        agrees=as_good >= 0.995,
    )
