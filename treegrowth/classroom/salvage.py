"""Rebuilding a damaged SQLite file from the rows that can still be read."""

import logging
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path


def _is_whole(database: sqlite3.Connection) -> bool:
    try:
        return database.execute("PRAGMA quick_check").fetchone()[0] == "ok"
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode != sqlite3.SQLITE_CORRUPT:
            raise
        return False


def _row_numbers(database: sqlite3.Connection, table: str) -> set[int]:
    """From the table and from each of its indexes, since any one of them may be the damaged part."""
    indexes = [f"INDEXED BY {name}" for (name,) in database.execute("SELECT name FROM pragma_index_list(?)", [table])]
    numbers: set[int] = set()
    for way in ("NOT INDEXED", *indexes):
        with suppress(sqlite3.DatabaseError):
            numbers.update(number for (number,) in database.execute(f"SELECT rowid FROM {table} {way}"))
    return numbers


def _copy(old: sqlite3.Connection, new: sqlite3.Connection) -> None:
    for (definition,) in old.execute("SELECT sql FROM sqlite_master WHERE name NOT LIKE 'sqlite_%' ORDER BY rowid"):
        new.execute(definition)
    # The counter of learners' numbers goes first, so that no lost learner's number is given out again.
    for (table,) in old.execute(
        "SELECT name FROM sqlite_master WHERE type = 'table' ORDER BY name != 'sqlite_sequence'"
    ):
        for number in sorted(_row_numbers(old, table)):
            rows = []
            with suppress(sqlite3.DatabaseError):
                rows = old.execute(f"SELECT * FROM {table} WHERE rowid = ?", [number]).fetchall()
            for row in rows:
                new.execute(f"INSERT OR IGNORE INTO {table} VALUES ({', '.join('?' * len(row))})", row)
    new.execute(f"PRAGMA user_version = {old.execute('PRAGMA user_version').fetchone()[0]}")


def rebuild_if_damaged(path: Path) -> bool:
    """Replace a damaged file with all that can be read of it, and keep the original beside it. True if it did."""
    rebuilt, kept = (path.with_name(f"{path.name}.{end}") for end in ("rebuilt", f"damaged-{time.time():.0f}"))
    with closing(sqlite3.connect(path)) as old:
        if _is_whole(old):
            return False
        rebuilt.unlink(missing_ok=True)
        rebuilt.touch(mode=0o600)
        with closing(sqlite3.connect(rebuilt)) as new, new:
            _copy(old, new)
    path.rename(kept)
    rebuilt.rename(path)
    logging.getLogger(__name__).warning(
        f"{path} was damaged, and has been rebuilt from all that could be read. The original is kept as {kept.name}. "
        "It holds learners' work, so delete it when you no longer need it."
    )
    return True
