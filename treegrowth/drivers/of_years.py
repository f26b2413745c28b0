"""Drivers that each year has one value of: the weather of some months, and the trend."""

import calendar
import re
from collections.abc import Sequence
from typing import NamedTuple

import pandas as pd

from treegrowth.arrays import Ints
from treegrowth.data.climate import HEAT, RAIN, Climate
from treegrowth.drivers.terms import Design, Term, standardised
from treegrowth.refusal import Refusal
from treegrowth.words import count, first_few

FEWEST_YEARS, TREND, BEFORE = 20, "trend", "previous"
_FORM = re.compile(rf"(.+?):(\d\d?)(?:-(\d\d?))?(:{BEFORE})?")


class Weather(NamedTuple):
    """A driver such as rain:6-8, or rain:6-8:previous for the year before the ring."""

    variable: str
    first: int = 1
    last: int = 12
    previous: bool = False

    @classmethod
    def named(cls, driver: str) -> "Weather | None":
        """None if the name is not that of a weather driver."""
        if driver in (RAIN, HEAT):
            return cls(driver)
        if not (parts := _FORM.fullmatch(driver)):
            return None
        first, last = int(parts[2]), int(parts[3] or parts[2])
        if not (1 <= first <= 12 and 1 <= last <= 12):
            raise Refusal(f"In the driver {driver}, the months must be numbers from 1 to 12, as in rain:6-8.")
        return cls(parts[1], first, last, bool(parts[4]))

    def __str__(self) -> str:
        return f"{self.variable}:{self.first}-{self.last}" + (f":{BEFORE}" if self.previous else "")

    @property
    def in_words(self) -> str:
        """Such as “rain from June to August”."""
        first, last = calendar.month_name[self.first], calendar.month_name[self.last]
        months = (
            ""
            if (self.first, self.last) == (1, 12)
            else f" in {first}"
            if first == last
            else f" from {first} to {last}"
        )
        what = "temperature" if self.variable == HEAT else self.variable
        return f"{what}{months}{' of the year before' if self.previous else ''}"

    def series(self, climate: Climate) -> pd.Series:
        """Its value for the ring of each year."""
        series = climate.series(self.variable, self.first, self.last)
        return series.set_axis(series.index + self.previous)


def _weather(driver: str, climate: Climate, years: Ints) -> Design:
    weather = Weather.named(driver)
    assert weather
    series = weather.series(climate)
    values = series.reindex(years)
    if values.count() < FEWEST_YEARS:
        covered = f"from {series.index[0]} to {series.index[-1]}" if len(series) else "for no year"
        raise Refusal(
            f"{climate.name} gives {weather.in_words} {covered}, and this fit runs from {years[0]} to {years[-1]}. "
            f"They have {count(values.count(), 'year')} in common, and at least {FEWEST_YEARS} are needed."
        )
    amount = f"{{}} {climate.units.get(weather.variable, '')}".strip()
    term = standardised(driver, values, f"an increase of {amount} in the {weather.in_words}")
    if not (gaps := [str(year) for year in values.index[values.isna()]]):
        return Design((term,))
    note = (
        f"The {weather.in_words} is missing or incomplete for {first_few(gaps)}. "
        f"Its effect is learned from the other {values.count()} years."
    )
    return Design((term,), (note,))


def year_design(drivers: Sequence[str], climate: Climate, years: Ints, with_trend: bool) -> Design:
    """The terms of these years."""
    trend = Design((Term(TREND, years / 10, "each later decade"),) if with_trend else ())
    return Design.joined([*(_weather(driver, climate, years) for driver in drivers), trend])
