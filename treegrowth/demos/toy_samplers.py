"""Two samplers small enough to watch. Both measure steps in posterior standard deviations, as Stan does."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.demos.one_tree import LinePosterior

DIVERGENT_ENERGY_ERROR = 1000
"""Stan's own threshold."""
_START = np.array([-1.6, 0.9])


def _precision(target: LinePosterior) -> Floats:
    return np.linalg.inv(target.covariance / np.outer(target.sd, target.sd))


@dataclass(frozen=True)
class Walk:
    path: Floats
    """Where the walk stood after each proposal, the start included."""
    proposals: Floats
    chances: Floats
    accepted: Flags


def metropolis(target: LinePosterior, step_size: float, steps: int, seed: int = 4) -> Walk:
    """A longer walk with the same seed continues the shorter one."""
    rng, precision = np.random.default_rng(seed), _precision(target)
    path, proposals, chances, accepted = [_START], [], [], []
    for _ in range(steps):
        here = path[-1]
        there = here + step_size * rng.standard_normal(2)
        chance = np.exp(min(0, (here @ precision @ here - there @ precision @ there) / 2))
        accepted.append(rng.random() < chance)
        path.append(there if accepted[-1] else here)
        proposals.append(there)
        chances.append(chance)
    return Walk(
        target.mean + np.array(path) * target.sd,
        target.mean + np.array(proposals).reshape(-1, 2) * target.sd,
        np.array(chances),
        np.array(accepted, bool),
    )


@dataclass(frozen=True)
class Trajectory:
    path: Floats
    energy_error: Floats

    @property
    def diverged(self) -> bool:
        return bool(self.energy_error.max() > DIVERGENT_ENERGY_ERROR)

    @property
    def chance(self) -> float:
        return float(np.exp(min(0, -self.energy_error[-1])))


def hamiltonian(target: LinePosterior, step_size: float, steps: int, seed: int = 0) -> Trajectory:
    """Leapfrog steps after one random push. It stops, as Stan does, once it has diverged."""
    precision = _precision(target)
    position, momentum = _START, np.random.default_rng(seed).standard_normal(2)
    path, energy = [position], [(position @ precision @ position + momentum @ momentum) / 2]
    while len(path) <= steps and energy[-1] - energy[0] <= DIVERGENT_ENERGY_ERROR:
        momentum = momentum - step_size / 2 * precision @ position
        position = position + step_size * momentum
        momentum = momentum - step_size / 2 * precision @ position
        path.append(position)
        energy.append((position @ precision @ position + momentum @ momentum) / 2)
    return Trajectory(target.mean + np.array(path) * target.sd, np.array(energy) - energy[0])


def largest_stable_step(target: LinePosterior) -> float:
    """Twice the posterior's width in its narrowest direction."""
    return float(2 / np.sqrt(np.linalg.eigvalsh(_precision(target)).max()))
