"""`treegrowth inspect`"""

import argparse
import json

from treegrowth.commands.files import Files
from treegrowth.data.reading.census import read_census
from treegrowth.data.reading.ring_files import is_ring_table, is_tucson_file
from treegrowth.data.reading.tables import read_table


def run(arguments: argparse.Namespace) -> None:
    files = Files(arguments)
    file = files.open(arguments.file)
    table = None if is_tucson_file(file) else read_table(file, arguments.sheet)
    if table is None or (is_ring_table(table) and not (arguments.id or arguments.diameter_column)):
        rings = files.rings(file, arguments.units, "--units")
        summary, findings, words = rings.summary, rings.findings, ("cores", "ring widths", "mm")
    else:
        census = read_census(table, files.layout(table))
        summary, findings, words = census.summary, census.findings, ("trees", "diameters", "cm")
    notes = [*files.notes, *map(str, findings)]
    if arguments.json:
        print(json.dumps(summary._asdict() | {"notes": notes}))
        return
    print(
        f"{file.name}: {summary.series:,} {words[0]} and {summary.observations:,} {words[1]}, from "
        f"{summary.first_year} to {summary.last_year}, adding up to {round(summary.total, 3):,.12g} {words[2]}.",
        *(f"- {note}" for note in notes),
        sep="\n",
    )
