"""The sampler's checks, one by one. Each says what it found and how much that matters."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior, Target
from treegrowth.words import count

ESS_PER_CHAIN, R_HAT_LIMIT, TAIL_LIMIT, ENERGY_LIMIT, ACCEPTANCE_SHARE = 100, 1.01, 0.25, 0.2, 0.9
# The limits above say when to warn. These say when a warning is more than chance, or more than a nuisance.
R_HAT_BY_CHANCE, R_HAT_GRAVE = 1.03, 1.05
STRAY_DIVERGENCE_SHARE, HEAVY_TAIL_SHARE = 0.002, 0.1
DIVERGENCES, R_HAT, BULK_ESS, TAIL_ESS = "Divergences", "R-hat", "Bulk ESS", "Tail ESS"
TREE_DEPTH = "Tree depth"
BY_CHANCE = f"An R-hat this close to {R_HAT_LIMIT} often happens by chance, so we accept it."
_MORE_DRAWS = "Take more draws. If one parameter has a much lower ESS than the others, look at its trace plot."


class Level(IntEnum):
    """How much the result of a check matters."""

    PASSED = 0
    CHANCE = 1
    """A limit is crossed no more than is to be expected among so many parameters."""
    NUISANCE = 2
    GRAVE = 3

    @property
    def word(self) -> str:
        """The level as a learner reads it."""
        return ("no problem found", "a small worry", "a small problem", "a serious problem")[self]


@dataclass(frozen=True)
class Check:
    """The result of one check. Its finding, limit, meaning and remedy are full sentences of plain text."""

    name: str
    level: Level
    finding: str
    by_chain: tuple[str, ...]
    """A figure for each chain, with ⚠ where it crosses the limit. Empty for a check that pools the chains."""
    limit: str
    meaning: str
    remedy: str


def _by_chain(values: Floats, crossed: np.ndarray, form: str) -> tuple[str, ...]:
    return tuple(
        f"{value:{form}}" + ("\N{NO-BREAK SPACE}⚠" if bad else "") for value, bad in zip(values, crossed, strict=True)
    )


def _level(grave: object = False, nuisance: object = False, chance: object = False) -> Level:
    return Level.GRAVE if grave else Level.NUISANCE if nuisance else Level.CHANCE if chance else Level.PASSED


def r_hat_in_words(value: float) -> str:
    """An R-hat to three decimals. Chains that never move have none."""
    return f"{value:.3f}" if value < 1000 else "too large to calculate"


def divergences(posterior: Posterior[Target]) -> Check:
    """Count the moves that failed."""
    counts = posterior.sampler["divergent"].sum(axis=1)
    total = int(counts.sum())
    return Check(
        DIVERGENCES,
        _level(grave=total > STRAY_DIVERGENCE_SHARE * posterior.size, nuisance=total),
        f"The sampler had {count(total, 'divergence')} in {posterior.size:,} moves.",
        _by_chain(counts, counts > 0, ".0f"),
        "We want none.",
        "A divergence is a move that failed, because the posterior changed too sharply for the sampler to follow. "
        "That part of the posterior may be missing from the draws.",
        "If there are only a few divergences, raise the target acceptance, which makes the sampler's steps smaller. "
        "If there are many, find where they gather, and change the model or its priors there.",
    )


def tree_depth(posterior: Posterior[Target], max_depth: int) -> Check:
    """Count the moves that Stan stopped at its limit on steps."""
    counts = (posterior.sampler["treedepth"] >= max_depth).sum(axis=1)
    return Check(
        TREE_DEPTH,
        _level(nuisance=counts.any()),
        f"Stan limits the number of steps in one move, and {counts.sum():,} of {posterior.size:,} moves reached that "
        "limit." + (" This makes the sampler slow, but it does not make the draws wrong." if counts.any() else ""),
        _by_chain(counts, counts > 0, ".0f"),
        "We want none.",
        "Stan calls its limit on the number of steps the maximum tree depth. This has nothing to do with real trees.",
        "If the ESS is high enough, you can ignore this. Otherwise, raise the maximum tree depth.",
    )


def energy(estimates: Estimates) -> Check:
    """Check each chain's E-FMI."""
    fraction = estimates.energy_fraction
    low = ~(fraction >= ENERGY_LIMIT)
    return Check(
        "E-FMI",
        _level(grave=low.any()),
        f"The lowest E-FMI of any chain is {np.nan_to_num(fraction).min():.2f}.",
        _by_chain(np.nan_to_num(fraction), low, ".2f"),
        f"We want at least {ENERGY_LIMIT}.",
        "Each move begins with a random push. E-FMI measures whether these pushes are strong enough to carry a chain "
        "between the centre of the posterior and its edges.",
        "Look for a standard deviation in the model about which the data say little, and give it a narrower prior.",
    )


def acceptance(posterior: Posterior[Target], target: float) -> Check:
    """Compare each chain's mean acceptance with the target."""
    mean = posterior.sampler["accept_stat"].mean(axis=1)
    low = mean < ACCEPTANCE_SHARE * target
    return Check(
        "Mean acceptance",
        _level(nuisance=low.any()),
        f"The lowest mean acceptance of any chain is {mean.min():.2f}, and the target was {target:g}.",
        _by_chain(mean, low, ".2f"),
        f"We want at least {ACCEPTANCE_SHARE * target:.2f}.",
        "Acceptance measures how accurately the sampler's steps follow the posterior, from 0 to 1. A low value means "
        "that the step size chosen during warm-up was too large for the places that the chain visited later.",
        "Make the warm-up longer.",
    )


