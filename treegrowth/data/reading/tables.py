"""A delimited text or a workbook as a grid of text, with the row numbers that a spreadsheet would show."""

import csv
import io
import re
from dataclasses import dataclass, field
from functools import lru_cache

import pandas as pd

from treegrowth.data.reading import names
from treegrowth.data.reading.files import ROWS_SEARCHED, File, check_size
from treegrowth.data.reading.findings import ROWS_A_FILE
from treegrowth.data.reading.headers import filled, find_header
from treegrowth.data.reading.r_data import is_r_data, read_frames
from treegrowth.data.reading.workbooks import read_sheets
from treegrowth.refusal import Refusal
from treegrowth.words import first_few

FILE, ALL_SHEETS = "file", "all sheets"
_COMMENTS = re.compile(r"(?:[ \t]*(?:#(?:[ \t#-].*)?)?\n)*")


@dataclass(frozen=True, eq=False)
class Table:
    """The cells below a header, as text, indexed by their row numbers in the file."""

    name: str
    cells: pd.DataFrame
    preamble: str = ""
    """Whatever stood above the header."""
    sheet: str | None = None
    former: dict[str, str] = field(default_factory=dict)
    """Other names for columns, which stored layouts may use."""

    @property
    def columns(self) -> list[str]:
        """The names in the header."""
        return list(self.cells.columns)

    def column(self, name: str | None) -> pd.Series:
        """A column's cells without surrounding spaces. For None, a column of empty cells."""
        if name is None:
            return pd.Series("", self.cells.index, dtype="str")
        if (name := name if name in self.cells else self.former.get(name, name)) not in self.cells:
            raise Refusal(f"{self.name} has no column {name!r}.")
        return self.cells[name].str.strip()

    def spelled(self, name: str) -> str:
        """The column that the user means, whatever their letter case."""
        return name if name in self.cells else {c.casefold(): c for c in self.columns}.get(name.casefold(), name)


def _separator(text: str) -> str:
    sample = "\n".join([line for line in text[:100_000].split("\n") if line.strip()][:ROWS_SEARCHED])
    bare = re.sub(r'"[^"\n]*"', "x", sample).split("\n")
    spaced = [" " in line.strip() and not re.search(r"[;\t|]|\D,|,\D", line) for line in bare]
    if (
        len(bare) > 1
        and spaced[0]
        and sum(spaced) > 0.7 * len(bare)
        and sum("," in line for line in bare) < len(bare) / 2
    ):
        return " "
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
    reader = csv.reader(
        io.StringIO(body), delimiter=(separator := _separator(body)), strict=True, skipinitialspace=True
    )
    rows: list[list[str]] = [[]] * comments.count("\n")
    try:
        rows.extend(reader)
    except csv.Error as error:
        raise Refusal(f"Row {len(rows) + 1} of {file.name} has a stray quotation mark ({error}).") from None
    # With commas, a cell too many is more likely to be a decimal comma, unless R has quoted the row names.
    if len(written := [row for row in rows if row]) > 1 and (separator != "," or body.split("\n")[1][:1] == '"'):
        written[0][:] = _with_row_names(written[0], written[1:])
    return rows, comments


def _with_row_names(header: list[str], body: list[list[str]]) -> list[str]:
    """R's write.table gives no title to the column of row names."""
    is_short = all(len(row) == len(header) + 1 for row in body) and any(row[-1].strip() for row in body)
    return ["", *header] if is_short and len({row[0] for row in body}) == len(body) else header


def _table(name: str, rows: list[list[str]], comments: str = "", sheet: str | None = None) -> Table | None:
    if (header := find_header(rows)) is None:
        return None
    width = len(header.titles)
    check_size(name, len(rows), width)
    body = {n: row for n, row in enumerate(rows[header.last + 1 :], header.last + 2) if "".join(row).strip()}
    for number, row in body.items():
        if len(row) != width:
            if filled(row[width:]):
                raise Refusal(f"Row {number} of {name} has more cells than its header: is a separator left unquoted?")
            body[number] = (row + [""] * width)[:width]
    if not body:
        raise Refusal(f"{name} has a header but no rows.")
    cells = pd.DataFrame(list(body.values()), index=list(body), columns=header.titles, dtype="str")
    return Table(name, cells, comments + "\n".join(" ".join(row) for row in rows[: header.first]), sheet, header.former)


