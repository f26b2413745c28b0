"""Which columns of a table hold what: proposed from their names, and confirmed by the user."""

import re
from typing import Annotated, Literal

import pandas as pd
from pydantic import Field

from treegrowth.data.reading import cells, dates, names
from treegrowth.data.reading.headers import as_written
from treegrowth.data.reading.tables import FILE, Table
from treegrowth.refusal import Refusal, Validated

CM_PER_UNIT = {"cm": 1.0, "mm": 0.1, "in": 2.54}
MOST_CENSUSES = 100
_FORMATS = {
    "in": {"invyr", "dia", "subp"},  # USDA Forest Inventory and Analysis
    "cm": {"treeid", "dbh", "treevigor"},  # Pacific Northwest permanent plots
}
_FORESTGEO = {"stemid", "dbh", "hom"}
_UNNAMED = f"{dates.SEASON}?|x|y|yr|year|census"


class Layout(Validated):
    """Which columns hold what. A long table has a `year` column; a wide one has a column for each census."""

    sheet: str | None = None
    ids: tuple[str, ...] = ()
    year: str | None = None
    diameters: tuple[str, ...] = ()
    years: tuple[Annotated[int | float, Field(ge=dates.FIRST_YEAR, le=dates.LAST_YEAR)], ...] = ()
    """Of the columns of a wide table, or of the census numbers in a long one."""
    units: Literal["cm", "mm", "in"] | None = None
    girth: bool = False
    species: str | None = None
    plot: str | None = None
    status: str | None = None
    canopy: str | None = None
    height: str | None = None
    notes: str | None = None
    date_order: Annotated[dates.Order | None, Field(exclude_if=lambda order: order is None)] = None
    """For dates that do not show whether the day or the month comes first."""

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

    # Rows with no date, such as those of dead stems, would look like one visit that was made twice.
    visits = table.cells[~cells.is_blank(table.column(year))] if year else table.cells

    def distinct(*columns: str | None) -> int:
        return visits.groupby([column for column in columns if column], sort=False).ngroups

    ids = [tag]
    for other in (
        *names.candidates("place", table.columns),
        *names.candidates("stem", table.columns),
        *({FILE} & set(table.columns)),
    ):
        is_stem = bool(names.find("stem", [other])) or other == FILE
        if other in (*ids, year) or table.cells[other].nunique() < 2:
            continue
        if distinct(*ids, other, year) > distinct(*ids, year) or (
            not is_stem and distinct(*ids, other) > 1.05 * distinct(*ids) + 1
        ):
            ids.insert(len(ids) if is_stem else ids.index(tag), other)
    return tuple(ids)


def dated(column: str) -> tuple[str, str]:
    """A header as what it measures and when: ("dbh", "2010"), ("fall", "15") or ("dap", "2")."""
    name, year = names.simplified(as_written(column)), dates.full_year_in(as_written(column))
    digits = re.findall(r"\d+", name)
    when = f"{year:.0f}" if year > 0 else digits[0] if len(digits) == 1 and len(digits[0]) < 3 else ""
    return re.sub(r"\d+", "", name), when