def stuck_chains(estimates: Estimates) -> Check:
    """Count the parameters that keep one value throughout a chain."""
    counts = (estimates.chain_range == 0).sum(axis=1)
    return Check(
        "Stuck chains",
        _level(grave=counts.any()),
        f"The number of stuck chains is {np.count_nonzero(counts)}.",
        _by_chain(counts, counts > 0, ".0f"),
        "We want none.",
        "A chain is stuck if a parameter never changes its value. Such a chain has not explored the posterior.",
        "Check that the priors allow values that suit your data, and make the warm-up longer.",
    )


def chain_ess(posterior: Posterior[Target], estimates: Estimates) -> Check:
    """Find the lowest effective sample size within each chain."""
    ess = estimates.chain_ess
    lowest, where = ess.min(axis=1), posterior.target.describe(int(ess.min(axis=0).argmin()))
    return Check(
        "ESS within each chain",
        # The pooled ESS decides how much this matters.
        _level(chance=(lowest < ESS_PER_CHAIN).any()),
        f"The lowest ESS within a single chain is {lowest.min():,.0f}, for {where}.",
        _by_chain(lowest, lowest < ESS_PER_CHAIN, ",.0f"),
        f"We want at least {ESS_PER_CHAIN}.",
        "This is the effective sample size of each chain alone. It shows whether one chain was slower than the others.",
        _MORE_DRAWS,
    )


def pooled_ess(posterior: Posterior[Target], estimates: Estimates, kind: str) -> Check:
    """Find the lowest “bulk” or “tail” effective sample size of all the chains together."""
    ess, enough = (
        np.nan_to_num(estimates.ess_bulk if kind == "bulk" else estimates.ess_tail),
        ESS_PER_CHAIN * len(posterior.draws),
    )
    name, purpose = {"bulk": (BULK_ESS, "means and medians"), "tail": (TAIL_ESS, "the ends of intervals")}[kind]
    which = "effective sample size (ESS)" if kind == "bulk" else "ESS for the ends of an interval"
    return Check(
        name,
        _level(grave=ess.min() < max(enough / 4, 50), nuisance=ess.min() < enough),
        f"The lowest {which} is {ess.min():,.0f}, for {posterior.target.describe(int(ess.argmin()))}.",
        (),
        f"We want at least {enough:,}.",
        "The effective sample size is the number of unrelated draws that would tell us as much as our draws do. "
        f"The {kind} ESS applies to {purpose}.",
        _MORE_DRAWS,
    )


def r_hat(posterior: Posterior[Target], estimates: Estimates) -> Check:
    """Find the parameter on which the chains agree least."""
    values = np.nan_to_num(estimates.r_hat, nan=np.inf)
    worst = values.max()
    return Check(
        R_HAT,
        _level(worst > R_HAT_GRAVE, worst > R_HAT_BY_CHANCE, worst > R_HAT_LIMIT),
        f"The highest R-hat is {r_hat_in_words(worst)}, for {posterior.target.describe(int(values.argmax()))}.",
        (),
        f"We want {R_HAT_LIMIT} or less.",
        "R-hat compares the chains with each other, and the first half of each chain with its second half. "
        "It is 1.00 when they all agree.",
        "Take more draws. If the chains still disagree, they may have found different explanations of the data.",
    )


def typical_tail_shape(estimates: Estimates) -> Floats:
    """Each column's heavier tail, in its median chain: a single chain's estimate is noisy."""
    sides = np.nan_to_num([estimates.left_tail, estimates.right_tail])
    return np.median(sides, axis=1).max(axis=0)


def tail_shape(estimates: Estimates, side: str) -> Check:
    """Count the parameters whose draws have a heavy “left” or “right” tail."""
    shape = np.nan_to_num(estimates.left_tail if side == "left" else estimates.right_tail)
    heavy, columns = int((np.median(shape, axis=0) > TAIL_LIMIT).sum()), shape.shape[1]
    largest, direction = shape.max(axis=1), "below" if side == "left" else "above"
    return Check(
        f"Tail shape, {side} side",
        _level(nuisance=heavy > max(1, HEAVY_TAIL_SHARE * columns), chance=(largest > TAIL_LIMIT).any()),
        f"For {heavy:,} of {count(columns, 'parameter')}, most chains have some draws very far {direction} the rest.",
        _by_chain(largest, largest > TAIL_LIMIT, "z.2f"),
        f"We want a tail shape of {TAIL_LIMIT} or less.",
        f"The tail shape (ξ̂) is large when a few draws lie very far {direction} the rest. "
        "Those few draws can change the mean and the standard deviation a lot.",
        "Report medians and intervals, because extreme draws hardly change them. A narrower prior can also help.",
    )


def run_checks(
    posterior: Posterior[Target], estimates: Estimates, target_acceptance: float, max_depth: int
) -> tuple[Check, ...]:
    """Every check of a fit, with the most important first."""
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
