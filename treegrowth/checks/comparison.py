"""Ways to set one fit against another: left-out readings, held-out visits, and far extrapolation."""

import threading
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from cachetools import LRUCache, cached

from treegrowth.arrays import Floats, Ints
from treegrowth.checks import predictive
from treegrowth.checks.intervals import Intervals
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior, fitted_diameters
from treegrowth.posterior.estimators import PARETO_K_LIMIT, Loo, quantiles


@dataclass(frozen=True)
class LooScore:
    """One fit's row in a comparison by PSIS-LOO."""

    elpd: float
    behind_best: float
    difference_error: float
    unreliable: int
    """The readings whose part of the score cannot be relied on."""

    @property
    def is_clearly_behind(self) -> bool:
        """Whether the gap to the best is more than twice its standard error."""
        return self.behind_best > 2 * self.difference_error


def _for_arviz(loo: Loo) -> Any:
    import xarray
    from arviz_stats import utils

    # A score that could not be had counts as the worst possible, so that it never ranks first.
    elpd = np.where(np.isfinite(loo.elpd), loo.elpd, np.log(np.finfo(float).tiny))
    fields = {"elpd": elpd.sum(), "se": np.sqrt(len(elpd) * elpd.var()), "p": 0, "n_samples": 0, "scale": "log"}
    fields |= {"n_data_points": len(elpd), "warning": False, "good_k": PARETO_K_LIMIT, "elpd_i": xarray.DataArray(elpd)}
    # Python 3.11 gets the ArviZ from before each kind of score had a class.
    return utils.ELPDDataLOO(**fields) if hasattr(utils, "ELPDDataLOO") else utils.ELPDData("loo", **fields)


def _contents(scores: dict[str, Loo]) -> tuple[Any, ...]:
    return tuple((name, loo.elpd.tobytes(), loo.pareto_k.tobytes()) for name, loo in scores.items())


@cached(LRUCache(32), key=_contents, lock=threading.Lock())
def compare_loo(scores: dict[str, Loo]) -> dict[str, LooScore]:
    """ArviZ's comparison of several fits to the same readings, best first."""
    from arviz_stats import compare

    with warnings.catch_warnings(action="ignore"):
        table = compare({name: _for_arviz(loo) for name, loo in scores.items()}, method="pseudo-BMA")
    return {
        row.Index: LooScore(row.elpd, abs(row.elpd_diff), row.dse, int((~scores[row.Index].reliable).sum()))
        for row in table.itertuples()
    }


@dataclass(frozen=True)
class Forecast(Intervals):
    """Forecasts of the held-out readings. The 5%, 50% and 95% are measured from the reading itself, in cm."""

    tree: np.ndarray

    @property
    def error(self) -> float:
        """The root mean squared error of the forecasts, in cm."""
        return float(np.sqrt(np.mean(self.median**2)))


@memo
def forecast(without_last_visits: CurvePosterior, trees: Trees) -> Forecast:
    """Predict each tree's last reading from a fit that did not see it."""
    rows = trees.held_out
    _, readings = predictive.simulate_readings(without_last_visits, trees.tree[rows], trees.year[rows])
    low, median, high = quantiles(readings - trees.diameter[rows], (0.05, 0.5, 0.95))
    return Forecast(low, median, high, trees.tree[rows])


def is_clearly_worse(other: Forecast, best: Forecast) -> bool:
    """Whether its squared errors, paired tree by tree, exceed the best's by over twice their standard error."""
    excess = other.median**2 - best.median**2
    return len(excess) > 1 and bool(excess.mean() > 2 * excess.std(ddof=1) / np.sqrt(len(excess)))


def typical_distance(posterior: CurvePosterior) -> float:
    """The root mean square distance of the fitted curves from the readings that they were fitted to, in cm."""
    return float(np.sqrt(np.mean(predictive.retrodict(posterior).residual ** 2)))


@memo
def reading_sd(posterior: CurvePosterior) -> Floats:
    """Draws of a reading's standard deviation in cm, which unlike sigma compares across noise models."""
    target = posterior.target
    return target.noise.sd_in_cm(posterior.values()["sigma"][:, 0], target.trees.diameter)


def growth_rates(posterior: CurvePosterior) -> Floats:
    """Draws by trees of the mean growth rate between each tree's first and last visits, under any model."""
    trees, which = posterior.target.trees, posterior.spaced(predictive.DRAWS)
    every = np.arange(len(trees))
    first, last = trees.first_year, trees.year[trees.last]
    return (fitted_diameters(posterior, every, last, which) - fitted_diameters(posterior, every, first, which)) / (
        last - first
    )


def _living(trees: Trees) -> Ints:
    """Or all the trees, if none is alive."""
    return np.flatnonzero(trees.facts.alive | (not trees.facts.alive.any()))


def future_growth(posterior: CurvePosterior, years: int) -> Floats:
    """Draws by living trees of the growth in so many years after the stand's last census."""
    trees, which = posterior.target.trees, posterior.spaced(predictive.DRAWS)
    every = _living(trees)
    now = np.full(len(every), trees.year.max())
    return fitted_diameters(posterior, every, now + years, which) - fitted_diameters(posterior, every, now, which)


@memo
def median_diameters(posterior: CurvePosterior, year: float) -> Floats:
    """The posterior median of each tree's diameter in one year."""
    every = np.arange(len(posterior.target.trees))
    which = posterior.spaced(predictive.DRAWS)
    return np.median(fitted_diameters(posterior, every, np.full(len(every), year), which), axis=0)


def most_disputed(posteriors: list[CurvePosterior], year: float) -> int:
    """The living tree about whose diameter in this year the fits disagree most."""
    living = _living(posteriors[0].target.trees)
    return int(living[np.ptp([median_diameters(each, year)[living] for each in posteriors], axis=0).argmax()])


@memo
def conclusions(posterior: CurvePosterior, years: int) -> dict[str, Floats]:
    """Draws of three things that one might report, from the best founded to the least."""
    return {
        "Average growth rate so far (cm/year)": growth_rates(posterior).mean(axis=1),
        "Size of the noise (cm)": reading_sd(posterior),
        f"Average growth in the next {years} years (cm)": future_growth(posterior, years).mean(axis=1),
    }


@dataclass(frozen=True)
class Shift:
    """How far a conclusion moves, in posterior standard deviations and as a share of its value."""

    deviations: float
    share: float

    @property
    def matters(self) -> bool:
        """Whether it is beyond the conclusion's own uncertainty, and large enough to notice."""
        return self.deviations > 1 and self.share > 0.1


def shift(alternatives: list[Floats], reference: Floats) -> Shift:
    """The furthest that a conclusion's median moves under other priors."""
    centre = np.median(reference)
    distance = max(abs(np.median(draws) - centre) for draws in alternatives)
    return Shift(float(distance / np.std(reference)), float(distance / abs(centre)))
