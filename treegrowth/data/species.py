"""What is known of species, by their codes or their names."""

from typing import Annotated, NamedTuple

import pandas as pd
from pydantic import Field

from treegrowth import places

ALLOMETRY = pd.read_csv(places.WORKSHOP_DATA / "allometry.csv", comment="#", index_col="species")
_NAMES = dict(ALLOMETRY["name"]) | {
    "unknown": "Unknown species",
    "ABAM": "Pacific silver fir",
    "TSHE": "Western hemlock",
    "PSME": "Douglas-fir",
    "THPL": "Western redcedar",
    "CANO9": "Alaska yellow cedar",
    "PIMO3": "Western white pine",
}


class Equation(NamedTuple):
    """Kilograms above ground are exp(b0 + b1 ln D), with D in cm."""

    b0: Annotated[float, Field(ge=-8, le=3)]
    b1: Annotated[float, Field(ge=1, le=4)]


_EQUATIONS = {
    spelling.casefold(): Equation(row.b0, row.b1)
    for row in ALLOMETRY.itertuples()
    for spelling in (row.Index, row.name, row.latin)
}


def species_name(code: str) -> str:
    """The common name for a species code, or the code itself if it is not known."""
    return _NAMES.get(code, code)


def published_equation(species: str) -> Equation | None:
    """The biomass equation for a species' code, common name or Latin name, if there is one."""
    return _EQUATIONS.get(species.casefold())
