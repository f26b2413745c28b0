"""What workers compute from the draws once, so that pages never have to."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.checks import comparison
from treegrowth.posterior import estimators
from treegrowth.posterior.target import Posterior
from treegrowth.rings import biomass
from treegrowth.rings.ring_target import RingTarget

NUMBERS_PER_TASK, TREES_PER_TASK, LATENT_DRAWS = 300_000, 90, 1600

OnWorkers: TypeAlias = Callable[[Callable[..., Any], list[tuple[Any, ...]]], list[Any]]
"""Calls a function once with each tuple of arguments, and returns the results."""


def join(combine: Callable[[list[Any]], Any], parts: list[dict[str, Any]]) -> dict[str, Any]:
    return {name: combine([part[name] for part in parts]) for name in parts[0]}


def _blocks(array: Floats, axis: int) -> list[Floats]:
    """Pieces that keep every worker busy, and none of them for long."""
    return np.array_split(array, min(max(2, array.size // NUMBERS_PER_TASK), array.shape[axis]), axis)


def follow_up(posterior: Posterior[Any], on_workers: OnWorkers) -> dict[str, Floats]:
    calls = [(block, posterior.divergent) for block in _blocks(posterior.draws, axis=2)]
    pooled = join(np.concatenate, on_workers(estimators.describe_pooled, calls))
    if isinstance(posterior.target, RingTarget):
        return pooled | _latents(posterior, on_workers)
    return pooled | _loo(posterior, on_workers) if posterior.target.has_curves else pooled


def _loo(posterior: Posterior[Any], on_workers: OnWorkers) -> dict[str, Floats]:
    calls = [(block,) for block in _blocks(comparison.log_likelihood(posterior), axis=0)]
    return join(np.concatenate, on_workers(estimators.leave_one_out, calls))


def _latents(posterior: Posterior[Any], on_workers: OnWorkers) -> dict[str, Floats]:
    records, (chains, draws, _) = posterior.target.trees, posterior.draws.shape
    within_chain = np.arange(0, draws, -(-posterior.size // LATENT_DRAWS))
    values = posterior.values((draws * np.arange(chains)[:, None] + within_chain).ravel())
    groups = np.array_split(np.arange(len(records)), min(2 + len(records) // TREES_PER_TASK, len(records)))
    parts = on_workers(biomass.follow_trees, [(records, values, trees, 0) for trees in groups])
    totals = {name: sum(part.pop(name) for part in parts) for name in ("stock", *biomass.FLOWS)}
    (stand,) = on_workers(biomass.summarise_stand, [(totals, chains, len(records.reported_years))])
    return join(np.concatenate, parts) | stand
