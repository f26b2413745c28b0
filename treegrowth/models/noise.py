"""How a reading scatters about the true diameter. `stan/parts/readings.stan` is the Stan twin."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from treegrowth.arrays import Floats, Numbers
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.posterior.priors import Containment, Hyperparameter, distribution

DEGREES_OF_FREEDOM = 4
RELATIVE_ERROR = Hyperparameter(
    "relative_error", "Largest plausible σ, as a share of the diameter", "cm/cm", 0.01, 0.001, 0.5
)


@dataclass(frozen=True)
class Noise:
    """Standard errors, scaled by sigma and added to the diameter or to its logarithm."""

    name: str
    title: str
    stan_code: int
    equation: str
    prior: Containment
    shape: tuple[Any, ...] = ("norm",)
    """The name of SciPy's distribution, and its arguments."""
    multiplicative: bool = False

    @property
    def standard(self) -> Any:
        """The distribution of an error when sigma is 1."""
        return distribution(*self.shape)

    def draw_standard(self, rng: np.random.Generator, size: tuple[int, ...]) -> Floats:
        """Errors for a sigma of 1."""
        return self.standard.rvs(size, random_state=rng)

    def read(self, diameter: Floats, sigma: Numbers, standard: Floats) -> Floats:
        """The reading of a tree of this diameter, given a standard error."""
        return diameter * np.exp(sigma * standard) if self.multiplicative else diameter + sigma * standard

    def standardise(self, reading: Floats, diameter: Floats, sigma: Numbers) -> Floats:
        """The standard error of a reading: the inverse of `read`."""
        return (np.log(reading / diameter) if self.multiplicative else reading - diameter) / sigma

    def log_density(self, reading: Floats, diameter: Floats, sigma: Numbers) -> Floats:
        """The log density of a reading, given the true diameter."""
        stretch = sigma * reading if self.multiplicative else sigma
        return self.standard.logpdf(self.standardise(reading, diameter, sigma)) - np.log(stretch)

    def sd_in_cm(self, sigma: Floats, diameters: Floats) -> Floats:
        """The standard deviation of a reading, over trees of these sizes: comparable across noise models."""
        return sigma * self.standard.std() * (np.sqrt(np.mean(diameters**2)) if self.multiplicative else 1)


NORMAL = Noise(
    name="normal",
    title="Normal",
    stan_code=1,
    equation=r"y_{it} \sim \text{normal}\big(d_i(t),\ \sigma\big)",
    prior=Containment("sigma", TAPE_ERROR),
)
STUDENT_T = Noise(
    name="student-t",
    title="Student-t",
    stan_code=2,
    equation=r"y_{it} \sim \text{Student-t}_4\big(d_i(t),\ \sigma\big)",
    prior=Containment("sigma", TAPE_ERROR),
    shape=("t", DEGREES_OF_FREEDOM),
)
LOG_NORMAL = Noise(
    name="log-normal",
    title="Log-normal",
    stan_code=3,
    equation=r"\log y_{it} \sim \text{normal}\big(\log d_i(t),\ \sigma\big)",
    prior=Containment("sigma", RELATIVE_ERROR),
    multiplicative=True,
)
NOISES = {noise.name: noise for noise in (NORMAL, STUDENT_T, LOG_NORMAL)}
