"""Repeat diameters, from a long or a wide table to one row a visit."""

import copy
import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.data.reading import cells, census_checks, dates, names
from treegrowth.data.reading.findings import Finding, Summary, finding
from treegrowth.data.reading.layout import (
    CM_PER_UNIT,
    Layout,
    dated,
    partner,
    read_years,
    require_complete,
    tree_ids,
    undated_censuses,
)
from treegrowth.data.reading.tables import Table
from treegrowth.data.reading.traits import Traits
from treegrowth.memo import memo
from treegrowth.refusal import Refusal

LARGEST_TRUNK_CM = 2000
_CODES = (999, 999.9, 999.99, 5005, 8888, 9999, 9999.9, 99999)
_TOTAL = r"(grand )?total:?|sum|mean|average"
_VISIT = ["tree_id", "year", "diameter", "species", "plot", "vigor", "canopy", "notes"]


@dataclass(frozen=True, eq=False)
class Census:
    """A table of repeat diameters, read and checked."""

    summary: Summary
    visits: pd.DataFrame
    """What is left after the check, as a `Stand` holds it."""
    findings: tuple[Finding, ...]
    traits: Traits


def _rows(table: Table, layout: Layout) -> pd.DataFrame:
    """A row for each visit, still mostly text, under the number of the file's row."""
    trees = {role: table.column(getattr(layout, role)) for role in ("species", "plot", "notes")}
    trees |= {role: table.column(names.find(role, table.columns)) for role in ("observer", "codes")}
    trees |= {
        name: table.column(table.spelled(name) if table.spelled(name) in table.columns else None)
        for name in census_checks.FLAGS
    }
    trees |= {
        "tree_id": tree_ids(table, layout.ids),
        "canopy": cells.canopy_classes(table.column(layout.canopy), layout.canopy or ""),
    }

    def visits(size: str, year: object, when: object, status: str | None, height: str | None) -> pd.DataFrame:
        state = table.column(status)
        vigor = cells.vigors(state, dated(status or "")[0])
        found = {"text": table.column(size), "status": state, "vigor": vigor, "height": table.column(height)}
        return pd.DataFrame(trees | found | {"year": year, "when": when})

    def of_column(size: str, year: float) -> pd.DataFrame:
        """The year in a header is only the census's label if each row has its own beside it."""
        date, *others = (partner(table, role, size) for role in ("year", "status", "height"))
        own = dates.years(table.column(date), layout.date_order)
        if year % 1 == 0 and (own % 1).any():
            year = own.median()
        return visits(size, own.fillna(year if year > 0 else own.median()), "", *others)

    if layout.year:
        when = table.column(layout.year)
        numbered = dict(zip(undated_censuses(table, layout), layout.years, strict=False))
        year = when.map(numbered).astype(float) if numbered else read_years(table, layout.year, layout.date_order)
        return visits(layout.diameters[0], year, when, layout.status, layout.height)
    rows = pd.concat(map(of_column, layout.diameters, layout.years or [math.nan] * len(layout.diameters)))
    return rows[~cells.is_blank(rows.text) | (rows.vigor == "dead")]


def _is_code(value: pd.Series, tree_id: pd.Series) -> pd.Series:
    """999 may well be a diameter in mm, so it is a code only where it is far above the tree's other readings."""
    suspect = value.isin((*_CODES, 99, 99.9))
    others = value.mask(suspect)
    return (value <= 0) | (suspect & (value > 2 * others.groupby(tree_id).transform("max").fillna(others.max())))


def diameters_in_cm(value: pd.Series, tree_id: pd.Series, layout: Layout) -> pd.Series:
    """Readings converted to diameters in cm; NaN for missing-value codes and impossible sizes."""
    diameter = value * (CM_PER_UNIT[layout.units or "cm"] / (math.pi if layout.girth else 1))
    return diameter.mask(_is_code(value, tree_id) | (diameter > LARGEST_TRUNK_CM))


