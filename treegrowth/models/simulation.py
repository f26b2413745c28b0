"""Stands whose truth is known, because a model made them."""

from dataclasses import dataclass, replace

import numpy as np
from pydantic import Field

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees
from treegrowth.models.model import Model
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.practice import CENSUSES, REFERENCE_YEAR
from treegrowth.posterior.parameters import Values
from treegrowth.posterior.priors import PriorValues
from treegrowth.refusal import Validated
from treegrowth.words import first_few

SIMULATED = "simulated"
"""The name of the data of a fit to a `Recipe`."""
STALLED_VISITS, STALLED_RATE = 4, 0.003


class Recipe(Validated):
    """How to simulate a stand."""

    trees: int = Field(default=12, ge=2, le=10_000)
    rate: float = Field(default=0.3, gt=0)
    """Median growth rate, cm/year."""
    spread: float = Field(default=0.3, ge=0)
    """Of the growth rates, in logs."""
    sigma: float = Field(default=0.15, gt=0)
    visits: int = Field(default=len(CENSUSES), ge=2, le=len(CENSUSES))
    stalled: bool = False
    """Whether one tree, at a random position, has a short record that barely grows."""
    seed: int = 1
    dropped: tuple[str, ...] = ()

    def in_words(self) -> list[str]:
        """What sets this stand apart, for a fit's label."""
        planted = ["one tree that barely grows"] if self.stalled else []
        without = [f"without {first_few(self.dropped)}"] if self.dropped else []
        sizes = f"stand {self.seed}", f"{self.trees} trees", f"{self.visits} visits"
        return [*sizes, f"rate {self.rate:g}", f"spread {self.spread:g}", f"σ {self.sigma:g}", *planted, *without]


@dataclass(frozen=True, eq=False)
class Simulation:
    """Simulated readings, with the model and the parameters that made them."""

    model: Model
    trees: Trees
    truth: Values
    """A single draw."""
    stalled: int | None = None

    def true_columns(self) -> Floats:
        """The truth, in the order of a posterior's columns."""
        return np.concatenate([self.truth[parameter.name][0] for parameter in self.model.parameters])

    def true_diameters(self, tree_id: str, years: Floats) -> Floats:
        """One tree's true curve in these years."""
        tree = np.full(len(years), self.trees.ids.index(tree_id))
        return self.model.diameters(self.truth, self.trees, tree, years)[0]


def _measure(model: Model, design: Trees, truth: Values, noise: Noise, rng: np.random.Generator) -> Trees:
    true = model.curve(truth, design, design.tree, design.year)[0]
    return replace(design, diameter=noise.read(true, truth["sigma"][0], noise.draw_standard(rng, true.shape)))


def from_prior(model: Model, design: Trees, prior_values: PriorValues, seed: int) -> Simulation:
    """New readings at the visits of `design`. Nothing is rejected, not even a negative diameter."""
    rng = np.random.default_rng(seed)
    truth = model.draw_prior(design, prior_values, NORMAL, 1, rng)
    return Simulation(model, _measure(model, design, truth, NORMAL, rng), truth)


def rates_can_differ(model: Model) -> bool:
    """Whether the model gives each tree a growth rate of its own, as `spread` and `stalled` need."""
    return model.parameter("beta").per == "tree"


def from_recipe(model: Model, recipe: Recipe) -> Simulation:
    """Simulate a stand. Its trees do not depend on the noise or on `stalled`, so one thing changes at a time."""
    rng, count = np.random.default_rng(recipe.seed), recipe.trees
    level = rng.lognormal(np.log(30), 0.35, count)
    rate = rng.lognormal(np.log(recipe.rate), recipe.spread, count)
    position = int(rng.integers(count))
    years = [CENSUSES[np.round(np.linspace(0, len(CENSUSES) - 1, recipe.visits)).astype(int)]] * count
    stalled = position if recipe.stalled and rates_can_differ(model) else None
    if stalled is not None:
        rate[position], years[position] = STALLED_RATE, CENSUSES[:STALLED_VISITS]
    design = Trees(
        ids=tuple(f"LAB-{number:02d}" for number in range(1, count + 1)),
        numbers=tuple(range(1, count + 1)),
        species=tuple(("ABAM", "TSHE")[tree % 2] for tree in range(count)),
        tree=np.repeat(np.arange(count), [len(visits) for visits in years]),
        year=np.concatenate(years).astype(float),
        diameter=np.zeros(sum(map(len, years))),
        reference_year=REFERENCE_YEAR,
    )
    values = model.typical(design, level, rate, rng) | {"sigma": recipe.sigma}
    truth = {name: np.reshape(value, (1, -1)) for name, value in values.items()}
    return Simulation(model, _measure(model, design, truth, NORMAL, rng), truth, stalled)
