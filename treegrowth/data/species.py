"""What is known of species by their codes."""

import pandas as pd

from treegrowth import places

ALLOMETRY = pd.read_csv(places.WORKSHOP_DATA / "allometry.csv", comment="#", index_col="species")
_NAMES = dict(ALLOMETRY["name"]) | {
    "ABAM": "Pacific silver fir",
    "TSHE": "Western hemlock",
    "PSME": "Douglas-fir",
    "THPL": "Western redcedar",
    "CANO9": "Alaska yellow cedar",
    "PIMO3": "Western white pine",
}


def species_name(code: str) -> str:
    return _NAMES.get(code, code)
