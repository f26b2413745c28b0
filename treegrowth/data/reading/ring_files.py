"""Ring widths from a Tucson file, a NOAA text, or a wide or long table."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.data.reading import cells, names
from treegrowth.data.reading.files import File
from treegrowth.data.reading.findings import Finding, Summary, finding
from treegrowth.data.reading.headers import as_written
from treegrowth.data.reading.layout import tree_ids
from treegrowth.data.reading.r_data import is_r_data
from treegrowth.data.reading.tables import Table, read_table, read_tables
from treegrowth.data.reading.tucson import is_tucson, read_tucson
from treegrowth.memo import memo
from treegrowth.refusal import Refusal

MM_PER_UNIT = {"mm": 1.0, "cm": 10.0, "in": 25.4, "0.01mm": 0.01, "0.001mm": 0.001}
WIDEST_RING_MM, WIDEST_TYPICAL_MM, NARROWEST_TYPICAL_MM = 100, 15, 0.08
FEWEST_YEARS_ACROSS = 5


@dataclass(frozen=True, eq=False)
class RingFile:
    """One file's ring widths, read and checked."""

    name: str
    rings: pd.DataFrame
    """series, year, width (mm) and row, by series and year."""
    findings: tuple[Finding, ...]
    says_units: bool
    """Whether it states units that its widths bear out. If not, any that were given are used, or else mm."""

    @property
    def summary(self) -> Summary:
        """The counts, years and total width (mm) of its rings."""
        return Summary.of(self.rings.series, self.rings.year, self.rings.width)

    @property
    def is_plausible(self) -> bool:
        """Whether the typical ring has a width that shows the units to be right."""
        return _is_plausible(self.rings.width)


def _is_plausible(widths: pd.Series) -> bool:
    typical = widths[widths > 0].median()
    return not (typical < NARROWEST_TYPICAL_MM or typical >= WIDEST_TYPICAL_MM)


def is_tucson_file(file: File) -> bool:
    """Whether the file is in the Tucson format, by its content or its name."""
    return not (file.is_workbook or is_r_data(file)) and (
        is_tucson(file.text) or file.name.lower().endswith((".rwl", ".tuc"))
    )


def _year_column(table: Table) -> str | None:
    """As R writes a matrix of rings, the years may be unnamed row names."""
    unnamed = table.columns[0] == "column 1" and not names.roles_among(table.columns)
    return names.find("year", table.columns) or (table.columns[0] if unnamed else None)


def _years_across(table: Table) -> dict[str, str]:
    """The columns of a table with a row for each core, and their years. R writes 1991 as X1991, and −5 as X.5."""
    years = {
        c: re.sub(r"^[xX]", "", c).replace(".", "-") for c in table.columns if re.fullmatch(r"[xX]?[-.]?\d{1,4}", c)
    }
    numbers = np.sort(list(map(int, years.values())))
    is_yearly = len(years) >= FEWEST_YEARS_ACROSS and np.median(np.diff(numbers)) == 1 and numbers[-1] > 1000
    return years if is_yearly else {}


def is_ring_table(table: Table) -> bool:
    """Whether the table holds ring widths rather than diameters."""
    if names.find("width", table.columns):
        return not names.find("diameter", table.columns)
    if across := _years_across(table):
        # Yearly diameters look the same, but they change little and mostly rise.
        values = table.cells[sorted(across, key=lambda column: int(across[column]))].head(200)
        change = (
            values.apply(lambda column: cells.numbers(column.str.strip(), table.name, "", False))
            .pct_change(axis=1)
            .stack()
            .dropna()
        )
        return bool((change < 0).mean() > 0.25 and change.abs().median() > 0.05)
    year = _year_column(table)
    is_census = names.find("tree", table.columns) or names.find("diameter", table.columns)
    return year is not None and not is_census and table.column(year).nunique() > 0.9 * len(table.cells)


def holds_rings(file: File, sheet: str | None = None) -> bool:
    """Whether a file of any kind holds ring widths."""
    return is_tucson_file(file) or all(is_ring_table(each) for each in read_tables(file) if sheet in (None, each.sheet))


