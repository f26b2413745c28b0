"""A user's file, and the limits on its size."""

import hashlib
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import charset_normalizer

from treegrowth.refusal import Refusal

LARGEST_FILE_MB, LARGEST_UNPACKED_MB = 20, 150
MOST_ROWS, MOST_COLUMNS, MOST_CELLS = 500_000, 5_000, 10_000_000
ROWS_SEARCHED = 40


@dataclass(frozen=True)
class File:
    """A user's file in memory. One that is too large is refused."""

    name: str
    content: bytes

    def __post_init__(self) -> None:
        if len(self.content) > LARGEST_FILE_MB * 2**20:
            raise Refusal(f"{self.name} is larger than the limit of {LARGEST_FILE_MB} MB.")

    @classmethod
    def at(cls, path: str | Path) -> "File":
        """Read a file from the disk."""
        try:
            with open(path, "rb") as file:
                return cls(Path(path).name, file.read(LARGEST_FILE_MB * 2**20 + 1))
        except OSError as error:
            raise Refusal(f"Cannot read {path}: {error.strerror}.") from error

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the content, under which the file is stored."""
        return hashlib.sha256(self.content).hexdigest()

    @property
    def is_workbook(self) -> bool:
        """Whether it starts as an xlsx workbook does, whatever its name."""
        return self.content.startswith(b"PK\x03\x04")

    @cached_property
    def text(self) -> str:
        """The content decoded, with Unix line endings."""
        found = charset_normalizer.from_bytes(self.content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=9)
        if found.best() is None or "\0" in (text := str(found.best())):
            raise Refusal(f"{self.name} is neither text nor an xlsx workbook: save it as CSV or xlsx.")
        return re.sub(r"\r\n?", "\n", text)


def check_size(name: str, rows: int, columns: int) -> None:
    """Refuse a table with too many rows, columns or cells."""
    sizes = (rows - ROWS_SEARCHED, MOST_ROWS, "rows"), (columns, MOST_COLUMNS, "columns")
    for size, limit, what in (*sizes, (rows * columns, MOST_CELLS, "cells")):
        if size > limit:
            raise Refusal(f"{name} has more than the limit of {limit:,} {what}.")
