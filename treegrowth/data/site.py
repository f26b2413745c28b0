"""A site with two records of its trees: cores, and censuses."""

import threading
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from pathlib import Path

import pandas as pd

from treegrowth.data import class_data
from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.data.censuses import census_starts
from treegrowth.data.climate import Climate, named_climate
from treegrowth.data.joining import NO_TABLE, Joined, join
from treegrowth.data.plot_design import Nest, PlotDesign, circle_hectares
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.files import File
from treegrowth.data.reading.findings import Finding
from treegrowth.data.reading.layout import propose
from treegrowth.data.reading.ring_files import read_rings
from treegrowth.data.reading.tables import read_table
from treegrowth.data.reading.tree_table import read_trees
from treegrowth.data.species import Equation, Match, match_species, published_equation
from treegrowth.refusal import Refusal

REAL_RINGS, PRACTICE_RINGS = "harvard", "practice-rings"
# The nested plot: trees from 10 cm were cored near the centre, and only those from 20 cm further out.
PLOT_RADIUS_M, INNER_RADIUS_M, SMALLEST_CORED_CM, LARGE_TREE_CM = 20, 13, 10, 20
HARVARD_DESIGN = PlotDesign(
    hectares=circle_hectares(PLOT_RADIUS_M),
    nests=(Nest(LARGE_TREE_CM, circle_hectares(INNER_RADIUS_M)),),
    nested_census=False,
)
SMALLEST_COUNTED_CM = 5