def _aligned(table: Table) -> pd.DataFrame:
    """With titles that are the same in every census: DBH 2008 and dbh_2013 are both dbh."""
    titles = [re.sub(r"[\W_]*(?<!\d)(19|20)\d\d(?!\d)", "", title).strip(" _") or title for title in table.columns]
    keys = [re.sub(r"[\W_]", "", title.casefold()) for title in titles]
    return table.cells.set_axis(
        [new if keys.count(key) == 1 else old for old, new, key in zip(table.columns, titles, keys, strict=True)],
        axis=1,
    )


def stacked(name: str, tables: dict[str, Table], sheet: str | None = None) -> Table:
    """One table under another, with a column `file` for their labels. Row 5 of the second is row 2,000,005."""
    spellings: dict[str, str] = {}
    parts = []
    for number, (label, table) in enumerate(tables.items(), 1):
        cells = _aligned(table).rename(
            columns=lambda title: spellings.setdefault(re.sub(r"[\W_]", "", title.casefold()) or title, title)
        )
        cells = cells.loc[:, ~cells.columns.duplicated()]
        parts.append(cells.assign(**{FILE: label}).set_axis(cells.index + number * ROWS_A_FILE))
    check_size(name, sum(map(len, parts)), len(spellings))
    preamble = "\n".join(table.preamble for table in tables.values())
    return Table(name, pd.concat(parts).fillna("").astype("str"), preamble, sheet)


@lru_cache(maxsize=8)
def read_tables(file: File) -> list[Table]:
    """The tables in a file: one for a text, or one for each sheet that looks like data."""
    if file.is_workbook:
        sheets = {
            name: rows for name, rows in read_sheets(file).items() if sum(filled(row) > 1 for row in rows[:99]) > 1
        }
        found = [_table(file.name, rows, sheet=name) for name, rows in sheets.items()]
    elif is_r_data(file):
        frames = read_frames(file).items()
        found = [_table(file.name, [list(each), *each.to_numpy().tolist()], sheet=name) for name, each in frames]
    else:
        found = [_table(file.name, *_delimited(file))]
    if not (tables := [table for table in found if table]):
        raise Refusal(f"{file.name} holds no table: it needs a header and at least two columns.")
    tables = [table for table in tables if names.roles_among(table.columns)] or tables
    if len(tables) > 1 and len({frozenset(_aligned(table)) for table in tables}) == 1:
        tables.append(stacked(file.name, {str(table.sheet): table for table in tables}, ALL_SHEETS))
    return tables


def read_table(file: File, sheet: str | None = None) -> Table:
    """The file's only table, or that of the named sheet."""
    tables = read_tables(file)
    chosen = [table for table in tables if sheet in (None, table.sheet) or (sheet, table.sheet) == ("all", ALL_SHEETS)]
    if len(chosen) != 1:
        sheets = ", ".join(repr(table.sheet) for table in tables if table.sheet) or "none"
        raise Refusal(f"Say which sheet of {file.name} to read with --sheet, or save it alone: it has {sheets}.")
    return chosen[0]


@lru_cache(maxsize=8)
def read_together(files: tuple[File, ...], sheet: str | None = None) -> Table:
    """The table of one file, or those of several, such as one for each census."""
    if len(files) == 1:
        return read_table(files[0], sheet)
    labels = [file.name.rpartition(".")[0] or file.name for file in files]
    labels = [f"{label} {n}" if labels.count(label) > 1 else label for n, label in enumerate(labels, 1)]
    tables = {label: read_table(file, sheet) for label, file in zip(labels, files, strict=True)}
    return stacked(first_few([file.name for file in files]), tables, sheet)
