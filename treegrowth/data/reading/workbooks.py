"""The sheets of an xlsx workbook as rows of text, without letting a small file unpack into a huge one."""

import datetime
import io
import re
import zipfile
import zlib
from typing import Any

from treegrowth.data.reading.files import LARGEST_UNPACKED_MB, MOST_CELLS, File, check_size
from treegrowth.refusal import Refusal


def _workbook(file: File) -> Any:
    from python_calamine import CalamineWorkbook

    with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
        if sum(part.file_size for part in archive.infolist()) > LARGEST_UNPACKED_MB * 2**20:
            raise Refusal(f"{file.name} unpacks to more than the limit of {LARGEST_UNPACKED_MB} MB.")
        archive.getinfo("xl/workbook.xml")
        for part in archive.infolist():
            # Calamine fills in the whole rectangle, so one far-off cell would take all the memory.
            check_size(file.name, *_reach(archive.read(part)))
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


def read_sheets(file: File) -> dict[str, list[list[str]]]:
    """Each sheet that is not empty, by name, as rows of text."""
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
