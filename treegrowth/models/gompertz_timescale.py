"""The Gompertz model with a prior on its time scale, sampled by each tree's mean diameter."""

from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees
from treegrowth.models import curves
from treegrowth.models.gompertz import Gompertz
from treegrowth.models.model import SIGMA
from treegrowth.models.shared_priors import DIAMETER, HALF_TIME, TOTAL_GROWTH
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import Containment, Hyperparameter, LogNormal

TIME_SCALE = LogNormal(
    "time_scale",
    Hyperparameter("time_scale_median", "Typical time scale of the rise", "years", 20, 2, 200),
    Hyperparameter("time_scale_width", "Width of the prior for the time scale, on a log scale", "", 0.3, 0.05, 1.5),
)


class GompertzTimescale(Gompertz):
    """A Gompertz curve with a prior on how long growth takes. d0 may be negative: a wall would undo the shift."""

    name = "gompertz-timescale"
    rank = 5
    title = "Gompertz with a time scale"
    in_words = "gradual Gompertz curves"
    program = "gompertz_timescale.stan"
    equation = (
        r"d_i(t) = d_{0,i} + \delta d_i \exp\!\big(\!-\ln 2\; e^{-(t - t_\text{ref} - \Delta\tau_i)/s_i}\big),"
        r"\qquad \beta_i = \tfrac{\ln 2}{2}\,\delta d_i / s_i"
    )
    parameters = (*Gompertz.parameters[:-1], Parameter("time_scale", "s", "time scale of the rise", "years"), SIGMA)
    priors = (
        Containment("d0", DIAMETER, positive=False),
        Containment("delta_d", TOTAL_GROWTH),
        TIME_SCALE,
        Containment("delta_t_half", HALF_TIME, positive=False),
    )
    sampler = {"warmup": 500, "draws": 1000}

    @override
    def design(self, trees: Trees) -> dict[str, Any]:
        return super().design(trees) | {"first": np.append(trees.first, len(trees.year)) + 1}

    @override
    def derive(self, values: dict[str, Floats], trees: Trees, rng: np.random.Generator) -> dict[str, Floats]:
        return values | {"beta": np.asarray(curves.gompertz_slope(values["delta_d"], 1 / values["time_scale"]))}

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        values = super().typical(trees, level, rate, rng)
        return values | {"level": level, "time_scale": 1 / curves.gompertz_rate(values["delta_d"], rate)}
