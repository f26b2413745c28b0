"""Which tree gives the sampler trouble? Only the draws are consulted, never an id or a position."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.diagnostics import sampler_checks
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior, Target

LAGGING_FACTOR = 4
"""A tree lags when its ESS is this many times below the typical tree's, and too low in itself."""
SLOW_FACTOR = 2
"""Enough to count against a tree when there is other evidence too."""
CLEAR_LEAD = 1
"""In units of trouble: twice the evidence against the runner-up."""
FEWEST_DIVERGENCES = 25
"""With fewer, where the divergent draws lie is noise."""
SEPARATION_BY_CHANCE, SEPARATION_BEYOND_CHANCE = 1.8, 2.5
"""For the Kolmogorov–Smirnov distance times √divergences; chance alone seldom takes any column past 2."""


@dataclass(frozen=True)
class Suspect:
    """A tree, species or year that the checks point to, with the evidence in sentences."""

    tree: int
    column: int
    """Its slowest parameter."""
    evidence: tuple[str, ...]


@dataclass(frozen=True)
class Evidence:
    """What the checks say of each tree: every array has one entry for each."""

    slowest_column: np.ndarray
    ess: Floats
    lag: Floats
    r_hat: Floats
    tail_shape: Floats
    separation: Floats
    gathers_divergences: Flags
    trouble: Floats
    """The evidence weighed together. Each unit counts as much as a halving of the ESS."""

    @property
    def typical_ess(self) -> float:
        """The effective sample size of the middle tree."""
        return _typical(self.ess)


def _typical(ess: Floats) -> float:
    # With two or three trees a culprit would drag the median down with it, so lean to the better half.
    return float(np.quantile(ess, 0.5, method="higher"))


def _lag(ess: Floats) -> Floats:
    return _typical(ess) / np.maximum(ess, 1)


def weigh_evidence(posterior: Posterior[Target], estimates: Estimates, columns: Ints) -> Evidence:
    """`columns` is parameters by members: trees as a rule, but species or years will do as well."""
    by_parameter = np.nan_to_num(estimates.ess_bulk, nan=1)[columns]
    ess = by_parameter.min(axis=0)
    r_hat = np.nan_to_num(estimates.r_hat, nan=2, posinf=2)[columns].max(axis=0)
    tail_shape = sampler_checks.typical_tail_shape(estimates)[columns].max(axis=0)
    separation = estimates.separation[columns].max(axis=0)
    divergences = int(posterior.divergent.sum())
    # A chain that diverges again and again on one spot sets those draws apart for every tree alike.
    stands_out = (separation > 1.8 * np.median(separation)) & (divergences >= FEWEST_DIVERGENCES)
    strength = separation * np.sqrt(divergences) * stands_out
    trouble = (
        np.log2(_lag(ess))
        + 1.5 * np.clip(strength - SEPARATION_BY_CHANCE, 0, 3)
        + 10 * np.clip(r_hat - sampler_checks.R_HAT_LIMIT, 0, 0.1)
        + 0.25 * (tail_shape > sampler_checks.TAIL_LIMIT)
    )
    slowest = columns[by_parameter.argmin(axis=0), np.arange(len(ess))]
    gathers = strength > SEPARATION_BEYOND_CHANCE
    return Evidence(slowest, ess, _lag(ess), r_hat, tail_shape, separation, gathers, trouble)


def name_suspects(posterior: Posterior[Target], evidence: Evidence, enough_ess: float) -> tuple[Suspect, ...]:
    """The trees that stand out in a fit that has failed, worst first."""
    lags = (evidence.lag >= LAGGING_FACTOR) & (evidence.ess < enough_ess)
    # Signs that are each too weak alone can still add up to one clear leader.
    leads = evidence.trouble >= np.sort(evidence.trouble)[-2:][0] + CLEAR_LEAD
    stands_out = lags | ((evidence.gathers_divergences | leads) & (evidence.lag >= SLOW_FACTOR))
    ranked = [int(tree) for tree in np.argsort(-evidence.trouble) if stands_out[tree]]
    return tuple(Suspect(tree, int(evidence.slowest_column[tree]), case(posterior, evidence, tree)) for tree in ranked)


def case(posterior: Posterior[Target], evidence: Evidence, tree: int) -> tuple[str, ...]:
    """The evidence on one tree, in words."""
    symbol = posterior.target.columns[evidence.slowest_column[tree]].parameter.symbol
    ess, lag = evidence.ess[tree], evidence.lag[tree]
    points = [
        f"Its lowest effective sample size (ESS) is {ess:,.0f}, for {symbol}. "
        f"The typical value in this fit is {ess * lag:,.0f}."
    ]
    if evidence.gathers_divergences[tree]:
        points.append("The divergences gather near particular values of its parameters.")
    if (r_hat := evidence.r_hat[tree]) > sampler_checks.R_HAT_LIMIT:
        is_small = r_hat <= sampler_checks.R_HAT_BY_CHANCE
        meaning = "Alone, that would be only a small worry." if is_small else "The chains do not agree about it."
        points.append(f"Its highest R-hat is {r_hat:.3f}, and we want {sampler_checks.R_HAT_LIMIT} or less. {meaning}")
    if evidence.tail_shape[tree] > sampler_checks.TAIL_LIMIT:
        points.append("For one of its parameters, a few draws lie very far from the rest.")
    return tuple(points)


def provisional_suspects(
    tree_columns: Ints, ess_by_chain: list[Floats], diverging: bool = False
) -> list[tuple[int, int]]:
    """Lagging trees and their slowest columns, worst first, from chains that are still running."""
    by_parameter = np.sum(ess_by_chain, axis=0)[tree_columns]
    lag = _lag(by_parameter.min(axis=0))
    return [
        (int(tree), int(tree_columns[by_parameter[:, tree].argmin(), tree]))
        for rank, tree in enumerate(np.argsort(-lag)[:3])
        # Divergences need a cause, so they count against the slowest tree, and against no other.
        if lag[tree] >= (SLOW_FACTOR if diverging and rank == 0 else LAGGING_FACTOR)
    ]
