"""Users' files, read as the command line's options say."""

import argparse

from treegrowth.data.own import Named, OwnSite, OwnTable
from treegrowth.data.reading import layout as layouts
from treegrowth.data.reading.census import looks_like_centimetres
from treegrowth.data.reading.files import File
from treegrowth.data.reading.layout import Layout
from treegrowth.data.reading.ring_files import RingFile, read_rings
from treegrowth.data.reading.tables import Table, read_table
from treegrowth.data.species import published_equation
from treegrowth.refusal import Refusal


class Files:
    def __init__(self, arguments: argparse.Namespace) -> None:
        self._arguments = arguments
        self._contents: dict[str, bytes] = {}
        self.notes: list[str] = []

    def contents(self, digest: str) -> bytes:
        return self._contents[digest]

    def open(self, path: str) -> File:
        file = File.at(path)
        self._contents[file.digest] = file.content
        return file

    def layout(self, table: Table, with_years: bool = True) -> Layout:
        asked = self._arguments
        layout = layouts.propose(table, with_years)
        if asked.id:
            layout = layout.replace(ids=tuple(map(table.spelled, asked.id)))
        if asked.diameter_column:
            columns = tuple(map(table.spelled, asked.diameter_column))
            years = layouts.column_years(columns) if len(columns) > 1 else ()
            layout = layout.replace(diameters=columns, years=years, year=None if len(columns) > 1 else layout.year)
        if with_years and asked.year_column:
            layout = layout.replace(year=table.spelled(asked.year_column))
        if with_years and asked.years:
            layout = layout.replace(years=tuple(asked.years.split(",")))
        if asked.units:
            layout = layout.replace(units=asked.units)
        assumed = bool(layout.diameters) and layout.units is None and looks_like_centimetres(table, layout)
        layout = layout.replace(units="cm") if assumed else layout
        layouts.require_complete(table, layout, with_years)
        self.notes.append(layouts.in_words(table, layout))
        self.notes += (
            [f"{table.name} does not state its units: cm is assumed, and --units changes that."] if assumed else []
        )
        return layout

    def table(self, file: File, with_years: bool = True) -> OwnTable:
        return OwnTable(file=Named.of(file), layout=self.layout(read_table(file, self._arguments.sheet), with_years))

    def rings(self, file: File, units: str | None, option: str) -> RingFile:
        read = read_rings(file, units, self._arguments.sheet)
        if not (read.says_units or units):
            if not read.is_plausible:
                raise Refusal(f"The widths in {file.name} are too large for mm: give their units with {option}.")
            self.notes.append(f"{file.name} does not state its units: mm is assumed, and {option} changes that.")
        return read

    def site(self) -> OwnSite:
        asked, rings = self._arguments, [self.open(path) for path in self._arguments.rings]
        for file in rings:
            self.rings(file, asked.ring_units, "--ring-units")
        trees, census = (self.open(path) if path else None for path in (asked.trees, asked.data))
        if census and not trees and not (asked.years or layouts.propose(read_table(census, asked.sheet)).has_years):
            trees, census = census, None
        return OwnSite(rings=(Named.of(rings[0]),)).replace(
            rings=tuple(map(Named.of, rings)),
            units=asked.ring_units,
            trees=trees and self.table(trees, with_years=False),
            census=census and self.table(census),
            plot_hectares=asked.area,
            equations=tuple(map(_equation, asked.equation)),
        )


def _equation(text: str) -> tuple[str, object]:
    species, _, given = text.rpartition("=")
    equation = published_equation(given) or tuple(given.split(","))
    if not species or len(equation) != 2:
        raise Refusal(f"--equation takes SPECIES=B0,B1 or a species to borrow from, as in OAK=QURU; not {text!r}.")
    return species, equation
