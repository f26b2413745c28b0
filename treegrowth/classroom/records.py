"""Learners' choices, saved in SQLite as they change, so that a reload or a restart loses nothing."""

import hashlib
import sqlite3
import threading
from collections.abc import Callable
from pathlib import Path

from treegrowth.classroom.choices import Choices
from treegrowth.refusal import Refusal

FORMAT_VERSION = 1


class Records:
    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(mode=0o600)
            self._database = sqlite3.connect(path, check_same_thread=False, isolation_level=None)
            (version,) = self._database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT_VERSION:
                raise Refusal(f"{path} was written by a newer release of the workshop: upgrade to open it.")
            self._database.executescript(f"""
                PRAGMA journal_mode = WAL;
                PRAGMA synchronous = NORMAL;
                CREATE TABLE IF NOT EXISTS learners (id TEXT PRIMARY KEY, choices TEXT NOT NULL);
                PRAGMA user_version = {FORMAT_VERSION};
            """)
        except (OSError, sqlite3.Error) as error:
            raise Refusal(f"Cannot keep learners' records in {path}: {error}.") from error

    def read(self, token: str) -> Choices:
        with self._lock:
            row = self._database.execute("SELECT choices FROM learners WHERE id = ?", [_id(token)]).fetchone()
        return Choices.model_validate_json(row[0]) if row else Choices()

    def change(self, token: str, change: Callable[[Choices], Choices]) -> None:
        """Applied to what is stored now, so that a learner's two tabs do not undo each other."""
        with self._lock:
            stored = change(self.read(token)).model_dump_json()
            self._database.execute("INSERT OR REPLACE INTO learners VALUES (?, ?)", [_id(token), stored])

    def close(self) -> None:
        self._database.close()


def _id(token: str) -> str:
    """The browser's token is a key to the learner's work, so the file holds only its hash."""
    return hashlib.sha256(token.encode()).hexdigest()
