"""A delimited text or a workbook as a grid of text, with the row numbers that a spreadsheet would show."""

import csv
import io
import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

import pandas as pd

from treegrowth.data.reading import names
from treegrowth.data.reading.files import ROWS_SEARCHED, File, check_size
from treegrowth.data.reading.r_data import is_r_data, read_frames
from treegrowth.data.reading.workbooks import read_sheets
from treegrowth.refusal import Refusal

_COMMENTS = re.compile(r"(?:[ \t]*(?:#(?:[ \t#-].*)?)?\n)*")


@dataclass(frozen=True, eq=False)
class Table:
    """The cells below a header, as text, indexed by their row numbers in the file."""

    name: str
    cells: pd.DataFrame
    preamble: str = ""
    """Whatever stood above the header."""
    sheet: str | None = None

    @property
    def columns(self) -> list[str]:
        """The names in the header."""
        return list(self.cells.columns)

    def column(self, name: str | None) -> pd.Series:
        """A column's cells without surrounding spaces. For None, a column of empty cells."""
        if name is None:
            return pd.Series("", self.cells.index, dtype="str")
        if name not in self.cells:
            raise Refusal(f"{self.name} has no column {name!r}.")
        return self.cells[name].str.strip()

    def spelled(self, name: str) -> str:
        """The column that the user means, whatever their letter case."""
        return name if name in self.cells else {c.casefold(): c for c in self.columns}.get(name.casefold(), name)


def _separator(text: str) -> str:
    sample = "\n".join([line for line in text[:100_000].split("\n") if line.strip()][:ROWS_SEARCHED])
    if not any(other in sample for other in ";\t|"):
        return ","
    # Imported late, since it takes a tenth of a second.
    import clevercsv

    dialect = clevercsv.Detector().detect(sample[:20_000], delimiters=list(",;\t|"))
    return dialect.delimiter if dialect and dialect.delimiter else ","


def _delimited(file: File) -> tuple[list[list[str]], str]:
    text = file.text
    check_size(file.name, text.count("\n"), 1)
    comments = next(_COMMENTS.finditer(text))[0]
    body = text[len(comments) :]
    reader = csv.reader(io.StringIO(body), delimiter=_separator(body), strict=True, skipinitialspace=True)
    rows: list[list[str]] = [[]] * comments.count("\n")
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise Refusal(f"Row {len(rows) + 1} of {file.name} has a stray quotation mark ({error}).") from None
    return rows, comments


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
    check_size(name, len(rows), width)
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
    """The tables in a file: one for a text, or one for each sheet that looks like data."""
    if file.is_workbook:
        sheets = {
            name: rows for name, rows in read_sheets(file).items() if sum(_filled(row) > 1 for row in rows[:99]) > 1
        }
        found = [_table(file.name, rows, sheet=name) for name, rows in sheets.items()]
    elif is_r_data(file):
        frames = read_frames(file).items()
        found = [_table(file.name, [list(each), *each.to_numpy().tolist()], sheet=name) for name, each in frames]
    else:
        found = [_table(file.name, *_delimited(file))]
    if not (tables := [table for table in found if table]):
        raise Refusal(f"{file.name} holds no table: it needs a header and at least two columns.")
    return [table for table in tables if names.roles_among(table.columns)] or tables


def read_table(file: File, sheet: str | None = None) -> Table:
    """The file's only table, or that of the named sheet."""
    tables = read_tables(file)
    chosen = [table for table in tables if sheet in (None, table.sheet)]
    if len(chosen) != 1:
        sheets = ", ".join(repr(table.sheet) for table in tables if table.sheet) or "none"
        raise Refusal(f"Say which sheet of {file.name} to read with --sheet, or save it alone: it has {sheets}.")
    return chosen[0]
