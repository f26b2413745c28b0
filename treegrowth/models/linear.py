"""Straight-line growth: for one tree, at one rate for all, and at a rate for each."""

from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models import curves
from treegrowth.models.model import SIGMA, Model
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.parameters import Parameter, Values
from treegrowth.posterior.priors import Containment

FIRST_DIAMETER = Parameter("d0", "d₀", "diameter at the first visit", "cm")


def first_diameter(trees: Trees, level: Floats, rate: Floats) -> Floats:
    """Each tree's diameter in its first year, from its mean and its rate, and kept above zero."""
    return np.maximum(level - rate * (trees.mean_year - trees.first_year), level / 10)


class HeterogeneousLinear(Model):
    """A straight line for each tree, with a growth rate of its own."""

    name = "heterogeneous-linear"
    rank = 2
    title = "A rate for each tree"
    in_words = "straight lines with a growth rate for each tree"
    program = "heterogeneous_linear.stan"
    equation = r"d_i(t) = d_{0,i} + \beta_i\,(t - t_{0,i})"
    parameters = (FIRST_DIAMETER, Parameter("beta", "β", "growth rate", "cm/year"), SIGMA)
    priors = (Containment("d0", DIAMETER), Containment("beta", GROWTH_RATE, positive=False))

    @override
    def curve(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        beta = np.broadcast_to(values["beta"], values["d0"].shape)
        return curves.linear(year, values["d0"][:, tree], beta[:, tree], trees.first_year[tree])

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        return {"d0": first_diameter(trees, level, rate), "beta": rate}


class HomogeneousLinear(HeterogeneousLinear):
    """A straight line for each tree, all with the same growth rate."""

    name = "homogeneous-linear"
    rank = 1
    title = "One rate for all"
    in_words = "straight lines with one shared growth rate"
    program = "homogeneous_linear.stan"
    equation = r"d_i(t) = d_{0,i} + \beta\,(t - t_{0,i})"
    parameters = (FIRST_DIAMETER, Parameter("beta", "β", "growth rate", "cm/year", per=None), SIGMA)

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        return {"d0": first_diameter(trees, level, rate), "beta": np.median(rate)}


class Regression(HomogeneousLinear):
    """The first program that a learner reads. It takes a single tree and normal noise."""

    name = "regression"
    title = "One tree"
    in_words = "a straight line"
    program = "regression.stan"
    equation = r"d(t) = d_0 + \beta\,(t - t_0)"

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        return {"d0": first_diameter(trees, level, rate)[0], "beta": rate[0]}
