"""What can be wrong with a tree's record as a whole."""

import numpy as np
import pandas as pd

from treegrowth.data.reading import cells
from treegrowth.data.reading.findings import Finding, finding

SAME_HEIGHT = 0.05
"""As a share: 1.3 and 1.35 m are one point of measurement."""
RESPROUT_SHARE = 0.7
FLAGS = {
    "DIAHTCD": (["2"], "Measured at the root collar, and not at breast height"),
    "DIACHECK": (["1", "5"], "Estimated or modelled diameter"),
}
"""FIA's columns of flags, with the codes that set a diameter aside."""


def _found(visits: pd.DataFrame, flagged: pd.Series, what: str, outcome: str, is_new: bool = False) -> list[Finding]:
    some = visits[flagged]
    return finding(what, outcome, some.row, some.tree_id + " in " + some.year.astype(int).astype(str), is_new)


def _with_repeats_judged(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Close readings of one visit are repeats. Distant ones may be two stems, and nothing says which is the tree."""
    repeated = visits.duplicated(["tree", "year"], keep=False)
    by_visit = visits[repeated].groupby(["tree", "year"])
    high, low = (by_visit.diameter.transform(end) for end in ("max", "min"))
    by_several = by_visit.observer.transform("nunique") > 1
    room = np.where(by_several, np.maximum(2, 0.1 * high), np.maximum(0.5, 0.03 * high))
    differs = (high - low > room).reindex(visits.index, fill_value=False)
    found = _found(visits, differs, "Repeated tree and year, with different diameters", "All set aside")
    visits = visits.assign(diameter=visits.diameter.mask(differs))
    copy = visits.duplicated(["tree", "year", "diameter", "observer"]) | (
        visits.duplicated(["tree", "year"]) & visits.diameter.isna()
    )
    found += _found(visits, copy & ~differs, "Repeated tree and year", "One kept")
    visits = visits[~copy]
    repeats = visits.duplicated(["tree", "year"], keep=False)
    return visits, found + _found(
        visits, repeats, "Repeat readings of one visit", "All kept, since they show the size of the error", True
    )


def _without_flagged(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    found: list[Finding] = []
    for column, (codes, what) in FLAGS.items():
        flagged = visits[column].str.removesuffix(".0").isin(codes) & visits.diameter.notna()
        found += _found(visits, flagged, what, "Set aside", True)
        visits = visits.assign(diameter=visits.diameter.mask(flagged))
    return visits, found


def _with_resprouts_apart(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """A much smaller stem under the id of one that has died, or that is marked as a resprout, is a new stem."""
    dead, read = visits.vigor == "dead", visits.diameter.where(visits.vigor != "dead")
    smaller = read < RESPROUT_SHARE * read.groupby(visits.tree).ffill().groupby(visits.tree).shift()
    deaths = dead.groupby(visits.tree).cumsum()
    since_last = deaths > deaths.where(read.notna()).groupby(visits.tree).ffill().groupby(visits.tree).shift()
    marked = (visits.codes[smaller] + " " + visits.notes[smaller]).str.contains(r"\bR\b|(?i:resprout)")
    sprouts = smaller & (since_last | marked.reindex(visits.index, fill_value=False))
    if not sprouts.any():
        return visits, []
    found = _found(visits, sprouts, "Resprout under an old id", "Read as a new stem, with (2) after its id", True)
    stem = sprouts.groupby(visits.tree).cumsum() + 1
    ids = visits.tree_id.where(stem == 1, visits.tree_id + " (" + stem.astype(str) + ")")
    return visits.assign(tree_id=ids, tree=(ids != ids.shift()).cumsum()), found


def _shift_in_height(visits: pd.DataFrame) -> pd.Series:
    """As a share of the height at which the tree was most often measured, or last, if that is a tie."""
    height = cells.numbers(visits.height, "the measuring heights", thousands_possible=False)
    # FIA gives no height, but says when the tape has moved.
    if (moves := visits.DIACHECK.str.removesuffix(".0") == "2").any():
        height = 1.0 + moves.groupby(visits.tree).cumsum()
    known = visits.assign(height=height)[(height > 0) & visits.diameter.notna()]
    known = known.assign(times=known.groupby(["tree", "height"]).year.transform("size"))
    usual = known.sort_values(["times", "year"]).groupby("tree").height.last()
    return np.abs(known.height / known.tree.map(usual) - 1).reindex(visits.index, fill_value=0)


def _jumps(visits: pd.DataFrame) -> pd.Series:
    """Far beyond what this stand's fast trees gain, or more shrinkage than bark and tape explain."""
    read = visits[visits.diameter.notna() & (visits.vigor != "dead")]
    steps = read.groupby("tree")[["diameter", "year"]].diff()
    fast = max(np.nan_to_num((steps.diameter / steps.year[steps.year > 0]).quantile(0.75)), 0.2)
    jumps = (steps.diameter > 3 + 5 * fast * steps.year) | (steps.diameter < -np.maximum(2, 0.1 * read.diameter))
    return jumps.reindex(visits.index, fill_value=False)


def check(visits: pd.DataFrame) -> tuple[pd.DataFrame, list[Finding]]:
    """Set aside readings that cannot be compared, and list oddities. `visits` is in order of tree and year."""
    found: list[Finding] = []
    for step in (_without_flagged, _with_repeats_judged, _with_resprouts_apart):
        visits, more = step(visits)
        found += more
    shift = _shift_in_height(visits)
    moved = shift > SAME_HEIGHT
    found += _found(visits, (shift > 0) & ~moved, "Slightly moved measuring height", "Kept")
    found += _found(
        visits,
        moved,
        "Moved measuring height",
        "Set aside; the tree's usual height is kept",
        (visits.DIACHECK != "").any(),
    )
    visits = visits.assign(diameter=visits.diameter.mask(moved))
    dead, read = visits.vigor == "dead", visits.diameter.notna()
    found += _found(visits, dead & read, "Dead stem with a diameter", "Left out of fits by the rule on dead trees")
    revived = dead.groupby(visits.tree).cummax() & ~dead & read
    found += _found(visits, revived, "Dead, then alive", "Kept: check whether it is the same stem")
    found += _found(visits, _jumps(visits), "Implausible jump", "Kept: check it, or drop the tree")
    return visits, found
