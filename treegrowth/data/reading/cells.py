"""What a cell's text means: a number, a year, or the state of a tree."""

import datetime
import re

import numpy as np
import pandas as pd

from treegrowth.data.reading import names
from treegrowth.refusal import Refusal

BLANKS = ("", "na", "n/a", "nan", "null", "none", "#n/a", "-", "–", "—", ".", "nd")
FIRST_YEAR, LAST_YEAR = 1700, 2200
SEASON = "(?:spring|summer|fall|autumn|winter|(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
SHORT_DATE = r"\d\d?[-/.]\d\d?[-/.]\d\d"
_YEAR_LAST = rf"(?:(?:(?:\d\d?|[^\W\d]{{3,9}})[-/., ]+){{2}}|{SEASON}[-' ]+)(\d\d)(?: \d\d?:.*)?"
_DEAD = r"(?:stem |standing |tree )?(?:dead|died|mort[aoe]?|muert[oa]|snag|cut|removed|harvested|missing|gone)\b.*|tot"
_VIGORS = {"1": "good", "2": "fair", "3": "poor", "good": "good", "fair": "fair", "poor": "poor"}
_ALIVE = r"(?:a?live|living|viv[aoe]|ingrowth|recruit|normal|broken|prior|unknown)\b.*|[alpu]"
CANOPY_CLASSES = {"d": "dominant", "c": "co-dominant", "i": "intermediate", "s": "suppressed", "u": "unknown"}


def is_blank(text: pd.Series) -> pd.Series:
    """Which cells are empty, or hold a mark for a missing value such as NA."""
    return text.str.lower().isin(BLANKS)


def _check_marks(text: pd.Series, where: str) -> None:
    """Beside 950, or beside decimals of the other kind, 1,204 and 1.204 may both be a thousand and more."""
    for mark, other in (",.", ".,"):
        marked = text[text.str.fullmatch(rf"\d+[{mark}]\d+")]
        if (
            len(marked)
            and marked.str.fullmatch(r"[1-9][,.]\d{3}").all()
            and text.str.fullmatch(rf"[1-9]\d\d|\d+[{other}]\d+").any()
        ):
            raise Refusal(
                f"In row {marked.index[0]} of {where}, {marked.iloc[0]!r} could have a mark for decimals or thousands: "
                "save the file without thousands separators."
            )


def numbers(text: pd.Series, where: str, units: str = "", thousands_possible: bool = True) -> pd.Series:
    """The cells as numbers, or NaN. Points and decimal commas are both read, and `units` may follow a number."""
    if not text.str.isascii().all():
        text = text.str.normalize("NFKC").str.replace("−", "-")
    text = text.str.lower().str.removesuffix(units).str.strip().str.removeprefix("'")
    if thousands_possible:
        _check_marks(text, where)
    text = text.str.replace(r"^(\d)(?:[ '’](\d{3}(?:[.,]\d+)?)|,(\d{3}\.\d+)|\.(\d{3},\d+))$", r"\1\2\3\4", regex=True)
    text = text.str.replace(",", ".")
    return text.where(text.str.fullmatch(r"[-+]?(\d{1,20}\.?\d*|\.\d+)(e[-+]?\d\d?)?")).astype(float)


def full_year(two_digits: int) -> int:
    """The latest year that ends in these two digits and is not in the future."""
    now = datetime.date.today().year
    return now - (now - two_digits) % 100


def full_year_in(text: str) -> float:
    """The first plausible year of four digits in the text, or NaN."""
    patterns = (r"(?<![\d.,])(\d{4})(?!\d)|\.(\d{4})(?!\d)", r"^(\d{4})[01]\d[0-3]\d$")
    found = (int("".join(match.groups(""))) for pattern in patterns for match in re.finditer(pattern, text))
    return next((year for year in found if FIRST_YEAR <= year <= LAST_YEAR), np.nan)


def years(text: pd.Series) -> pd.Series:
    """The year of each date, or NaN. Day and month are not needed, so their order cannot be mistaken."""
    dates = pd.Series(text.unique(), text.unique(), dtype="str")
    # In 07-04-98 the year is last, unless some date of the column starts with a number that cannot be a day.
    year_is_first = dates.str.fullmatch(r"(3[2-9]|[4-9]\d)[-/.]\d\d?[-/.]\d\d?").any()
    form = r"(\d\d)[-/.]\d\d?[-/.]\d\d?" if year_is_first else _YEAR_LAST

    def year(date: str) -> float:
        short = re.fullmatch(form, date.lower())
        return full_year(int(short[1])) if short else full_year_in(date)

    return text.map(dates.map(year)).astype(float)


def says_dead(text: pd.Series) -> pd.Series:
    """Which cells say that the tree is dead or gone."""
    return text.str.lower().str.fullmatch(_DEAD)


def vigors(text: pd.Series, column: str) -> pd.Series:
    """Status codes as good, fair, poor, unknown or dead; NaN for a code that is not understood."""
    name, code = names.simplified(column), text.str.lower().str.removesuffix(".0")
    yes, no = ("1", "true", "t", "yes", "y"), ("0", "false", "f", "no", "n")
    known = dict.fromkeys(BLANKS, "unknown") | {"d": "dead", "m": "dead", "g": "dead"}
    if "vigo" in name:
        known |= _VIGORS | {"g": "good", "f": "fair", "p": "poor"}
    elif name == "statuscd":
        known |= {"0": "unknown", "1": "unknown", "2": "dead", "3": "dead"}
    elif name in ("alive", "live", "dead"):
        known |= dict.fromkeys((*yes, *no), "unknown") | dict.fromkeys(yes if name == "dead" else no, "dead")
    meaning = code.map(known).astype("str")
    return meaning.mask(says_dead(code), "dead").mask(meaning.isna() & code.str.fullmatch(_ALIVE), "unknown")


def in_natural_order(ids: pd.Series) -> np.ndarray:
    """Each id's rank, with 9 before 10. The order of a file's rows then changes nothing."""

    def key(text: str) -> tuple[str, str]:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), text.casefold()), text

    return pd.Index(sorted(ids.unique(), key=key)).get_indexer(ids)
