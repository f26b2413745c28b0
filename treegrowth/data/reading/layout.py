"""Which columns of a table hold what: proposed from their names, and confirmed by the user."""

import re
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from treegrowth.data.reading import cells, names
from treegrowth.data.reading.tables import Table
from treegrowth.refusal import Refusal, Validated

CM_PER_UNIT = {"cm": 1.0, "mm": 0.1, "in": 2.54}
MOST_CENSUSES = 100
_FORMATS = {
    "in": {"invyr", "dia", "subp"},  # USDA Forest Inventory and Analysis
    "mm": {"stemid", "dbh", "hom", "exactdate"},  # ForestGEO
    "cm": {"treeid", "dbh", "treevigor"},  # Pacific Northwest permanent plots
}
_UNNAMED = f"{cells.SEASON}?|x|y|yr|year|census"


class Layout(Validated):
    """Which columns hold what. A long table has a `year` column; a wide one has a column for each census."""

    sheet: str | None = None
    ids: tuple[str, ...] = ()
    year: str | None = None
    diameters: tuple[str, ...] = ()
    years: tuple[Annotated[int, Field(ge=cells.FIRST_YEAR, le=cells.LAST_YEAR)], ...] = ()
    """Of the columns of a wide table, or of the census numbers in a long one."""
    units: Literal["cm", "mm", "in"] | None = None
    girth: bool = False
    species: str | None = None
    plot: str | None = None
    status: str | None = None
    canopy: str | None = None
    height: str | None = None
    notes: str | None = None

    @property
    def has_years(self) -> bool:
        """Whether the columns chosen so far can tell one census from another."""
        return bool(self.year) or len(self.diameters) > 1


def tree_ids(table: Table, columns: tuple[str, ...]) -> pd.Series:
    """Each row's id, made of these columns joined by hyphens."""
    first, *rest = (table.column(column) for column in columns)
    return first.str.cat(rest, sep="-").where(rest[-1] != "", "") if rest else first


def _propose_ids(table: Table, year: str | None) -> tuple[str, ...]:
    """The tag, with whatever else it takes to tell trees apart where tags are used again."""
    if not (tag := names.find("tree", table.columns)):
        return ()

    def distinct(*columns: str | None) -> int:
        return table.cells.groupby([column for column in columns if column], sort=False).ngroups

    ids = [tag]
    for other in (*names.candidates("place", table.columns), *names.candidates("stem", table.columns)):
        is_stem = bool(names.find("stem", [other]))
        if other in ids or table.cells[other].nunique() < 2:
            continue
        if distinct(*ids, other, year) > distinct(*ids, year) or (
            not is_stem and distinct(*ids, other) > 1.05 * distinct(*ids) + 1
        ):
            ids.insert(len(ids) if is_stem else ids.index(tag), other)
    return tuple(ids)


def dated(column: str) -> tuple[str, str]:
    """A header as what it measures and when: ("dbh", "2010"), ("fall", "15") or ("dap", "2")."""
    name = names.simplified(column)
    year = cells.full_year_in(column)
    digits = re.findall(r"\d+", name)
    when = f"{year:.0f}" if year > 0 else digits[0] if len(digits) == 1 and len(digits[0]) < 3 else ""
    return re.sub(r"\d+", "", name), when


def column_years(columns: tuple[str, ...]) -> tuple[int, ...]:
    """The year in each header. Empty if they may only count the censuses, as DAP1 and DAP2 do."""
    whens = [dated(column)[1] for column in columns]
    is_count = sorted(int(when or 0) for when in whens) == list(range(1, len(whens) + 1))
    if is_count or any(len(when) < 2 for when in whens):
        return ()
    return tuple(int(when) if len(when) == 4 else cells.full_year(int(when)) for when in whens)


def _wide_columns(table: Table) -> tuple[str, ...]:
    parts = {column: dated(column) for column in table.columns if not column.startswith("column ")}
    for kind in (f"{cells.SEASON}?{names.SIZE}({cells.SEASON}|census|c|t)?", _UNNAMED):
        if len(found := [c for c, (what, when) in parts.items() if when and re.fullmatch(kind, what)]) > 1:
            return tuple(found)
    return ()


