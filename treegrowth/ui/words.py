"""Turning data into prose."""

import re
from collections.abc import Sequence

from treegrowth.data.trees import Roster


def plain(users_text: str) -> str:
    """Escaped, so that Markdown shows it as it was written."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", users_text)


def listed(items: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def tree_name(trees: Roster, tree: int) -> str:
    return f"tree {trees.numbers[tree]} ({plain(trees.ids[tree])})"


def tree_list(trees: Roster, which: Sequence[int], most: int = 5) -> str:
    """Such as “trees 1, 8 and 11”. For use beside a grid, which shows the ids."""
    if len(which) == 1:
        return tree_name(trees, which[0])
    numbers = [str(trees.numbers[tree]) for tree in sorted(which[:most])]
    return "trees " + listed(numbers + ([f"{len(which) - most:,} more"] if len(which) > most else []))


def sentence(words: str) -> str:
    return words[:1].upper() + words[1:]
