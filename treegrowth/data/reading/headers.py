"""Finding a table's header among its first rows, be it one row or two."""

import re
from itertools import islice, zip_longest
from typing import NamedTuple

from treegrowth.data.reading import dates, names
from treegrowth.data.reading.files import ROWS_SEARCHED

_MADE_UP = re.compile(r"^column \d+$| \(column \d+\)$")


class Header(NamedTuple):
    """The rows of a header, and the names that they give the columns."""

    first: int
    last: int
    titles: list[str]
    former: dict[str, str]
    """The same columns by what either row alone would call them, as earlier releases did."""


def filled(row: list[str]) -> int:
    """How many cells of a row are not empty."""
    return sum(bool(cell.strip()) for cell in row)


def as_written(title: str) -> str:
    """A column's title without anything that was made up to tell it from the others."""
    return _MADE_UP.sub("", title)


def _titles(row: list[str]) -> list[str]:
    titles: list[str] = []
    for position, cell in enumerate(row, 1):
        title = " ".join(cell.split()) or f"column {position}"
        titles.append(f"{title} (column {position})" if title in titles else title)
    return titles


def _is_year(cell: str) -> bool:
    return dates.full_year_in(cell) > 0


def _needs_upper(lower: list[str]) -> list[bool]:
    """Which cells say too little alone, because the row has them more than once."""
    cells = [" ".join(cell.casefold().split()) for cell in lower]
    return [bool(cell) and cells.count(cell) > 1 for cell in cells]


def _is_second_row(row: list[str]) -> bool:
    """Under a header: it has no id and no measurement, but names what is measured, or when."""
    cells = [cell.strip() for cell in row if cell.strip()]
    words = [cell for cell in cells if not _is_year(cell)]
    is_titles = not words or len(names.every("diameter", words)) > 0 < len(words) - len(set(words))
    return len(cells) > 1 and not row[0].strip() and is_titles and not any(re.match(r"-?\d", each) for each in words)


def _joined(upper: list[str], lower: list[str]) -> list[str]:
    """A cell of the upper row also stands over the empty cells to its right, as a merged cell does."""
    titles, above = [], ""
    for top, bottom, needs in zip_longest(upper, lower, _needs_upper(lower), fillvalue=""):
        top, bottom = str(top).strip(), str(bottom).strip()
        above = top or above
        titles.append(f"{above} {bottom}" if needs or (_is_year(bottom) and not _is_year(above)) else bottom or top)
    return titles


def find_header(rows: list[list[str]]) -> Header | None:
    """The row that names the most kinds of column, with the row above or below it if they belong together."""
    top = list(islice((n for n, row in enumerate(rows) if filled(row) >= 2), ROWS_SEARCHED))
    widest = max((filled(rows[n]) for n in top), default=0)
    wide = [n for n in top if filled(rows[n]) >= 0.7 * widest or names.roles_among(rows[n]) > 1][:6]
    if (at := max(wide, key=lambda n: min(names.roles_among(rows[n]), 2), default=None)) is None:
        return None
    # Empty rows may lie between the two.
    above = next((n for n in range(at - 1, -1, -1) if filled(rows[n])), -1)
    below = next((n for n in range(at + 1, len(rows)) if filled(rows[n])), None)
    if below and _is_second_row(rows[below]):
        above, at = at, below
    elif not (above in top and any(_needs_upper(rows[at]))):
        return Header(at, at, _titles(rows[at]), {})
    titles = _titles(_joined(rows[above], rows[at]))
    former = {old: new for n in (above, at) for old, new in zip(_titles(rows[n]), titles, strict=False)}
    return Header(above, at, titles, former)
