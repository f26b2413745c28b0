"""The offset Gompertz curve, in the coordinates whose failure is the lesson."""

from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models import curves
from treegrowth.models.model import SIGMA, Model
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE, HALF_TIME, TOTAL_GROWTH
from treegrowth.posterior.parameters import Parameter, Values
from treegrowth.posterior.priors import Containment, Prior


class Gompertz(Model):
    """An S-shaped curve for each tree, from one plateau to another."""

    name = "gompertz"
    rank = 4
    title = "Gompertz"
    in_words = "tree-specific Gompertz curves"
    program = "gompertz.stan"
    equation = (
        r"d_i(t) = d_{0,i} + \delta d_i \exp\!\Big(\!-\ln 2\, "
        r"\exp\!\big(\!-\tfrac{2}{\ln 2}\tfrac{\beta_i}{\delta d_i}(t - t_\text{ref} - \Delta\tau_i)\big)\Big)"
    )
    parameters: tuple[Parameter, ...] = (
        Parameter("d0", "d₀", "diameter before the rise", "cm"),
        Parameter("delta_d", "δd", "total rise in diameter", "cm"),
        Parameter("beta", "β", "growth rate half-way up", "cm/year"),
        Parameter("delta_t_half", "Δτ", "time half-way up, from the middle of the study", "years"),
        SIGMA,
    )
    priors: tuple[Prior, ...] = (
        Containment("d0", DIAMETER),
        Containment("delta_d", TOTAL_GROWTH),
        Containment("beta", GROWTH_RATE),
        Containment("delta_t_half", HALF_TIME, positive=False),
    )

    @override
    def design(self, trees: Trees) -> dict[str, Any]:
        return {"year": trees.year - trees.reference_year}

    @override
    def curve(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        per_tree = (values[name][:, tree] for name in ("d0", "delta_d", "beta", "delta_t_half"))
        return curves.offset_gompertz(year - trees.reference_year, *per_tree)

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        delta_d = np.minimum(rate * rng.uniform(40, 70, len(trees)), 1.6 * level)
        return {
            "d0": level - delta_d / 2,
            "delta_d": delta_d,
            "beta": rate,
            "delta_t_half": trees.mean_year - trees.reference_year + rng.uniform(-5, 5, len(trees)),
        }
