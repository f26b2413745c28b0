"""Naming trees in Markdown."""

from collections.abc import Sequence

from treegrowth.data.trees import Roster
from treegrowth.words import first_few, plain


def tree_name(trees: Roster, tree: int) -> str:
    return f"tree {trees.numbers[tree]} ({plain(trees.ids[tree])})"


def tree_list(trees: Roster, which: Sequence[int], most: int = 5) -> str:
    """Such as “trees 1, 8 and 11”. For use beside a grid, which shows the ids."""
    if len(which) == 1:
        return tree_name(trees, which[0])
    return "trees " + first_few([str(trees.numbers[tree]) for tree in [*sorted(which[:most]), *which[most:]]], most)
