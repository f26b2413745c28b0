"""Summaries of each column of draws, by ArviZ's estimators. They are slow, so workers compute them once."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from treegrowth.arrays import Flags, Floats

RIBBON_QUANTILES = (0.05, 0.25, 0.5, 0.75, 0.95)
NUMBERS_PER_TASK, PARETO_K_LIMIT = 300_000, 0.7


class Estimates(NamedTuple):
    """One entry for each column of the draws. From `chain_ess` on, each has chains as a further, first axis."""

    mean: Floats
    sd: Floats
    q05: Floats
    q50: Floats
    q95: Floats
    ess_bulk: Floats
    ess_tail: Floats
    r_hat: Floats
    separation: Floats
    """How far the divergent draws lie from the rest."""
    chain_ess: Floats
    chain_range: Floats
    left_tail: Floats
    right_tail: Floats
    energy_fraction: Floats
    """E-FMI: one number a chain."""

    def interval(self, columns: slice) -> Floats:
        """The 5%, 50% and 95% quantiles of these columns."""
        return np.array([self.q05[columns], self.q50[columns], self.q95[columns]])


class Loo(NamedTuple):
    """PSIS-LOO of each reading."""

    elpd: Floats
    pareto_k: Floats

    @property
    def reliable(self) -> Flags:
        """Whether each reading's score can be relied on. A NaN, in either array, cannot."""
        return (self.pareto_k <= PARETO_K_LIMIT) & np.isfinite(self.elpd)


def blocks_for_workers(array: Floats, axis: int) -> list[Floats]:
    """Split an array into pieces that keep every worker busy, and none of them for long."""
    return np.array_split(array, min(max(2, array.size // NUMBERS_PER_TASK), array.shape[axis]), axis)


def joined(combine: Callable[[list[Any]], Any], parts: list[dict[str, Any]]) -> dict[str, Any]:
    """One dictionary of arrays from several with the same names."""
    return {name: combine([part[name] for part in parts]) for name in parts[0]}


def quantiles(draws: Floats, levels: tuple[float, ...] = RIBBON_QUANTILES) -> Floats:
    """Quantiles over the first axis. For hundreds of draws, one sort is far quicker than np.quantile."""
    ordered = np.sort(np.ascontiguousarray(np.moveaxis(draws, 0, -1)))
    return np.moveaxis(ordered[..., np.round(np.array(levels) * (len(draws) - 1)).astype(int)], -1, 0)


def _arviz() -> Any:
    # Imported on demand: it takes a second, and reading a cached fit does not need it.
    from arviz_stats.base import array_stats

    return array_stats


def chain_ess(draws: Floats) -> Floats:
    """The effective sample size of each column of one chain (draws by columns). A stuck column has 1."""
    ess = _arviz().ess(draws.T[:, None, :], method="mean")
    return np.where(np.ptp(draws, axis=0) > 0, ess, 1.0)


def tail_shape(draws: Floats, side: str) -> float:
    """The generalised Pareto shape of one tail. NaN if repeated draws leave no tail to fit."""
    try:
        with np.errstate(all="ignore"):
            return float(_arviz().pareto_khat(draws[None].astype(float), r_eff=1, tail=side))
    except ValueError:
        return np.nan


def describe_chain(draws: Floats, heavy_by_design: slice = slice(0)) -> dict[str, Floats]:
    """The estimates that need only one chain. A tail that is meant to be heavy gets no shape."""
    exempt = range(draws.shape[1])[heavy_by_design]

    def shapes(side: str) -> Floats:
        return np.array([np.nan if n in exempt else tail_shape(column, side) for n, column in enumerate(draws.T)])

    return {
        "chain_ess": chain_ess(draws),
        "chain_range": np.ptp(draws, axis=0),
        "left_tail": shapes("left"),
        "right_tail": shapes("right"),
    }


def describe_pooled(draws: Floats, divergent: Flags) -> dict[str, Floats]:
    """Summaries over all chains of each column of `draws` (chains by draws by columns)."""
    by_column = np.ascontiguousarray(np.moveaxis(draws, -1, 0), dtype=float)
    pooled = by_column.reshape(len(by_column), -1)
    q05, q50, q95 = np.quantile(pooled, [0.05, 0.5, 0.95], axis=1)
    # ArviZ wants two chains for R-hat; the halves of a lone chain stand in for them.
    half = by_column.shape[2] // 2
    chains = by_column if len(draws) > 1 else by_column[:, 0, : 2 * half].reshape(-1, 2, half)
    with np.errstate(all="ignore"):
        return {
            "mean": pooled.mean(axis=1),
            "sd": pooled.std(axis=1, ddof=1),
            "q05": q05,
            "q50": q50,
            "q95": q95,
            "ess_bulk": _arviz().ess(by_column, method="bulk"),
            "ess_tail": _arviz().ess(by_column, method="tail", prob=(0.05, 0.95)),
            "r_hat": _arviz().rhat(chains),
            "separation": separation(pooled, divergent),
        }


def separation(columns: Floats, flagged: Flags) -> Floats:
    """The Kolmogorov–Smirnov distance between flagged and other draws, in each row of `columns`."""
    if not 0 < flagged.sum() < len(flagged):
        return np.zeros(len(columns))
    steps = np.where(flagged, 1 / flagged.sum(), -1 / (~flagged).sum())
    return np.abs(np.cumsum(steps[np.argsort(columns, axis=1)], axis=1)).max(axis=1)


def energy_fraction(energy: Floats) -> float:
    """E-FMI of one chain."""
    with np.errstate(all="ignore"):
        return float(np.ravel(_arviz().bfmi(energy[None]))[0])


def leave_one_out(log_likelihood: Floats) -> dict[str, Floats]:
    """PSIS-LOO of each reading (readings by draws). Where it cannot be had, k is infinite: not to be relied on."""
    elpd, pareto_k = log_likelihood.min(axis=1).astype(float), np.full(len(log_likelihood), np.inf)
    for reading in np.flatnonzero(np.isfinite(log_likelihood).all(axis=1)):
        with suppress(ValueError), np.errstate(all="ignore"):
            elpd[reading], pareto_k[reading] = _arviz().loo(log_likelihood[[reading]])[:2]
    return {"elpd": elpd, "pareto_k": pareto_k}
