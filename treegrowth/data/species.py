"""What is known of species, by their codes or their names."""

import re
from functools import lru_cache
from typing import Annotated, NamedTuple

import pandas as pd
from pydantic import Field

from treegrowth import places

GROUPS, SPECIES = (
    pd.read_csv(places.WORKSHOP_DATA / name, comment="#", dtype=str, keep_default_na=False)
    for name in ("allometry.csv", "species.csv")
)
_NAMES = {code: row.name for row in SPECIES.itertuples() for code in (row.usda, row.species) if code} | {
    "unknown": "Unknown species",
    "TSHE": "Western hemlock",
    "THPL": "Western redcedar",
    "CANO9": "Alaska yellow cedar",
}


class Equation(NamedTuple):
    """Kilograms above ground are exp(b0 + b1 ln D), with D in cm."""

    b0: Annotated[float, Field(ge=-8, le=3)]
    b1: Annotated[float, Field(ge=1, le=4)]


EQUATIONS = {row.group: Equation(float(row.b0), float(row.b1)) for row in GROUPS.itertuples()}
GROUP_NAMES: dict[str, str] = dict(zip(GROUPS.group, GROUPS["name"], strict=True))


class Match(NamedTuple):
    """What a species in a file was taken for, and the group of equations that this leads to."""

    taken_for: str
    group: str
    by: str
    """By "species"; or by "genus", "family" or a "shortened code", which the user must confirm."""

    @property
    def equation(self) -> Equation:
        """The group's equation."""
        return EQUATIONS[self.group]


def _spelling(text: str) -> str:
    """One spelling for “Acer_rubrum” and “acer rubrum”, or for 012, 12 and 12.0."""
    number = re.fullmatch(r"0*(\d+)(\.0*)?", text.strip())
    return number[1] if number else " ".join(re.findall(r"[^\W_]+", text.casefold()))


_BY_SPECIES = {
    _spelling(spelling): Match(row.name, row.group, row.match)
    for row in SPECIES.itertuples()
    for spelling in (row.usda, row.species, row.fia, row.name, row.latin)
    if spelling
}
_BY_GENUS = {
    genus.casefold(): Match(f"genus {genus}", row.group, row.rank)
    for row in GROUPS.itertuples()
    for genus in row.genera.split()
}
# Field crews often leave off a USDA code's number, which is all that tells some species apart.
_BY_SHORT_CODE = {row.usda[:4].casefold(): Match(row.name, row.group, "shortened code") for row in SPECIES.itertuples()}


def species_name(code: str) -> str:
    """The common name for a species code, or the code itself if it is not known."""
    return _NAMES.get(code, code)


@lru_cache(maxsize=1024)
def match_species(species: str) -> Match | None:
    """The best match for a USDA or FIA code, a common name, or a Latin name with or without its author."""
    spelling = _spelling(species)
    words = spelling.split()
    exact = _BY_SPECIES.get(spelling) or (_BY_SPECIES.get(" ".join(words[:2])) if len(words) > 2 else None)
    return exact or _BY_GENUS.get(spelling.partition(" ")[0]) or _BY_SHORT_CODE.get(spelling)


def published_equation(species: str) -> Equation | None:
    """The biomass equation of a species, if it has one that needs no confirming."""
    match = match_species(species)
    return match.equation if match and match.by == "species" else None
