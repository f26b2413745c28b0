"""What a fit of many trees says about the stand."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.checks.comparison import growth_rates
from treegrowth.data.reading.cells import CANOPY_CLASSES
from treegrowth.data.species import species_name
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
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


def is_recorded(stand: Stand, column: str) -> bool:
    """Whether the stand's records give any living tree a class in this column."""
    return not stand.visits[column].isin(["unknown", "dead"]).all()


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
    average: Floats
    """That of the tree's species."""

    @property
    def known(self) -> Flags:
        """Whether a tree's own readings give an estimate at all."""
        return ~np.isnan(self.alone)

    @property
    def moved(self) -> Floats:
        """How far pooling moves each estimate."""
        return np.nan_to_num(np.abs(self.alone - self.pooled))

    def narrowing(self, which: np.ndarray) -> float:
        """The typical share by which pooling narrows these trees' intervals."""
        return float(1 - np.median(self.pooled_sd[which] / self.alone_sd[which]))


def _sd_of_reading(posterior: CurvePosterior) -> float:
    target = posterior.target
    return float(target.noise.sd_in_cm(posterior.values()["sigma"].mean(), target.trees.diameter))


@memo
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
    average = posterior.values()[f"species_{parameter}"].mean(axis=0)[posterior.target.trees.species_index]
    return Pooling(estimate[:, position] * known, sd * known, draws.mean(axis=0), draws.std(axis=0), average)


def examples(result: Pooling, trees: Trees, most: int = 5) -> Ints:
    """Trees of the commonest species, from few visits to many, that alone are about equally far from its average."""
    species = np.bincount(trees.species_index[result.known]).argmax()
    left = np.flatnonzero(result.known & (trees.species_index == species))
    distance = np.abs(result.alone - result.average)
    unlike = np.abs(distance - np.quantile(distance[left], 0.9))
    chosen = []
    for wanted in np.linspace(trees.visits[left].min(), trees.visits[left].max(), min(most, len(left))):
        chosen.append(min(left, key=lambda tree: (abs(trees.visits[tree] - wanted), unlike[tree])))
        left = left[left != chosen[-1]]
    return np.array(sorted(chosen, key=trees.visits.__getitem__))


def band_alone(posterior: CurvePosterior, tree: int, years: Floats) -> Floats:
    """The 5%, 50% and 95% of one tree's diameter, were its parabola fitted to its own readings alone."""
    trees = posterior.target.trees
    estimate, covariance = (part[tree] for part in _parabolas_alone(posterior))
    design = np.stack(
        [np.ones(len(years)), years - trees.mean_year[tree], bow(trees, np.full(len(years), tree), years)]
    )
    sd = np.sqrt(np.einsum("in,ij,jn->n", design, covariance, design))
    return estimate @ design + Z_90 * sd * np.array([[-1], [0], [1]])
