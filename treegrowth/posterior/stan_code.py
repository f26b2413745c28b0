"""The text of Stan programs."""

import re
import textwrap
from functools import cache

from treegrowth import places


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


def parameter_names(code: str) -> list[str]:
    """The variables of a formatted program's parameters block, in the order in which Stan unconstrains them."""
    return re.findall(r"(\w+)\s*;", without_comments(blocks(code)["parameters"]))