@memo
def read_census(table: Table, layout: Layout) -> Census:
    """Read a long or wide table into one row a visit, and run the data check on it."""
    require_complete(table, layout)
    rows = _rows(table, layout)
    rows = rows.assign(value=cells.numbers(rows.text, table.name, layout.units or "").to_numpy())
    rows, found = rows.rename_axis("row").reset_index(), []

    def note(flagged: pd.Series, what: str, outcome: str, shown: str) -> pd.Series:
        found.extend(finding(what, outcome, rows.row[flagged], rows[shown][flagged]))
        return flagged

    is_total = rows.tree_id.str.lower().str.fullmatch(_TOTAL)
    rows = rows[~note((rows.tree_id == "") | is_total, "No tree id", "Set aside", "tree_id")]
    undated = rows.year.isna()
    note(undated & ~(cells.is_blank(rows.when) & rows.value.isna()), "No year or date", "Set aside", "when")
    rows = rows[~undated]
    rows = rows if (rows.year % 1).any() else rows.astype({"year": int})
    note(rows.when.str.fullmatch(dates.SHORT_DATE), "Date with a year of two digits", "Read: check the years", "when")
    text = rows.value.isna() & ~cells.is_blank(rows.text)
    dead = note(text & cells.says_dead(rows.text), "Text in a diameter cell", "Read as dead, with no diameter", "text")
    note(text & ~dead, "Text in a diameter cell", "Set aside", "text")
    diameter = diameters_in_cm(rows.value, rows.tree_id, layout)
    note(diameter.isna() & rows.value.notna(), "Missing-value code, or no possible diameter", "Set aside", "text")
    is_missing = rows.status.str.lower().isin(["m", "missing"]) & (rows.vigor == "unknown") | (
        rows.text.str.lower() == "missing"
    )
    found += finding(
        "Not found at a census", "Not taken for dead", rows.row[is_missing], rows.tree_id[is_missing], True
    )
    note(rows.vigor.isna(), "Status not understood", "Taken as alive", "status")
    rows = rows.assign(diameter=diameter, vigor=rows.vigor.fillna("unknown").mask(dead, "dead"))
    if rows.diameter.isna().all():
        raise Refusal(f"No row of {table.name} has a tree, a year and a diameter. {found[0] if found else ''}".strip())
    rows = rows.assign(tree=cells.in_natural_order(rows.tree_id))
    rows = rows.sort_values(["tree", "year", "diameter", "vigor", "notes"], ignore_index=True)
    visits, checked = census_checks.check(rows)
    read, ids = rows.dropna(subset="diameter"), tree_ids(table, layout.ids)
    lost = ids[
        (ids != "") & ~ids.isin(read.tree_id.unique()) & ~ids.str.lower().str.fullmatch(_TOTAL)
    ].drop_duplicates()
    checked += finding("Trees with no diameter at any visit", "Left out", lost.index, lost)
    return Census(
        Summary.of(read.tree_id, read.year, read.diameter),
        _described(visits[visits.row.isin(rows.row[rows.tree.isin(read.tree)])]),
        (*found, *checked),
        # A copy, since this result is remembered for as long as the table itself lives.
        Traits(copy.copy(table), layout, visits.set_index("row").tree_id),
    )


def _described(visits: pd.DataFrame) -> pd.DataFrame:
    def of_tree(column: str, otherwise: str) -> pd.Series:
        return (
            visits[column]
            .mask(cells.is_blank(visits[column]))
            .groupby(visits.tree)
            .transform("first")
            .fillna(otherwise)
        )

    return visits.assign(
        species=of_tree("species", "unknown"),
        plot=of_tree("plot", ""),
        notes=visits.notes.mask(visits.notes == "NA", ""),
    )[_VISIT].reset_index(drop=True)


def looks_like_centimetres(table: Table, layout: Layout) -> bool:
    """Whether sizes in unstated units are plausible for trunks if taken as cm."""
    sizes = np.concatenate([cells.numbers(table.column(column), table.name) for column in layout.diameters])
    sizes = sizes[(sizes > 0) & ~np.isin(sizes, _CODES)] / (math.pi if layout.girth else 1)
    is_whole = not layout.girth and bool(np.all(sizes % 1 == 0))
    return not len(sizes) or bool(np.median(sizes) > 1 and np.quantile(sizes, 0.95) < (100 if is_whole else 200))