def _propose_units(table: Table, diameters: tuple[str, ...]) -> str | None:
    present = set(map(names.simplified, table.columns))
    stated = table.column(names.find("units", table.columns)).unique()
    for units in (
        set().union(*map(names.units_in, diameters)),
        set().union(*map(names.units_in, stated[:20])),
        set().union(*(names.units_in(cell) for column in diameters for cell in table.cells[column].iloc[:3])),
        {unit for unit, signature in _FORMATS.items() if signature <= present},
        {"cm"} if {"TREEID", "YEAR", "DBH"} <= set(table.columns) else set(),
        names.units_in(table.preamble),
    ):
        if len(units) > 1 and units != names.units_in(table.preamble):
            raise Refusal(f"{table.name} mixes {' and '.join(sorted(units))}: convert its diameters to one of them.")
        if units:
            return units.pop() if len(units) == 1 else None
    return None


def propose(table: Table, with_years: bool = True) -> Layout:
    """Work out a layout from the headers, leaving empty what the file does not say."""
    year, single = names.find("year", table.columns), names.candidates("diameter", table.columns)
    wide = _wide_columns(table) if with_years and not (year and single) else ()
    diameters = wide or tuple(single if len(single) == 1 else ())
    year = year if with_years and not wide else None
    roles = ("species", "plot", "canopy", "notes", *(("status", "height") if not wide else ()))
    return Layout().replace(
        sheet=table.sheet,
        ids=_propose_ids(table, year),
        year=year,
        diameters=diameters,
        years=column_years(wide),
        units=_propose_units(table, diameters),
        girth=bool(diameters) and bool(re.fullmatch(names.GIRTH, dated(diameters[0])[0])),
        **{role: names.find(role, table.columns) for role in roles},
    )


def undated_censuses(table: Table, layout: Layout) -> list[str]:
    """What `years` must date, in order: a wide table's columns, or a long one's census numbers."""
    if layout.year is None:
        return list(layout.diameters)
    labels = pd.Series(table.column(layout.year).unique(), dtype="str")
    labels = labels[~cells.is_blank(labels)]
    if cells.years(labels).notna().any() or len(labels) > MOST_CENSUSES:
        return []
    return list(labels.iloc[cells.in_natural_order(labels).argsort()])


def whats_missing(table: Table, layout: Layout, with_years: bool = True) -> tuple[str, str] | None:
    """The first thing that the user has still to say, and the option that says it on the command line."""
    censuses = undated_censuses(table, layout) if with_years else []
    if not layout.ids:
        return "which columns identify a tree", "--id"
    if with_years and not layout.diameters:
        return "which columns hold the diameters", "--diameter-column"
    if with_years and layout.year is None and len(layout.diameters) < 2:
        return "which column holds the year or date of a visit", "--year-column"
    if layout.year and len(layout.diameters) > 1:
        return "which one column holds the diameter of a visit", "--diameter-column"
    if censuses and (len(layout.years) != len(censuses) or (not layout.year and len(set(layout.years)) < 2)):
        return f"the years of the {len(censuses)} censuses {', '.join(censuses[:12])}", "--years"
    if layout.diameters and layout.units is None:
        return "the units of the diameters", "--units"
    return None


def require_complete(table: Table, layout: Layout, with_years: bool = True) -> None:
    """Refuse a layout that lacks something, and name the option that gives it."""
    if missing := whats_missing(table, layout, with_years):
        raise Refusal(f"{table.name} does not say {missing[0]}: give that with {missing[1]}.")


def in_words(table: Table, layout: Layout) -> str:
    """A sentence that tells the user how the table was read."""
    sizes = layout.diameters
    if layout.years and not layout.year:
        sizes = tuple(f"{column} ({year})" for column, year in zip(sizes, layout.years, strict=True))
    parts = [f"trees from {' + '.join(layout.ids)}"] + ([f"years from {layout.year}"] if layout.year else [])
    parts += [f"{'girths' if layout.girth else 'diameters'} ({layout.units}) from {', '.join(sizes)}"] if sizes else []
    sheet = f", sheet {table.sheet}" if table.sheet else ""
    return f"Read {table.name}{sheet}: {'; '.join(parts)}."
