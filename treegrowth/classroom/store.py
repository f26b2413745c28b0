"""Learners' work, saved in SQLite as it changes, so that a reload or a restart loses nothing.

A browser is known by the token in its cookie, and points at one learner. A learner's private code points
another browser at them too.
"""

import hashlib
import sqlite3
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

from treegrowth.classroom import formats
from treegrowth.classroom.choices import Choices
from treegrowth.refusal import Refusal

FILES_MB = 60
_OF_BROWSER = "(SELECT learner FROM browsers WHERE id = ?)"


def digest(secret: str | bytes) -> str:
    """A token or a key opens doors, so the file holds only its hash."""
    return hashlib.sha256(secret.encode() if isinstance(secret, str) else secret).hexdigest()


@lru_cache(maxsize=512)
def _parse(stored: str) -> Choices:
    return Choices.model_validate_json(stored)


class LearnerStore:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
            version = self._value("PRAGMA user_version")
            if version > formats.STORE_VERSION:
                raise Refusal(f"{path} was written by a newer release of the workshop: upgrade to open it.")
            for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                self._database.execute(f"PRAGMA {pragma}")
            with self._writing() as database:
                formats.upgrade(database, version)
        except (OSError, sqlite3.Error) as error:
            raise Refusal(f"Cannot keep learners' records in {path}: {error}.") from error

    def close(self) -> None:
        with self._lock:
            self._database.close()

    def _value(self, query: str, *arguments: object) -> Any:
        with self._lock:
            row = self._database.execute(query, arguments).fetchone()
        return row[0] if row else None

    @contextmanager
    def _writing(self) -> Iterator[sqlite3.Connection]:
        try:
            with self._lock, self._database:
                self._database.execute("BEGIN IMMEDIATE")
                yield self._database
        except sqlite3.Error as error:
            raise Refusal(f"The server could not save that ({error}); earlier work is safe.") from error

    def _point(self, token: str, learner: int | None) -> None:
        upsert = "INSERT INTO browsers VALUES (?, ?, NULL) ON CONFLICT (id) DO UPDATE SET learner = excluded.learner"
        self._database.execute(upsert, [digest(token), learner])

    def _enrol(self, token: str) -> int | None:
        learner = self._database.execute("INSERT INTO learners VALUES (NULL, ?, '{}')", [formats.new_code()]).lastrowid
        self._point(token, learner)
        return learner

    def _store(self, learner: int | None, choices: Choices, files: Mapping[str, bytes]) -> None:
        self._database.execute("UPDATE learners SET choices = ? WHERE id = ?", [choices.model_dump_json(), learner])
        rows = [(learner, name, content) for name, content in files.items()]
        self._database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)
        sizes = dict(self._database.execute("SELECT digest, length(content) FROM files WHERE learner = ?", [learner]))
        unused = [(learner, name) for name in sizes.keys() - choices.digests]
        self._database.executemany("DELETE FROM files WHERE learner = ? AND digest = ?", unused)
        if choices.digests - sizes.keys():
            raise Refusal("That work names a data file that did not come with it.")
        if sum(sizes[name] for name in choices.digests) > FILES_MB * 2**20:
            raise Refusal(f"Your files would come to more than the limit of {FILES_MB} MB.")

    def file(self, learner: int | None, name: str) -> bytes:
        if (
            content := self._value("SELECT content FROM files WHERE learner = ? AND digest = ?", learner, name)
        ) is None:
            raise Refusal("That file is no longer on the server.")
        return content

    def number(self, token: str) -> int | None:
        """The learner at this browser, if they have saved anything."""
        return self._value(f"SELECT {_OF_BROWSER}", digest(token))

    def read(self, token: str) -> Choices:
        return _parse(self._value(f"SELECT choices FROM learners WHERE id = {_OF_BROWSER}", digest(token)) or "{}")

    def change(self, token: str, change: Callable[[Choices], Choices], files: Mapping[str, bytes] = {}) -> None:
        """Applied to what is stored now, so that a learner's two tabs do not undo each other."""
        with self._writing():
            self._store(self.number(token) or self._enrol(token), change(self.read(token)), files)

    def everyone(self) -> dict[int, Choices]:
        with self._lock:
            rows = self._database.execute("SELECT id, choices FROM learners ORDER BY id").fetchall()
        return {learner: _parse(stored) for learner, stored in rows}

    def code(self, token: str) -> str:
        self.change(token, lambda old: old)
        return self._value(f"SELECT code FROM learners WHERE id = {_OF_BROWSER}", digest(token))

    def resume(self, token: str, code: str) -> bool:
        """Point this browser at the code's learner, if there is one. Its earlier learner keeps their own code."""
        with self._writing():
            if learner := self._value("SELECT id FROM learners WHERE code = ?", code):
                self._point(token, learner)
        return learner is not None

    def begin(self, token: str, choices: Choices, files: Mapping[str, bytes] = {}) -> None:
        """Point this browser at a new learner."""
        with self._writing():
            self._store(self._enrol(token), choices, files)

    def erase(self, token: str) -> None:
        with self._writing() as database:
            database.execute(f"DELETE FROM learners WHERE id = {_OF_BROWSER}", [digest(token)])
        self.scrub()

    def scrub(self) -> None:
        """After a deletion, the log still holds the old pages."""
        _parse.cache_clear()
        self._value("PRAGMA wal_checkpoint(TRUNCATE)")

    def holds_key(self, token: str, key: str) -> bool:
        return self._value("SELECT key FROM browsers WHERE id = ?", digest(token)) == digest(key)

    def hand_key(self, token: str, key: str | None) -> None:
        with self._writing() as database:
            self._point(token, self.number(token))
            database.execute("UPDATE browsers SET key = ? WHERE id = ?", [key and digest(key), digest(token)])

    def is_on(self, switch: str) -> bool:
        return bool(self._value("SELECT is_on FROM switches WHERE name = ?", switch))

    def turn(self, switch: str, on: bool) -> None:
        with self._writing() as database:
            database.execute("INSERT OR REPLACE INTO switches VALUES (?, ?)", [switch, on])