def column_years(columns: tuple[str, ...]) -> tuple[int | float, ...]:
    """The year in each header. Empty if they may only count the censuses, as DAP1 and DAP2 do."""
    whens = [dated(column)[1] for column in columns]
    is_count = sorted(int(when or 0) for when in whens) == list(range(1, len(whens) + 1))
    if is_count or any(len(when) < 2 for when in whens):
        return ()
    years = [int(when) if len(when) == 4 else dates.full_year(int(when)) for when in whens]
    exact = dates.years(pd.Series(list(map(as_written, columns)), dtype="str")).where(lambda exact: exact // 1 == years)
    if len(set(years)) < len(years):
        # Only a season or a month tells these censuses apart.
        seasons = [
            dates.with_fraction(year, dates.month_in(column, True)) for year, column in zip(years, columns, strict=True)
        ]
        exact = exact.where(exact % 1 > 0, seasons)
    return tuple(each if each % 1 > 0 else year for each, year in zip(exact.tolist(), years, strict=True))


def _wide_columns(table: Table) -> tuple[str, ...]:
    parts = {column: dated(column) for column in table.columns}
    for kind in (f"{dates.SEASON}?{names.SIZE}({dates.SEASON}|census|c|t)?", _UNNAMED):
        if len(found := [c for c, (what, when) in parts.items() if when and re.fullmatch(kind, what)]) > 1:
            return tuple(found)
    return ()


def is_forestgeo(table: Table) -> bool:
    """Whether the table has the columns of ForestGEO's."""
    return set(map(names.simplified, table.columns)) >= _FORESTGEO


def _could_be_forestgeo_mm(table: Table, diameters: tuple[str, ...]) -> bool:
    """Its stems start at 10 mm, but some sites keep its columns and write centimetres."""
    sizes = cells.numbers(table.column(next(iter(diameters), None)), table.name).loc[lambda size: size > 0]
    return not sizes.quantile(0.05) < 9.5 and bool((sizes % 1 == 0).all() or sizes.max() > 300)


def partner(table: Table, role: str, size: str) -> str | None:
    """In a wide table, the column such as status_2010 that goes with dbh_2010."""
    when, parts = dated(size)[1], {column: dated(column) for column in table.columns if column != size}
    return next((c for c, (what, own) in parts.items() if own == when and when and names.find(role, [what])), None)


def read_years(table: Table, column: str, order: dates.Order | None = None) -> pd.Series:
    """A column of years or dates, with the fraction that it or any columns of months and days give."""
    years = dates.years(table.column(column), order, dates.FORESTGEO_DAY_ZERO if is_forestgeo(table) else None)
    if not (month := names.find("month", table.columns)) or (years % 1).any():
        return years
    parts = pd.DataFrame(
        {"year": years, "month": table.column(month), "day": table.column(names.find("day", table.columns))}
    )
    each = parts.drop_duplicates()
    exact = [
        dates.with_fraction(year, dates.month_in(m), int(d) if d.isdecimal() else None)
        for year, m, d in each.itertuples(False)
    ]
    return parts.merge(each.assign(exact=exact), how="left").exact.set_axis(years.index)


def _propose_year(table: Table) -> str | None:
    """A year, unless a date shows that it is only a label, or tells apart several visits within it."""
    year, date, tag = (names.find(role, table.columns) for role in ("year", "date", "tree"))
    if not (year and date and tag) or year == date:
        return year
    years, exact = (read_years(table, column) for column in (year, date))
    dates_a_visit = exact.groupby([table.column(tag), years]).nunique()
    says_more = (abs(exact // 1 - years) == 1).mean() > 0.05 or dates_a_visit.median() > 1
    return date if says_more and exact.count() >= 0.95 * years.count() else year


def is_girth(sizes: tuple[str, ...]) -> bool:
    """Whether these headers are those of girths."""
    return bool(sizes) and bool(re.fullmatch(names.GIRTH, dated(sizes[0])[0]))


def propose_units(table: Table, diameters: tuple[str, ...]) -> str | None:
    """The units that the file states, or that its format implies."""
    present = set(map(names.simplified, table.columns))
    stated = table.column(names.find("units", table.columns)).unique()
    for units in (
        set().union(*map(names.units_in, diameters)),
        set().union(*map(names.units_in, stated[:20])),
        set().union(*(names.units_in(cell) for column in diameters for cell in table.cells[column].iloc[:3])),
        {unit for unit, signature in _FORMATS.items() if signature <= present},
        {"mm"} if is_forestgeo(table) and _could_be_forestgeo_mm(table, diameters) else set(),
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
    year, single = _propose_year(table), names.candidates("diameter", table.columns)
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
        units=propose_units(table, diameters),
        girth=is_girth(diameters),
        **{role: names.find(role, table.columns) for role in roles},
    )


def is_dated_by_partners(table: Table, layout: Layout) -> bool:
    """Whether a wide table's headers give no years, and each has a column of years or dates beside it instead."""
    return not layout.years and all(partner(table, "year", column) for column in layout.diameters)


def undated_censuses(table: Table, layout: Layout) -> list[str]:
    """What `years` must date, in order: a wide table's columns, or a long one's census numbers."""
    if layout.year is None:
        return [] if is_dated_by_partners(table, layout) else list(layout.diameters)
    labels = pd.Series(table.column(layout.year).unique(), dtype="str")
    labels = labels[~cells.is_blank(labels)]
    if read_years(table, layout.year).notna().any() or len(labels) > MOST_CENSUSES:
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


def unclear_dates(table: Table, layout: Layout) -> str | None:
    """A date that could be read in two ways, if the choice between them would change the time between visits."""
    columns = [layout.year] if layout.year else [partner(table, "year", size) for size in layout.diameters]
    text = pd.Series(pd.concat([table.column(column) for column in (*columns, None)]).unique(), dtype="str")
    if layout.date_order or dates.order_in(text):
        return None
    shift = dates.years(text, "dmy") - dates.years(text, "mdy")
    return str(text[shift.abs().idxmax()]) if shift.max() - shift.min() > 0.02 else None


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
    if not layout.year and (
        own := [each for size in layout.diameters[1:] and layout.diameters if (each := partner(table, "year", size))]
    ):
        parts.append(f"dates from {', '.join(own)}")
    parts += [f"{'girths' if layout.girth else 'diameters'} ({layout.units}) from {', '.join(sizes)}"] if sizes else []
    parts += [f"{role} from {column}" for role in ("species", "plot", "status") if (column := getattr(layout, role))]
    sheet = f", sheet {table.sheet}" if table.sheet else ""
    return f"Read {table.name}{sheet}: {'; '.join(parts)}."
