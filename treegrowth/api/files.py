"""Users' files and DataFrames, read as the options say."""

import glob
import os
from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, Self, TypeAlias

import pandas as pd

from treegrowth.api import weighing
from treegrowth.data.matching import with_best_ids
from treegrowth.data.own import Named, OwnSite, OwnTable
from treegrowth.data.reading import dates
from treegrowth.data.reading import layout as layouts
from treegrowth.data.reading.census import looks_like_centimetres
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import Layout
from treegrowth.data.reading.ring_files import RingFile, holds_rings, is_tucson_file, read_rings
from treegrowth.data.reading.tables import Table, read_together
from treegrowth.refusal import Refusal

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
"""A file's path, or a table in memory."""
Sources: TypeAlias = Source | Sequence[Source]
_ROLES = ("species", "plot", "status", "canopy", "height", "notes")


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
    species_column: str | None = None
    plot_column: str | None = None
    status_column: str | None = None
    canopy_column: str | None = None
    height_column: str | None = None
    notes_column: str | None = None
    girth: bool = False
    date_order: str | None = None
    sheet: str | None = None
    trust_reading: bool = False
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
        self._tables: list[Table] = []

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
            raise Refusal(f"Data must be a name, a file's path or a pandas DataFrame, not {type(source).__name__}.")
        self._contents[file.digest] = file.content
        return file

    def open_all(self, sources: Sources) -> tuple[File, ...]:
        """Several files. A pattern such as *.rwl is expanded, since not every shell does that."""
        paths: list[Source] = []
        for source in listed(sources):
            is_pattern = isinstance(source, str) and not os.path.exists(source)
            paths += (sorted(glob.glob(source)) if is_pattern else []) or [source]
        return tuple(map(self.open, paths))

    def _columns(self, table: Table, names: Any) -> tuple[str, ...]:
        """None if they are all in another of the tables instead, as when a census and a table of trees differ."""
        own, *others = ([each.spelled(str(name)) for name in listed(names)] for each in (table, *self._tables))
        is_elsewhere = any(
            set(columns) <= set(each.columns) for columns, each in zip(others, self._tables, strict=True)
        )
        return () if is_elsewhere and not set(own) <= set(table.columns) else tuple(own)

    def layout(self, table: Table, with_years: bool = True, series: Sequence[str] = ()) -> Layout:
        """Which columns hold what: as the options say, and otherwise as the headings and any cores' names suggest."""
        layout = layouts.propose(table, with_years)
        if columns := self._columns(table, self.diameter_column):
            years = layouts.column_years(columns) if len(columns) > 1 else ()
            layout = layout.replace(diameters=columns, years=years, year=None if len(columns) > 1 else layout.year)
            layout = layout.replace(units=layouts.propose_units(table, columns), girth=layouts.is_girth(columns))
        if with_years and self.year_column:
            layout = layout.replace(year=table.spelled(self.year_column))
        if with_years and listed(self.years):
            layout = layout.replace(years=dates.typed_years(",".join(map(str, listed(self.years)))))
        roles = {role: found[0] for role in _ROLES if (found := self._columns(table, getattr(self, f"{role}_column")))}
        layout = layout.replace(
            units=self.units or layout.units, girth=self.girth or layout.girth, date_order=self.date_order, **roles
        )
        if ids := self._columns(table, self.id):
            layout = layout.replace(ids=ids)
        elif series:
            layout = with_best_ids(table, layout, series)
        assumed = bool(layout.diameters) and layout.units is None and looks_like_centimetres(table, layout)
        layout = layout.replace(units="cm") if assumed else layout
        layouts.require_complete(table, layout, with_years)
        if with_years and (date := layouts.unclear_dates(table, layout)):
            raise Refusal(
                f"In {table.name}, {date} could start with the day or the month: say which with --date-order dmy or "
                "mdy."
            )
        self.notes.append(layouts.in_words(table, layout))
        self.notes += (
            [f"{table.name} does not state its units: cm is assumed, and --units changes that."] if assumed else []
        )
        return layout

    def table(self, files: tuple[File, ...], with_years: bool = True, series: Sequence[str] = ()) -> OwnTable:
        """A table of diameters, or without years, of trees."""
        return OwnTable.of(files, self.layout(read_together(files, self.sheet), with_years, series))

    def are_rings(self, file: File) -> bool:
        """Whether a file holds ring widths, unless the options say how to read it as diameters."""
        return is_tucson_file(file) or (
            not listed(self.diameter_column) and not listed(self.id) and holds_rings(file, self.sheet)
        )

    def ring_file(self, file: File, units: str | None, option: str) -> RingFile:
        """A file of widths. `option` is the one that would state its units."""
        read = read_rings(file, units, self.sheet)
        if not (read.says_units or units):
            if not (read.is_plausible or self.trust_reading):
                typical = f"{read.rings.width.median():.3g} mm"
                raise Refusal(
                    f"The widths in {file.name} are implausible, with a typical ring of {typical}: give their units "
                    f"with {option}."
                )
            self.notes.append(f"{file.name} does not state its units: mm is assumed, and {option} changes that.")
        return read

    def settle(self, doubts: Sequence[str]) -> None:
        """Refuse a reading that looks wrong, unless the user has vouched for it."""
        if doubts and not self.trust_reading:
            raise Refusal(f"This reading looks wrong. {' '.join(doubts)} If it is right, add --trust-reading.")
        self.notes += doubts

    def site(self, censuses: Sources | None) -> OwnSite:
        """The ring files, with any tables of their trees and censuses."""
        rings = self.open_all(listed(self.rings))
        series = [
            name
            for file in rings
            for name in self.ring_file(file, self.ring_units, "--ring-units").rings.series.unique()
        ]
        trees, census = self.open_all(listed(self.trees)), self.open_all(listed(censuses))
        if census and not trees and not (self.years or layouts.propose(read_together(census, self.sheet)).has_years):
            trees, census = census, ()
        self._tables = [read_together(files, self.sheet) for files in (trees, census) if files]
        return OwnSite(rings=(Named.of(rings[0]),)).replace(
            rings=tuple(map(Named.of, rings)),
            units=self.ring_units,
            trees=self.table(trees, False, series) if trees else None,
            census=self.table(census, True, series) if census else None,
            equations=tuple(map(weighing.equation, listed(self.equation))),
            nests=tuple(map(weighing.nest, listed(self.nest))),
            nested_census=self.nested_census,
            **weighing.areas(listed(self.area)),
        )
