"""A delimited text or a workbook as a grid of text, with the row numbers that a spreadsheet would show."""

import csv
import datetime
import hashlib
import io
import re
import zipfile
import zlib
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import islice
from pathlib import Path
from typing import Any

import charset_normalizer
import pandas as pd

from treegrowth.data.reading import names
from treegrowth.refusal import Refusal

LARGEST_FILE_MB, LARGEST_UNPACKED_MB = 20, 150
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 500_000, 5_000, 10_000_000
ROWS_SEARCHED = 40
_COMMENTS = re.compile(r"(?:[ \t]*(?:#(?:[ \t#-].*)?)?\n)*")


@dataclass(frozen=True)
class File:
    name: str
    content: bytes

    def __post_init__(self) -> None:
        if len(self.content) > LARGEST_FILE_MB * 2**20:
            raise Refusal(f"{self.name} is larger than the limit of {LARGEST_FILE_MB} MB.")

    @classmethod
    def at(cls, path: str | Path) -> "File":
        try:
            with open(path, "rb") as file:
                return cls(Path(path).name, file.read(LARGEST_FILE_MB * 2**20 + 1))
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from error

    @cached_property
    def digest(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def is_workbook(self) -> bool:
        return self.content.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        found = charset_normalizer.from_bytes(self.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9)
        if found.best() is None or "\0" in (text := str(found.best())):
            raise Refusal(f"{self.name} is neither text nor an xlsx workbook: save it as CSV or xlsx.")
        return re.sub(r"\r\n?", "\n", text)


@dataclass(frozen=True, eq=False)
class Table:
    name: str
    cells: pd.DataFrame
    preamble: str = ""
    """Whatever stood above the header."""
    sheet: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(self.cells.columns)

    def column(self, name: str | None) -> pd.Series:
        if name is None:
            return pd.Series("", self.cells.index, dtype="str")
        if name not in self.cells:
            raise Refusal(f"{self.name} has no column {name!r}.")
        return self.cells[name].str.strip()

    def spelled(self, name: str) -> str:
        """The column that the user means, whatever their letter case."""
        return name if name in self.cells else {c.casefold(): c for c in self.columns}.get(name.casefold(), name)


def _check_size(name: str, rows: int, columns: int) -> None:
    sizes = (rows - ROWS_SEARCHED, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")
    for size, limit, what in (*sizes, (rows * columns, MOST_CELLS, "cells")):
        if size > limit:
            raise Refusal(f"{name} has more than the limit of {limit:,} {what}.")


def _delimited(file: File) -> tuple[list[list[str]], str]:
    text = file.text
    _check_size(file.name, text.count("\n"), 1)
    comments = next(_COMMENTS.finditer(text))[0]
    body = text[len(comments) :]
    sample = "\n".join([line for line in body[:100_000].split("\n") if line.strip()][:ROWS_SEARCHED])
    # A title can hide the separator of a short table, so the header decides whenever it can be told.
    separator = max(",;\t|", key=lambda mark: max(map(names.roles_among, _split(sample, mark)), default=0))
    if max(map(names.roles_among, _split(sample, separator)), default=0) < 2:
        import clevercsv

        dialect = clevercsv.Detector().detect(sample[:20_000], delimiters=list(",;\t|"))
        separator = dialect.delimiter if dialect and dialect.delimiter else separator
    reader = csv.reader(io.StringIO(body), delimiter=separator, strict=True, skipinitialspace=True)
    rows: list[list[str]] = [[]] * comments.count("\n")
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise Refusal(f"Row {len(rows) + 1} of {file.name} has a stray quotation mark ({error}).") from None
    return rows, comments


def _split(sample: str, separator: str) -> list[list[str]]:
    return [line.split(separator) for line in sample.split("\n")[:12]]


def _workbook(file: File) -> Any:
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_MB * 2**20:
            raise Refusal(f"{file.name} unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB.")
        archive.getinfo("xl/workbook.xml")
        for part in archive.infolist():
            # Calamine fills in the whole rectangle, so one far-off cell would take all the memory.
            _check_size(file.name, *_reach(archive.read(part)))
    return CalamineWorkbook.from_filelike(io.BytesIO(file.content))


def _reach(xml: bytes) -> tuple[int, int]:
    """At least as many rows and columns as a sheet's values span. A row or a cell may leave its place unsaid."""
    all_placed = not re.search(rb"<(\w+:)?(c|row)(?=[\s>])(?! r=\")", xml)
    if all_placed and not re.search(rb' r="(?:[A-Za-z]{2}|[A-Za-z]?(?:[04-9]\d{5}|\d{7}))', xml):
        # Within 26 columns and 400,000 rows, which is safe; and looking closer takes a second.
        return 0, 0
    placed = re.findall(rb"""\sr\s*=\s*["']([A-Za-z]*)0*(\d{1,9})\d*["'][^<>]{0,400}(?<!/)>""", xml)
    rows = max((int(row) for _, row in placed), default=0)
    columns = max(map(_column_number, {letters for letters, _ in placed}), default=0)
    if not all_placed:
        by_row = re.split(rb"<(?:\w+:)?row\b", xml)
        widest = max(len(re.findall(rb"<(?:\w+:)?c\b", row)) for row in by_row)
        return rows + len(by_row), columns + widest
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters[:9].upper())))


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.15g}"
    return cell.isoformat()[:10] if isinstance(cell, datetime.date) else str(cell)


