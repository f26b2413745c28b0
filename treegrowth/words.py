"""Turning data into prose."""

import re
from collections.abc import Sequence


def plain(users_text: str) -> str:
    """A user's text, escaped so that Markdown shows it as it was written."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", users_text)


def listed(items: Sequence[str]) -> str:
    """Such as “a, b and c”."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def count(number: int, noun: str) -> str:
    """A number with its noun, such as “1 tree” or “2,000 trees”."""
    return f"1 {noun}" if number == 1 else f"{number:,} {noun}s"


def roughly(seconds: float) -> str:
    """A time that is only an estimate, such as “about 20 seconds” or “about 3 minutes”."""
    if seconds < 7.5:
        return "a few seconds"
    return f"about {10 * round(seconds / 10)} seconds" if seconds < 95 else f"about {round(seconds / 60)} minutes"


def sentence(words: str) -> str:
    """The words with a capital at the start."""
    return words[:1].upper() + words[1:]


def first_few(items: Sequence[str], most: int = 3) -> str:
    """Such as “a, b, c and 4 more”."""
    rest = [f"{len(items) - most:,} more"] if len(items) > most else []
    return listed([*items[:most], *rest])
