"""The state-space model, run forwards."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats, Ints, Numbers
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.posterior.priors import PriorValues
from treegrowth.rings.state_space import BETA_0, LOGISTIC_SCALE, TREE_SD

REAL_RINGS_MM = (0.01, 30)
VERY_WIDE = 1000


@dataclass(frozen=True)
class Scales:
    """The parameters of the state-space model that all trees share."""

    beta_0: float
    tree_sd: float
    year_sd: float
    sigma_process: Numbers
    """One for all, or one a species."""
    sigma_ring: float
    sigma_diameter: float
    log_tape_factor: float = 0
    """At zero, a typical tree grows as much by tape as by its rings; at 0.13, it grows 14% more."""
    factor_sd: float = 0


def effects(scales: Scales, species: Ints, years: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """The year effects, as species by years; and simulated growth in mm, as trees by years."""
    kinds = species.max() + 1
    tree_effect = scales.beta_0 + scales.tree_sd * rng.standard_normal((len(species), 1))
    year_effect = scales.year_sd * rng.standard_normal((kinds, years))
    process = np.broadcast_to(scales.sigma_process, kinds)[species, None] * rng.standard_normal((len(species), years))
    return year_effect, np.exp(tree_effect + year_effect[species] + process)


def increments(scales: Scales, species: Ints, years: int, rng: np.random.Generator) -> Floats:
    """That growth alone. With one seed, changing a scale changes nothing else."""
    return effects(scales, species, years, rng)[1]


def tape_factors(scales: Scales, trees: int, rng: np.random.Generator) -> Floats:
    """Each tree's lasting growth by tape as a multiple of its growth by rings, as a column."""
    # From a stream of their own, so that a seed grows the same rings whether or not factors are drawn.
    return np.exp(scales.log_tape_factor + scales.factor_sd * rng.spawn(1)[0].standard_normal((trees, 1)))


def diameters(start: Numbers, increment: Floats, factors: Numbers = 1) -> Floats:
    """The diameter in cm at the end of each year, from the first one, the increments and the tape factors."""
    return start + np.cumsum(CM_PER_MM_OF_RADIUS * factors * increment, axis=-1)


def core(scales: Scales, increment: Floats, rng: np.random.Generator) -> Floats:
    """The ring widths that one core would show of these increments."""
    return increment * np.exp(scales.sigma_ring * rng.standard_normal(increment.shape))


def tape_errors(shape: tuple[int, ...], rng: np.random.Generator, published: bool = False) -> Floats:
    """Errors in log diameter, in units of `sigma_diameter`."""
    return rng.standard_t(3, shape) if published else rng.logistic(0, LOGISTIC_SCALE, shape)


def tape(scales: Scales, diameter: Floats, rng: np.random.Generator) -> Floats:
    """What a tape would read of these diameters."""
    return diameter * np.exp(scales.sigma_diameter * tape_errors(diameter.shape, rng))


def prior_ring_widths(prior_values: PriorValues | None, count: int) -> Floats:
    """Draws of log₁₀ of a tree's typical ring in mm, under these priors or, given None, very wide ones."""
    rng, size = np.random.default_rng(0), (count,)
    if prior_values is None:
        beta_0, tree_sd = rng.normal(0, VERY_WIDE, size), rng.uniform(0, VERY_WIDE, size)
        return rng.normal(beta_0, tree_sd) / np.log(10)
    return rng.normal(BETA_0.draw(prior_values, size, rng), TREE_SD.draw(prior_values, size, rng)) / np.log(10)


def realistic_shares(prior_values: PriorValues | None, count: int) -> Floats:
    """The shares of such trees whose typical ring is too thin for a real tree, realistic, and too wide."""
    return (
        np.bincount(np.digitize(prior_ring_widths(prior_values, count), np.log10(REAL_RINGS_MM)), minlength=3) / count
    )
