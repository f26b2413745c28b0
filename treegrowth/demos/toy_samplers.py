"""A little Hamiltonian Monte Carlo, and posteriors of two parameters on which to watch it succeed and fail."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from statistics import NormalDist
from typing import TypeAlias

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.posterior.estimators import describe_pooled

DIVERGENT_ENERGY_ERROR = 1000
"""Stan's own threshold."""
WARM_UP, DRAWS = 100, 500
FUNNEL_SD, NECK = 3.0, -5.0
"""The standard deviation of the funnel's upright parameter, and the value below which the neck is very narrow."""
NECK_PROBABILITY = NormalDist(0, FUNNEL_SD).cdf(NECK)
FUNNEL_STEPS, HEALTHY_STEP, TINY_STEP = 9, 0.2, 0.03
_CORNERS = np.array([[-4.0, -3.0], [4.0, 3.0], [-3.0, 4.5], [3.0, -4.5]])

Surface: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""For rows of points: minus the log density, and its gradient."""


def round_hill(points: Floats) -> tuple[Floats, Floats]:
    """Two standard normals. `LinePosterior.at` turns them into any tree's d0 and beta."""
    return (points**2).sum(axis=1) / 2, points


def two_hills(points: Floats) -> tuple[Floats, Floats]:
    """Two such hills, too far apart for a chain to cross from one to the other."""
    return round_hill(points - np.sign(points) * [0, 6])


def funnel(points: Floats) -> tuple[Floats, Floats]:
    """Neal's funnel: v ~ normal(0, 3) and x ~ normal(0, exp(v / 2))."""
    x, v = points.T
    pull = x * np.exp(-v)
    height = ((v / FUNNEL_SD) ** 2 + x * pull + v) / 2
    return height, np.array([pull, v / FUNNEL_SD**2 + (1 - x * pull) / 2]).T


def funnel_contour(radius: float) -> Floats:
    """Points of the funnel whose density is that of a normal distribution `radius` standard deviations out."""
    angle = np.linspace(0, 2 * np.pi, 161)
    v = FUNNEL_SD * radius * np.sin(angle) - FUNNEL_SD**2 / 2
    return np.column_stack([radius * np.cos(angle) * np.exp(v / 2), v])


@dataclass(frozen=True, eq=False)
class Run:
    """Several chains. Each array is chains by moves, warm-up included."""

    paths: Floats
    """Then by steps, the start included, and by parameter."""
    energy_errors: Floats
    """Then by steps."""
    ends: Floats
    """Then by parameter. A move that is refused or diverges ends where it began."""

    @property
    def draws(self) -> Floats:
        """The ends of the moves after warm-up."""
        return self.ends[:, WARM_UP:]

    @property
    def size(self) -> int:
        """The number of draws in all chains together."""
        return self.divergent.size

    @cached_property
    def divergent(self) -> Flags:
        """Which moves after warm-up diverged."""
        return self.energy_errors[:, WARM_UP:].max(axis=2) > DIVERGENT_ENERGY_ERROR

    @property
    def failures(self) -> Floats:
        """For each divergent move, the last point of its path that was still accurate."""
        paths, errors = self.paths[:, WARM_UP:][self.divergent], self.energy_errors[:, WARM_UP:][self.divergent]
        return paths[np.arange(len(paths)), (errors > 2).argmax(axis=1) - 1]

    @property
    def failed_path(self) -> Floats:
        """The steps of the first divergent move, up to where it diverged. Empty if there is none."""
        errors = self.energy_errors[:, WARM_UP:][self.divergent][:1]
        before = np.arange(errors.shape[1]) <= (errors > DIVERGENT_ENERGY_ERROR).argmax(axis=1)[:, None]
        return self.paths[:, WARM_UP:][self.divergent][:1][before]

    @property
    def share_in_neck(self) -> float:
        """The share of draws below `NECK`."""
        return float((self.draws[..., 1] < NECK).mean())

    @cached_property
    def ess_and_r_hat(self) -> tuple[float, float]:
        """Those of the second parameter, by the estimators that real fits use."""
        estimates = describe_pooled(self.draws[..., 1:], self.divergent.ravel())
        return float(estimates["ess_bulk"][0]), float(estimates["r_hat"][0])


def hamiltonian(surface: Surface, starts: Floats, step_size: float, steps: int, moves: int, seed: int = 1) -> Run:
    """One chain from each start. A move is a random push, some leapfrog steps, and a Metropolis test."""
    rng, here = np.random.default_rng(seed), starts
    paths, energies = np.empty((len(starts), moves, steps + 1, 2)), np.empty((len(starts), moves, steps + 1))
    ends = np.empty((len(starts), moves, 2))
    # A divergent path overflows.
    with np.errstate(all="ignore"):
        for move in range(moves):
            position, momentum = here, rng.standard_normal(here.shape)
            height, slope = surface(position)
            for step in range(steps + 1):
                if step:
                    momentum = momentum - step_size / 2 * slope
                    position = position + step_size * momentum
                    height, slope = surface(position)
                    momentum = momentum - step_size / 2 * slope
                paths[:, move, step], energies[:, move, step] = position, height + (momentum**2).sum(axis=1) / 2
            error = energies[:, move] - energies[:, move, :1]
            accepted = (error[:, -1] < rng.exponential(size=len(here))) & (error.max(axis=1) <= DIVERGENT_ENERGY_ERROR)
            here = ends[:, move] = np.where(accepted[:, None], position, here)
        return Run(paths, np.nan_to_num(energies - energies[..., :1], nan=np.inf), ends)


@lru_cache
def on_round_hill(step_size: float) -> Run:
    """Four chains that start far out. If their steps are tiny, they crawl."""
    return hamiltonian(round_hill, _CORNERS, step_size, 5, WARM_UP + DRAWS)


@lru_cache
def on_two_hills() -> Run:
    """Three chains find one hill, and the fourth finds the other."""
    return hamiltonian(two_hills, np.array([[0.0, -5], [1, -7], [0, 6], [-1, -6]]), HEALTHY_STEP, 5, WARM_UP + DRAWS)


@lru_cache
def on_funnel(steps: int, seed: int) -> Run:
    """Four chains in the funnel. Every move lasts equally long, so more steps are smaller steps."""
    return hamiltonian(funnel, _CORNERS / 4, 3 / steps, steps, WARM_UP + DRAWS, seed)
