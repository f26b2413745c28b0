"""Whether cores have been joined to the right trees, judged by their number, species and size."""

import re

import pandas as pd

from treegrowth.data.joining import CM_PER_MM_OF_RADIUS, UNPLACED
from treegrowth.data.reading.ring_files import RingFile
from treegrowth.data.site import Site
from treegrowth.words import count, first_few

MANY = 0.25
"""A few trees may disagree through slips in the field. More than this share suggests a wrong join."""
_ID = "Is the right column the tree's id?"


def _many(flagged: pd.Series, words: str) -> list[str]:
    if not flagged.any() or flagged.mean() <= MANY:
        return []
    some = first_few(list(flagged.index[flagged]))
    return [f"For {flagged.sum():,} of {count(len(flagged), 'tree')} ({some}), {words} {_ID}"]


def _against_census(site: Site, visits: pd.DataFrame) -> list[str]:
    cored = site.trees[site.trees.last_ring.notna()]
    if not cored.in_census.any():
        return [
            (
                f"No cored tree is in the censuses. The cored trees have ids such as {cored.index[0]}, and the "
                f"censuses have ids such as {visits.tree_id.iloc[0]}. {_ID}"
            )
        ]
    last = visits.dropna(subset="diameter").drop_duplicates("tree_id", keep="last").set_index("tree_id")
    last = last[last.index.isin(cored.index)]
    rings = site.rings.groupby(["tree_id", "year"], as_index=False).width.mean()
    since = rings[rings.year > rings.tree_id.map(last.year)].groupby("tree_id").width.sum()
    expected = last.diameter.add(CM_PER_MM_OF_RADIUS * since, fill_value=0)
    apart = (cored.cored_diameter.reindex(expected.index) - expected).abs() > 3 + 0.3 * expected
    # Two tables may name species in different ways, and then they cannot be compared.
    named = last.species[last.species.isin(set(cored.species) - {"unknown"})]
    return [
        *_many(apart, "the diameter at coring is far from that in the censuses."),
        *_many(
            named != cored.species.reindex(named.index), "the table of trees and the censuses give different species."
        ),
    ]


def join_doubts(site: Site, files: list[RingFile], visits: pd.DataFrame | None) -> list[str]:
    """Each is a sentence that names its likely cause."""
    pairs, trees, doubts = site.pairs, site.trees, []
    if pairs.tree_id.isna().mean() > 0.5:
        doubts.append(f"Only {pairs.tree_id.count():,} of the {len(pairs):,} cores belong to a tree. {_ID}")
    shortest = pairs.groupby("tree_id").ring_diameter.min().reindex(trees.index).dropna()
    doubts += _many(
        shortest > 2 + 1.4 * trees.cored_diameter[shortest.index],
        "the rings add up to much more than the trunk. Are the units right?",
    )
    for file in files:
        named = {code for code in site.species if code.casefold() in re.split(r"[\W_]+", file.name.casefold())}
        species = trees.species.reindex(pairs.tree_id.reindex(file.rings.series.unique()).dropna().unique()).dropna()
        doubts += (
            _many(~species.isin([*named, "unknown"]), f"the species is not that in the name of {file.name}.")
            if named
            else []
        )
    for unplaced in (each for each in site.findings if each.what == UNPLACED):
        doubts.append(
            f"The cores come from several plots, and nothing says which plot {count(unplaced.count, 'tree')} stood in. "
            "Please add a column of plots to both tables, or those trees will be left out."
        )
    return doubts + ([] if visits is None else _against_census(site, visits))
