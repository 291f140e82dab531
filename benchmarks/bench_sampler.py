"""The population's sampler beside NumPyro, on a main study and a control with every habit.

NumPyro runs the same model, not centred, with its default NUTS, 1,000 warm-up draws and four chains
of 1,000. Each side is one call in a fresh process on one core, with its libraries already imported.
Ours loads its compiled code from disk in that time; NumPyro, which keeps none, compiles. The least
bulk ESS is over every centre, spread and person that the model leaves free.
"""

import os
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
import pandas as pd
from arviz_stats.base.array import array_stats

from occamlab.analysis.hierarchy.model import FIXED
from occamlab.analysis.hierarchy.sampler import Draws, Sampler
from occamlab.analysis.occam.choice_likelihood import choice_likelihood
from occamlab.analysis.occam.choice_model import STEEPEST
from occamlab.analysis.occam.cohort import Cohort

from . import people
from .cohorts import CONTROL, MAIN, make_pool
from .race import Row


def ours(cohort):
    start, rng = time.process_time(), np.random.default_rng(0)
    likelihood = choice_likelihood(cohort.numbered, cohort.priors)
    draws = Sampler(likelihood, cohort.priors, people=len(cohort.people), rng=rng).draw(1000)
    return time.process_time() - start, draws


def peer(cohort):
    import jax
    import jax.numpy as jnp
    import numpyro
    from numpyro import distributions, infer

    probes, priors = cohort.numbered, cohort.priors
    who, share = probes["person"].to_numpy(), (probes["task"] == "drawing").to_numpy() - 0.5
    fit, difference, m1 = (
        probes[["fit_difference", "complexity_difference", "chose_m1"]].to_numpy().T
    )
    mean, sd, scale = np.array([(p.mean, p.sd, p.spread) for p in priors.values()]).T

    def model():
        centre = numpyro.sample("centre", distributions.Normal(mean, sd))
        spread = numpyro.sample("spread", distributions.HalfNormal(scale))
        normals = numpyro.sample("z", distributions.Normal().expand([len(cohort.people), len(sd)]))
        own = numpyro.deterministic("people", centre + spread * normals)[who].T
        alpha = (jnp.exp(-4 * (own[0] + share * own[4])) + STEEPEST**-4) ** -0.25
        lapse = jax.nn.sigmoid(own[3] + share * own[6])
        odds = alpha * (fit + own[1] * difference) + own[2] + share * own[5]
        p = lapse / 2 + (1 - lapse) * jax.nn.sigmoid(odds)
        numpyro.factor("choices", jnp.log(p * m1 + (1 - p) * (1 - m1)).sum())

    start = time.process_time()
    mcmc = infer.MCMC(
        infer.NUTS(model),
        num_warmup=1000,
        num_samples=1000,
        num_chains=4,
        chain_method="sequential",
        progress_bar=False,
    )
    mcmc.run(jax.random.PRNGKey(0))
    found = {name: np.asarray(draws) for name, draws in mcmc.get_samples(True).items()}
    parts = [
        dict(zip(priors, np.moveaxis(found[n], -1, 0), strict=True))
        for n in ("centre", "spread", "people")
    ]
    return time.process_time() - start, Draws(*parts)


def free(draws, priors):
    """Shape (chains, draws, quantities)."""
    varied = [name for name, prior in priors.items() if prior.spread > FIXED]
    parts = [
        *draws.centre.values(),
        *(part[n] for part in (draws.spread, draws.people) for n in varied),
    ]
    return np.dstack(parts)


def alone(work, cohort):
    one_core = {
        "initializer": os.sched_setaffinity,
        "initargs": (0, {min(os.sched_getaffinity(0))}),
    }
    with ProcessPoolExecutor(1, get_context("spawn"), **one_core) as process:
        cpu_s, draws = process.submit(work, cohort).result()
    values = free(draws, cohort.priors)
    return cpu_s, array_stats.ess(values, chain_axis=0, draw_axis=1).min(), values


def race(job, ours, peer, cohort, *, target):
    """Each side alone on one cohort. It is met if we are `target` times as fast, and agree."""
    ours(cohort)  # compiles
    (our_s, our_ess, mine), (peer_s, peer_ess, theirs) = (
        alone(side, cohort) for side in (ours, peer)
    )
    sd = theirs.std(axis=(0, 1))
    apart = np.abs((mine.mean(axis=(0, 1)) - theirs.mean(axis=(0, 1))) / sd).max()
    widths = np.abs(mine.std(axis=(0, 1)) / sd - 1).max()
    ratio = our_ess / our_s / (peer_ess / peer_s)
    return Row(
        job=f"Least bulk ESS per CPU second, {job}",
        ours=f"{our_ess / our_s:.0f} ({our_s:.1f} s)",
        peer=f"NumPyro: {peer_ess / peer_s:.1f} ({peer_s:.0f} s)",
        result=f"{ratio:.0f}×; means within {apart:.2f} SD, SDs within {widths:.0%}",
        target=f"{target}×",
        met=ratio >= target and apart < 0.2,
    )


def rows(data):
    rule = people.Population(weight=0.5)
    pools = [
        make_pool(p, rule, people.TOGETHER, size, 3) for p, size in ((MAIN, 12), (CONTROL, 10))
    ]
    probes = [t.assign(participant=str(n)) for pool in pools for n, t in enumerate(pool.probes)]
    cohort = Cohort(pd.concat(probes, ignore_index=True))
    yield race("22 people's choices", ours, peer, cohort, target=15)
