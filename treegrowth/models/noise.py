"""How a reading scatters about the true diameter. `stan/parts/readings.stan` is the Stan twin."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats, Numbers
from treegrowth.posterior.priors import TAPE_ERROR, Containment, Hyperparameter, normal_log_density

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
    draw_standard: Callable[[np.random.Generator, tuple[int, ...]], Floats]
    standard_log_density: Callable[[Floats], Floats]
    standard_sd: float = 1.0
    multiplicative: bool = False

    def read(self, diameter: Floats, sigma: Numbers, standard: Floats) -> Floats:
        """The reading of a tree of this diameter, given a standard error."""
        return diameter * np.exp(sigma * standard) if self.multiplicative else diameter + sigma * standard

    def standardise(self, reading: Floats, diameter: Floats, sigma: Numbers) -> Floats:
        return (np.log(reading / diameter) if self.multiplicative else reading - diameter) / sigma

    def log_density(self, reading: Floats, diameter: Floats, sigma: Numbers) -> Floats:
        stretch = sigma * reading if self.multiplicative else sigma
        return self.standard_log_density(self.standardise(reading, diameter, sigma)) - np.log(stretch)

    def sd_in_cm(self, sigma: Floats, diameters: Floats) -> Floats:
        """The standard deviation of a reading, over trees of these sizes: comparable across noise models."""
        return sigma * self.standard_sd * (np.sqrt(np.mean(diameters**2)) if self.multiplicative else 1)


def _draw_normal(rng: np.random.Generator, size: tuple[int, ...]) -> Floats:
    return rng.standard_normal(size)


def _normal(z: Floats) -> Floats:
    return normal_log_density(z, 0, 1)


def _draw_student(rng: np.random.Generator, size: tuple[int, ...]) -> Floats:
    return rng.standard_t(DEGREES_OF_FREEDOM, size)


def _student(z: Floats) -> Floats:
    nu = DEGREES_OF_FREEDOM
    constant = math.lgamma((nu + 1) / 2) - math.lgamma(nu / 2) - math.log(nu * math.pi) / 2
    return constant - (nu + 1) / 2 * np.log1p(z**2 / nu)


NORMAL = Noise(
    name="normal",
    title="Normal",
    stan_code=1,
    equation=r"y_{it} \sim \text{normal}\big(d_i(t),\ \sigma\big)",
    prior=Containment("sigma", TAPE_ERROR),
    draw_standard=_draw_normal,
    standard_log_density=_normal,
)
STUDENT_T = Noise(
    name="student-t",
    title="Student-t",
    stan_code=2,
    equation=r"y_{it} \sim \text{Student-t}_4\big(d_i(t),\ \sigma\big)",
    prior=Containment("sigma", TAPE_ERROR),
    draw_standard=_draw_student,
    standard_log_density=_student,
    standard_sd=math.sqrt(DEGREES_OF_FREEDOM / (DEGREES_OF_FREEDOM - 2)),
)
LOG_NORMAL = Noise(
    name="log-normal",
    title="Log-normal",
    stan_code=3,
    equation=r"\log y_{it} \sim \text{normal}\big(\log d_i(t),\ \sigma\big)",
    prior=Containment("sigma", RELATIVE_ERROR),
    draw_standard=_draw_normal,
    standard_log_density=_normal,
    multiplicative=True,
)
NOISES = {noise.name: noise for noise in (NORMAL, STUDENT_T, LOG_NORMAL)}
