"""Plain counts from a stand's raw records."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
from treegrowth.memo import memo


@dataclass(frozen=True)
class Overview:
    """Counts that describe a stand. A step is the change between two readings of one tree."""

    trees: int
    diameters: int
    first_year: int
    last_year: int
    deaths: int
    steps: int
    shrinking_steps: int


@memo
def overview(stand: Stand) -> Overview:
    """Count a stand's trees, readings and deaths, before any cleaning."""
    visits = stand.visits
    steps = visits.dropna(subset="diameter").groupby("tree_id").diameter.diff().dropna()
    return Overview(
        trees=len(stand.tree_ids),
        diameters=int(visits.diameter.count()),
        first_year=int(visits.year.min()),
        last_year=int(visits.year.max()),
        deaths=visits.tree_id[visits.vigor == "dead"].nunique(),
        steps=len(steps),
        shrinking_steps=int((steps < 0).sum()),
    )


def largest_falls(trees: Trees) -> Floats:
    """Each tree's largest decrease (cm) from one measurement to the next, or zero if it has none."""
    falls = -np.diff(trees.diameter, prepend=0)
    falls[trees.first] = 0
    return np.maximum.reduceat(falls, trees.first)


@memo
def _growth_rates(stand: Stand) -> pd.Series:
    visits = stand.visits
    alive = visits[visits.vigor != "dead"].dropna(subset="diameter").groupby("tree_id")
    return (
        (alive.diameter.last() - alive.diameter.first()) / (alive.year.last() - alive.year.first()).replace(0, np.nan)
    ).dropna()


def growth_by_choice(stand: Stand, chosen: Sequence[str]) -> tuple[float, float] | None:
    """The median growth (cm/year) of the chosen trees, and of the others. None if either group is empty."""
    rates = _growth_rates(stand)
    among = rates.index.isin(chosen)
    return (float(rates[among].median()), float(rates[~among].median())) if 0 < among.sum() < len(among) else None


def growth_by_fate(stand: Stand) -> tuple[float, float] | None:
    """The median growth (cm/year) of the trees that later died, and of the others. None if either group is empty."""
    return growth_by_choice(stand, list(stand.visits.tree_id[stand.visits.vigor == "dead"]))


def removals(visits: pd.DataFrame, rule: str) -> tuple[int, int]:
    """How many visits a cleaning rule removed, and from how many trees."""
    removed = visits.tree_id[visits.removed_by == rule]
    return len(removed), removed.nunique()
