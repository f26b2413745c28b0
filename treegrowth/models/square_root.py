"""Constant gain of wood: the squared diameter grows along a line."""

from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models import curves
from treegrowth.models.linear import FIRST_DIAMETER, first_diameter
from treegrowth.models.model import SIGMA, Model
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.parameters import Parameter, Values
from treegrowth.posterior.priors import Containment


class SquareRoot(Model):
    """Nobody has a feeling for cm²/year, so the prior is on the growth rate in the first year."""

    name = "square-root"
    rank = 3
    title = "Square root"
    in_words = "a square-root growth curve for each tree"
    program = "square_root.stan"
    equation = r"d_i(t) = \sqrt{d_{0,i}^2 + \beta_i\,(t - t_{0,i})}, \qquad \beta_i = 2\,d_{0,i}\,g_i"
    parameters = (
        FIRST_DIAMETER,
        Parameter("start_rate", "g", "growth rate at the first visit", "cm/year"),
        Parameter("beta", "β", "yearly gain in squared diameter", "cm²/year"),
        SIGMA,
    )
    priors = (Containment("d0", DIAMETER), Containment("start_rate", GROWTH_RATE))

    @override
    def curve(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        return curves.square_root(year, values["d0"][:, tree], values["beta"][:, tree], trees.first_year[tree])

    @override
    def derive(self, values: dict[str, Floats], trees: Trees, rng: np.random.Generator) -> dict[str, Floats]:
        return values | {"beta": 2 * values["d0"] * values["start_rate"]}

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        return self.derive({"d0": first_diameter(trees, level, rate), "start_rate": rate}, trees, rng)
