"""Cores, a table of trees and censuses, joined into a site's three tables."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import pandas as pd

from treegrowth.data import matching
from treegrowth.data.censuses import live
from treegrowth.data.matching import trees_by_convention
from treegrowth.data.reading.cells import in_natural_order
from treegrowth.data.reading.findings import Finding, finding
from treegrowth.data.reading.ring_files import RingFile
from treegrowth.data.reading.tree_table import TreeTable
from treegrowth.refusal import Refusal

CM_PER_MM_OF_RADIUS = 0.2
NO_TABLE, UNPLACED = "No table of trees", "Trees whose plot is not known"


@dataclass(frozen=True, eq=False)
class Joined:
    """The tables of trees, rings and readings that make a `Site`, and what was noticed in joining them."""

    trees: pd.DataFrame
    rings: pd.DataFrame
    readings: pd.DataFrame
    findings: tuple[Finding, ...]
    pairs: pd.DataFrame
    """By series: its tree_id, if any, and `ring_diameter`, which is twice the sum of its rings in cm."""


def all_rings(files: Sequence[RingFile]) -> tuple[pd.DataFrame, list[Finding]]:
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


def _plots(cored: pd.Series, censused: pd.Series) -> tuple[pd.Series, list[str]]:
    """Each tree's plot as the table of trees names it, and the census's trees that cannot be placed in one.

    The trees that are in both files show which of its plots each of the census's plots is, even if that has no name.
    """
    seen_as = cored.dropna().groupby(censused).unique()
    renamed = censused.map({plot: plots[0] for plot, plots in seen_as.items() if len(plots) == 1}).astype("str")
    is_split = censused.isin([plot for plot, plots in seen_as.items() if len(plots) > 1 and plot not in plots])
    plots = cored.combine_first(renamed.fillna(censused).mask(is_split | (censused == "") & renamed.isna()))
    only = plots.dropna().unique()
    return plots.fillna(only[0] if len(only) == 1 else "1"), list(plots.index[plots.isna()] if len(only) > 1 else [])


def _facts(table: TreeTable | None, visits: pd.DataFrame, series: Collection[str]) -> tuple[pd.DataFrame, list[str]]:
    censused = visits.groupby("tree_id")[["plot", "species"]].first().astype("str")
    facts = table.trees.combine_first(censused) if table else censused
    if facts.empty:
        facts = pd.DataFrame(index=trees_by_convention(series))
    facts = facts.reindex(columns=["plot", "species", "distance", "diameter"]).astype({"plot": "str", "species": "str"})
    plots, unplaced = _plots(
        (table.trees["plot"] if table else facts["plot"].replace("", None)).reindex(facts.index),
        censused["plot"].reindex(facts.index),
    )
    return facts.assign(plot=plots.astype("str")).fillna({"species": "unknown"}), unplaced


def join(files: Sequence[RingFile], table: TreeTable | None, visits: pd.DataFrame | None) -> Joined:
    """Match cores to trees. With no table and no censuses, a tree's diameter is twice the sum of its longest core."""
    rings, found = all_rings(files)
    from_rings_alone = table is None and visits is None
    if visits is None:
        visits = pd.DataFrame(columns=["tree_id", "year", "diameter", "plot", "species", "vigor"])
    visits = live(visits)
    series = list(rings.series.unique())
    trees, unplaced = _facts(table, visits, series)
    listed = table.owners if table else {}
    owners = {name: listed.get(name) or tree for name, tree in matching.owners(series, trees.index).items()}
    lengths = CM_PER_MM_OF_RADIUS * rings.groupby("series", sort=False).width.sum()
    pairs = pd.DataFrame({"tree_id": pd.Series(owners, dtype="str"), "ring_diameter": lengths}).loc[series]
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
        found += finding(NO_TABLE, low, (), trees.index, len(trees) < pairs.index.str[:-1].nunique())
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
    is_used = trees.in_census | trees.last_ring.notna()
    found += finding("Trees with no core and no census", "Left out", (), trees.index[~is_used])
    trees = trees[is_used].rename_axis("tree_id")
    lost = trees.index[~trees["plot"].isin(trees["plot"][trees.last_ring.notna()])]
    found += finding(UNPLACED, "Left out", (), trees.index.intersection(unplaced))
    found += finding("Trees in plots with no core", "Left out", (), lost.difference(unplaced))
    moved = visits.tree_id[
        (visits["plot"] != visits.tree_id.map(trees["plot"]))
        & ~visits.tree_id.isin([*(table.trees.index if table else visits.tree_id), *unplaced])
    ]
    found += finding(
        "Census trees with no plot of that name", "Placed in the plot of the cored trees", (), moved.unique(), True
    )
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
    return Joined(trees, rings, readings, tuple(found), pairs)


def _from_last_census(rings: pd.DataFrame, readings: pd.DataFrame) -> pd.Series:
    last = readings.groupby("tree_id").last()
    since = rings[rings.year > rings.tree_id.map(last.year)]
    grown = since.groupby(["tree_id", "year"]).width.mean().groupby("tree_id").sum()
    return last.diameter.add(CM_PER_MM_OF_RADIUS * grown, fill_value=0)
