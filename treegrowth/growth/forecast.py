"""Future diameters from a fit of pooled growth, and how a forecast did against a later census."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Ints
from treegrowth.data.censuses import basal_area
from treegrowth.growth.contrasts import contrasts_of
from treegrowth.growth.pooled_growth import FREEDOM, GrowthTarget
from treegrowth.memo import memo
from treegrowth.models.least_squares import fit_lines
from treegrowth.posterior.target import Posterior, Target
from treegrowth.refusal import Refusal

DRAWS, STEP_YEARS, FURTHEST_YEARS = 600, 2.5, 200
SLOWEST_SHARE = 0.1
"""A tree that has nearly stopped is taken to have at least this share of its mean rate."""


@dataclass(frozen=True, eq=False)
class Present:
    """Draws by trees of each tree's true state at its last visit, and of how it changes."""

    diameter: Floats
    rate: Floats
    noise: Floats
    """The standard deviation of a reading."""
    drift: Floats
    """The variance that a year adds to a rate of 1 cm/year."""
    stand_drift: Floats


@memo
def present(posterior: Posterior[GrowthTarget]) -> Present:
    """What Stan integrated out, drawn from its conditional distribution."""
    trees, rng = posterior.target.trees, np.random.default_rng(0)
    values, lines, contrasts = posterior.values(posterior.spaced(DRAWS)), fit_lines(trees), contrasts_of(trees)
    rate, noise = values["rate"], (values["sigma"] * np.exp(values["sigma_power"] * posterior.target.log_size)) ** 2
    drift = values["drift"] ** 2 * rate
    precision = 1 / (noise[:, contrasts.tree] + drift[:, contrasts.tree] * contrasts.drift)
    ends = np.append(0, np.cumsum(trees.visits - 2))

    def by_tree(each: Floats) -> Floats:
        running = np.pad(np.cumsum(precision * each, axis=1, dtype=float), ((0, 0), (1, 0)))
        return np.diff(running[:, ends], axis=1)

    misfit = (lines.slope - rate) ** 2 * lines.spread / noise + by_tree(contrasts.value**2)
    own = (FREEDOM + misfit) / rng.chisquare(FREEDOM + trees.visits - 1, rate.shape)
    links = contrasts.with_state.T
    mean_d, mean_r = (drift * by_tree(link * contrasts.value) for link in links)
    var_d, both, var_r = (
        own * drift * (contrasts.state[:, a, b] - drift * by_tree(links[a] * links[b]))
        for a, b in ((0, 0), (0, 1), (1, 1))
    )
    surprise = np.sqrt(np.maximum(var_r, 0)) * rng.standard_normal(rate.shape)
    lever = both / np.maximum(var_r, 1e-12)
    left = np.sqrt(np.maximum(var_d - lever * both, 0) + own * noise / trees.visits)
    on_line = lines.level + rate * (trees.year[trees.last] - trees.mean_year)
    diameter = on_line + mean_d + lever * surprise + left * rng.standard_normal(rate.shape)
    now = np.maximum(rate + mean_r + surprise, SLOWEST_SHARE * rate)
    return Present(diameter, now, np.sqrt(own * noise), own * values["drift"] ** 2, values["stand_drift"])


def grown(posterior: Posterior[GrowthTarget], which: Ints, years: Floats) -> Floats:
    """Years by draws by trees of true diameters, for `years` as years by trees. No path ever falls."""
    trees, now = posterior.target.trees, present(posterior)
    rng, shared_rng = np.random.default_rng(1).spawn(2)
    ahead = np.maximum(years - trees.year[trees.last[which]], 0)
    rate, scale = now.rate[:, which], now.drift[:, which] * STEP_YEARS
    diameters = np.repeat(now.diameter[None][:, :, which], len(ahead), axis=0)
    # The last period's growth is an average, so the stand has drifted from it already.
    shared, elapsed = np.ones_like(now.stand_drift), 2 * STEP_YEARS
    for start in np.arange(0, ahead.max(), STEP_YEARS):
        sd = now.stand_drift * np.sqrt(elapsed)
        shared, elapsed = shared * shared_rng.lognormal(-(sd**2) / 2, sd), STEP_YEARS
        # A gamma step has the mean and variance of the walk, and stays positive.
        after = rng.gamma(rate / scale + 1e-9, scale)
        diameters += np.clip(ahead - start, 0, STEP_YEARS)[:, None] * (shared * (rate + after) / 2)
        rate = after
    return diameters


