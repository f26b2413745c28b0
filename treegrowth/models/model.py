"""What every growth model provides. A new model is one subclass and one Stan program."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models.least_squares import fit_lines
from treegrowth.models.noise import Noise
from treegrowth.posterior.parameters import Parameter, Values
from treegrowth.posterior.priors import Prior, PriorValues

SIGMA = Parameter("sigma", "σ", "typical size of the noise", "cm", per=None)


class Model(ABC):
    """A growth curve for each tree, with priors on its parameters."""

    name: str
    title: str
    in_words: str = "a growth curve for each tree"
    """What is fitted, as a paper would say it."""
    rank: int = 99
    """Its place in lists of models."""
    program: str
    """The file in `stan/`."""
    equation: str
    parameters: tuple[Parameter, ...]
    priors: tuple[Prior, ...]
    """All but sigma's, which belongs to the noise."""
    sampler: Mapping[str, Any] = {}
    """Where the model's sampler settings differ from the lesson's."""

    @abstractmethod
    def curve(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        """The diameter of `tree[n]` in `year[n]`, as an array of draws by n."""

    @abstractmethod
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        """Parameters, sigma aside, of trees of about this mean diameter and positive growth rate."""

    def design(self, trees: Trees) -> dict[str, Any]:
        """The Stan data that is particular to this model."""
        return {"years_since_first": trees.year - trees.first_year[trees.tree]}

    def rough_variances(self, trees: Trees) -> dict[str, Any]:
        """A first guess at the variances of Stan's unconstrained parameters, by name. It may be empty."""
        return {}

    def derive(self, values: dict[str, Floats], trees: Trees, rng: np.random.Generator) -> dict[str, Floats]:
        """Complete a draw of the parameters that have a prior with those that follow from them."""
        return values

    def all_priors(self, noise: Noise) -> tuple[Prior, ...]:
        """The model's priors and the noise's."""
        return (*self.priors, noise.prior)

    def parameter(self, name: str) -> Parameter:
        """One of the parameters, by name."""
        return next(parameter for parameter in self.parameters if parameter.name == name)

    def stan_data(self, trees: Trees, prior_values: PriorValues, noise: Noise) -> dict[str, Any]:
        """What the program's data block takes: the readings, the design and the priors."""
        data = {
            "N": len(trees.year),
            "N_trees": len(trees),
            "tree": trees.tree + 1,
            "diameter": trees.diameter,
            "noise": noise.stan_code,
            **self.design(trees),
        }
        for prior in self.all_priors(noise):
            data |= prior.stan_data(prior_values)
        return data

    def start(self, trees: Trees, noise: Noise, rng: np.random.Generator) -> dict[str, Any]:
        """Starting values near the data, but scattered more widely than the posterior so that R-hat can tell."""
        lines = fit_lines(trees)
        level = np.maximum(lines.level + lines.scatter * rng.normal(0, 2, len(trees)), 0.1)
        rate = np.maximum(lines.slope, 0.02) * rng.uniform(0.6, 1.6, len(trees))
        sigma = lines.scatter * rng.uniform(0.7, 2.5) / (level.mean() if noise.multiplicative else 1)
        if noise.multiplicative:
            # No starting curve may reach zero within its record.
            rate = np.minimum(rate, 0.5 * level / (trees.year[trees.last] - trees.first_year + 1))
        return self.typical(trees, level, rate, rng) | {"sigma": sigma}

    def draw_prior(
        self, trees: Trees, prior_values: PriorValues, noise: Noise, draws: int, rng: np.random.Generator
    ) -> dict[str, Floats]:
        """Draws of every parameter from the priors alone."""
        values = {}
        for prior in self.all_priors(noise):
            per = self.parameter(prior.parameter).per
            values[prior.parameter] = prior.draw(prior_values, (draws, len(trees.names(per)) if per else 1), rng)
        return self.derive(values, trees, rng)

    def diameters(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        """The curve, stopped at zero: before or after that there is no trunk to measure."""
        return np.maximum(self.curve(values, trees, tree, year), 0)
