"""What a fit of many trees says about the stand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Floats
from treegrowth.checks.comparison import growth_rates
from treegrowth.data.reading.cells import CANOPY_CLASSES
from treegrowth.data.species import species_name
from treegrowth.data.stand import Stand
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.models.least_squares import bow

Z_90, MOST_CLASSES, FEWEST_FOR_A_CLAIM = 1.645, 12, 5
CLASS_ORDER = {"vigor": ["good", "fair", "poor"], "canopy": list(CANOPY_CLASSES.values())}


@memo
def tree_table(posterior: CurvePosterior, stand: Stand) -> pd.DataFrame:
    """One row a tree: its fitted growth rate, its size, and the classes that crews most often gave it."""
    trees = posterior.target.trees
    table = pd.DataFrame(
        {
            "rate": growth_rates(posterior).mean(axis=0),
            # The mean, since an error in the first reading would lower the size and raise the rate at once.
            "size": trees.mean(trees.diameter),
            "species": [species_name(code) for code in trees.species],
        },
        index=list(trees.ids),
    )
    for column in CLASS_ORDER:
        known = stand.visits[~stand.visits[column].isin(["unknown", "dead"])]
        commonest = known.value_counts(["tree_id", column]).reset_index().drop_duplicates("tree_id")
        table[column] = commonest.set_index("tree_id")[column].reindex(table.index).fillna("unknown")
    return table


def by_class(table: pd.DataFrame, column: str) -> dict[str, pd.DataFrame]:
    """The rows of `tree_table` in each of a column's commonest classes, in the order for a plot."""
    groups = {str(name): group for name, group in table.groupby(column)}
    commonest = sorted(groups, key=lambda name: -len(groups[name]))[:MOST_CLASSES]
    order = dict.fromkeys([*CLASS_ORDER.get(column, []), *commonest])
    return {name: groups[name] for name in order if name in commonest}


def class_means(groups: dict[str, pd.DataFrame]) -> dict[str, float]:
    """The mean growth rate of each known class that has enough trees."""
    return {name: g.rate.mean() for name, g in groups.items() if name != "unknown" and len(g) >= FEWEST_FOR_A_CLAIM}


def rank_correlation(table: pd.DataFrame) -> float:
    """Spearman's correlation between the trees' sizes and their growth rates."""
    return float(table["size"].rank().corr(table["rate"].rank()))


@dataclass(frozen=True)
class Pooling:
    """One entry a tree: its estimate from its own readings alone, and in the hierarchy."""

    alone: Floats
    alone_sd: Floats
    pooled: Floats
    pooled_sd: Floats

    @property
    def known(self) -> Flags:
        """Whether a tree's own readings give an estimate at all."""
        return ~np.isnan(self.alone)

    @property
    def most_moved(self) -> int:
        """The tree whose estimate pooling changes most."""
        return int(np.nan_to_num(np.abs(self.alone - self.pooled)).argmax())

    def narrowing(self, which: np.ndarray) -> float:
        """The typical share by which pooling narrows these trees' intervals."""
        return float(1 - np.median(self.pooled_sd[which] / self.alone_sd[which]))


def _sd_of_reading(posterior: CurvePosterior) -> float:
    target = posterior.target
    return float(target.noise.sd_in_cm(posterior.values()["sigma"].mean(), target.trees.diameter))


def _parabolas_alone(posterior: CurvePosterior) -> tuple[Floats, Floats]:
    """Trees by (level, rate, curvature) and their covariances, by least squares with the fit's own noise."""
    trees = posterior.target.trees
    years = trees.year - trees.mean_year[trees.tree]
    design = np.stack([np.ones(len(years)), years, bow(trees, trees.tree, trees.year)])
    gram = np.add.reduceat(design[:, None] * design[None], trees.first, axis=-1).transpose(2, 0, 1)
    inverse = np.linalg.pinv(gram)
    moments = np.add.reduceat(design * trees.diameter, trees.first, axis=-1).T
    return np.einsum("tij,tj->ti", inverse, moments), inverse * _sd_of_reading(posterior) ** 2


@memo
def pooling(posterior: CurvePosterior, parameter: str) -> Pooling:
    """What pooling does to `beta` or `curvature`. Two visits alone give no curvature: that is NaN."""
    estimate, covariance = _parabolas_alone(posterior)
    position = {"beta": 1, "curvature": 2}[parameter]
    known = np.where((posterior.target.trees.visits > 2) | (parameter == "beta"), 1, np.nan)
    draws = posterior.values()[parameter]
    sd = np.sqrt(covariance[:, position, position])
    return Pooling(estimate[:, position] * known, sd * known, draws.mean(axis=0), draws.std(axis=0))


def band_alone(posterior: CurvePosterior, tree: int, years: Floats) -> Floats:
    """The 5%, 50% and 95% of one tree's diameter, were its parabola fitted to its own readings alone."""
    trees = posterior.target.trees
    estimate, covariance = (part[tree] for part in _parabolas_alone(posterior))
    design = np.stack(
        [np.ones(len(years)), years - trees.mean_year[tree], bow(trees, np.full(len(years), tree), years)]
    )
    sd = np.sqrt(np.einsum("in,ij,jn->n", design, covariance, design))
    return estimate @ design + Z_90 * sd * np.array([[-1], [0], [1]])
