"""The sampler's checks, one by one. Each says what it found and how much that matters."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior, Target

ESS_PER_CHAIN, R_HAT_LIMIT, TAIL_LIMIT, ENERGY_LIMIT, ACCEPTANCE_SHARE = 100, 1.01, 0.25, 0.2, 0.9
# The limits above say when to warn. These say when a warning is more than chance, or more than a nuisance.
R_HAT_BY_CHANCE, R_HAT_GRAVE = 1.03, 1.05
STRAY_DIVERGENCE_SHARE, HEAVY_TAIL_SHARE = 0.002, 0.1


class Level(IntEnum):
    PASSED = 0
    CHANCE = 1
    """A limit is crossed no more than is to be expected among so many parameters."""
    NUISANCE = 2
    GRAVE = 3

    @property
    def word(self) -> str:
        return ("passed", "crossed, harmless", "warning", "failed")[self]


@dataclass(frozen=True)
class Check:
    name: str
    level: Level
    finding: str
    by_chain: tuple[str, ...]
    """A figure for each chain, with ⚠ where it crosses the limit. Empty for a check that pools the chains."""
    warns_when: str
    meaning: str
    remedy: str


def _by_chain(values: Floats, crossed: np.ndarray, form: str) -> tuple[str, ...]:
    return tuple(
        f"{value:{form}}" + ("\N{NO-BREAK SPACE}⚠" if bad else "") for value, bad in zip(values, crossed, strict=True)
    )


def _level(grave: object = False, nuisance: object = False, chance: object = False) -> Level:
    return Level.GRAVE if grave else Level.NUISANCE if nuisance else Level.CHANCE if chance else Level.PASSED


def divergences(posterior: Posterior[Target]) -> Check:
    counts = posterior.sampler["divergent"].sum(axis=1)
    total = int(counts.sum())
    return Check(
        "Divergent transitions",
        _level(grave=total > STRAY_DIVERGENCE_SHARE * posterior.size, nuisance=total),
        f"{total:,} of {posterior.size:,} transitions diverged",
        _by_chain(counts, counts > 0, ".0f"),
        "there are any",
        "The sampler met a bend too sharp for its steps and flew off. It may be missing that part of the posterior.",
        "For a few, raise the target acceptance. For many, find where they gather and change the model there.",
    )


def tree_depth(posterior: Posterior[Target], max_depth: int) -> Check:
    counts = (posterior.sampler["treedepth"] >= max_depth).sum(axis=1)
    return Check(
        "Trajectories at the depth limit",
        _level(nuisance=counts.any()),
        f"{counts.sum():,} of {posterior.size:,} trajectories reached the depth limit",
        _by_chain(counts, counts > 0, ".0f"),
        "there are any",
        "A trajectory was cut short before it had turned round. (Stan calls this tree depth; it has nothing "
        "to do with our trees.) That costs time, not accuracy.",
        "Live with it, raise the limit, or find parameters that trade off against each other less.",
    )


def energy(estimates: Estimates) -> Check:
    fraction = estimates.energy_fraction
    low = ~(fraction >= ENERGY_LIMIT)
    return Check(
        "E-FMI",
        _level(grave=low.any()),
        f"the lowest E-FMI is {fraction.min():.2f}",
        _by_chain(fraction, low, ".2f"),
        f"below {ENERGY_LIMIT}",
        "Whether the random pushes are strong enough to carry a chain between the peak and the outskirts.",
        "Look for a scale parameter that the data barely constrain; give it a firmer prior.",
    )


def acceptance(posterior: Posterior[Target], target: float) -> Check:
    mean = posterior.sampler["accept_stat"].mean(axis=1)
    low = mean < ACCEPTANCE_SHARE * target
    return Check(
        "Mean acceptance",
        _level(nuisance=low.any()),
        f"the lowest mean acceptance is {mean.min():.2f}, against a target of {target:g}",
        _by_chain(mean, low, ".2f"),
        f"below {ACCEPTANCE_SHARE * target:.2f}",
        "Whether the step size that warm-up settled on still suited the places that the chain went later.",
        "Lengthen the warm-up.",
    )


def stuck_chains(estimates: Estimates) -> Check:
    counts = (estimates.chain_range == 0).sum(axis=1)
    return Check(
        "Parameters that never move",
        _level(grave=counts.any()),
        f"{np.count_nonzero(counts)} of {len(counts)} chains are stuck",
        _by_chain(counts, counts > 0, ".0f"),
        "there are any",
        "A chain that stays on one value has explored nothing.",
        "Check that the priors allow the data, and lengthen the warm-up.",
    )


def chain_ess(posterior: Posterior[Target], estimates: Estimates) -> Check:
    ess = estimates.chain_ess
    lowest, where = ess.min(axis=1), posterior.target.describe(int(ess.min(axis=0).argmin()))
    return Check(
        "Smallest ESS within a chain",
        # The pooled ESS decides how much this matters.
        _level(chance=(lowest < ESS_PER_CHAIN).any()),
        f"one chain's ESS is {lowest.min():,.0f} for {where}",
        _by_chain(lowest, lowest < ESS_PER_CHAIN, ",.0f"),
        f"below {ESS_PER_CHAIN}",
        "Effective sample size. Neighbouring draws resemble each other; this is how many independent draws "
        "they are worth.",
        "Take more draws. If one parameter lags far behind the rest, ask why.",
    )


def pooled_ess(posterior: Posterior[Target], estimates: Estimates, kind: str) -> Check:
    ess, enough = (
        np.nan_to_num(estimates.ess_bulk if kind == "bulk" else estimates.ess_tail),
        ESS_PER_CHAIN * len(posterior.draws),
    )
    purpose = {"bulk": "means and medians", "tail": "the ends of intervals"}[kind]
    return Check(
        f"Smallest {kind} ESS",
        _level(grave=ess.min() < max(enough / 4, 50), nuisance=ess.min() < enough),
        f"the {kind} ESS of {posterior.target.describe(int(ess.argmin()))} is {ess.min():,.0f}",
        (),
        f"below {enough}",
        f"How many independent draws all the chains together are worth, for {purpose}.",
        "Take more draws. If one parameter lags far behind the rest, ask why.",
    )


def r_hat(posterior: Posterior[Target], estimates: Estimates) -> Check:
    values = np.nan_to_num(estimates.r_hat, nan=np.inf)
    worst, over = values.max(), int((values > R_HAT_LIMIT).sum())
    return Check(
        "R-hat",
        _level(worst > R_HAT_GRAVE, worst > R_HAT_BY_CHANCE, over),
        f"R-hat reaches {worst:.3f} for {posterior.target.describe(int(values.argmax()))}"
        + (f", and is above {R_HAT_LIMIT} for {over} of {len(values):,} parameters" if over > 0 else ""),
        (),
        f"above {R_HAT_LIMIT}",
        "Whether chains from different starts, and the two halves of each, agree. It is 1 when they do.",
        "Run longer. If the chains still disagree, they have found different explanations of the data.",
    )


def typical_tail_shape(estimates: Estimates) -> Floats:
    """Each column's heavier tail, in its median chain: a single chain's estimate is noisy."""
    sides = np.nan_to_num([estimates.left_tail, estimates.right_tail])
    return np.median(sides, axis=1).max(axis=0)


def tail_shape(estimates: Estimates, side: str) -> Check:
    shape = np.nan_to_num(estimates.left_tail if side == "left" else estimates.right_tail)
    heavy, columns = int((np.median(shape, axis=0) > TAIL_LIMIT).sum()), shape.shape[1]
    largest = shape.max(axis=1)
    return Check(
        f"Largest {side}-tail shape ξ̂",
        _level(nuisance=heavy > max(1, HEAVY_TAIL_SHARE * columns), chance=(largest > TAIL_LIMIT).any()),
        f"{heavy} of {columns:,} parameters have a heavy {side} tail in most chains",
        _by_chain(largest, largest > TAIL_LIMIT, ".2f"),
        f"above {TAIL_LIMIT}",
        "How heavy a tail is. With a heavy tail, a few far-flung draws sway the mean and the standard deviation.",
        "Quote medians and intervals, which do not mind, or rein in the tail with a prior.",
    )


def run_checks(
    posterior: Posterior[Target], estimates: Estimates, target_acceptance: float, max_depth: int
) -> tuple[Check, ...]:
    return (
        divergences(posterior),
        stuck_chains(estimates),
        r_hat(posterior, estimates),
        pooled_ess(posterior, estimates, "bulk"),
        pooled_ess(posterior, estimates, "tail"),
        chain_ess(posterior, estimates),
        energy(estimates),
        tree_depth(posterior, max_depth),
        acceptance(posterior, target_acceptance),
        tail_shape(estimates, "left"),
        tail_shape(estimates, "right"),
    )
