"""The readings that inflate sigma."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.checks.predictive import retrodict
from treegrowth.data.stand import Stand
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
    table["step_before"] = table.groupby("tree").diameter.diff()
    table["step_after"] = -table.groupby("tree").diameter.diff(-1)
    worst = table.nlargest(count, "share").rename_axis("reading").reset_index()
    records = [stand.record(tree_id) for tree_id in worst.tree_id]
    notes = [record[record.notes != ""] for record in records]
    return worst.assign(notes=["; ".join(f"{row.year}: {row.notes}" for row in some.itertuples()) for some in notes])


def share_expected(readings: int, count: int) -> float:
    """The share of the squared errors that the largest few would hold if the noise were normal."""
    squares = np.sort(np.random.default_rng(0).standard_normal((200, readings)) ** 2)
    return float(np.mean(squares[:, -count:].sum(axis=1) / squares.sum(axis=1)))


def largest_residuals(posterior: CurvePosterior) -> Floats:
    """Each tree's largest residual, in cm."""
    return np.maximum.reduceat(np.abs(retrodict(posterior).residual), posterior.target.trees.first)
