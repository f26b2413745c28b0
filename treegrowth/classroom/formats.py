"""The versions of what is stored, and the steps from each to the next. Samples of all are in `tests/samples`."""

import json
import secrets
import sqlite3

from treegrowth.classroom.migrations import from_release_0_2

STORE_VERSION, WORK_FILE_VERSION, LINK_VERSION = 3, 2, 2
CODE_LETTERS = "23456789ABCDEFGHJKMNPQRSTVWXYZ"
"""Without those that are mistaken for each other."""


def new_code(length: int = 12) -> str:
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


def _from_format_2(database: sqlite3.Connection) -> None:
    for learner, stored in database.execute("SELECT id, choices FROM learners").fetchall():
        choices = from_release_0_2(json.loads(stored))
        database.execute("UPDATE learners SET choices = ? WHERE id = ?", [json.dumps(choices), learner])


def upgrade(database: sqlite3.Connection, version: int) -> None:
    """To be run in a transaction, so that an interrupted upgrade leaves the old records as they were."""
    if version == 0:
        _create(database)
    elif version == 1:
        _from_format_1(database)
    if version in (1, 2):
        _from_format_2(database)
    database.execute(f"PRAGMA user_version = {STORE_VERSION}")
