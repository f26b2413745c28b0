"""Ring widths in the Tucson format: one line a decade, after the series' id and the line's first year."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import pandas as pd

from treegrowth.data.reading.findings import Finding, finding
from treegrowth.refusal import Refusal

MM_PER_UNIT = {999: 0.01, -9999: 0.001}
"""A series' closing mark gives its units. So in a series closed by -9999, 999 is an ordinary width."""
MOST_HEADER_LINES, LONGEST_LINE = 12, 200
GAP = -999
_PADDING = {0, 999, 9990, -999, -9999}
_VALUES = r"(?P<values>(?:\s+-?\d{1,6}){1,11})"
_FORMS = [
    re.compile(form, re.ASCII)
    for form in (
        # In columns: eight for the id, or seven before a year BCE of four digits, and six for each value.
        r"(?P<id>\S.{6}[^-]|\S.{6}(?=-))(?P<year>-\d{4}|(?=.{4} ) *-?\d+)(?P<values>(?:(?= .{4}\d) +-?\d+){1,11})"
        r"(?:(?<=.{72}) *[^\d\s-].*| {6,}[^\d\s-].*)?",
        rf"(?P<id>\S+)\s+(?P<year>-?\d{{1,4}}){_VALUES}",
        rf"(?P<id>\S{{8}})(?P<year>\d{{4}}){_VALUES}",
    )
]


@dataclass(frozen=True)
class _Line:
    number: int
    name: str
    year: int
    values: tuple[int, ...]
    has_blanks: bool = False

    @property
    def end(self) -> int:
        return self.year + len(self.values)


def _in_columns(number: int, text: str) -> _Line | None:
    """A line that only its columns explain: one with a blank or a dot for a missing ring, or a site's id at its end."""
    start = re.match(r"(\S.{7})(\d{4}| {1,3}-?\d{1,3}(?<=.{12})|-\d{3})", text)
    fields, rest = re.findall(r".{1,6}", text[12:72]), text[72:]
    if (
        not start
        or start.end() != 12
        or not all(re.fullmatch(r" {6}| +\. *| (?=.{5}$) *-?\d+", each) for each in fields)
    ):
        return None
    cells = [each.strip() for each in fields]
    cells += [rest[:6].strip()] if rest[:6] in ("   999", " -9999") else []
    # Whatever follows a closing mark and a blank is the site's id.
    end = next((n for n in range(1, len(cells)) if cells[n - 1] in ("999", "-9999") and not cells[n]), len(cells))
    cells = cells[: max((n + 1 for n in range(end) if cells[n]), default=0)]
    values = tuple(int(cell) if cell.strip(".") else GAP for cell in cells)
    # A year before −999 takes the last column of the id.
    split = 7 if text[6:8] == " -" else 8
    return _Line(number, text[:split].strip(), int(text[split:12]), values, "" in cells) if values else None


def _parse(number: int, text: str) -> _Line | None:
    text = text.rstrip().strip("\x1a")
    if len(text) < LONGEST_LINE and (line := _in_columns(number, text)):
        return line
    text = re.sub(r"(?<=\s)\.(?=\s|$)", str(GAP), text)
    # A ragged line that has an id of eight touching its year also reads as a longer id, so that form goes first.
    forms = _FORMS if not re.match(r"\S{8}\d{4}\s+\d{1,3}\s", text) else [_FORMS[0], _FORMS[2]]
    for form in forms if len(text) < LONGEST_LINE else ():
        if parts := form.fullmatch(text):
            values = list(map(int, parts["values"].split()))
            return _Line(number, parts["id"].strip(), int(parts["year"]), tuple(values))
    return None


def is_tucson(text: str) -> bool:
    """Whether the text starts with Tucson lines, which end at decades as the rows of a table do not."""
    top = [line for line in text[:20_000].split("\n") if line.strip()[:1] not in ("", "#")][: MOST_HEADER_LINES + 3]
    lines = [line for line in (_parse(0, text) for text in top) if line]
    return bool(lines) and all(line.end % 10 == 0 or _PADDING & {line.values[-1]} for line in lines[:3])


