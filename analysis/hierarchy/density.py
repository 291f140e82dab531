"""The log posterior in whitened coordinates, with its gradient, for several chains at once."""

from typing import NamedTuple

import numpy as np

from ...schema.base import Floats
from .model import LogLikelihood
from .whitening import evaluate, integrate, integrate_back, scatter, scatter_back

SPREAD, CENTRE, PEOPLE = 0, 1, slice(2, None)
"""Places along the last axis of a position, whose shape is (chains, d, 2 + people)."""


class State(NamedTuple):
    """Where each chain is. Every field has a row a chain."""

    position: Floats
    """The spreads, with either sign so that chains pass freely through zero, and the normals."""
    log_density: Floats
    gradient: Floats
    values: Floats
    """The spreads, the centre and the people that `position` stands for."""
    scores: Floats
    """The gradient of each person's log likelihood, shape (chains, people, d)."""


def state_at(
    position: Floats, log_likelihood: LogLikelihood, quadratics: Floats, scales: Floats
) -> State:
    """`quadratics` has a column for each person of each chain; `scales` are the spreads' priors."""
    chains, count, _ = position.shape
    shape = count, chains, quadratics.shape[-1] // chains

    summing = np.ones(shape[2])

    def each_person(of_chains: Floats) -> Floats:
        return of_chains.repeat(shape[2], axis=-1)

    def each_chain(of_people: Floats) -> Floats:
        return (of_people.reshape(-1, shape[2]) @ summing).reshape(*of_people.shape[:-1], chains)

    coordinates = position.swapaxes(0, 1)
    spreads = each_person(coordinates[..., SPREAD])
    centre_normals = coordinates[..., CENTRE].copy()
    normals = coordinates[..., PEOPLE].copy().reshape(count, -1)
    ones, zeros = np.ones((count, chains)), np.zeros((count, chains))

    people = integrate(quadratics, spreads)
    population = integrate(each_chain(people.marginal), ones)
    centre = scatter(population, ones, zeros, centre_normals)
    origin = each_person(centre)
    points = scatter(people, spreads, origin, normals)

    # The model with quadratic likelihoods is exact here. What they miss is added to it.
    exact, scores = log_likelihood(points.reshape(shape).transpose(1, 2, 0))
    approximate, approximate_scores = evaluate(quadratics, points)
    gradient = -position
    gradient[..., SPREAD] /= scales**2
    log_density = (
        exact.sum(axis=1)
        + each_chain(np.log(people.shrinkage.prod(axis=0)) - approximate)
        + np.log(population.shrinkage.prod(axis=0))
        - population.marginal[-1, -1] / 2
        + (position * gradient).sum(axis=(1, 2)) / 2
    )

    by_point = np.ascontiguousarray(scores.reshape(-1, count).T - approximate_scores)
    by_origin, by_normal, *rest = scatter_back(people, spreads, origin, normals, points, by_point)
    _, by_centre_normal, *above = scatter_back(
        population, ones, zeros, centre_normals, centre, each_chain(by_origin)
    )
    by_evidence = np.zeros_like(population.marginal)
    by_evidence[-1, -1] = -0.5
    by_marginal, _ = integrate_back(population, ones, by_evidence, *above)
    _, by_spread = integrate_back(people, spreads, each_person(by_marginal), *rest)
    gradient[..., SPREAD] += each_chain(by_spread).T
    gradient[..., CENTRE] += by_centre_normal.T
    gradient[..., PEOPLE] += by_normal.reshape(shape).swapaxes(0, 1)

    values = np.abs(position)
    values[..., CENTRE], values[..., PEOPLE] = centre.T, points.reshape(shape).swapaxes(0, 1)
    return State(position, log_density, gradient, values, scores)
