"""What can be wrong with a tree's record as a whole."""

import numpy as np
import pandas as pd

from treegrowth.data.reading import cells
from treegrowth.data.reading.findings import Finding, finding

SAME_HEIGHT = 0.05
"""As a share: 1.3 and 1.35 m are one point of measurement."""


def _found(visits: pd.DataFrame, flagged: pd.Series, what: str, outcome: str) -> list[Finding]:
    some = visits[flagged]
    return finding(what, outcome, some.row, some.tree_id + " in " + some.year.astype(str))


def _without_repeats(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Nothing says which of two diameters is the tree's, so neither is used."""
    repeated = visits.duplicated(["tree", "year"], keep=False)
    kinds = visits[repeated].groupby(["tree", "year"]).diameter.transform("nunique")
    differs = (kinds > 1).reindex(visits.index, fill_value=False)
    found = _found(visits, differs, "Repeated tree and year, with different diameters", "All set aside")
    found += _found(visits, repeated & ~differs, "Repeated tree and year", "One kept")
    return visits.assign(diameter=visits.diameter.mask(differs)).drop_duplicates(["tree", "year"]), found


def _shift_in_height(visits: pd.DataFrame) -> pd.Series:
    """As a share of the height at which the tree was most often measured, or last, if that is a tie."""
    height = cells.numbers(visits.height, "the measuring heights", thousands_possible=False)
    known = visits.assign(height=height)[(height > 0) & visits.diameter.notna()]
    known = known.assign(times=known.groupby(["tree", "height"]).year.transform("size"))
    usual = known.sort_values(["times", "year"]).groupby("tree").height.last()
    return np.abs(known.height / known.tree.map(usual) - 1).reindex(visits.index, fill_value=0)


def _jumps(visits: pd.DataFrame) -> pd.Series:
    """Far beyond what this stand's fast trees gain, or more shrinkage than bark and tape explain."""
    read = visits[visits.diameter.notna() & (visits.vigor != "dead")]
    steps = read.groupby("tree")[["diameter", "year"]].diff()
    fast = max(np.nan_to_num((steps.diameter / steps.year).quantile(0.75)), 0.2)
    jumps = (steps.diameter > 3 + 5 * fast * steps.year) | (steps.diameter < -np.maximum(2, 0.1 * read.diameter))
    return jumps.reindex(visits.index, fill_value=False)


def check(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Set aside repeats and moved measuring heights, and list oddities. `visits` is in order of tree and year."""
    visits, found = _without_repeats(visits)
    shift = _shift_in_height(visits)
    moved = shift > SAME_HEIGHT
    found += _found(visits, (shift > 0) & ~moved, "Slightly moved measuring height", "Kept")
    found += _found(visits, moved, "Moved measuring height", "Set aside; the tree's usual height is kept")
    visits = visits.assign(diameter=visits.diameter.mask(moved))
    dead, read = visits.vigor == "dead", visits.diameter.notna()
    found += _found(visits, dead & read, "Dead stem with a diameter", "Left out of fits by the rule on dead trees")
    revived = dead.groupby(visits.tree).cummax() & ~dead & read
    found += _found(visits, revived, "Dead, then alive", "Kept: check whether it is the same stem")
    found += _found(visits, _jumps(visits), "Implausible jump", "Kept: check it, or drop the tree")
    return visits, found
