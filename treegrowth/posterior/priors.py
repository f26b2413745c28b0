"""Priors, each stated by numbers that a forester can judge."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.refusal import Refusal

# A half-normal of scale bound / 2.57 has 99% below the bound; a normal of bound / 2.32 has 1% in each tail.
HALF_NORMAL_REACH, NORMAL_REACH = 2.57, 2.32

PriorValues: TypeAlias = Mapping[str, float]
"""The hyperparameters that a learner has changed, by name. The others stand at the lesson's values."""


@dataclass(frozen=True)
class Hyperparameter:
    """A number that sets a prior, with the lesson's value and the limits within which it may be changed."""

    name: str
    label: str
    unit: str
    default: float
    low: float
    high: float

    def value(self, prior_values: PriorValues) -> float:
        """The learner's value, or else the lesson's. One outside the limits is refused."""
        value = float(prior_values.get(self.name, self.default))
        if not self.low <= value <= self.high:
            raise Refusal(f"“{self.label}” must lie between {self.low:g} and {self.high:g}, not {value:g}.")
        return value


@lru_cache(maxsize=500)
def distribution(name: str, *shape: float, **place: float) -> Any:
    """One of SciPy's. They are imported on demand, since reading a cached fit needs none."""
    from scipy import stats

    return getattr(stats, name)(*shape, **place)


@dataclass(frozen=True)
class Containment:
    """A normal about zero, or its positive half, that keeps nearly all its mass within a bound."""

    parameter: str
    bound: Hyperparameter
    positive: bool = True

    @property
    def hyperparameters(self) -> tuple[Hyperparameter, ...]:
        """The numbers that set this prior."""
        return (self.bound,)

    def scale(self, prior_values: PriorValues) -> float:
        """The scale of the normal that has this bound."""
        return self.bound.value(prior_values) / (HALF_NORMAL_REACH if self.positive else NORMAL_REACH)

    def stan_data(self, prior_values: PriorValues) -> dict[str, float]:
        """The prior as the program's data block takes it."""
        return {f"{self.parameter}_scale": self.scale(prior_values)}

    def draw(self, prior_values: PriorValues, size: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Random values from the prior."""
        draws = rng.normal(0, self.scale(prior_values), size)
        return np.abs(draws) if self.positive else draws

    def density(self, prior_values: PriorValues, x: Floats) -> Floats:
        """The probability density at `x`."""
        return distribution("halfnorm" if self.positive else "norm", scale=self.scale(prior_values)).pdf(x)

    def describe(self, prior_values: PriorValues) -> str:
        """The prior in words, such as “99% below 150 cm”."""
        bound = f"{self.bound.value(prior_values):g} {self.bound.unit}"
        return f"99% below {bound}" if self.positive else f"98% within ±{bound}"


@dataclass(frozen=True)
class LogNormal:
    """A prior on a positive parameter, set by its median and its standard deviation in logs."""

    parameter: str
    median: Hyperparameter
    width: Hyperparameter

    @property
    def hyperparameters(self) -> tuple[Hyperparameter, ...]:
        """The numbers that set this prior."""
        return (self.median, self.width)

    def stan_data(self, prior_values: PriorValues) -> dict[str, float]:
        """The prior as the program's data block takes it."""
        return {hyperparameter.name: hyperparameter.value(prior_values) for hyperparameter in self.hyperparameters}

    def draw(self, prior_values: PriorValues, size: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """Random values from the prior."""
        return rng.lognormal(np.log(self.median.value(prior_values)), self.width.value(prior_values), size)

    def density(self, prior_values: PriorValues, x: Floats) -> Floats:
        """The probability density at `x`."""
        return distribution("lognorm", self.width.value(prior_values), scale=self.median.value(prior_values)).pdf(x)

    def describe(self, prior_values: PriorValues) -> str:
        """The prior in words, such as “95% between 11 and 36 years”."""
        return f"95% {self.usual_range(prior_values)}"

    def usual(self, prior_values: PriorValues) -> Floats:
        """The ends of the range that holds 95% of the prior."""
        return self.median.value(prior_values) * np.exp(np.array([-1.96, 1.96]) * self.width.value(prior_values))

    def usual_range(self, prior_values: PriorValues) -> str:
        """The range that holds 95% of the prior, in words."""
        low, high = self.usual(prior_values)
        digits = 0 if low > 3 else 2
        return f"between {low:.{digits}f} and {high:.{digits}f} {self.median.unit}"


Prior: TypeAlias = Containment | LogNormal
