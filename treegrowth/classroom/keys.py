"""The instructor's key, and the limit on guesses at it or at a learner's code."""

import re
import threading
import time
from collections import deque
from collections.abc import Callable
from pathlib import Path

from treegrowth import places
from treegrowth.classroom.formats import new_code
from treegrowth.refusal import Refusal

KEY_LENGTH = 20
PAUSE_SECONDS, WINDOW_SECONDS = 1.0, 60
# A whole room may share one address, behind a proxy or a router.
WRONG_PER_BROWSER, WRONG_PER_ADDRESS = 5, 60


def spelled(code: str) -> str:
    """A key or code in groups of four, for reading."""
    return "-".join(re.findall(".{1,4}", code))


def as_typed(text: str) -> str:
    """A key or code in the form that is compared: case, spaces and hyphens do not count."""
    return re.sub(r"[\s-]", "", text).upper()


def instructor_key(file: Path) -> str:
    """Read the key, or make one. Deleting the file makes a new one, and signs every instructor out."""
    try:
        if not (file.exists() and as_typed(file.read_text())):
            places.write_secret(file, spelled(new_code(KEY_LENGTH)) + "\n")
        return as_typed(file.read_text())
    except OSError as error:
        raise Refusal(f"Cannot keep the instructor's key in {file}: {error.strerror}.") from error


class RateLimiter:
    """Slows down guesses at a key or code, by browser and by address."""

    def __init__(self) -> None:
        self._wrong: deque[tuple[float, str, str]] = deque()
        self._lock = threading.Lock()

    def guess(self, browser: str, address: str, is_right: Callable[[], bool]) -> bool:
        """Whether a guess is right. A wrong one takes a second, and after too many they are refused unseen."""
        with self._lock:
            while self._wrong and self._wrong[0][0] < time.monotonic() - WINDOW_SECONDS:
                self._wrong.popleft()
            if (
                sum(who == browser for _, who, _ in self._wrong) >= WRONG_PER_BROWSER
                or sum(where == address for *_, where in self._wrong) >= WRONG_PER_ADDRESS
            ):
                raise Refusal("Too many wrong tries: wait a minute, then try again.")
            if is_right():
                return True
            self._wrong.append((time.monotonic(), browser, address))
        time.sleep(PAUSE_SECONDS)
        return False
