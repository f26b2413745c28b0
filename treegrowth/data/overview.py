"""Plain counts from a stand's raw records."""

from dataclasses import dataclass

import pandas as pd

from treegrowth.data.stand import Stand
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


@memo
def gains(stand: Stand) -> pd.Series:
    """Each tree's gain in diameter (cm) from its first reading to its last, by tree id."""
    by_tree = stand.visits.groupby("tree_id", sort=False).diameter
    return (by_tree.last() - by_tree.first()).fillna(0)


def removals(visits: pd.DataFrame, rule: str) -> tuple[int, int]:
    """How many visits a cleaning rule removed, and from how many trees."""
    removed = visits.tree_id[visits.removed_by == rule]
    return len(removed), removed.nunique()
