"""10,000 sigmoid fits, each with its 95% interval and log likelihood, against statsmodels.

Each simulated person makes 250 choices, a session's probes, with α from 0.3 to 2. The peer is
`Logit` on arrays with its rank check off, by Newton's method from zero, as ours is. It fits the
first 1,000 people, and its time is multiplied by ten. Both run on one thread.
"""

import numpy as np
import statsmodels.api as sm
from scipy.special import expit
from threadpoolctl import threadpool_limits

from occamlab.analysis.psychometric import fit_sigmoids

from .race import best_time, speed_row

PEOPLE, SAMPLE, TRIALS = 10_000, 1_000, 250


def statsmodels_fit(x, choice):
    fit = sm.Logit(choice, x[:, None], check_rank=False).fit(disp=0)
    return fit.params[0], *fit.conf_int()[0], fit.llf


def rows(data):
    rng = np.random.default_rng(0)
    x = rng.normal(1, 3, (PEOPLE, TRIALS))
    choice = 1.0 * (rng.random(x.shape) < expit(rng.uniform(0.3, 2, (PEOPLE, 1)) * x))
    with threadpool_limits(1):
        ours_s, fits = best_time(lambda: fit_sigmoids(x, choice))
        peer_s, peer = best_time(lambda: list(map(statsmodels_fit, x[:SAMPLE], choice[:SAMPLE])))
    ours = np.column_stack([fits.alpha, fits.alpha_low, fits.alpha_high, fits.log_likelihood])
    gap = np.abs(ours[:SAMPLE] / peer - 1).max()
    yield speed_row(
        f"{PEOPLE:,} sigmoid fits",
        ours_s=ours_s,
        peer="statsmodels",
        peer_s=peer_s * PEOPLE / SAMPLE,
        target=50,
        agreement=f"α, interval and likelihood within {gap:.0e}",
        agrees=gap < 1e-4,
    )
