"""A stand: every visit to every tree, as the crews recorded it."""

import threading
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from treegrowth.data import class_data
from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.data.censuses import census_starts, live, tree_facts
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.files import File
from treegrowth.data.reading.findings import Finding
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.tables import read_table
from treegrowth.data.reading.traits import Traits
from treegrowth.memo import memo
from treegrowth.refusal import Refusal

REAL, PRACTICE = "av06", "practice"


@dataclass(frozen=True, eq=False)
class Stand:
    """The records of a stand before cleaning."""

    source: DataSet
    visits: pd.DataFrame
    """tree_id, year, diameter (cm), species, plot, vigor, canopy and notes, in order of id and then of year."""
    truth: pd.DataFrame | None = None
    """Of a simulated stand: the parameters of each tree's offset Gompertz curve, by tree id."""
    findings: tuple[Finding, ...] = ()
    traits: Traits | None = None
    doubts: tuple[str, ...] = ()
    """Reasons to think that the file was read wrongly."""
    later: pd.DataFrame | None = None
    """The readings that `until` has set aside."""

    @cached_property
    def facts(self) -> pd.DataFrame:
        """By tree id: size, crowding, canopy and alive. See `tree_facts`. Any later reading is beside them."""
        facts = tree_facts(self.visits)
        if self.later is None:
            return facts
        latest = self.later.drop_duplicates("tree_id", keep="last").set_index("tree_id")
        return facts.assign(later_year=latest.year, later_diameter=latest.diameter)

    @cached_property
    def census_years(self) -> list[float]:
        """The year of the last reading of each census."""
        read = live(self.visits)
        return read.year.groupby(census_starts(read.tree_id, read.year)).max().tolist()

    @memo
    def until(self, year: float) -> "Stand":
        """The stand as it was known then. A whole number means the end of that year."""
        known = (self.visits.year if year % 1 else self.visits.year // 1) <= year
        if not (known & self.visits.diameter.notna()).any():
            raise Refusal(f"{self.source.title} has no measurement until {year:g}.")
        return replace(self, visits=self.visits[known].reset_index(drop=True), later=live(self.visits[~known]))

    @cached_property
    def tree_ids(self) -> tuple[str, ...]:
        """The id of every tree, in order."""
        return tuple(self.visits.tree_id.unique())

    @cached_property
    def reference_year(self) -> int:
        """The middle of the record, to the nearest decade."""
        return int(round((self.visits.year.min() + self.visits.year.max()) / 2, -1))

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return self.visits.groupby("tree_id", sort=False).indices

    @cached_property
    def species(self) -> list[str]:
        """The species codes, commonest first."""
        return list(self.visits.species.value_counts().index)

    @cached_property
    def plots(self) -> list[str]:
        """The names of the plots, with 9 before 10."""
        return sorted(self.visits["plot"].unique(), key=lambda plot: (len(plot), plot))

    def record(self, tree_id: str) -> pd.DataFrame:
        """All the visits to one tree, in time order."""
        return self.visits.iloc[self._rows[tree_id]]

    def found_dead(self, tree_id: str) -> float | None:
        """The year in which the tree was first found dead after its last live visit, if it was."""
        record = self.record(tree_id)
        later = record.year[~(record.year <= record.year[record.vigor != "dead"].max())]
        return float(later.iloc[0]) if len(later) else None


# A class that arrives all at once would otherwise read the same files a hundred times.
_ONE_READER = threading.Lock()


def load_stand(name: str) -> Stand:
    """A named stand, downloaded if need be."""
    if class_data.is_class_name(name):
        return class_data.load(name)
    if name not in (REAL, PRACTICE):
        raise Refusal(f"{name!r} is neither a file nor one of the stands {REAL} and {PRACTICE}.")
    with _ONE_READER:
        return _named_stand(name, CATALOGUE[name].folder)


@lru_cache(maxsize=4)
def _named_stand(name: str, folder: Path) -> Stand:
    source = CATALOGUE[name]
    source.fetch()
    table = read_table(File.at(folder / next(iter(source.sha256), "visits.csv")))
    truth = pd.read_csv(folder / "truth.csv", index_col="tree_id") if source.simulated else None
    census = read_census(table, propose(table))
    return Stand(source, census.visits, truth, traits=census.traits)
