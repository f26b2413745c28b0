"""`tg.read` and `tg.check`."""

import glob
import os
from dataclasses import dataclass, fields, replace
from typing import Any

from treegrowth.api import weighing
from treegrowth.api.console import tell
from treegrowth.api.files import Files, Sources, listed
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.climate import read_climate
from treegrowth.data.joining import all_rings
from treegrowth.data.reading.doubts import census_doubts, ring_doubts
from treegrowth.data.reading.findings import Summary
from treegrowth.data.site import Site
from treegrowth.data.stand import Stand
from treegrowth.fitting.request import load_data
from treegrowth.refusal import Refusal
from treegrowth.words import count, first_few


def _files(options: dict[str, Any]) -> Files:
    files = Files.taken_from(options)
    if options:
        known = ", ".join(each.name for each in fields(Files))
        raise Refusal(f"There is no option {next(iter(options))!r} for reading a file; choose from {known}.")
    return files


def read(data: Sources | None = None, *, quiet: bool = False, **options: Any) -> Stand | Site:
    """Read a named data set, a file or a DataFrame, and say how it was read. `tg.fit` takes the result as its data.

    Repeat diameters give a Stand, whose `visits` is a DataFrame. With `rings=` they give a Site, which has the
    DataFrames `trees`, `rings` and `readings`. The options are those of the command, such as `units="mm"`.
    """
    found, notes = read_with_notes(data, _files(options))
    if not quiet:
        tell(*notes)
    return found


def _pairs_in_words(site: Site) -> str:
    joined = site.pairs.join(site.trees, on="tree_id", how="inner").dropna(subset="cored_diameter")
    examples = [
        f"{core} is from tree {row.tree_id} ({row.species}, {row.cored_diameter:.1f} cm)"
        for core, row in joined.drop_duplicates("tree_id").head(3).iterrows()
    ]
    return f"{count(len(joined), 'core')} belong to {count(joined.tree_id.nunique(), 'tree')}: {first_few(examples)}."


def read_with_notes(data: Sources | None, files: Files) -> tuple[Stand | Site, list[str]]:
    """The data, and sentences on how it was read and what was noticed in it."""
    if listed(files.rings):
        site = files.site(data).site(files.contents)
        files.settle(site.doubts)
        weighing.check(site)
        notes = [
            *files.notes,
            _pairs_in_words(site),
            *map(str, site.findings),
            *weighing.matches_in_words(site, files.accept_matches),
        ]
        accepted = {code: match.equation for code, match in site.suggestions.items() if files.accept_matches}
        climate = None if files.climate is None else read_climate(files.open(files.climate))
        return replace(site, own_climate=climate, own_equations={**site.own_equations, **accepted}), notes
    if data is None:
        raise Refusal(f"Say what to read: a file, a DataFrame, or one of {', '.join(CATALOGUE)}.")
    if isinstance(data, str) and (data in CATALOGUE or not (os.path.isfile(data) or glob.glob(data))):
        return load_data(data), []
    opened = files.open_all(data)
    if rings := next(filter(files.are_rings, opened), None):
        raise Refusal(f"{rings.name} holds ring widths, not diameters: give it with --rings, to the model rings.")
    stand = files.table(opened).stand(files.contents)
    files.settle(stand.doubts)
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


def check(data: Sources, **options: Any) -> DataCheck:
    """Check files or a DataFrame of diameters or ring widths, as `treegrowth inspect` does. Print the result."""
    files = _files(options)
    opened = files.open_all(data)
    name, kinds = first_few([file.name for file in opened]), set(map(files.are_rings, opened))
    if len(kinds) != 1:
        raise Refusal("Some of these files hold ring widths and some hold diameters: check the two kinds separately.")
    if kinds.pop():
        read = [files.ring_file(file, files.units, "--units") for file in opened]
        files.settle([doubt for file in read for doubt in ring_doubts(file)])
        rings, joined = all_rings(read)
        found = [replace(each, file=file.name if read[1:] else "") for file in read for each in file.findings]
        summary = Summary.of(rings.series, rings.year, rings.width)
        return DataCheck(name, True, summary, [*files.notes, *map(str, (*found, *joined))])
    census = files.table(opened).census(files.contents)
    files.settle(census_doubts(census))
    return DataCheck(name, False, census.summary, [*files.notes, *map(str, census.findings)])
