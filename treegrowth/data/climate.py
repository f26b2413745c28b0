"""A site's weather: a monthly or yearly table, and the yearly series that can be made from it."""

import calendar
import re
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path

import pandas as pd

from treegrowth.data.catalogue import DataSet
from treegrowth.data.reading import cells, dates, names
from treegrowth.data.reading.files import File
from treegrowth.data.reading.tables import Table, read_table
from treegrowth.refusal import Refusal
from treegrowth.words import first_few

RAIN, HEAT, WHOLE_YEAR = "rain", "heat", 0
_KNOWN = {
    RAIN: r"(total|annual|monthly|sum)?(rain(fall)?|ppt|pre?ci?p|pre?|precip\w*|p|chuva|lluvia)(sum|total)?\d?",
    HEAT: r"(mean|avg|annual)?(heat|t|tmp|tas|temp|(air)?temperatur[ea]?|airt)(mean|avg|ave|m)?\d?(deg|degrees)?[cf]?",
}
_MONTHS = {spelling.lower(): n for n in range(1, 13) for spelling in (calendar.month_abbr[n], calendar.month_name[n])}
_MISSING_CODES = (-99, -99.9, -99.99, -999, -999.9, -9999, 9999, 999.9, 9999.9, 99999)


@dataclass(frozen=True, eq=False)
class Climate:
    """Weather, read and checked."""

    name: str
    values: pd.DataFrame
    """By year and month, a column for each variable. In a yearly table the month is WHOLE_YEAR."""
    credit: str = ""
    units: dict[str, str] = field(default_factory=dict)

    @property
    def is_monthly(self) -> bool:
        """Whether months can be chosen."""
        return bool(self.values.index.get_level_values("month").any())

    def series(self, variable: str, first: int = 1, last: int = 12) -> pd.Series:
        """By year: total rain, or the mean of anything else. Months 10 to 3 begin in the year before.

        A year that lacks one of the months has no value.
        """
        if variable not in self.values:
            raise Refusal(f"{self.name} has no weather called {variable!r}; it has {', '.join(self.values)}.")
        table = self.values[variable].unstack()
        if not self.is_monthly:
            if (first, last) != (1, 12):
                raise Refusal(f"{self.name} has one value a year, so months cannot be chosen: ask for {variable}:1-12.")
            return table[WHOLE_YEAR].dropna()
        table = table.reindex(index=range(table.index[0], table.index[-1] + 1), columns=range(1, 13))
        before = table.loc[:, first:].shift() if first > last else table.iloc[:, :0]
        months = pd.concat([before, table.loc[:, 1 if first > last else first : last]], axis=1).dropna()
        return months.sum(axis=1) if variable == RAIN else months.mean(axis=1)


def _variable(heading: str) -> str | None:
    simple = names.simplified(re.sub(r"\(.*\)", "", heading))
    return next((name for name, pattern in _KNOWN.items() if re.fullmatch(pattern, simple)), None)


def _month(text: pd.Series) -> pd.Series:
    spellings = _MONTHS | {form: n for n in range(1, 13) for form in (str(n), f"{n:02d}", f"{n}.0")}
    return text.str.lower().str.rstrip(".").map(spellings)


def _when(table: Table) -> tuple[pd.Series, pd.Series, list[str]]:
    """Each row's year and month, and the columns that give them."""
    year = names.find("year", table.columns) or table.columns[0]
    if month := names.find("month", set(table.columns) - {year}):
        return dates.years(table.column(year)) // 1, _month(table.column(month)), [year, month]
    text = table.column(year)
    parts = text.str.extract(r"^\d{4}[-/.]?(\d\d?)(?:[-/.]\d\d?.*)?$|^(?:\d\d?[-/. ])?([^\W\d]+|\d\d?)[-/. ]\d{4}$")
    years = dates.years(text.str.replace(r"^(\d{4})[01]\d$", r"\1", regex=True)) // 1
    months = _month(parts[0].fillna(parts[1]))
    return years, months if years.dropna().duplicated().any() and months.notna().any() else 0 * years, [year]


def _numbers(table: Table, column: str) -> pd.Series:
    values = cells.numbers(table.column(column), table.name, thousands_possible=False)
    return values.mask(values.isin(_MISSING_CODES))


def climate_of(table: Table) -> Climate:
    """Read a table with a row for each year or month, or with a row for each year and a column for each month."""
    year, month, used = _when(table)
    if year.isna().all():
        raise Refusal(f"{table.name} needs a column of years or dates, and a column for each kind of weather.")
    across = _month(pd.Series(table.columns, table.columns, dtype="str")).dropna()
    if across.nunique() == 12:
        words = re.findall(r"[^\W\d_]+", f"{table.name.rpartition('.')[0]} {table.preamble}")
        name = next(filter(None, map(_variable, [word for word in words if len(word) > 2])), "weather")
        rows = pd.concat(pd.DataFrame({"year": year, "month": n, name: _numbers(table, c)}) for c, n in across.items())
    else:
        rows = pd.DataFrame({"year": year, "month": month})
        for column in (column for column in table.columns if column not in used and not column.startswith("column ")):
            values, known = _numbers(table, column), _variable(column)
            if values.nunique() > 1:
                rows[known if known and known not in rows else column] = values
    rows = rows.dropna(subset=["year", "month"]).astype({"year": int, "month": int}).drop_duplicates()
    if rows.empty or len(rows.columns) == 2:
        raise Refusal(f"{table.name} has no column of weather, such as rain or temperature, beside its dates.")
    if len(twice := rows.year[rows.duplicated(["year", "month"])].unique()):
        raise Refusal(
            f"{table.name} has several different rows for one date, in {first_few(list(map(str, twice)))}. "
            "It needs one row for each month or year, from one weather station."
        )
    stated = [names.units_in(column) for column in table.columns if _variable(column) == RAIN]
    units = {RAIN: stated[0].pop()} if stated and stated[0] else {}
    return Climate(table.name, rows.set_index(["year", "month"]).sort_index(), units=units)


def read_climate(file: File) -> Climate:
    """A user's file of weather."""
    return climate_of(read_table(file))


def named_climate(source: DataSet) -> Climate:
    """The weather of a named site, downloaded if need be."""
    if source.simulated:
        return _stored_climate(source.folder / "climate.csv", (), source.credit)
    if not source.climate:
        raise Refusal("These rings have no weather yet: add a table of it under Your data, or give it with --climate.")
    weather = replace(source, **source.climate)
    weather.fetch()
    return _stored_climate(
        weather.folder / next(iter(weather.sha256)), tuple(weather.design["rows"].items()), weather.credit
    )


@lru_cache(maxsize=4)
def _stored_climate(path: Path, wanted: tuple[tuple[str, str], ...], credit: str) -> Climate:
    table = read_table(File.at(path))
    for column, value in wanted:
        table = replace(table, cells=table.cells[table.cells[column] == value])
    return replace(climate_of(table), name="The site's weather", credit=credit, units={RAIN: "mm", HEAT: "°C"})
