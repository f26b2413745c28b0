"""The stand's biomass in a year, or its gain between two, with the three sources of its uncertainty."""

import numpy as np
import pandas as pd

from treegrowth.data.ring_records import RingRecords
from treegrowth.refusal import Refusal
from treegrowth.rings.biomass import Total, total
from treegrowth.rings.history import History


def _position(records: RingRecords, year: int) -> int:
    years = records.reported_years
    if year not in years:
        raise Refusal(f"This fit gives biomass for the years {years[0]} to {years[-1]}, not for {year}.")
    return int(year - years[0])


def in_year(records: RingRecords, history: History, year: int, share: float = 1) -> Total[float]:
    """The stand's biomass in one year, in Mg/ha. With `share=CARBON_SHARE`, its carbon."""
    return _weighted_sum(history, {_position(records, year): share})


def gain(records: RingRecords, history: History, start: int, end: int, share: float = 1) -> Total[float]:
    """The biomass of the year `end` less that of the year `start`, draw by draw, in Mg/ha."""
    if start >= end:
        raise Refusal(f"A gain runs from an earlier year to a later one, not from {start} to {end}.")
    return _weighted_sum(history, {_position(records, start): -share, _position(records, end): share})


def _weighted_sum(history: History, weights: dict[int, float]) -> Total[float]:
    parts = (history.biomass_draws, history.fit_only_draws, history.plot_biomass)
    return Total(*map(float, total(*(part[:, list(weights)] @ np.array(list(weights.values())) for part in parts))))


def by_plot(records: RingRecords, history: History) -> pd.DataFrame:
    """Each plot's mean biomass in Mg/ha, as years by plots."""
    return pd.DataFrame(history.plot_biomass.T, records.reported_years, records.plots)
