"""Users' files and DataFrames, read as the options say."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import pandas as pd

from treegrowth.api import weighing
from treegrowth.data.own import Named, OwnSite, OwnTable
from treegrowth.data.reading import layout as layouts
from treegrowth.data.reading.census import looks_like_centimetres
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import Layout
from treegrowth.data.reading.ring_files import RingFile, read_rings
from treegrowth.data.reading.tables import Table, read_table
from treegrowth.refusal import Refusal

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
"""A file's path, or a table in memory."""


def listed(value: Any) -> list[Any]:
    """A repeatable option as a list, whether it was given as nothing, one value or several."""
    if value is None:
        return []
    return list(value) if isinstance(value, list | tuple | range | pd.Index) else [value]


@dataclass
class Files:
    """The options for files that cannot say how they are to be read, and notes on how they were read."""

    id: str | Sequence[str] | None = None
    units: str | None = None
    years: str | Sequence[float] | None = None
    diameter_column: str | Sequence[str] | None = None
    year_column: str | None = None
    sheet: str | None = None
    rings: Source | Sequence[Source] | None = None
    ring_units: str | None = None
    trees: Source | None = None
    area: float | str | Sequence[float | str] | None = None
    nest: str | Sequence[str] | None = None
    nested_census: bool | str | None = None
    accept_matches: bool = False
    equation: str | Sequence[str] | None = None
    climate: Source | None = None

    def __post_init__(self) -> None:
        self._contents: dict[str, bytes] = {}
        self.notes: list[str] = []

    @classmethod
    def taken_from(cls, options: dict[str, Any]) -> Self:
        """Move the options that concern files out of `options`."""
        given = {each.name: options.pop(each.name) for each in fields(cls) if each.name in options}
        for name in ("area", "nest", "nested_census", "accept_matches", "equation"):
            if listed(given.get(name)) and not listed(given.get("rings")):
                raise Refusal(f"--{name.replace('_', '-')} describes your own cores, so it must come with --rings.")
        return cls(**given)

    def contents(self, digest: str) -> bytes:
        """The bytes of a file that has been opened."""
        return self._contents[digest]

    def open(self, source: Source) -> File:
        """A DataFrame is read as a CSV file would be, so that it gets the same checks."""
        if isinstance(source, pd.DataFrame):
            text = source.convert_dtypes().to_csv(index=any(source.index.names))
            file = File("DataFrame", text.encode())
        elif isinstance(source, str | os.PathLike):
            file = File.at(os.fspath(source))
        else:
            raise Refusal(f"Data must be a name, a file's path or a pandas DataFrame, not a {type(source).__name__}.")
        self._contents[file.digest] = file.content
        return file

    def _columns(self, table: Table, names: Any) -> tuple[str, ...]:
        return tuple(table.spelled(str(name)) for name in listed(names))

    def layout(self, table: Table, with_years: bool = True) -> Layout:
        """Which columns hold what: as the options say, and otherwise as the headings suggest."""
        layout = layouts.propose(table, with_years)
        if listed(self.id):
            layout = layout.replace(ids=self._columns(table, self.id))
        if listed(self.diameter_column):
            columns = self._columns(table, self.diameter_column)
            years = layouts.column_years(columns) if len(columns) > 1 else ()
            layout = layout.replace(diameters=columns, years=years, year=None if len(columns) > 1 else layout.year)
        if with_years and self.year_column:
            layout = layout.replace(year=table.spelled(self.year_column))
        if with_years and listed(self.years):
            layout = layout.replace(years=tuple(",".join(map(str, listed(self.years))).split(",")))
        if self.units:
            layout = layout.replace(units=self.units)
        assumed = bool(layout.diameters) and layout.units is None and looks_like_centimetres(table, layout)
        layout = layout.replace(units="cm") if assumed else layout
        layouts.require_complete(table, layout, with_years)
        self.notes.append(layouts.in_words(table, layout))
        self.notes += (
            [f"{table.name} does not state its units: cm is assumed, and --units changes that."] if assumed else []
        )
        return layout

    def table(self, file: File, with_years: bool = True) -> OwnTable:
        """A table of diameters, or without years, of trees."""
        return OwnTable(file=Named.of(file), layout=self.layout(read_table(file, self.sheet), with_years))

    def ring_file(self, file: File, units: str | None, option: str) -> RingFile:
        """A file of widths. `option` is the one that would state its units."""
        read = read_rings(file, units, self.sheet)
        if not (read.says_units or units):
            if not read.is_plausible:
                raise Refusal(f"The widths in {file.name} are too large for mm: give their units with {option}.")
            self.notes.append(f"{file.name} does not state its units: mm is assumed, and {option} changes that.")
        return read

    def site(self, censuses: Source | None) -> OwnSite:
        """The ring files, with any tables of their trees and censuses."""
        rings = [self.open(source) for source in listed(self.rings)]
        for file in rings:
            self.ring_file(file, self.ring_units, "--ring-units")
        trees, census = (None if source is None else self.open(source) for source in (self.trees, censuses))
        if census and not trees and not (self.years or layouts.propose(read_table(census, self.sheet)).has_years):
            trees, census = census, None
        return OwnSite(rings=(Named.of(rings[0]),)).replace(
            rings=tuple(map(Named.of, rings)),
            units=self.ring_units,
            trees=trees and self.table(trees, with_years=False),
            census=census and self.table(census),
            equations=tuple(map(weighing.equation, listed(self.equation))),
            nests=tuple(map(weighing.nest, listed(self.nest))),
            nested_census=self.nested_census,
            **weighing.areas(listed(self.area)),
        )
