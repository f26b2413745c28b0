"""Naming trees in Markdown."""

from collections.abc import Sequence

from treegrowth.data.trees import Roster
from treegrowth.words import first_few, plain


def tree_name(trees: Roster, tree: int) -> str:
    """Such as “tree 8 (its id)”."""
    return f"tree {trees.numbers[tree]} ({plain(trees.ids[tree])})"


def tree_numbers(trees: Roster, which: Sequence[int], most: int = 5) -> str:
    """Such as “tree 8” or “trees 1, 8 and 11”."""
    numbers = [str(trees.numbers[tree]) for tree in [*sorted(which[:most]), *which[most:]]]
    return f"{'tree' if len(which) == 1 else 'trees'} {first_few(numbers, most)}"


def tree_list(trees: Roster, which: Sequence[int], most: int = 5) -> str:
    """As `tree_numbers`, but a single tree is given its id too."""
    return tree_name(trees, which[0]) if len(which) == 1 else tree_numbers(trees, which, most)
