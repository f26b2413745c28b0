"""A table of trees, one row each, that says whose the cores are."""

from dataclasses import dataclass

import pandas as pd

from treegrowth.data.reading import cells, names
from treegrowth.data.reading.census import diameters_in_cm
from treegrowth.data.reading.findings import Finding, finding
from treegrowth.data.reading.layout import Layout, require_complete, tree_ids
from treegrowth.data.reading.tables import Table
from treegrowth.data.reading.traits import Traits


@dataclass(frozen=True, eq=False)
class TreeTable:
    """A table of cored trees, read and checked."""

    trees: pd.DataFrame
    """By tree id: plot, species, distance (m) and diameter at coring (cm), each missing where it is not given."""
    owners: dict[str, str]
    """The tree of each series, if the table has a column for that."""
    findings: tuple[Finding, ...]
    traits: Traits


def read_trees(table: Table, layout: Layout) -> TreeTable:
    """Read each tree's plot, species and diameter at coring."""
    require_complete(table, layout, with_years=False)
    ids, found = tree_ids(table, layout.ids), []
    text = table.column(next(iter(layout.diameters), None))
    diameter = diameters_in_cm(cells.numbers(text, table.name, layout.units or ""), ids, layout)
    unread = diameter.isna() & ~cells.is_blank(text)
    found += finding("Not a diameter", "Set aside", text.index[unread], text[unread])
    distance = cells.numbers(table.column(names.find("distance", table.columns)), table.name, "m", False)
    facts = {
        role: (column := table.column(getattr(layout, role))).mask(cells.is_blank(column))
        for role in ("plot", "species")
    }
    rows = pd.DataFrame({"tree_id": ids, **facts, "distance": distance, "diameter": diameter})[ids != ""]
    found += finding("No tree id", "Set aside", ids.index[ids == ""], ids[ids == ""])
    differs = rows.groupby("tree_id").diameter.transform("nunique") > 1
    found += finding(
        "One tree with different diameters", "Diameters set aside", rows.index[differs], rows.tree_id[differs]
    )
    series = table.column(names.find("series", set(table.columns) - set(layout.ids)))
    owners = dict(zip(series, ids, strict=True)) if series[series != ""].is_unique else {}
    trees = rows.assign(diameter=rows.diameter.mask(differs)).groupby("tree_id").first()
    return TreeTable(trees, owners, tuple(found), Traits(table, layout, rows.tree_id))
