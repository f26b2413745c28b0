"""Cores, a table of trees and censuses, joined into a site's three tables."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from treegrowth.data.reading.cells import in_natural_order
from treegrowth.data.reading.findings import Finding, finding
from treegrowth.data.reading.ring_files import RingFile
from treegrowth.data.reading.tree_table import TreeTable
from treegrowth.refusal import Refusal

CM_PER_MM_OF_RADIUS = 0.2
MOST_CORES_OF_A_TREE = 5
_CORE = r"[-_. ]?([a-z]{1,2}\d?|\d[a-z]?|)"
_TWIN = r" \(\d+\)$"


@dataclass(frozen=True, eq=False)
class Joined:
    """The tables of trees, rings and readings that make a `Site`, and what was noticed in joining them."""

    trees: pd.DataFrame
    rings: pd.DataFrame
    readings: pd.DataFrame
    findings: tuple[Finding, ...]


def _all_rings(files: Sequence[RingFile]) -> tuple[pd.DataFrame, list[Finding]]:
    """The same series in two files is one core, unless its widths differ."""
    ids = [name for file in files for name in file.rings.series.unique()]
    if len(set(ids)) == len(ids):
        return pd.concat([file.rings for file in files], ignore_index=True), []
    parts: list[pd.DataFrame] = []
    seen: dict[str, list[list[float]]] = {}
    twins, copies = [], []
    for file in files:
        for name, series in file.rings.groupby("series", sort=False):
            earlier = seen.setdefault(name, [])
            if (widths := [series.year.iloc[0], *series.width.round(3)]) in earlier:
                copies.append(name)
                continue
            twins += [name] if earlier else []
            earlier.append(widths)
            parts.append(series.assign(series=name + (f" ({len(earlier) + 1})" if len(earlier) > 1 else "")))
    found = finding("One id in two files", "Both kept", (), twins)
    return pd.concat(parts, ignore_index=True), found + finding("The same core in two files", "One kept", (), copies)


def _owner(series: str, trees: dict[str, str]) -> str | None:
    """The tree with the longest id that the series' id starts with, if what is left could name a core."""
    name = re.sub(_TWIN, "", series).casefold()
    ends = (end for end in range(len(name), 0, -1) if name[:end] in trees and re.fullmatch(_CORE, name[end:]))
    return next((trees[name[:end]] for end in ends), None)


def _trees_by_convention(series: Collection[str]) -> list[str]:
    """The last character names the core, unless that would give some tree too many."""
    whole = pd.Series(list(dict.fromkeys(re.sub(_TWIN, "", name) for name in series)))
    stems = whole.str[:-1].str.rstrip("-_. ")
    return list(whole if stems.value_counts().max() > MOST_CORES_OF_A_TREE or (stems == "").any() else stems.unique())


def _facts(table: TreeTable | None, visits: pd.DataFrame, series: Collection[str]) -> pd.DataFrame:
    facts = visits.groupby("tree_id")[["plot", "species"]].first()
    if table:
        facts = table.trees.combine_first(facts)
    if facts.empty:
        facts = pd.DataFrame(index=_trees_by_convention(series))
    facts = facts.reindex(columns=["plot", "species", "distance", "diameter"]).astype({"plot": "str", "species": "str"})
    return facts.fillna({"plot": "", "species": "unknown"}).replace({"plot": {"": "1"}})


def join(files: Sequence[RingFile], table: TreeTable | None, visits: pd.DataFrame | None) -> Joined:
    """Match cores to trees. With no table and no censuses, a tree's diameter is twice the sum of its longest core."""
    rings, found = _all_rings(files)
    from_rings_alone = table is None and visits is None
    if visits is None:
        visits = pd.DataFrame(columns=["tree_id", "year", "diameter", "plot", "species", "vigor"])
    visits = visits[visits.diameter.notna() & (visits.vigor != "dead")]
    series = list(rings.series.unique())
    trees = _facts(table, visits, series)
    known = {tree_id.casefold(): tree_id for tree_id in trees.index}
    owners = {name: (table.owners.get(name) if table else None) or _owner(name, known) for name in series}
    found += finding("Cores with no tree", "Set aside", (), (name for name in series if not owners[name]))
    rings = rings.assign(tree_id=rings.series.map(owners).astype("str")).dropna(subset="tree_id")
    cores = {
        name: name[len(tree) :].lstrip("-_. ") or "1" for name, tree in owners.items() if tree and name.startswith(tree)
    }
    rings = rings.assign(core=rings.series.map(lambda name: cores.get(name, name)).astype("str"))
    if from_rings_alone:
        trees["diameter"] = (
            CM_PER_MM_OF_RADIUS * rings.groupby(["tree_id", "core"]).width.sum().groupby("tree_id").max()
        )
        low = "Diameters are twice the sum of the rings, which misses bark and pith"
        found += finding("No table of trees", low, (), trees.index)
    sized = rings.tree_id.isin(trees.index[trees.diameter > 0]) | rings.tree_id.isin(visits.tree_id)
    found += finding("Cored trees with no diameter", "Set aside", (), rings.tree_id[~sized].unique())
    if not sized.any():
        raise Refusal(
            f"No core belongs to a tree with a diameter. A core's id, such as {series[0]!r}, must be its tree's "
            "id followed by a letter or a digit, or be listed in a column named series."
        )
    rings = rings[sized].sort_values(["tree_id", "core", "year"], ignore_index=True)[
        ["year", "width", "tree_id", "core"]
    ]
    trees = trees.assign(in_census=trees.index.isin(visits.tree_id), last_ring=rings.groupby("tree_id").year.max())
    trees = trees[trees.in_census | trees.last_ring.notna()].rename_axis("tree_id")
    trees = trees.iloc[in_natural_order(trees.index.to_series()).argsort()]
    cored = trees.dropna(subset=["last_ring", "diameter"]).reset_index().rename(columns={"last_ring": "year"})
    readings = pd.concat([visits.assign(at_coring=False), cored.assign(at_coring=True)])
    readings = readings[["tree_id", "year", "diameter", "at_coring"]].astype(
        {"tree_id": "str", "year": int, "diameter": float}
    )
    readings = readings.sort_values(["tree_id", "year", "at_coring"], ignore_index=True)
    trees["cored_diameter"] = (
        trees.pop("diameter").fillna(_from_last_census(rings, readings)).where(trees.last_ring.notna())
    )
    return Joined(trees, rings, readings, tuple(found))


def _from_last_census(rings: pd.DataFrame, readings: pd.DataFrame) -> pd.Series:
    last = readings.groupby("tree_id").last()
    since = rings[rings.year > rings.tree_id.map(last.year)]
    grown = since.groupby(["tree_id", "year"]).width.mean().groupby("tree_id").sum()
    return last.diameter.add(CM_PER_MM_OF_RADIUS * grown, fill_value=0)
