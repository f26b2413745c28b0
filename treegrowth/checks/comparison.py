"""Ways to set one fit against another: left-out readings, held-out visits, and far extrapolation."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Flags, Floats
from treegrowth.checks import predictive
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.posterior.target import Posterior

PARETO_K_LIMIT = 0.7
MOST_LOG_DENSITIES = 4_000_000
FEWEST_VISITS_TO_HOLD_OUT = 3


def log_likelihood(posterior: Posterior) -> Floats:
    """Readings by draws. A large stand uses fewer draws, evenly spaced."""
    trees, noise = posterior.target.trees, posterior.target.noise
    which = posterior.spaced(max(MOST_LOG_DENSITIES // len(trees.year), 400))
    diameters = posterior.target.model.curve(posterior.values(which), trees, trees.tree, trees.year)
    return noise.log_density(trees.diameter, diameters, posterior.values(which)["sigma"]).T


@dataclass(frozen=True)
class LooScore:
    elpd: float
    behind_best: float
    difference_error: float
    unreliable: int
    """Readings whose Pareto k is above the limit."""


def compare_loo(estimates: dict[str, dict[str, Floats]]) -> dict[str, LooScore]:
    """PSIS-LOO scores of several fits to the same readings."""
    best = max((fit["loo"] for fit in estimates.values()), key=np.sum)
    return {
        name: LooScore(
            elpd=float(fit["loo"].sum()),
            behind_best=float((best - fit["loo"]).sum()),
            difference_error=float(np.sqrt(len(best) * np.var(best - fit["loo"]))),
            unreliable=int((~(fit["pareto_k"] <= PARETO_K_LIMIT)).sum()),
        )
        for name, fit in estimates.items()
    }


def held_out(trees: Trees) -> Flags:
    """Each tree's last reading, if at least two would remain."""
    flags = np.zeros(len(trees.year), bool)
    flags[trees.last[trees.visits >= FEWEST_VISITS_TO_HOLD_OUT]] = True
    return flags


@dataclass(frozen=True)
class Forecast:
    """Of each held-out reading. All four are measured from the reading itself, in cm."""

    tree: np.ndarray
    low: Floats
    median: Floats
    high: Floats

    @property
    def error(self) -> float:
        """Root mean square."""
        return float(np.sqrt(np.mean(self.median**2)))

    @property
    def covered(self) -> int:
        return int(((self.low <= 0) & (self.high >= 0)).sum())

    @property
    def width(self) -> float:
        return float(np.mean(self.high - self.low))


@memo
def forecast(without_last_visits: Posterior, trees: Trees) -> Forecast:
    rows = held_out(trees)
    _, readings = predictive.simulate_readings(without_last_visits, trees.tree[rows], trees.year[rows])
    return Forecast(trees.tree[rows], *predictive.quantiles(readings - trees.diameter[rows], (0.05, 0.5, 0.95)))


@memo
def reading_sd(posterior: Posterior) -> Floats:
    """Draws of a reading's standard deviation in cm, which unlike sigma compares across noise models."""
    target = posterior.target
    return target.noise.sd_in_cm(posterior.values()["sigma"][:, 0], target.trees.diameter)


def growth_rates(posterior: Posterior) -> Floats:
    """Draws by trees of the mean growth rate between each tree's first and last visits, under any model."""
    trees, which = posterior.target.trees, posterior.spaced(predictive.DRAWS)
    every = np.arange(len(trees))
    first, last = trees.first_year, trees.year[trees.last]
    return (posterior.diameters(every, last, which) - posterior.diameters(every, first, which)) / (last - first)


def future_growth(posterior: Posterior, years: int) -> Floats:
    """Draws by trees of the growth in so many years after the stand's last census."""
    trees, which = posterior.target.trees, posterior.spaced(predictive.DRAWS)
    every, now = np.arange(len(trees)), np.full(len(trees), trees.year.max())
    return posterior.diameters(every, now + years, which) - posterior.diameters(every, now, which)


@memo
def conclusions(posterior: Posterior, years: int) -> dict[str, Floats]:
    """Draws of three things that one might report, from the best founded to the least."""
    return {
        "Mean growth rate so far (cm/year)": growth_rates(posterior).mean(axis=1),
        "Scatter of readings (cm)": reading_sd(posterior),
        f"Mean growth in the next {years} years (cm)": future_growth(posterior, years).mean(axis=1),
    }


@dataclass(frozen=True)
class Shift:
    deviations: float
    share: float

    @property
    def matters(self) -> bool:
        """Beyond the conclusion's own uncertainty, and large enough to notice."""
        return self.deviations > 1 and self.share > 0.1


def shift(alternatives: list[Floats], reference: Floats) -> Shift:
    """The furthest that a conclusion's median moves under other priors."""
    centre = np.median(reference)
    distance = max(abs(np.median(draws) - centre) for draws in alternatives)
    return Shift(float(distance / np.std(reference)), float(distance / abs(centre)))