def _sheets(file: File) -> dict[str, list[list[str]]]:
    from python_calamine import CalamineError

    try:
        book, sheets = _workbook(file), {}
        for name in book.sheet_names:
            if rows := book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False):
                sheets[name] = [[cell if type(cell) is str else _as_text(cell) for cell in row] for row in rows]
            if sum(len(rows) * len(rows[0]) for rows in sheets.values()) > MOST_CELLS:
                raise Refusal(f"{file.name} has more than the limit of {MOST_CELLS:,} cells.")
    except (zipfile.BadZipFile, KeyError, CalamineError, OSError, EOFError, RuntimeError, zlib.error) as error:
        raise Refusal(f"{file.name} is damaged, or is not an xlsx workbook.") from error
    return sheets


def _filled(row: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def _header_position(rows: list[list[str]]) -> int | None:
    top = list(islice((n for n, row in enumerate(rows) if _filled(row) >= 2), ROWS_SEARCHED))
    widest = max((_filled(rows[n]) for n in top), default=0)
    wide = [n for n in top if _filled(rows[n]) >= 0.7 * widest][:6]
    return max(wide, key=lambda n: min(names.roles_among(rows[n]), 2), default=None)


def _table(name: str, rows: list[list[str]], comments: str = "", sheet: str | None = None) -> Table | None:
    if (at := _header_position(rows)) is None:
        return None
    width, header = len(rows[at]), list[str]()
    _check_size(name, len(rows), width)
    for position, cell in enumerate(rows[at], 1):
        title = " ".join(cell.split()) or f"column {position}"
        header.append(f"{title} (column {position})" if title in header else title)
    body = {n: row for n, row in enumerate(rows[at + 1 :], at + 2) if "".join(row).strip()}
    for number, row in body.items():
        if len(row) != width:
            if _filled(row[width:]):
                raise Refusal(f"Row {number} of {name} has more cells than its header: is a separator left unquoted?")
            body[number] = (row + [""] * width)[:width]
    if not body:
        raise Refusal(f"{name} has a header but no rows.")
    cells = pd.DataFrame(list(body.values()), index=list(body), columns=header, dtype="str")
    return Table(name, cells, comments + "\n".join(" ".join(row) for row in rows[:at]), sheet)


@lru_cache(maxsize=8)
def read_tables(file: File) -> list[Table]:
    """One for a text, and one for each sheet that looks like data."""
    if file.is_workbook:
        sheets = {name: rows for name, rows in _sheets(file).items() if sum(_filled(row) > 1 for row in rows[:99]) > 1}
        found = [_table(file.name, rows, sheet=name) for name, rows in sheets.items()]
    else:
        found = [_table(file.name, *_delimited(file))]
    if not (tables := [table for table in found if table]):
        raise Refusal(f"{file.name} holds no table: it needs a header and at least two columns.")
    return [table for table in tables if names.roles_among(table.columns)] or tables


def read_table(file: File, sheet: str | None = None) -> Table:
    tables = read_tables(file)
    chosen = [table for table in tables if sheet in (None, table.sheet)]
    if len(chosen) != 1:
        sheets = ", ".join(repr(table.sheet) for table in tables if table.sheet) or "none"
        raise Refusal(f"Say which sheet of {file.name} to read with --sheet, or save it alone: it has {sheets}.")
    return chosen[0]
