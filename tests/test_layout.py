"""The rules of docs/architecture.md."""

import ast
import re

import pytest

from treegrowth import places
from treegrowth.lesson import outline

LAYERS = (
    "data posterior diagnostics models drivers growth rings checks demos engines lab fitting figures lesson api "
    "course classroom ui commands"
)
LAYERS = LAYERS.split()


def imports(path):
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_imports_point_one_way(layer):
    forbidden = [f"treegrowth.{later}." for later in LAYERS[LAYERS.index(layer) + 1 :]] + (
        ["streamlit"] if layer != "ui" else []
    )
    for path in (places.ROOT / "treegrowth" / layer).rglob("*.py"):
        assert not [name for name in imports(path) if name.startswith(tuple(forbidden))], path


def test_every_page_is_in_the_outline_and_the_short_route_takes_90_minutes():
    assert {page.file for page in outline.PAGES.values()} == {
        str(path) for path in (places.ROOT / "pages").glob("*.py")
    }
    assert sum(step.short_route_minutes for step in outline.SHORT_ROUTE) == 90
    assert [step.number for step in outline.RING_ROUTE] == [18, 19, 20, 21, 22, 23]
    assert sum(step.short_route_minutes for step in outline.RING_ROUTE) <= 90


def test_no_sentence_shows_a_placeholder_that_was_meant_to_be_filled():
    for path in (*(places.ROOT / "pages").glob("*.py"), *(places.ROOT / "treegrowth" / "ui").glob("*.py")):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Constant) and isinstance(node.value, str):
                assert not re.search(r"[a-z,.] \{[A-Za-z_]+[.(:]", node.value), (path.name, node.lineno)
