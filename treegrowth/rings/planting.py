"""Simulated rings with a known effect of the weather, on the cores and years of real ones."""

from dataclasses import replace
from typing import Annotated

import numpy as np
from pydantic import Field

from treegrowth.arrays import Floats
from treegrowth.data.ring_records import RingRecords
from treegrowth.refusal import Validated

Spread = Annotated[float, Field(ge=0, le=3)]


class Planting(Validated):
    """The truth of a simulation. Every species has the same effects."""

    effect: float = Field(ge=-1, le=1)
    """Of the first weather driver."""
    trend: float = Field(default=0, ge=-1, le=1)
    tree_sd: Spread = 0.5
    year_sd: Spread = 0.15
    year_correlation: float = Field(default=0.6, gt=-1, lt=1)
    sigma_process: Spread = 0.2
    sigma_ring: Spread = 0.35
    seed: int = Field(default=1, ge=0)


def planted(records: RingRecords, weather: Floats, truth: Planting) -> RingRecords:
    """The same records with simulated widths. With one seed, changing the effect changes nothing else."""
    rng, rings = np.random.default_rng(truth.seed), records.rings
    years, rho = len(records.years), truth.year_correlation
    surprise = rng.standard_normal((len(records.species_codes), years))
    surprise[:, 0] /= np.sqrt(1 - rho**2)
    for year in range(1, years):
        surprise[:, year] += rho * surprise[:, year - 1]
    decades = (records.years - records.years.mean()) / 10
    year_effect = truth.effect * weather + truth.trend * decades + truth.year_sd * surprise
    logs = rng.normal(0, truth.tree_sd, (len(records), 1)) + year_effect[records.species_index]
    logs += rng.normal(0, truth.sigma_process, logs.shape)
    widths = np.exp(rng.normal(logs[rings.tree, rings.year - records.years[0]], truth.sigma_ring))
    return replace(records, rings=rings.assign(width=widths))
