"""A growth curve, fitted to repeat diameters."""

from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models.model import Model
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.posterior.estimators import Loo, blocks_for_workers, joined, leave_one_out
from treegrowth.posterior.parameters import Values
from treegrowth.posterior.priors import Prior, PriorValues
from treegrowth.posterior.target import ModelTarget, OnWorkers, Posterior

MOST_LOG_DENSITIES = 4_000_000


@dataclass(eq=False)
class CurveTarget(ModelTarget):
    """Gives each tree a curve and each reading a density, which is all that the checks of a model need."""

    model: Model
    trees: Trees
    noise: Noise = NORMAL
    prior_values: PriorValues = field(default_factory=dict)
    results_type = Loo

    @property
    @override
    def priors(self) -> tuple[Prior, ...]:
        return self.model.all_priors(self.noise)

    @override
    def stan_data(self) -> dict[str, Any]:
        return self.model.stan_data(self.trees, self.prior_values, self.noise)

    @override
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return self.model.start(self.trees, self.noise, rng)

    @override
    def observed(self) -> dict[str, dict[str, Any]]:
        return self.trees.observed

    def curve(self, values: Values, tree: Ints, year: Floats) -> Floats:
        """The curve of `tree[n]` in `year[n]`, as an array of draws by n."""
        return self.model.curve(values, self.trees, tree, year)

    def log_likelihood(self, values: Values) -> Floats:
        """The log density of each reading, as an array of draws by readings."""
        trees = self.trees
        return self.noise.log_density(trees.diameter, self.curve(values, trees.tree, trees.year), values["sigma"])

    def results(self, posterior: Posterior, on_workers: OnWorkers) -> Loo:
        """PSIS-LOO of each reading. A large stand uses fewer draws, evenly spaced."""
        values = posterior.values(posterior.spaced(max(MOST_LOG_DENSITIES // len(self.trees.year), 400)))
        calls = [(block,) for block in blocks_for_workers(self.log_likelihood(values).T, axis=0)]
        return Loo(**joined(np.concatenate, on_workers(leave_one_out, calls)))


CurvePosterior: TypeAlias = Posterior[CurveTarget]


def fitted_diameters(posterior: CurvePosterior, tree: Ints, year: Floats, which: Ints | slice = slice(None)) -> Floats:
    """Draws by n of the diameter of `tree[n]` in `year[n]`. It stops at zero, where there is no trunk to measure."""
    return np.maximum(posterior.target.curve(posterior.values(which), tree, year), 0)
