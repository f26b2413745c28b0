"""Learners' work, saved in SQLite as it changes, so that a reload or a restart loses nothing.

A browser is known by the token in its cookie, and points at one learner. A learner's private code points
another browser at them too. A browser's *turn* counts the times that it has changed hands or been locked, so that
a tab from an earlier turn can be refused.
"""

import hashlib
import secrets
import sqlite3
import threading
import time
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treegrowth.classroom import formats
from treegrowth.classroom.choices import OF_THE_MOMENT, Choices
from treegrowth.classroom.salvage import rebuild_if_damaged
from treegrowth.refusal import Refusal

FILES_MB = 60
PASSER_BY_SECONDS = 24 * 3600
"""How long the record is kept of someone who opened one step and did nothing."""
_OF_BROWSER = "(SELECT learner FROM browsers WHERE id = ?)"


def digest(secret: str | bytes) -> str:
    """The SHA-256 of a token, key or file. The database holds tokens and keys only in this form."""
    return hashlib.sha256(secret.encode() if isinstance(secret, str) else secret).hexdigest()


@lru_cache(maxsize=512)
def _parse(stored: str) -> Choices:
    return Choices.model_validate_json(stored)


def work_in(choices: Choices) -> dict[str, Any]:
    """What the learner wrote or chose, without what is recorded by merely looking at pages."""
    return choices.model_dump(exclude={"visited", "past_fits", *OF_THE_MOMENT}, exclude_defaults=True)


