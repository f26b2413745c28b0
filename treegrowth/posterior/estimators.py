"""Summaries of each column of draws, by ArviZ's estimators. They are slow, so workers compute them once."""

from typing import Any

import numpy as np

from treegrowth.arrays import Flags, Floats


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
    """A tail that is meant to be heavy says nothing of the sampler, and gets no shape."""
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
    joined = by_column.reshape(len(by_column), -1)
    q05, q50, q95 = np.quantile(joined, [0.05, 0.5, 0.95], axis=1)
    # ArviZ wants two chains for R-hat; the halves of a lone chain stand in for them.
    half = by_column.shape[2] // 2
    chains = by_column if len(draws) > 1 else by_column[:, 0, : 2 * half].reshape(-1, 2, half)
    with np.errstate(all="ignore"):
        return {
            "mean": joined.mean(axis=1),
            "sd": joined.std(axis=1, ddof=1),
            "q05": q05,
            "q50": q50,
            "q95": q95,
            "ess_bulk": _arviz().ess(by_column, method="bulk"),
            "ess_tail": _arviz().ess(by_column, method="tail", prob=(0.05, 0.95)),
            "r_hat": _arviz().rhat(chains),
            "separation": separation(joined, divergent),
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
    """PSIS-LOO of each reading (readings by draws). Where smoothing fails, k is infinite: not to be relied on."""
    scores = np.empty((2, len(log_likelihood)))
    for reading, draws in enumerate(log_likelihood):
        try:
            with np.errstate(all="ignore"):
                scores[:, reading] = _arviz().loo(draws[None])[:2]
        except ValueError:
            scores[:, reading] = draws.min(), np.inf
    return {"loo": scores[0], "pareto_k": scores[1]}
