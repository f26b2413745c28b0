"""Ring widths in the Tucson format: one line a decade, after the series' id and the line's first year."""

import re
from collections.abc import Iterator

import pandas as pd

from treegrowth.refusal import Refusal

MM_PER_UNIT = {999: 0.01, -9999: 0.001}
"""A series' closing mark gives its units. So in a series closed by -9999, 999 is an ordinary width."""
_LINE = re.compile(r"(?P<id>\S.{6}[^-]|\S.{6}(?=-))(?P<year>-\d{4}|[ \d-]{3}\d)(?P<values>(?: *-?\d+(?: |$))+) *")


def _runs(text: str) -> Iterator[tuple[str, int, list[int], int]]:
    """Each series as its id, first year, values with the closing mark, and the number of its last line."""
    name, first, number = "", 0, 0
    values: list[int] = []
    for position, line in enumerate(text.splitlines(), 1):
        if not (parts := _LINE.fullmatch(line.rstrip())):
            if line.strip() and (values or position > 3):
                raise Refusal(f"Line {position} is not an id, a year and whole numbers: {line[:40]!r}.")
            continue
        try:
            year = int(parts["year"])
        except ValueError:
            raise Refusal(f"Line {position} has {parts['year']!r} for its year.") from None
        if values and (parts["id"].strip() != name or year != first + len(values) or values[-1] == -9999):
            yield name, first, values, number
            values = []
        if not values:
            name, first = parts["id"].strip(), year
        values += map(int, parts["values"].split())
        number = position
    if values:
        yield name, first, values, number


def read_tucson(text: str) -> pd.DataFrame:
    """One row a ring: series, year and width in mm. Negative values mark gaps, and are left out."""
    rows = []
    for name, first, (*widths, mark), line in _runs(text):
        if mark not in MM_PER_UNIT:
            raise Refusal(
                f"Series {name} stops at line {line} without a closing 999 or -9999, so its units are unknown."
            )
        rows += [(name, year, value * MM_PER_UNIT[mark]) for year, value in enumerate(widths, first) if value >= 0]
    if not rows:
        raise Refusal("The file has no ring widths in the Tucson format.")
    return pd.DataFrame(rows, columns=["series", "year", "width"])