def _cells(table: Table) -> pd.DataFrame:
    year, width = _year_column(table), names.find("width", table.columns)
    owners = tuple(filter(None, (names.find(role, table.columns) for role in ("tree", "series"))))
    if (across := _years_across(table)) and not width:
        is_whole = len(owners) > 1 and table.cells[owners[1]].is_unique
        long = (
            table.cells[list(across)]
            .rename(columns=across)
            .melt(var_name="when", value_name="text", ignore_index=False)
        )
        series = tree_ids(table, owners[1:] if is_whole else owners or (table.columns[0],))
        return long.assign(
            series=np.tile(series, len(across)), text=long.text.str.strip(), when=long.when.astype("str")
        )
    if year is None or (width and not owners) or (owners and not width and not is_ring_table(table)):
        raise Refusal(f"{table.name} needs a year column and a column for each core, or series, year and width.")
    if width:
        # A core may be called LF1001A, or only A beside its tree.
        is_whole = len(owners) > 1 and table.cells.groupby(list(owners)).ngroups == table.cells[owners[1]].nunique() > 5
        series = tree_ids(table, owners[1:] if is_whole else owners)
        return pd.DataFrame({"series": series, "when": table.column(year), "text": table.column(width)})
    cores = [column for column in table.columns if column != year and as_written(column)]
    long = table.cells[cores].melt(var_name="series", value_name="text", ignore_index=False)
    when = np.tile(table.column(year), len(cores))
    return long.assign(series=long.series.str.removesuffix("_raw"), when=when, text=long.text.str.strip())


def _from_table(table: Table, units: str | None) -> tuple[pd.DataFrame, list[Finding], bool]:
    stated = names.units_in(names.find("width", table.columns) or "") or names.units_in(table.preamble)
    says_units = len(stated) == 1
    rows = _cells(table)
    rows = rows[~cells.is_blank(rows.text)]
    if units not in (None, *MM_PER_UNIT):
        raise Refusal(f"The units of ring widths must be one of {', '.join(MM_PER_UNIT)}, not {units!r}.")
    if says_units and _is_plausible(
        MM_PER_UNIT[min(stated)] * cells.numbers(rows.text, table.name, min(stated), False)
    ):
        units = min(stated)
    else:
        says_units, units = False, units or min(stated if says_units else ["mm"])
    factor = MM_PER_UNIT[units]
    width = factor * cells.numbers(rows.text, table.name, units, thousands_possible=factor < 1).to_numpy()
    year = cells.numbers(rows.when, table.name, thousands_possible=False).to_numpy()
    rows = rows.assign(width=width, year=year).rename_axis("row").reset_index()
    undated, text = ~((rows.year % 1 == 0) & (rows.year.abs() < 20_000)) | (rows.series == ""), rows.width.isna()
    found = finding("No year or series", "Set aside", rows.row[undated], rows.when[undated])
    found += finding("Text in a width cell", "Set aside", rows.row[text], rows.text[text])
    unnamed = [column for column in table.columns[1:] if not as_written(column) and table.column(column).any()]
    found += finding("Columns with no name", "Left out", (), unnamed)
    return rows[~undated & ~text].astype({"year": int})[["series", "year", "width", "row"]], found, says_units


@memo
def read_rings(file: File, units: str | None = None, sheet: str | None = None) -> RingFile:
    """Read and check ring widths in any known format. `units` are for a file that does not state its own."""
    if is_tucson_file(file):
        rings, found = read_tucson(file.text, file.name)
        if not (says_units := _is_plausible(rings.width)) and units in MM_PER_UNIT:
            rings = rings.assign(width=rings.written.where(rings.width >= 0, -1) * MM_PER_UNIT[units])
        rings = rings.drop(columns="written")
    else:
        rings, found, says_units = _from_table(read_table(file, sheet), units)

    def note(flagged: pd.Series, what: str, outcome: str) -> pd.Series:
        some = rings[flagged]
        found.extend(finding(what, outcome, some.row, some.series + " in " + some.year.astype(str)))
        return flagged

    rings = rings.astype({"series": "str"})
    is_code = (rings.width < 0) | (rings.width > max(WIDEST_RING_MM, 50 * rings.width.median()))
    rings = rings[~note(is_code, "Gap or missing-value code", "Left out")]
    rings = rings.drop_duplicates(["series", "year", "width"])
    rings = rings[~note(rings.duplicated(["series", "year"], keep=False), "Two widths for one ring", "Both set aside")]
    note(rings.width == 0, "Zero ring", "Counted as a very narrow ring, since zero has no logarithm")
    if rings.empty:
        raise Refusal(f"{file.name} has no ring widths. {found[0] if found else ''}".strip())
    order = np.lexsort((rings.year, cells.in_natural_order(rings.series)))
    return RingFile(file.name, rings.iloc[order].reset_index(drop=True), tuple(found), says_units)