def _summary(draws: Floats, axis: int, mean: Floats) -> dict[str, Floats]:
    low, high = np.quantile(draws, [0.05, 0.95], axis=axis)
    return {"mean": mean, "q05": low, "q95": high}


@dataclass(frozen=True, eq=False)
class Forecast:
    """Some living trees in some years."""

    posterior: Posterior[GrowthTarget]
    which: Ints
    years: Floats
    """Years by trees, or by one."""

    @cached_property
    def true(self) -> Floats:
        """Years by draws by trees."""
        return grown(self.posterior, self.which, self.years)

    @cached_property
    def bands(self) -> dict[str, Floats]:
        """Years by trees: the mean diameter, and the 90% band for a reading of it."""
        trees, now = self.posterior.target.trees, present(self.posterior)
        errors = now.noise[:, self.which] * np.random.default_rng(2).standard_normal(self.true.shape[1:])
        ahead = np.maximum(self.years - trees.year[trees.last[self.which]], 0)
        mean = now.diameter[:, self.which].mean(axis=0) + ahead * now.rate[:, self.which].mean(axis=0)
        return _summary(np.maximum(self.true + errors, 0), 1, mean)

    def by_tree(self) -> pd.DataFrame:
        """The forecast of the last year, by tree id."""
        ids = pd.Index(np.array(self.posterior.target.trees.ids)[self.which], name="tree_id")
        return pd.DataFrame({name: band[-1] for name, band in self.bands.items()}, ids)

    def stand(self, quantity: str) -> pd.DataFrame:
        """By year: these trees' `mean_diameter_cm` or their total `basal_area_m2`, if none of them dies."""
        draws = self.true.mean(axis=2) if quantity == "mean_diameter_cm" else basal_area(self.true).sum(axis=2)
        return pd.DataFrame(_summary(draws, 1, draws.mean(axis=1)), self.years.mean(axis=1))


STAND_QUANTITIES = ("mean_diameter_cm", "basal_area_m2")


def living(target: GrowthTarget) -> Ints:
    """The positions of the trees that were alive at the last census."""
    if not len(found := np.flatnonzero(target.trees.facts.alive)):
        raise Refusal("None of these trees was alive at the last census, so there is nothing to forecast.")
    return found


def check_forecast(target: Target, year: float) -> None:
    """Refuse a forecast that cannot be made."""
    if not isinstance(target, GrowthTarget):
        raise Refusal("Forecasts come from the model pooled-growth, whose trees never shrink and whose rates drift.")
    last = float(target.trees.year.max())
    if not last // 1 <= year <= last + FURTHEST_YEARS:
        raise Refusal(
            f"A forecast must be for a year from {last // 1:.0f}, the last census, to {last + FURTHEST_YEARS:.0f}."
        )
    living(target)


@memo
def forecast(posterior: Posterior[GrowthTarget], year: float, steps: int = 1) -> Forecast:
    """Of the living trees, at so many even steps from the last census to that year."""
    check_forecast(posterior.target, year)
    years = np.linspace(year, posterior.target.trees.year.max(), steps)[::-1, None]
    return Forecast(posterior, living(posterior.target), years)


@dataclass(frozen=True, eq=False)
class Score:
    """A forecast beside the readings of a later census."""

    trees: pd.DataFrame
    """By tree id: the `last` reading that the fit saw, the `year` and diameter `measured` later, the forecast, and
    whether its band `held`."""

    @property
    def by_size(self) -> dict[str, pd.DataFrame]:
        """The smaller half of the trees, and the larger half."""
        small = self.trees["last"] <= self.trees["last"].median()
        return {name: self.trees[rows] for name, rows in (("smaller", small), ("larger", ~small)) if rows.any()}


@memo
def score(posterior: Posterior[GrowthTarget]) -> Score | None:
    """Against each living tree's latest reading, if the fit's `until` has hidden any."""
    trees = posterior.target.trees
    facts = trees.facts.reindex(columns=["alive", "later_year", "later_diameter"])
    if (later := facts[facts.alive]).later_year.isna().all():
        return None
    # Of all the living trees, so that the numbers are those that `forecast` gives for the same year.
    which, years = living(posterior.target), later.later_year.fillna(later.later_year.max()).to_numpy(float)
    table = Forecast(posterior, which, years[None]).by_tree()
    table = table.assign(last=trees.diameter[trees.last[which]], year=years, measured=later.later_diameter).dropna()
    return Score(table.assign(held=table.measured.between(table.q05, table.q95)))
