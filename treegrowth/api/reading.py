"""`tg.read` and `tg.check`."""

import os
from dataclasses import dataclass, fields, replace
from typing import Any

from treegrowth.api import weighing
from treegrowth.api.console import tell
from treegrowth.api.files import Files, Source, listed
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.climate import read_climate
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.findings import Summary
from treegrowth.data.reading.ring_files import is_ring_table, is_tucson_file
from treegrowth.data.reading.tables import read_table
from treegrowth.data.site import Site
from treegrowth.data.stand import Stand
from treegrowth.fitting.request import load_data
from treegrowth.refusal import Refusal


def _files(options: dict[str, Any]) -> Files:
    files = Files.taken_from(options)
    if options:
        known = ", ".join(each.name for each in fields(Files))
        raise Refusal(f"There is no option {next(iter(options))!r} for reading a file; choose from {known}.")
    return files


def read(data: Source | None = None, *, quiet: bool = False, **options: Any) -> Stand | Site:
    """Read a named data set, a file or a DataFrame, and say how it was read. `tg.fit` takes the result as its data.

    Repeat diameters give a Stand, whose `visits` is a DataFrame. With `rings=` they give a Site, which has the
    DataFrames `trees`, `rings` and `readings`. The options are those of the command, such as `units="mm"`.
    """
    found, notes = read_with_notes(data, _files(options))
    if not quiet:
        tell(*notes)
    return found


def read_with_notes(data: Source | None, files: Files) -> tuple[Stand | Site, list[str]]:
    """The data, and sentences on how it was read and what was noticed in it."""
    if listed(files.rings):
        site = files.site(data).site(files.contents)
        weighing.check(site)
        notes = [*files.notes, *map(str, site.findings), *weighing.matches_in_words(site, files.accept_matches)]
        accepted = {code: match.equation for code, match in site.suggestions.items() if files.accept_matches}
        climate = None if files.climate is None else read_climate(files.open(files.climate))
        return replace(site, own_climate=climate, own_equations={**site.own_equations, **accepted}), notes
    if data is None:
        raise Refusal(f"Say what to read: a file, a DataFrame, or one of {', '.join(CATALOGUE)}.")
    if isinstance(data, str) and (data in CATALOGUE or not os.path.isfile(data)):
        return load_data(data), []
    stand = files.table(files.open(data)).stand(files.contents)
    return stand, [*files.notes, *map(str, stand.findings)]


@dataclass(frozen=True, repr=False)
class DataCheck:
    """What is in a file, and what was noticed in it."""

    name: str
    of_rings: bool
    summary: Summary
    notes: list[str]

    def __repr__(self) -> str:
        series, values, unit = ("cores", "ring widths", "mm") if self.of_rings else ("trees", "diameters", "cm")
        summary = self.summary
        counts = (
            f"{self.name}: {summary.series:,} {series} and {summary.observations:,} {values}, from "
            f"{summary.first_year} to {summary.last_year}, adding up to {round(summary.total, 3):,.12g} {unit}."
        )
        return "\n".join([counts, *(f"- {note}" for note in self.notes)])


def check(data: Source, **options: Any) -> DataCheck:
    """Check a file or a DataFrame of diameters or ring widths, as `treegrowth inspect` does. Print the result."""
    files = _files(options)
    file = files.open(data)
    table = None if is_tucson_file(file) else read_table(file, files.sheet)
    if table is None or (is_ring_table(table) and not (listed(files.id) or listed(files.diameter_column))):
        rings = files.ring_file(file, files.units, "--units")
        return DataCheck(file.name, True, rings.summary, [*files.notes, *map(str, rings.findings)])
    census = read_census(table, files.layout(table))
    return DataCheck(file.name, False, census.summary, [*files.notes, *map(str, census.findings)])
