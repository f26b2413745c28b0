"""The simulator behind the practice plot. Run this module to write `workshop_data/practice-rings/` again."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Ints
from treegrowth.data import site
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.rings import ring_simulation

SEED = 1
YEARS = np.arange(1930, 2014)
CENSUSES = (1962, 1969, 1975, 1987, 1991, 2001, 2011)
SPECIES = {"ACRU": 0.35, "BEAL": 0.15, "QURU": 0.3, "TSCA": 0.2}
TRUTH = ring_simulation.Scales(-0.15, 0.5, 0.38, np.array([0.45, 0.5, 0.3, 0.4]), 0.35, 0.015, 0.13, 0.12)
TREES, RECRUIT_SHARE, DEATH_RISK = 110, 0.38, 0.011
CORE_LETTERS = "nsw"
WEATHER_EFFECTS = {"rain": ("TSCA", 0.2), "heat": ("ACRU", -0.15)}
"""Of one standard deviation of the weather from June to August. No other weather or species has an effect."""


def _grow(scales: ring_simulation.Scales, rng: np.random.Generator) -> tuple[Ints, Floats, Floats, Floats]:
    """Species, year effects, and trees by years of increments and diameters, which are NaN unless it is alive."""
    species = rng.choice(len(SPECIES), TREES, p=list(SPECIES.values()))
    year_effect, increment = ring_simulation.effects(scales, species, len(YEARS), rng)
    start = np.where(rng.random(TREES) < RECRUIT_SHARE, rng.uniform(-15, -4, TREES), rng.gamma(2.2, 6, TREES))
    diameter = ring_simulation.diameters(start[:, None], increment, ring_simulation.tape_factors(scales, TREES, rng))
    last_alive = CENSUSES[0] - 1 + rng.geometric(DEATH_RISK, TREES)
    # Nobody dies between the last census and the coring, which neither record could show.
    last_alive[last_alive >= CENSUSES[-1]] = YEARS[-1]
    return species, year_effect, increment, np.where((diameter > 0) & (last_alive[:, None] >= YEARS), diameter, np.nan)


def _weather(year_effect: Floats, year_sd: float, rng: np.random.Generator) -> pd.DataFrame:
    """Monthly weather. It is drawn given the year effects, which is the same as drawing them given the weather."""
    months = pd.MultiIndex.from_product([YEARS, range(1, 13)], names=["year", "month"])
    anomalies = {}
    for name, (species, effect) in WEATHER_EFFECTS.items():
        share = np.clip(effect / year_sd, -1, 1)
        summer = share * year_effect[list(SPECIES).index(species)] / year_sd
        summer += np.sqrt(1 - share**2) * rng.standard_normal(len(YEARS))
        each = rng.standard_normal((len(YEARS), 12))
        each[:, 5:8] += (summer / np.sqrt(3) - each[:, 5:8].mean(axis=1))[:, None]
        anomalies[name] = each.ravel()
    season = np.tile(8 - 12 * np.cos(np.pi * np.arange(12) / 6), len(YEARS))
    rain = np.maximum(110 + 32 * anomalies["rain"], 0)
    return pd.DataFrame({"rain_mm": rain, "temperature": season + 1.3 * anomalies["heat"]}, months).round(1)


def _tucson(series: str, first_year: int, widths: Floats) -> Iterator[str]:
    # 999 closes a series, so a ring of 9.99 mm is written as 9.98.
    hundredths = [998 if value == 999 else value for value in np.round(widths * 100).astype(int).tolist()]
    values = pd.Series([*hundredths, 999], index=np.arange(first_year, first_year + len(widths) + 1))
    for _, decade in values.groupby(values.index // 10):
        yield f"{series:<8}{decade.index[0]:>4}" + "".join(f"{value:>6}" for value in decade) + "\n"


def write_site(folder: Path, seed: int = SEED, scales: ring_simulation.Scales = TRUTH) -> None:
    """Simulate the practice plot, and write its cores, censuses, weather and true diameters."""
    rng = np.random.default_rng(seed)
    species, year_effect, increment, diameter = _grow(scales, rng)
    ids = pd.Index([f"SIM{number:03d}" for number in range(1, TREES + 1)], name="ID")
    distance = np.round(site.PLOT_RADIUS_M * np.sqrt(rng.random(TREES)), 1)
    facts = pd.DataFrame({"site": "P1", "species": np.array(list(SPECIES))[species], "distance": distance}, ids)
    true = pd.DataFrame(diameter, ids, YEARS)

    taken = true[list(CENSUSES)]
    census = (taken * ring_simulation.tape(scales, np.ones(taken.shape), rng)).where(taken >= site.SMALLEST_COUNTED_CM)
    early = rng.random(TREES) < 0.4
    census.loc[early, 1991] = census.loc[~early, 1987] = np.nan
    census = census.dropna(how="all").round(1).rename(columns=lambda year: f"D{year % 100:02d}")

    final = true[YEARS[-1]]
    cored = (final >= site.LARGE_TREE_CM) | ((final >= site.SMALLEST_CORED_CM) & (distance <= site.INNER_RADIUS_M))
    lines: list[str] = []
    for tree in np.flatnonzero(cored):
        born = int(np.argmax(diameter[tree] > 1))
        for letter in CORE_LETTERS[: rng.choice([1, 2, 3], p=[0.1, 0.5, 0.4])]:
            # Few cores reach the pith.
            first = min(born + int(rng.exponential(12)), len(YEARS) - 15)
            lines += _tucson(
                ids[tree] + letter, YEARS[first], ring_simulation.core(scales, increment[tree, first:], rng)
            )
    at_coring = facts[cored].assign(dbh=np.round(ring_simulation.tape(scales, final[cored].to_numpy(), rng), 1))

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "cores.rwl").write_text("".join(lines), "utf-8", newline="\n")
    truth = true[ids.isin(census.index) | cored].round(2).rename_axis("tree_id")
    climate = _weather(year_effect, scales.year_sd, rng)
    for name, table in (("census", census.join(facts)), ("trees", at_coring), ("truth", truth), ("climate", climate)):
        table.to_csv(folder / f"{name}.csv", lineterminator="\n")


if __name__ == "__main__":
    write_site(CATALOGUE[site.PRACTICE_RINGS].folder)
