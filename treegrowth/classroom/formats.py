"""The versions of what is stored, and the steps from each to the next. Samples of all are in `tests/samples`."""

import json
import secrets
import sqlite3

from treegrowth.classroom.migrations import from_release_0_2

STORE_VERSION, WORK_FILE_VERSION, LINK_VERSION = 4, 2, 2
FIRST_CLASS = "First class"
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
"""Without those that are mistaken for each other."""


def new_code(length: int = 12) -> str:
    """A random secret that a person can copy by hand."""
    return "".join(secrets.choice(CODE_LETTERS) for _ in range(length))


def _create(database: sqlite3.Connection) -> None:
    for table in (
        "learners (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT UNIQUE NOT NULL, choices TEXT NOT NULL)",
        "browsers (id TEXT PRIMARY KEY, learner INTEGER REFERENCES learners ON DELETE SET NULL, key TEXT)",
        "files (learner INTEGER REFERENCES learners ON DELETE CASCADE, digest TEXT, content BLOB NOT NULL, "
        "PRIMARY KEY (learner, digest))",
        "switches (name TEXT PRIMARY KEY, is_on INTEGER NOT NULL)",
    ):
        database.execute(f"CREATE TABLE {table}")


def _from_format_1(database: sqlite3.Connection) -> None:
    """A learner was a browser, and an answer was only the option picked."""
    rows = database.execute("SELECT id, choices FROM learners").fetchall()
    database.execute("DROP TABLE learners")
    _create(database)
    for browser, stored in rows:
        choices = json.loads(stored)
        guesses = choices.pop("guesses", {})
        choices["answers"] = {key: {"given": given, "first": given} for key, given in guesses.items() if given}
        added = database.execute("INSERT INTO learners VALUES (NULL, ?, ?)", [new_code(), json.dumps(choices)])
        database.execute("INSERT INTO browsers VALUES (?, ?, NULL)", [browser, added.lastrowid])


def _add_columns_of_format_3(database: sqlite3.Connection) -> None:
    for table, column in (
        ("browsers", "turn INTEGER NOT NULL DEFAULT 0"),
        ("learners", "origin TEXT"),
        ("learners", "changed REAL NOT NULL DEFAULT 0"),
        ("learners", "expires REAL"),
        ("learners", "replaced_by INTEGER REFERENCES learners ON DELETE CASCADE"),
    ):
        database.execute(f"ALTER TABLE {table} ADD COLUMN {column}")
    database.execute("UPDATE learners SET origin = hex(randomblob(16))")
    # With these, one learner's work is found without reading the others', which may be damaged.
    for column in ("origin", "expires", "replaced_by"):
        database.execute(f"CREATE INDEX learners_by_{column} ON learners ({column})")
    database.execute(
        "CREATE TRIGGER end_turns BEFORE DELETE ON learners "
        "BEGIN UPDATE browsers SET turn = turn + 1 WHERE learner = old.id; END"
    )


def _from_format_2(database: sqlite3.Connection) -> None:
    for learner, stored in database.execute("SELECT id, choices FROM learners").fetchall():
        choices = from_release_0_2(json.loads(stored))
        database.execute("UPDATE learners SET choices = ? WHERE id = ?", [json.dumps(choices), learner])


def _add_classes_of_format_4(database: sqlite3.Connection) -> None:
    """Everyone so far becomes the first class."""
    database.execute(
        "CREATE TABLE classes (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT UNIQUE NOT NULL, name TEXT NOT NULL)"
    )
    database.execute("INSERT INTO classes VALUES (1, ?, ?)", [new_code(6), FIRST_CLASS])
    database.execute("ALTER TABLE learners ADD COLUMN class INTEGER")
    database.execute("UPDATE learners SET class = 1")
    database.execute("CREATE INDEX learners_by_class ON learners (class)")
    database.execute(
        "CREATE TABLE shared (name TEXT PRIMARY KEY, learner INTEGER NOT NULL REFERENCES learners ON DELETE CASCADE)"
    )


def upgrade(database: sqlite3.Connection, version: int) -> None:
    """To be run in a transaction, so that an interrupted upgrade leaves the old records as they were."""
    if version == 0:
        _create(database)
    elif version == 1:
        _from_format_1(database)
    if version in (1, 2):
        _from_format_2(database)
    if version < 3:
        _add_columns_of_format_3(database)
    _add_classes_of_format_4(database)
    database.execute(f"PRAGMA user_version = {STORE_VERSION}")
