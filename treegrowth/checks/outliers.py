"""The measurements furthest from their curves, and how much of the noise they account for."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.checks.predictive import retrodict
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior


@memo
def worst_readings(posterior: CurvePosterior, stand: Stand, count: int) -> pd.DataFrame:
    """The readings furthest from their curves, with their share of the squared residuals and their field notes."""
    trees, residual = posterior.target.trees, retrodict(posterior).residual
    squares = (residual / trees.diameter if posterior.target.noise.multiplicative else residual) ** 2
    table = pd.DataFrame(
        {
            "tree": trees.tree,
            "tree_id": np.array(trees.ids)[trees.tree],
            "year": trees.year.astype(int),
            "diameter": trees.diameter,
            "residual": residual,
            "share": squares / squares.sum(),
        }
    )
    worst = table.nlargest(count, "share").rename_axis("reading").reset_index()
    records = [stand.record(tree_id) for tree_id in worst.tree_id]
    notes = [record[record.notes != ""] for record in records]
    return worst.assign(
        notes=["; ".join(f"{int(row.year)}: {row.notes}" for row in some.itertuples()) for some in notes]
    )


def scatter_left(share: float, readings: int, count: int) -> float:
    """The factor by which the root mean square falls without `count` readings that hold this share of the squares."""
    return float(np.sqrt((1 - share) * readings / (readings - count)))


def largest_shrinkage(trees: Trees) -> float:
    """The most that any tree seems to shrink from one visit to the next, in cm."""
    return float(-np.diff(trees.diameter)[np.diff(trees.tree) == 0].min(initial=0))


def largest_residuals(posterior: CurvePosterior) -> Floats:
    """Each tree's largest residual, in cm."""
    return np.maximum.reduceat(np.abs(retrodict(posterior).residual), posterior.target.trees.first)