@dataclass(frozen=True, eq=False)
class Site:
    """The trees, ring widths and tape readings of a place where trees were cored."""

    source: DataSet
    trees: pd.DataFrame
    """By tree id: plot, species, distance (m), in_census, and if cored, last_ring and cored_diameter."""
    rings: pd.DataFrame
    """tree_id, core, year, width (mm)."""
    readings: pd.DataFrame
    """tree_id, year, diameter (cm), and at_coring. A diameter taken at coring is dated to the last ring."""
    findings: tuple[Finding, ...] = ()
    design: PlotDesign = field(default_factory=PlotDesign)
    own_equations: Mapping[str, Equation] = field(default_factory=dict)
    truth: pd.DataFrame | None = None
    """Of a simulated site: diameters by tree id and year, missing where the tree was not alive."""

    traits: pd.DataFrame = field(default_factory=pd.DataFrame)
    """By tree id: the other columns of the user's tables, as text."""
    own_climate: Climate | None = None
    pairs: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Each core and its tree. See `Joined`."""
    doubts: tuple[str, ...] = ()
    """Reasons to think that the files were read or joined wrongly."""

    @classmethod
    def of(cls, source: DataSet, joined: Joined) -> "Site":
        """A site made of joined files, with no plot area or equations of its own."""
        return cls(source, joined.trees, joined.rings, joined.readings, joined.findings, pairs=joined.pairs)

    @property
    def climate(self) -> Climate:
        """The site's weather, or a Refusal if there is none. That of a named site is fetched only now."""
        return self.own_climate or named_climate(self.source)

    @property
    def was_taped(self) -> bool:
        """False if nobody measured the trees, so that their diameters are only sums of rings."""
        return all(finding.what != NO_TABLE for finding in self.findings)

    @property
    def nested(self) -> bool:
        """Whether this is one of the workshop's own sites, whose nested circles the pages can draw."""
        return self.design is HARVARD_DESIGN

    @cached_property
    def last_year(self) -> int:
        """The last year that nearly all living trees' rings cover, since coring may take more than one season."""
        ends = self.trees.last_ring.dropna()
        living = ends[ends >= ends.max() - 3]
        return self.source.design.get("last_year") or int(living.quantile(0.1, interpolation="lower"))

    @property
    def first_years(self) -> tuple[int, ...]:
        """The years in which a fit may start. The last, half a century back, is the default."""
        latest = max((self.last_year - 50) // 10 * 10, 1060)
        return latest - 60, latest - 30, latest

    @cached_property
    def plots(self) -> list[str]:
        """The plots that have cores."""
        return sorted(self.trees["plot"][self.trees.last_ring.notna()].unique())

    @cached_property
    def _census_of_year(self) -> dict[int, int]:
        taken = self.readings[~self.readings.at_coring]
        return dict(sorted(zip(taken.year.tolist(), census_starts(taken.tree_id, taken.year).tolist(), strict=True)))

    @cached_property
    def censuses(self) -> dict[str, list[tuple[int, int]]]:
        """The first and last year of each census of each plot. They differ where a census took several years."""
        taken = self.readings[~self.readings.at_coring]
        by = [taken.tree_id.map(self.trees["plot"]), taken.year.map(self._census_of_year)]
        spans = taken.year.groupby(by).agg(["min", "max"])
        return {
            plot: [(int(first), int(last)) for first, last in spans.loc[plot].to_numpy()] if plot in spans.index else []
            for plot in self.plots
        }

    @cached_property
    def census_names(self) -> dict[int, str]:
        """What the census of each year is called."""
        ends = {first: year for year, first in self._census_of_year.items()}
        return {
            year: f"{first}–{ends[first] % 100:02d}" if ends[first] > first else str(year)
            for year, first in self._census_of_year.items()
        }

    def equation(self, species: str) -> Equation | None:
        """A species' biomass equation: the user's if they gave one, else the published one."""
        return self.own_equations.get(species) or published_equation(species)

    @cached_property
    def species(self) -> list[str]:
        """The species of the plots that have cores, commonest first."""
        return list(self.trees.species[self.trees["plot"].isin(self.plots)].value_counts().index)

    @cached_property
    def without_equation(self) -> list[str]:
        """The species that have no biomass equation, commonest first."""
        return [code for code in self.species if self.equation(code) is None]

    @cached_property
    def suggestions(self) -> dict[str, Match]:
        """For species that have no equation, the matches that the user has still to confirm."""
        return {code: match for code in self.without_equation if (match := match_species(code))}

    @property
    def without_area(self) -> list[str]:
        """The plots whose area is not known."""
        return [plot for plot in self.plots if self.design.area(plot) is None]

    @property
    def census_nesting_unknown(self) -> bool:
        """Whether there are nests and censuses, and nobody has said if the censuses kept to the nests."""
        return bool(self.design.nests) and self.design.nested_census is None and any(self.censuses.values())

    @property
    def can_be_weighed(self) -> bool:
        """Whether the plot area and all the equations that biomass needs are known."""
        return not (self.without_area or self.without_equation or self.census_nesting_unknown)


# A class that arrives all at once would otherwise read the same files a hundred times.
_ONE_READER = threading.Lock()


def load_site(name: str) -> Site:
    """A named site, downloaded if need be."""
    if class_data.is_class_name(name):
        return class_data.load(name)
    if name not in (REAL_RINGS, PRACTICE_RINGS):
        known = f"{REAL_RINGS} or {PRACTICE_RINGS}"
        raise Refusal(f"Ring and census models take the data {known}, or files with --rings; not {name!r}.")
    with _ONE_READER:
        return _named_site(name, CATALOGUE[name].folder)


@lru_cache(maxsize=4)
def _named_site(name: str, folder: Path) -> Site:
    CATALOGUE[name].fetch()
    return read_site(CATALOGUE[name], folder)


def read_site(source: DataSet, folder: Path) -> Site:
    """Read and join the files of a catalogued site from a folder."""
    files = [folder / file for file in source.sha256] or sorted(folder.iterdir())
    census, trees = (read_table(File.at(folder / source.design[role])) for role in ("census_file", "trees_file"))
    cored, mapped = (read_trees(each, propose(each, with_years=False).replace(units="cm")) for each in (trees, census))
    rings = [read_rings(File.at(file)) for file in files if file.suffix == ".rwl"]
    # Where the two tables differ, the corers' is believed only for the trees that they cored.
    with_cores = cored.trees.index.isin([name[:-1] for file in rings for name in file.rings.series.unique()])
    joined = join(
        rings,
        replace(cored, trees=cored.trees[with_cores].combine_first(mapped.trees)),
        read_census(census, propose(census).replace(units="cm")).visits,
    )
    truth = pd.read_csv(folder / "truth.csv", index_col="tree_id").rename(columns=int) if source.simulated else None
    return replace(Site.of(source, joined), design=HARVARD_DESIGN, truth=truth)
