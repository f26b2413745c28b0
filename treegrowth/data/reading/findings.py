"""The data check: what was noticed in a file, and what was done about it."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import pandas as pd


class Summary(NamedTuple):
    """Of a file as it stands, before anything is cleaned."""

    series: int
    observations: int
    first_year: int
    last_year: int
    total: float

    @classmethod
    def of(cls, series: pd.Series, years: pd.Series, values: pd.Series) -> "Summary":
        return cls(series.nunique(), len(values), int(years.min()), int(years.max()), round(math.fsum(values), 6))


@dataclass(frozen=True)
class Finding:
    what: str
    outcome: str
    rows: tuple[int, ...]
    examples: tuple[str, ...]
    count: int
    file: str = ""
    """Named where several were read together."""

    def places(self, most: int = 8) -> str:
        return ", ".join(map(str, self.rows[:most])) + (
            f" and {len(self.rows) - most:,} more" if len(self.rows) > most else ""
        )

    def __str__(self) -> str:
        where = f" in row{'s' * (len(self.rows) > 1)} {self.places()}" if self.rows else ""
        where += f" of {self.file}" if self.file else ""
        return f"{self.what}: {self.count:,}{where}, such as {', '.join(self.examples)}. {self.outcome}."


def finding(what: str, outcome: str, rows: Iterable[int], examples: Iterable[object]) -> list[Finding]:
    """Empty if there are no examples."""
    shown = pd.Series(list(examples), dtype=object)
    if shown.empty:
        return []
    few = tuple(str(example)[:40] or "an empty cell" for example in shown.unique()[:3])
    return [Finding(what, outcome, tuple(sorted(set(map(int, rows)))), few, len(shown))]
