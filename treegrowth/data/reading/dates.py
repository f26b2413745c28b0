"""Dates as years with a fraction, from however a crew or a spreadsheet wrote them."""

import calendar
import datetime
import re
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from treegrowth.refusal import Refusal

Order: TypeAlias = Literal["dmy", "mdy"]
FIRST_YEAR, LAST_YEAR = 1700, 2200
EXCEL_DAY_ZERO, FORESTGEO_DAY_ZERO = datetime.date(1899, 12, 30), datetime.date(1960, 1, 1)
LEAST_EXCEL_DAY = 25_000
"""Smaller day numbers may count from 1960 or 1970, as those of ForestGEO and R do."""
SEASON = "(?:spring|summer|fall|autumn|winter|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
SHORT_DATE = r"\d\d?[-/.]\d\d?[-/.]\d\d"
_YEAR_LAST = rf"(?:(?:(?:\d\d?|[^\W\d]{{3,9}})[-/., ]+){{2}}|{SEASON}[-' ]+)(\d\d)(?: \d\d?:.*)?"
_DAY_AND_MONTH = r"(?<![\d/.-])(\d\d?)[-/. ](\d\d?)[-/. ]\d\d"
_MONTHS = (
    "jan|ene",
    "f[eé][bv]",
    "m[aä]r",
    "a[pbv]r",
    "ma[yi]",
    "jui?n",
    "jui?l",
    "aug|ago|ao[uû]",
    "se[pt]",
    "o[ck]t|out",
    "nov",
    "d[eéi][cz]",
)
_SEASONS = {"winter": 1, "spring": 4, "summer": 7, "fall": 10, "autumn": 10}


def full_year(two_digits: int) -> int:
    """The latest year that ends in these two digits and is not in the future."""
    now = datetime.date.today().year
    return now - (now - two_digits) % 100


def full_year_in(text: str) -> float:
    """The first plausible year of four digits in the text, or NaN."""
    patterns = (r"(?<![\d.,])(\d{4})(?!\d)|\.(\d{4})(?!\d)", r"^(\d{4})[01]\d[0-3]\d$")
    found = (int("".join(match.groups(""))) for pattern in patterns for match in re.finditer(pattern, text))
    return next((year for year in found if FIRST_YEAR <= year <= LAST_YEAR), np.nan)


def month_in(text: str, seasons: bool = False) -> int | None:
    """The month that the text names or numbers; and if asked, the middle month of a season."""
    text = text.lower()
    if number := re.fullmatch(r"0?([1-9]|1[0-2])(\.0)?", text):
        return int(number[1])
    named = (
        n for n, name in enumerate(_MONTHS, 1) if re.search(rf"(?<![^\W\d_])({name})[^\W\d_]{{0,6}}(?![^\W\d_])", text)
    )
    return next((month for name, month in _SEASONS.items() if seasons and name in text), None) or next(named, None)


def with_fraction(year: float, month: int | None, day: int | None = None) -> float:
    """The year and how much of it has passed. With no day, that is the middle of the month; with no month, none."""
    if not (year > 0 and month and 1 <= month <= 12 and 1 <= (day or 15) <= calendar.monthrange(int(year), month)[1]):
        return year
    passed = datetime.date(int(year), month, day or 15).timetuple().tm_yday - 1
    return round(year + passed / (365 + calendar.isleap(int(year))), 4)


def order_in(text: pd.Series) -> Order | None:
    """Whether the day or the month comes first, if any date shows that. With dots between them, the day does."""
    dates = pd.Series(text.unique(), dtype="str")
    first, second = (dates.str.extract(_DAY_AND_MONTH).astype(float) > 12).any()
    if first == second:
        return "dmy" if not first and dates.str.match(r"\d\d?\.\d\d?\.\d\d").any() else None
    return "dmy" if first else "mdy"


def _day_in(date: str, order: Order | None, year_is_first: bool) -> tuple[int | None, int | None]:
    """The month and the day."""
    start = r"\d\d" if year_is_first else r"\d{4}"
    if parts := re.search(rf"(?<!\d){start}[-/._](\d\d?)(?:[-/._](\d\d?))?(?!\d)|^\d{{4}}(\d\d)(\d\d)$", date):
        month, day = parts[1] or parts[3], parts[2] or parts[4]
        return int(month), int(day) if day else None
    if parts := re.search(_DAY_AND_MONTH, date):
        first, second = int(parts[1]), int(parts[2])
        return (second, first) if order == "dmy" or first == second else (first, second) if order else (None, None)
    if parts := re.fullmatch(r"(\d\d?)[-/.]\d{4}", date):
        return int(parts[1]), None
    numbers = re.findall(r"\d+", re.sub(r"\d\d?:.*", "", date))
    day = next((int(each) for each in numbers if len(each) < 3), None) if len(numbers) > 1 else None
    return (month_in(date), day) if numbers and not date.isdigit() else (None, None)


def years(text: pd.Series, order: Order | None = None, day_zero: datetime.date | None = None) -> pd.Series:
    """Each date as a year with its fraction, or NaN. Where day and month cannot be told apart, only the year."""
    dates = pd.Series(text.unique(), text.unique(), dtype="str").str.lower()
    days = dates.str.extract(r"^(\d{4,5})(?:[.,]\d+)?$")[0].astype(float)
    day_zero = (day_zero if days.max() > LAST_YEAR else None) or (
        EXCEL_DAY_ZERO if days.max() > LEAST_EXCEL_DAY else None
    )
    # In 07-04-98 the year is last, unless some date of the column starts with a number that cannot be a day.
    year_is_first = bool(dates.str.fullmatch(r"(3[2-9]|[4-9]\d)[-/.]\d\d?[-/.]\d\d?").any())
    form, order = r"(\d\d)[-/.]\d\d?[-/.]\d\d?" if year_is_first else _YEAR_LAST, order or order_in(text)

    def year(date: str, number: float) -> float:
        if day_zero and number > LAST_YEAR and number != 9999:
            day = day_zero + datetime.timedelta(number)
            return with_fraction(day.year, day.month, day.day)
        if FIRST_YEAR <= number <= LAST_YEAR:
            return float(date.replace(",", "."))
        short = re.fullmatch(form, date)
        whole = full_year(int(short[1])) if short else full_year_in(date)
        return with_fraction(whole, *_day_in(date, order, year_is_first and bool(short)))

    return text.map(pd.Series(list(map(year, dates, days)), dates.index, float)).astype(float)


def typed_years(text: str) -> tuple[int | float, ...]:
    """The years that a user has typed, with anything but letters between them."""
    found = [float(each) for each in re.findall(r"\d+(?:\.\d{1,3}(?!\d))?", text)]
    if not all(FIRST_YEAR <= year <= LAST_YEAR for year in found) or (text.strip() and not found):
        raise Refusal(f"Give one year of four digits for each census, such as 2008, 2012. You gave {text[:40]!r}.")
    return tuple(year if year % 1 else int(year) for year in found)
