"""A user's own files, and how they are to be read. The pages and the command line both go through here."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Annotated, Literal, TypeAlias

import pandas as pd
from pydantic import Field, model_validator

from treegrowth.data.catalogue import DataSet
from treegrowth.data.climate import read_climate
from treegrowth.data.join_doubts import join_doubts
from treegrowth.data.joining import join
from treegrowth.data.matching import rival_ids
from treegrowth.data.plot_design import Hectares, Nest, PlotDesign
from treegrowth.data.reading.census import Census, read_census
from treegrowth.data.reading.doubts import census_doubts, ring_doubts
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import MOST_CENSUSES, Layout
from treegrowth.data.reading.ring_files import read_rings
from treegrowth.data.reading.tables import Table, read_together
from treegrowth.data.reading.tree_table import read_trees
from treegrowth.data.site import Site
from treegrowth.data.species import Equation
from treegrowth.data.stand import Stand
from treegrowth.refusal import Validated
from treegrowth.words import first_few

OWN = "own"
MOST_RING_FILES = 40
_DESIGN = {"plot_areas", "nests", "nested_census"}
Contents: TypeAlias = Callable[[str], bytes]
"""A file's bytes, by their digest."""


class Named(Validated):
    """A stored file's name, and the digest by which its bytes are found."""

    name: Annotated[str, Field(max_length=255)]
    digest: str

    @classmethod
    def of(cls, file: File) -> "Named":
        """The name and digest of a file in hand."""
        return cls(name=file.name[-255:], digest=file.digest)

    def open(self, contents: Contents) -> File:
        """The file itself, with its bytes fetched from `contents`."""
        return File(self.name, contents(self.digest))


class OwnTable(Validated):
    """A user's table of diameters or of trees, and which of its columns hold what."""

    file: Named
    layout: Layout
    more: Annotated[tuple[Named, ...], Field(max_length=MOST_CENSUSES, exclude_if=lambda files: not files)] = ()
    """Further files, such as one for each later census."""

    @classmethod
    def of(cls, files: Sequence[File], layout: Layout) -> "OwnTable":
        """Of files in hand."""
        first, *more = map(Named.of, files)
        return cls(file=first, layout=layout).replace(more=tuple(more))

    @property
    def files(self) -> list[Named]:
        """Every file that the table is read from."""
        return [self.file, *self.more]

    @property
    def title(self) -> str:
        """The names of its files."""
        return first_few([file.name for file in self.files], 2)

    def is_same_reading(self, other: "OwnTable | None") -> bool:
        """Whether these are the same files read in the same way, but perhaps by other ids."""
        return other is not None and self.replace(layout=self.layout.replace(ids=other.layout.ids)) == other

    def table(self, contents: Contents) -> Table:
        """The file's cells as text, from the chosen sheet."""
        return read_together(tuple(file.open(contents) for file in self.files), self.layout.sheet)

    def census(self, contents: Contents) -> Census:
        """The table read and checked as repeat diameters."""
        return read_census(self.table(contents), self.layout)

    def source(self, owner: str = "") -> DataSet:
        """The data set that this is. Its name changes if the file or the layout does."""
        return _source(self.model_dump_json(), self.title, "These are your own trees.", owner)

    def stand(self, contents: Contents, owner: str = "") -> Stand:
        """The table as a stand that the lesson can run on."""
        census = self.census(contents)
        return Stand(
            self.source(owner),
            census.visits,
            findings=census.findings,
            traits=census.traits,
            doubts=tuple(census_doubts(census)),
        )


class OwnSite(Validated):
    """A user's ring files, the tables joined to them, and what biomass needs."""

    rings: Annotated[tuple[Named, ...], Field(min_length=1, max_length=MOST_RING_FILES)]
    units: Literal["mm", "cm", "in", "0.01mm", "0.001mm"] | None = None
    """Of the tables of widths that do not say."""
    trees: OwnTable | None = None
    census: OwnTable | None = None
    plot_hectares: Hectares | None = None
    equations: tuple[tuple[str, Equation], ...] = ()
    plot_areas: tuple[tuple[str, Hectares], ...] = ()
    nests: tuple[Nest, ...] = ()
    nested_census: bool | None = None
    climate: Annotated[Named | None, Field(exclude_if=lambda file: file is None)] = None

    @model_validator(mode="after")
    def _has_a_design(self) -> "OwnSite":
        _ = self.design
        return self

    @property
    def design(self) -> PlotDesign:
        """The areas of the plots and their nests, or a Refusal if they contradict each other."""
        return PlotDesign().replace(hectares=self.plot_hectares, **{name: getattr(self, name) for name in _DESIGN})

    @property
    def files(self) -> list[Named]:
        """Every file that the site is read from."""
        return [
            *self.rings,
            *(file for table in (self.trees, self.census) if table for file in table.files),
            *filter(None, [self.climate]),
        ]

    def source(self, owner: str = "") -> DataSet:
        """The data set that this is. The plots' areas and the equations do not change its name."""
        title = self.rings[0].name + (f" and {len(self.rings) - 1} more" if len(self.rings) > 1 else "")
        # Stored fits find their data by this name, so the text that is hashed must stay as it is.
        reading = self.replace(plot_hectares=None, equations=()).model_dump_json(exclude=_DESIGN)
        return _source(reading, title, "These are your own cores.", owner)

    def site(self, contents: Contents, owner: str = "") -> Site:
        """The files read and joined as a site that the ring models can run on."""
        trees = read_trees(self.trees.table(contents), self.trees.layout) if self.trees else None
        files = [read_rings(named.open(contents), self.units) for named in self.rings]
        census = self.census.census(contents) if self.census else None
        site = Site.of(self.source(owner), join(files, trees, census.visits if census else None))
        traits = pd.DataFrame()
        for each in (trees and trees.traits, census and census.traits):
            traits = traits.combine_first(each.frame()) if each else traits
        site = replace(
            site, traits=traits, own_climate=read_climate(self.climate.open(contents)) if self.climate else None
        )
        found = [replace(each, file=file.name) for file in files for each in file.findings]
        found += [replace(each, file=self.trees.file.name) for each in trees.findings] if trees and self.trees else []
        found += [replace(each, file=self.census.title) for each in census.findings] if census and self.census else []
        doubts = [*(doubt for file in files for doubt in ring_doubts(file)), *(census_doubts(census) if census else [])]
        doubts += join_doubts(site, files, census.visits if census else None)
        table = None if trees and trees.owners.keys() - {""} else self.trees or self.census
        if table and (rival := rival_ids(table.table(contents), table.layout, list(site.pairs.index))):
            doubts.append(
                f"The column {rival} of {table.title} matches the cores' names at least as well as "
                f"{' + '.join(table.layout.ids)}, and gives them to other trees. Which is the tree's id?"
            )
        return replace(
            site,
            findings=(*found, *site.findings),
            doubts=tuple(doubts),
            design=self.design,
            own_equations=dict(self.equations),
        )


def _source(reading: str, title: str, about: str, owner: str) -> DataSet:
    name = f"{OWN}-{hashlib.sha256(reading.encode()).hexdigest()[:12]}"
    return DataSet(name, title, about, credit="Your own data.", owner=owner)