class DamagedRecords(Refusal):
    """Part of the database cannot be read."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"Part of the server's file of saved work, learners.sqlite, is damaged ({cause}).")


class LearnerStore:
    """The database of learners, their browsers and their files."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        self._this_thread = threading.local()
        self._writes = 0
        self.unreadable: set[int] = set()
        """The learners whom `everyone` had to leave out."""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            was_damaged = rebuild_if_damaged(path)
            self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
            version = self._value("PRAGMA user_version")
            if version > formats.STORE_VERSION:
                raise Refusal(f"{path} was written by a newer release of the workshop: upgrade to open it.")
            for pragma in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON", "secure_delete = ON"):
                self._database.execute(f"PRAGMA {pragma}")
            if version < formats.STORE_VERSION:
                with self.writing() as database:
                    formats.upgrade(database, version)
            if was_damaged:
                # An unreadable record stands in for each lost one, so that its owner and the instructor are told.
                self._database.execute(
                    "INSERT OR IGNORE INTO learners (id, code, choices) "
                    "SELECT learner, hex(randomblob(16)), 'lost' FROM browsers WHERE learner IS NOT NULL"
                )
        except DamagedRecords as error:
            raise Refusal(f"Cannot keep learners' records in {path}: {error.__cause__}.") from error
        except (OSError, sqlite3.Error) as error:
            raise Refusal(f"Cannot keep learners' records in {path}: {error}.") from error

    def close(self) -> None:
        """Let go of the file."""
        with self._lock:
            self._database.close()

    def rows(self, query: str, *arguments: object) -> list[Any]:
        """What a query finds."""
        try:
            with self._lock:
                return self._database.execute(query, arguments).fetchall()
        except sqlite3.DatabaseError as error:
            raise DamagedRecords(error) from error

    def _value(self, query: str, *arguments: object) -> Any:
        rows = self.rows(query, *arguments)
        return rows[0][0] if rows else None

    def remember_reads(self) -> None:
        """From now on, let this thread reuse what it has read, until this store next writes anything.

        A page asks who its learner is hundreds of times, and each query lets every other thread go first. It is only
        for a thread as short-lived as a page's, which will not miss what another process writes.
        """
        vars(self._this_thread).setdefault("seen", {})

    def remembered(self, query: str, argument: object) -> Any:
        """One value. See `remember_reads`."""
        seen = getattr(self._this_thread, "seen", {})
        writes, value = seen.get((query, argument), (None, None))
        if writes != self._writes:
            with self._lock:
                value = self._value(query, argument)
                if not self._database.in_transaction:
                    seen[query, argument] = self._writes, value
        return value

    @contextmanager
    def writing(self) -> Iterator[sqlite3.Connection]:
        """One transaction."""
        try:
            with self._lock, self._database:
                self._writes += 1
                self._database.execute("BEGIN IMMEDIATE")
                yield self._database
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_CORRUPT:
                raise DamagedRecords(error) from error
            raise Refusal(f"The server could not save that ({error}). Your earlier work is safe.") from error

    def _set_browser(self, token: str, changes: str, *arguments: object) -> None:
        self._database.execute("INSERT OR IGNORE INTO browsers (id) VALUES (?)", [digest(token)])
        self._database.execute(f"UPDATE browsers SET {changes} WHERE id = ?", [*arguments, digest(token)])

    def _hand_over(self, token: str, learner: int | None) -> None:
        self._set_browser(token, "learner = ?, turn = turn + 1", learner)

    def _forget_passers_by(self) -> None:
        expired, now = "(SELECT id FROM learners WHERE expires < ?)", time.time()
        # A damaged record of a passer-by must not keep a newcomer out.
        with suppress(Refusal), self.writing() as database:
            database.execute(f"DELETE FROM browsers WHERE learner IN {expired} AND turn = 0 AND key IS NULL", [now])
            database.execute(f"DELETE FROM learners WHERE id IN {expired}", [now])

    def _enrol(self, token: str, origin: str | None = None) -> int | None:
        learner = self._database.execute(
            "INSERT INTO learners (code, choices, origin, expires, class) VALUES (?, '{}', ?, ?, coalesce("
            f"(SELECT class FROM learners WHERE id = {_OF_BROWSER}), (SELECT max(id) FROM classes)))",
            [formats.new_code(), origin or secrets.token_hex(16), time.time() + PASSER_BY_SECONDS, digest(token)],
        ).lastrowid
        self._set_browser(token, "learner = ?", learner)
        return learner

    def choices_of(self, learner: int | None) -> Choices:
        """The work of a learner, by number."""
        try:
            return _parse(self.remembered("SELECT choices FROM learners WHERE id = ?", learner) or "{}")
        except ValidationError as error:
            raise DamagedRecords("this learner's record cannot be read") from error

    def _store(self, learner: int | None, choices: Choices, files: Mapping[str, bytes]) -> None:
        old = self.choices_of(learner)
        if work_in(choices) != work_in(old):
            worked = "UPDATE learners SET changed = ?, expires = NULL, replaced_by = NULL WHERE id = ?"
            self._database.execute(worked, [time.time(), learner])
        elif len(choices.visited) > 1:
            self._database.execute("UPDATE learners SET expires = NULL WHERE id = ?", [learner])
        self._database.execute("UPDATE learners SET choices = ? WHERE id = ?", [choices.model_dump_json(), learner])
        rows = [(learner, name, content) for name, content in files.items()]
        self._database.executemany("INSERT OR IGNORE INTO files VALUES (?, ?, ?)", rows)
        sizes = dict(self._database.execute("SELECT digest, length(content) FROM files WHERE learner = ?", [learner]))
        unused = [(learner, name) for name in sizes.keys() - choices.digests]
        self._database.executemany("DELETE FROM files WHERE learner = ? AND digest = ?", unused)
        if choices.digests - old.digests - sizes.keys():
            raise Refusal("That work names a data file that did not come with it.")
        if sum(sizes.get(name, 0) for name in choices.digests) > FILES_MB * 2**20:
            raise Refusal(f"Your files would come to more than the limit of {FILES_MB} MB.")

    def file(self, learner: int | None, name: str) -> bytes:
        """An upload, by its digest."""
        if (
            content := self._value("SELECT content FROM files WHERE learner = ? AND digest = ?", learner, name)
        ) is None:
            raise Refusal("That file is no longer on the server.")
        return content

    def number(self, token: str) -> int | None:
        """The learner at this browser, if they have saved anything."""
        return self.remembered(f"SELECT {_OF_BROWSER}", digest(token))

    def turn_of(self, token: str) -> int:
        """How many times this browser has changed hands or been locked."""
        return self.remembered("SELECT turn FROM browsers WHERE id = ?", digest(token)) or 0

    def read(self, token: str) -> Choices:
        """The work of the learner at this browser."""
        return self.choices_of(self.number(token))

    def change(self, token: str, change: Callable[[Choices], Choices], files: Mapping[str, bytes] = {}) -> None:
        """Apply a change to what is stored now, so that a learner's two tabs do not undo each other."""
        if self.number(token) is None:
            self._forget_passers_by()
        with self.writing():
            self._store(self.number(token) or self._enrol(token), change(self.read(token)), files)

    def everyone(self, among: Container[int] | None = None) -> dict[int, Choices]:
        """Each learner once, by number. They are read one by one, so that a damaged record hides no other."""
        found, unreadable = {}, set()
        for (learner,) in self.rows(
            "SELECT id FROM learners INDEXED BY learners_by_replaced_by WHERE replaced_by IS NULL"
        ):
            try:
                if among is None or learner in among:
                    found[learner] = self.choices_of(learner)
            except DamagedRecords:
                unreadable.add(learner)
        self.unreadable = unreadable
        return found

    def code(self, token: str) -> str:
        """The learner's private code. Once it has been shown, their record no longer expires."""
        query = f"SELECT code FROM learners WHERE id = {_OF_BROWSER} AND expires IS NULL"
        if not self._value(query, digest(token)):
            with self.writing() as database:
                learner = self.number(token) or self._enrol(token)
                database.execute("UPDATE learners SET expires = NULL WHERE id = ?", [learner])
        return self._value(query, digest(token))

    def resume(self, token: str, code: str) -> bool:
        """Point this browser at the code's learner, if there is one. Its earlier learner keeps their own code."""
        with self.writing():
            if learner := self._value("SELECT id FROM learners WHERE code = ?", code):
                self._hand_over(token, learner)
        return learner is not None

    def origin(self, token: str) -> tuple[str | None, float]:
        """The label that a learner shares with their saved files, which opens nothing; and when they last worked."""
        rows = self.rows(f"SELECT origin, changed FROM learners WHERE id = {_OF_BROWSER}", digest(token))
        return rows[0] if rows else (None, 0)

    def with_origin(self, origin: str | None) -> dict[int, Choices]:
        """The learners who saved a file with this label, or began from one."""
        found = {}
        for (learner,) in self.rows("SELECT id FROM learners WHERE origin = ?", origin):
            with suppress(DamagedRecords):
                if self._value("SELECT replaced_by FROM learners WHERE id = ?", learner) is None:
                    found[learner] = self.choices_of(learner)
        return found

    def begin(self, token: str, choices: Choices, files: Mapping[str, bytes] = {}, origin: str | None = None) -> None:
        """Point this browser at a new learner.

        They replace any learner of the same origin with just the same work. That one is not counted, and is erased
        with them, unless it is worked on again. It is never opened, so a file is no key to later work.
        """
        with self.writing() as database:
            same = [old for old, theirs in self.with_origin(origin).items() if work_in(theirs) == work_in(choices)]
            learner = self._enrol(token, origin)
            self._hand_over(token, learner)
            self._store(learner, choices, files)
            database.executemany("UPDATE learners SET replaced_by = ? WHERE id = ?", [(learner, old) for old in same])

    def replaced_by(self, learner: int | None) -> list[int]:
        """The earlier copies of a learner, which are erased with them."""
        copies = [copy for (copy,) in self.rows("SELECT id FROM learners WHERE replaced_by = ?", learner)]
        return copies + [earlier for copy in copies for earlier in self.replaced_by(copy)]

    def sign_out(self, token: str) -> None:
        """Make this browser forget its learner and the instructor's key."""
        with self.writing():
            self._set_browser(token, "learner = NULL, key = NULL, turn = turn + 1")

    def erase(self, token: str) -> None:
        """Delete the learner at this browser, and sign it out."""
        with self.writing() as database:
            database.execute(f"DELETE FROM learners WHERE id = {_OF_BROWSER}", [digest(token)])
            self._set_browser(token, "key = NULL, turn = turn + 1")
        self.scrub()

    def scrub(self) -> None:
        """After a deletion, clear the old pages from SQLite's log and from memory."""
        _parse.cache_clear()
        self._value("PRAGMA wal_checkpoint(TRUNCATE)")

    def holds_key(self, token: str, key: str) -> bool:
        """Whether this browser has been unlocked with today's key."""
        return self.remembered("SELECT key FROM browsers WHERE id = ?", digest(token)) == digest(key)

    def hand_key(self, token: str, key: str) -> None:
        """Unlock the instructor's page in this browser."""
        with self.writing():
            self._set_browser(token, "key = ?", digest(key))

    def lock(self, token: str) -> None:
        """Take the key back, from every tab of this browser."""
        with self.writing():
            self._set_browser(token, "key = NULL, turn = turn + 1")

    def is_on(self, switch: str) -> bool:
        """The state of one of the instructor's switches."""
        return bool(self._value("SELECT is_on FROM switches WHERE name = ?", switch))

    def turn(self, switch: str, on: bool) -> None:
        """Set one of the instructor's switches."""
        with self.writing() as database:
            database.execute("INSERT OR REPLACE INTO switches VALUES (?, ?)", [switch, on])
