"""`fit curves` on 958 real pencil drawings, against scikit-learn and batched GPyTorch.

Every side fits each curve about its own mean. The peers have the same kernel and the same bounds on
the length scale, and bounds on the variances that admit the same noise ratios. They start from each
curve's own scale: a fifth of its span, its variance, and a hundredth of that as noise.
scikit-learn uses its analytic gradient and L-BFGS-B. GPyTorch takes the curves of 40 points in
batches of 120, with autograd and Rprop, which gives each parameter its own step size; a curve
leaves the batch once it has settled. It fits two batches, and its time is scaled up. All run on one
thread, on a table already read.
"""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import torch
from gpytorch.distributions import MultivariateNormal
from gpytorch.kernels import MaternKernel
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel, Matern, WhiteKernel
from threadpoolctl import threadpool_limits

from occamlab.analysis.curves import fit_curves
from occamlab.analysis.curves.kernels import CurveKernel, median_gap
from occamlab.analysis.curves.search import NOISE_TO_SIGNAL

from .race import best_time, speed_row

BY = ["subject", "item"]
BATCH = 120


def problem(curve):
    """x with a span of 1, y about its mean, and the start and bounds of the three parameters."""
    x, y = curve["x"].to_numpy() / np.ptp(curve["x"]), (curve["y"] - curve["y"].mean()).to_numpy()
    shortest, longest = np.exp(
        CurveKernel.parse("matern").bounds(np.array([median_gap(np.sort(x))])).ravel()
    )
    signal, noise = [1, 1e-4, 1e6], [0.01, NOISE_TO_SIGNAL[0] ** 2, 10]
    return (
        x,
        y,
        np.array([y.var() * np.array(signal), [0.2, shortest, longest], y.var() * np.array(noise)]),
    )


def scikit_learn(shape, problems):
    found = []
    for x, y, ranges in problems:
        signal, length, noise = ((start, (low, high)) for start, low, high in ranges)
        kernel = ConstantKernel(*signal) * shape(*length) + WhiteKernel(*noise)
        fit = GaussianProcessRegressor(kernel, alpha=0).fit(x[:, None], y)
        found.append(fit.log_marginal_likelihood_value_)
    return np.array(found)


def gpytorch_matern(problems):
    x, y, ranges = (torch.tensor(np.array(part)) for part in zip(*problems, strict=True))
    logs, low, high = ranges.log().unbind(-1)
    logs = logs.clone().requires_grad_()
    kernel = MaternKernel(2.5).double().initialize(lengthscale=1.0).requires_grad_(False)
    optimiser = torch.optim.Rprop([logs], lr=0.5, etas=(0.4, 1.2), step_sizes=(1e-6, 1))
    best, active = torch.full((len(x),), -torch.inf).double(), torch.arange(len(x))
    for _ in range(200):
        optimiser.zero_grad()
        signal, length, noise = logs[active].exp().T[:, :, None, None]
        shape = kernel(x[active, :, None] / length).to_dense()
        covariance = signal * shape + noise * torch.eye(x.shape[1])
        heights = MultivariateNormal(0 * y[active], covariance).log_prob(y[active])
        (-heights.sum()).backward()
        best[active] = torch.maximum(best[active], heights.detach())
        optimiser.step()
        logs.data.clamp_(low, high)
        gain = (logs.grad * optimiser.state[logs]["step_size"]).abs() * (logs > low) * (logs < high)
        if not len(active := torch.nonzero(gain.sum(1) > 2e-3)[:, 0]):
            break
    return best.numpy()


def rows(data):
    table = pd.read_csv(data / "drawings" / "curves.csv")
    problems = [problem(curve) for _, curve in table.groupby(BY, sort=False)]
    everyone = np.arange(len(problems))
    sample = np.flatnonzero([len(x) == 40 for x, _, _ in problems])[: 2 * BATCH]
    torch.set_num_threads(1)

    def batched(some):
        return np.concatenate([gpytorch_matern(some[i : i + BATCH]) for i in (0, BATCH)])

    for kernel, target, peer, fit, chosen in (
        ("squared-exponential", 12, "scikit-learn", partial(scikit_learn, RBF), everyone),
        ("matern", 5, "scikit-learn", partial(scikit_learn, partial(Matern, nu=2.5)), everyone),
        ("matern", 5, "GPyTorch", batched, sample),
    ):
        with (
            threadpool_limits(1),
            warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
        ):
            ours_s, fits = best_time(partial(fit_curves, table, x="x", y="y", by=BY, kernel=kernel))
            peer_s, theirs = best_time(partial(fit, [problems[i] for i in chosen]), repeats=1)
        lead = fits["log_likelihood"][chosen] - theirs
        as_good = (lead >= -0.01).mean()
        yield speed_row(
            f"`fit curves --kernel {kernel}` on {len(problems)} real drawings",
            ours_s=ours_s,
            peer=peer,
            peer_s=peer_s * len(problems) / len(chosen),
            target=target,
            agreement=f"likelihood as good on {as_good:.1%}, better on {(lead > 0.01).mean():.0%}",
            agrees=as_good >= 0.995,
        )
