"""Which tree each core belongs to, and which column of a table holds the ids that the cores are named by."""

import re
from collections.abc import Collection, Iterable

import pandas as pd

from treegrowth.data.reading import names
from treegrowth.data.reading.layout import Layout, tree_ids
from treegrowth.data.reading.tables import Table

MOST_CORES_OF_A_TREE = 5
_CORE = r"[-_. ]?([a-z]{1,2}\d?|\d[a-z]?|)"
_TWIN = r" \(\d+\)$"


def owners(series: Iterable[str], trees: Iterable[str]) -> dict[str, str | None]:
    """For each series, the tree with the longest id that it starts with, if what is left could name a core."""
    known = {tree_id.casefold(): tree_id for tree_id in trees}

    def owner(name: str) -> str | None:
        ends = (end for end in range(len(name), 0, -1) if name[:end] in known and re.fullmatch(_CORE, name[end:]))
        return next((known[name[:end]] for end in ends), None)

    return {name: owner(re.sub(_TWIN, "", name).casefold()) for name in series}


def trees_by_convention(series: Collection[str]) -> list[str]:
    """A letter after the tree's number names the core, with any digit after it; failing that, the last character."""
    whole = pd.Series(list(dict.fromkeys(re.sub(_TWIN, "", name) for name in series)), dtype="str")
    lettered = whole.str.extract(r"^(.*\d)[-_. ]?[A-Za-z]{1,2}\d?$")[0]
    for stems in (
        lettered.fillna(whole) if lettered.count() > len(whole) / 2 else None,
        whole.str[:-1].str.rstrip("-_. "),
    ):
        if stems is not None and stems.value_counts().quantile(0.9) <= MOST_CORES_OF_A_TREE and (stems != "").all():
            return list(stems.unique())
    return list(whole)


def matches(table: Table, layout: Layout, series: Collection[str]) -> dict[tuple[str, ...], dict[str, str]]:
    """For each choice of id columns, the proposed one first: the first row's number of each core's tree."""
    tags = names.every("tree", table.columns)
    others = [column for column in table.columns[:40] if column not in (layout.year, *layout.diameters)]
    choices = [layout.ids, *((tag,) for tag in (*tags, *others)), *((layout.plot, tag) for tag in tags if layout.plot)]
    # An id must tell the trees apart, or a plot's name could claim all of its cores.
    fewest = 0.8 * (tree_ids(table, layout.ids).nunique() if layout.ids else 0)
    found = {}
    for columns in filter(None, dict.fromkeys(choices)):
        ids = tree_ids(table, columns).drop_duplicates()
        if len(ids) >= fewest or (len(columns) == 1 and columns[0] in tags and not layout.year):
            rows = dict(zip(ids, map(str, ids.index), strict=True))
            found[columns] = {name: rows[tree] for name, tree in owners(series, filter(None, ids)).items() if tree}
    return found


def with_best_ids(table: Table, layout: Layout, series: Collection[str]) -> Layout:
    """The layout with the id columns that the most cores are named by, unless the table lists the cores itself."""
    if names.find("series", set(table.columns) - set(layout.ids)) and layout.ids:
        return layout
    found = matches(table, layout, series)
    return layout.replace(ids=max(found, key=lambda columns: len(found[columns]), default=layout.ids))


def rival_ids(table: Table, layout: Layout, series: Collection[str]) -> str | None:
    """Another column that matches at least as many cores, and gives some of them to other trees."""
    found = matches(table, layout, series)
    chosen = found.get(layout.ids, {})
    rivals = (ids for ids, each in found.items() if len(each) >= max(len(chosen), 1) and each != chosen)
    return next((" + ".join(ids) for ids in rivals if set(ids) & set(names.every("tree", table.columns))), None)
