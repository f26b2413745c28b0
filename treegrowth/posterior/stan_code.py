"""The text of Stan programs."""

import re
import textwrap
from collections import defaultdict
from functools import cache

from treegrowth import places

_TYPES = (
    r"int|real|complex|tuple|simplex|(?:positive_)?ordered|cholesky_factor_(?:corr|cov)"
    r"|(?:complex_)?(?:row_)?vector|(?:unit|sum_to_zero)_vector"
    r"|(?:complex_|corr_|cov_|sum_to_zero_|(?:row|column)_stochastic_)?matrix"
)


@cache
def source(program: str) -> str:
    """A file of `stan/` with its includes written out, as learners read it and as it is compiled."""

    def expand(include: re.Match[str]) -> str:
        return textwrap.indent(source(include[2]), include[1]).rstrip("\n")

    return re.sub(r"^( *)#include (\S+)$", expand, (places.STAN / program).read_text("utf-8"), flags=re.M)


def blocks(code: str) -> dict[str, str]:
    """The top-level blocks of a formatted program, by name."""
    return {block[1]: block[0] for block in re.finditer(r"^(\w[\w ]*) \{$.*?^\}$", code, flags=re.M | re.S)}


def without_comments(code: str) -> str:
    """The program with its comments and strings blanked out."""
    return re.sub(r'"[^"\n]*"|//[^\n]*|/\*.*?\*/', " ", code, flags=re.S)


def declaration(code: str, name: str) -> str:
    """The type of a variable of the parameters block or a later one, without white space."""
    blocks = re.split(r"\bparameters\s*\{", without_comments(code), maxsplit=1)[-1]
    for statement in re.split(r"[;{}]", blocks):
        if found := re.search(rf"\b{name}\s*(?:$|=|,)", statement):
            return re.sub(r"\s", "", statement[: found.start()])
    return ""


def declared_names(code: str) -> dict[str, list[str]]:
    """By block, the variables that a valid program declares, in order, without the local ones of loops and braces."""
    bodies: dict[str, str] = defaultdict(str)
    depth, heading = 0, ""
    for piece in re.split(r"([][(){}])", without_comments(code)):
        if piece in ("[", "(", "{", "}", ")", "]"):
            depth += 1 if piece in "[({" else -1
        elif depth == 0:
            heading = " ".join(piece.split())
        elif depth == 1:
            bodies[heading] += f" {piece}"
    names: dict[str, list[str]] = defaultdict(list)
    for heading, body in bodies.items():
        for variables in re.findall(rf"\b(?:{_TYPES})\b\s*(?:<[^>]*>)?([^;]*);", body):
            names[heading] += re.findall(r"(?:^|,)\s*(\w+)", variables)
    return names
