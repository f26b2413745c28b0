"""Which visits belong to one census, and what the censuses say of each tree."""

from typing import Any

import numpy as np
import pandas as pd

REMEASURED = 0.1


def live(visits: pd.DataFrame) -> pd.DataFrame:
    """The visits that measured a living tree."""
    return visits[visits.diameter.notna() & (visits.vigor != "dead")]


def census_starts(tree_ids: pd.Series, years: pd.Series) -> pd.Series:
    """For each reading, when its census began. A date that measures other trees than the census before is its rest."""
    steps = years.groupby(tree_ids).diff()
    dates = years if steps[steps > 0].median() < 1.5 else years // 1
    starts, start, measured = {}, None, set[str]()
    for date, trees in tree_ids.groupby(dates):
        found = set(trees.tolist())
        if start is None or len(found & measured) > REMEASURED * len(found):
            start, measured = date, set()
        starts[date] = start
        measured |= found
    return dates.map(starts)


def crowding(diameters: pd.Series, groups: list[pd.Series]) -> pd.Series:
    """For each tree, the basal area in m² of the larger trees of its group."""
    ordered = pd.DataFrame({"diameter": diameters, "group": diameters.groupby(groups).ngroup()})
    ordered = ordered.sort_values("diameter", ascending=False)
    area = basal_area(ordered.diameter)
    before = area.groupby(ordered.group).cumsum() - area
    return before.groupby([ordered.group, ordered.diameter]).transform("min").reindex(diameters.index)


def basal_area(diameter_cm: Any) -> Any:
    """The area of a trunk's cross-section, in m²."""
    return np.pi * (diameter_cm / 200) ** 2


def tree_facts(visits: pd.DataFrame) -> pd.DataFrame:
    """By tree id: its size and crowding at its first reading, its first known canopy class, and if it is `alive`.

    A tree is alive if its plot's last census measured it, and nobody has found it dead since.
    """
    read = live(visits)
    read = read.assign(census=census_starts(read.tree_id, read.year)).drop_duplicates(["tree_id", "census"])
    read = read.assign(crowding=crowding(read.diameter, [read["plot"], read.census]))
    first, last = (read.drop_duplicates("tree_id", keep=end).set_index("tree_id") for end in ("first", "last"))
    dead = visits[visits.vigor == "dead"].drop_duplicates("tree_id", keep="last").set_index("tree_id").year
    canopy = visits[visits.canopy != "unknown"].drop_duplicates("tree_id").set_index("tree_id").canopy
    alive = (last.census == last.census.groupby(last["plot"]).transform("max")) & ~(
        dead.reindex(last.index) >= last.year
    )
    facts = {"size": first.diameter, "crowding": first.crowding, "canopy": canopy.reindex(first.index), "alive": alive}
    return pd.DataFrame(facts)
