"""A site with two records of its trees: cores, and censuses."""

import re
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.data.tucson import read_tucson
from treegrowth.refusal import Refusal

REAL_RINGS, PRACTICE_RINGS = "harvard", "practice-rings"
# The nested plot: trees from 10 cm were cored near the centre, and only those from 20 cm further out.
PLOT_RADIUS_M, INNER_RADIUS_M, SMALLEST_CORED_CM, LARGE_TREE_CM = 20, 13, 10, 20
SMALLEST_COUNTED_CM = 5


@dataclass(frozen=True, eq=False)
class Site:
    source: DataSet
    trees: pd.DataFrame
    """By tree id: plot, species, distance (m), in_census, and if cored, last_ring and cored_diameter."""
    rings: pd.DataFrame
    """tree_id, core, year, width (mm)."""
    readings: pd.DataFrame
    """tree_id, year, diameter (cm), and at_coring. A diameter taken at coring is dated to the last ring."""
    truth: pd.DataFrame | None = None
    """Of a simulated site: diameters by tree id and year, missing where the tree was not alive."""

    @property
    def last_year(self) -> int:
        return self.source.design["last_year"]

    @cached_property
    def plots(self) -> list[str]:
        return sorted(self.trees["plot"].unique())

    @cached_property
    def censuses(self) -> dict[str, list[tuple[int, int]]]:
        """The first and last year of each census of each plot. They differ where a census took several years."""
        taken = self.readings[~self.readings.at_coring]
        split = self.source.design["split_census"]
        census = taken.year.where(~taken.year.isin(split), split[0] if split else 0)
        spans = taken.year.groupby([taken.tree_id.map(self.trees["plot"]), census]).agg(["min", "max"])
        return {
            plot: [(int(first), int(last)) for first, last in spans.loc[plot].to_numpy()] if plot in spans.index else []
            for plot in self.plots
        }

    @cached_property
    def census_names(self) -> dict[int, str]:
        """What the census of each year is called."""
        split = self.source.design["split_census"]
        years = self.readings.year[~self.readings.at_coring].unique().tolist()
        return {year: f"{split[0]}–{split[-1] % 100:02d}" if year in split else str(year) for year in years}


def load_site(name: str) -> Site:
    if name not in (REAL_RINGS, PRACTICE_RINGS):
        raise Refusal(f"Ring and census models take the data {REAL_RINGS} or {PRACTICE_RINGS}, not {name!r}.")
    return _named_site(name, CATALOGUE[name].folder)


@lru_cache(maxsize=4)
def _named_site(name: str, folder: Path) -> Site:
    CATALOGUE[name].fetch()
    return read_site(CATALOGUE[name], folder)


def read_site(source: DataSet, folder: Path) -> Site:
    files = [folder / file for file in source.sha256] or sorted(folder.iterdir())
    rings = pd.concat([read_tucson(file.read_text("utf-8")) for file in files if file.suffix == ".rwl"])
    # A series' id is its tree's, and one letter for the core.
    rings = rings.assign(tree_id=rings.series.str[:-1], core=rings.series.str[-1]).drop(columns="series")
    last_ring = rings.groupby("tree_id").year.max()
    census = pd.read_csv(folder / source.design["census_file"], index_col="ID")
    cored = pd.read_csv(folder / source.design["trees_file"], index_col="ID").loc[last_ring.index]
    facts = ["site", "species", "distance"]
    trees = cored[facts].combine_first(census[facts]).rename(columns={"site": "plot"}).sort_index()
    trees = trees.assign(in_census=trees.index.isin(census.index), last_ring=last_ring, cored_diameter=cored.dbh)
    years = {column: _census_year(column) for column in census if re.fullmatch(r"D\d\d", column)}
    taped = census[list(years)].rename(columns=years).rename_axis("tree_id").reset_index()
    readings = pd.concat(
        [
            taped.melt("tree_id", var_name="year", value_name="diameter").dropna().assign(at_coring=False),
            pd.DataFrame({"tree_id": last_ring.index, "year": last_ring, "diameter": cored.dbh, "at_coring": True}),
        ],
        ignore_index=True,
    ).astype({"year": int})
    truth = pd.read_csv(folder / "truth.csv", index_col="tree_id").rename(columns=int) if source.simulated else None
    return Site(
        source,
        trees.rename_axis("tree_id"),
        rings.sort_values(["tree_id", "core", "year"], ignore_index=True),
        readings.sort_values(["tree_id", "year", "at_coring"], ignore_index=True),
        truth,
    )


def _census_year(column: str) -> int:
    two_digits = int(column[1:])
    return two_digits + (1900 if two_digits >= 50 else 2000)
