"""The data check: what was noticed in a file, and what was done about it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd

ROWS_A_FILE = 1_000_000
"""Where several files are read as one table, each file's row numbers start at a multiple of this."""


def row_in_words(row: int) -> str:
    """Such as “5”, or “5 of file 2”."""
    file, own = divmod(row, ROWS_A_FILE)
    return f"{own} of file {file}" if file else str(own)


class Summary(NamedTuple):
    """Counts and the total of a file's values before cleaning, for users to check against their own."""

    series: int
    observations: int
    first_year: int
    last_year: int
    total: float

    @classmethod
    def of(cls, series: pd.Series, years: pd.Series, values: pd.Series) -> "Summary":
        """Summarise values that are given with the series and year of each."""
        return cls(series.nunique(), len(values), int(years.min()), int(years.max()), round(math.fsum(values), 6))


@dataclass(frozen=True)
class Finding:
    """One kind of fault in a file: where it occurs, and what was done about it."""

    what: str
    outcome: str
    rows: tuple[int, ...]
    examples: tuple[str, ...]
    count: int
    file: str = ""
    """Named where several were read together."""
    is_new: bool = False
    """Whether release 0.2 read such a file differently, so that the owner of a stored one must be told."""

    def places(self, most: int = 8) -> str:
        """The first few row numbers, in words."""
        return ", ".join(map(row_in_words, self.rows[:most])) + (
            f" and {len(self.rows) - most:,} more" if len(self.rows) > most else ""
        )

    def __str__(self) -> str:
        rows = "rows" if len(self.rows) > 1 else "row"
        where = f" in {rows} {self.places()}" if self.rows else ""
        where += f" of {self.file}" if self.file else ""
        return f"{self.what}: {self.count:,}{where}, such as {', '.join(self.examples)}. {self.outcome}."


def finding(
    what: str, outcome: str, rows: Iterable[int], examples: Iterable[object], is_new: bool = False
) -> list[Finding]:
    """A list that holds one Finding, or none if there are no examples."""
    shown = pd.Series(list(examples), dtype=object)
    if shown.empty:
        return []
    few = tuple(str(example)[:40] or "an empty cell" for example in shown.unique()[:3])
    return [Finding(what, outcome, tuple(sorted(set(map(int, rows)))), few, len(shown), is_new=is_new)]