def _lines(text: str, where: str) -> Iterator[_Line]:
    header, started = 0, False
    for number, raw in enumerate(text.split("\n"), 1):
        if line := _parse(number, raw):
            started = True
            yield line
        elif raw.strip("\x1a \t")[:1] not in ("", "#"):
            header += 1
            is_damaged_data = re.match(r"\S.{7}\d{4} ", raw) and not re.search("[A-Za-z]{3}", raw[12:])
            if started or is_damaged_data or header > MOST_HEADER_LINES:
                raise Refusal(f"Line {number} of {where} is not an id, a year and whole numbers: {raw[:40]!r}.")


def _series(lines: list[_Line]) -> list[list[_Line]]:
    """The lines of one id. If they overlap in time, the id was used for more than one core."""
    ordered = sorted(lines, key=lambda line: line.year)
    if all(later.year >= _end_of_rings(earlier) for earlier, later in pairwise(ordered)):
        return [ordered]
    found = [[lines[0]]]
    for earlier, later in pairwise(lines):
        if later.year < _end_of_rings(earlier):
            found.append([])
        found[-1].append(later)
    return found


def _trimmed(line: _Line) -> tuple[int, ...]:
    """Of a last line: up to its closing mark, without whatever fills the decade after that."""
    values = line.values
    for mark in (-9999, 999):
        ends = [n for n, value in enumerate(values) if value == mark and set(values[n:]) <= _PADDING]
        if ends:
            return values[: ends[0] + 1]
    return values


def _end_of_rings(line: _Line) -> int:
    values = _trimmed(line)
    return line.year + len(values) - (values[-1] in MM_PER_UNIT)


def _segments(lines: list[_Line]) -> Iterator[tuple[list[tuple[int, int, int]], int | None]]:
    """Stretches of year, value and line number, each with its closing mark if it has one."""
    rings: list[tuple[int, int, int]] = []
    for line, following in zip(lines, [*lines[1:], None], strict=True):
        goes_on = following is not None and following.year == line.end and -9999 not in line.values
        values = line.values if goes_on else _trimmed(line)
        rings += [(year, value, line.number) for year, value in enumerate(values, line.year)]
        if not goes_on and values[-1] in MM_PER_UNIT:
            yield rings[:-1], values[-1]
            rings = []
    if rings:
        yield rings, None


def _millimetres(value: int, mark: int) -> float:
    """A series' own closing mark is never a width, even where more rings follow it."""
    return -1 if value == mark else value * MM_PER_UNIT[mark]


def read_tucson(text: str, where: str = "the file") -> tuple[pd.DataFrame, list[Finding]]:
    """One row a ring: series, year, width (mm), row and the number written. Gaps are negative."""
    by_name: dict[str, list[_Line]] = {}
    for line in _lines(text, where):
        by_name.setdefault(line.name, []).append(line)
    segments, twins = [], []
    for name, lines in by_name.items():
        for nth, series in enumerate(_series(lines), 1):
            if nth > 1:
                twins.append(series[0])
            segments += [(name + (f" ({nth})" if nth > 1 else ""), *segment) for segment in _segments(series)]
    marks = {mark for *_, mark in segments if mark}
    unclosed = [(name, rings[-1][2]) for name, rings, mark in segments if mark is None]
    if unclosed and (len(marks) != 1 or 2 * len(unclosed) >= len(segments)):
        name, last = unclosed[0]
        raise Refusal(f"Series {name} stops at line {last} without a closing 999 or -9999, so its units are unknown.")
    rows = [
        (name, year, _millimetres(value, mark or min(marks)), number, value)
        for name, rings, mark in segments
        for year, value, number in rings
    ]
    rings = pd.DataFrame(rows, columns=["series", "year", "width", "row", "written"])
    if not (rings.width >= 0).any():
        raise Refusal(f"There are no ring widths in the Tucson format in {where}.")
    both = "Both kept, the second with (2) after its id"
    found = finding("One id for overlapping series", both, (t.number for t in twins), (t.name for t in twins))
    found += finding(
        "No closing mark", "Given the other series' units", (n for _, n in unclosed), (s for s, _ in unclosed)
    )
    blank = [line for lines in by_name.values() for line in lines if line.has_blanks]
    found += finding(
        "Blank field", "Read as a year with no ring", (e.number for e in blank), (e.name for e in blank), True
    )
    return rings, found
