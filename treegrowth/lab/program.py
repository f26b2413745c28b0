"""A learner's own Stan program, and what the lab's naming convention makes of it."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees
from treegrowth.drivers.of_trees import CANOPY_CODES, log_size
from treegrowth.models.least_squares import bow
from treegrowth.models.noise import LOG_NORMAL, NORMAL, STUDENT_T, Noise
from treegrowth.posterior.stan_code import declaration, without_comments

LAB, CURVES = "lab", "d_new"
YEARS_BEFORE, YEARS_AFTER, YEAR_STEP = 30, 55, 5
DATA = {
    "int N": "readings",
    "int N_trees": "",
    "array[N] int tree": "whose reading each one is",
    "vector[N] diameter": "cm",
    "vector[N] year": "counted from the middle of the record",
    "vector[N] years_since_first": "counted from the tree's first reading",
    "int N_species": "",
    "array[N_trees] int species": "",
    "vector[N_trees] mean_diameter": "cm",
    "vector[N_trees] mean_year": "of each tree's visits, counted like year",
    "vector[N_trees] first_diameter": "cm",
    "vector[N_trees] log_size": "log(first diameter / 20 cm)",
    "array[N_trees] int canopy": "1 suppressed, 2 intermediate, 3 co-dominant, 4 dominant, or 0 if not known",
    "vector[N_trees] crowding": "basal area of the larger trees in the plot, in standard deviations",
    "int N_new": "where the plots need the curve",
    "array[N_new] int tree_new": "",
    "vector[N_new] year_new": "",
    "vector[N_new] years_since_first_new": "",
}
_LIKELIHOODS = {r"normal\(": NORMAL, r"readings\(": NORMAL, r"student_t\(4,": STUDENT_T, r"lognormal\(": LOG_NORMAL}


def grid_years(trees: Trees) -> Floats:
    """Every quarter of a year with a reading, and enough others that straight lines between them pass for the curve."""
    start, end = trees.year_grid[0], trees.year_grid[-1]
    within = np.linspace(start, end, 15).round()
    return np.unique(
        [*np.round(4 * trees.year) / 4, *within, *np.arange(start - YEARS_BEFORE, end + YEARS_AFTER, YEAR_STEP)]
    )


def lab_data(trees: Trees) -> dict[str, Any]:
    """The Stan data that any program of repeat diameters may ask for, besides its starter's."""
    years, facts = grid_years(trees), trees.facts
    tree, year = np.repeat(np.arange(len(trees)), len(years)), np.tile(years, len(trees))
    return {
        "year": trees.year - trees.reference_year,
        "years_since_first": trees.year - trees.first_year[trees.tree],
        "N_species": len(trees.species_codes),
        "species": trees.species_index + 1,
        "mean_diameter": trees.mean(trees.diameter),
        "mean_year": trees.mean_year - trees.reference_year,
        "first_diameter": trees.diameter[trees.first],
        "log_size": log_size(facts["size"]),
        "canopy": pd.Index(list(CANOPY_CODES)).get_indexer(facts.canopy) + 1,
        "crowding": ((facts.crowding - facts.crowding.mean()) / facts.crowding.std()).fillna(0).to_numpy(),
        "N_new": len(tree),
        "tree_new": tree + 1,
        "year_new": year - trees.reference_year,
        "years_since_first_new": year - trees.first_year[tree],
        "years_new": year - trees.mean_year[tree],
        "bow_new": bow(trees, tree, year),
    }


@dataclass(frozen=True)
class Program:
    """A valid program, with the names that it declares."""

    code: str
    inputs: tuple[str, ...]
    parameters: tuple[str, ...]
    derived: tuple[str, ...]
    """Transformed parameters and generated quantities."""

    @cached_property
    def noise(self) -> Noise | None:
        """The noise of the one statement about the readings, if it has a form that the plots can simulate."""
        bare = re.sub(r"\s", "", without_comments(self.code))
        statements = re.findall(r"\bdiameter(?:\[\w+\])?~([^;]*);", bare)
        if len(statements) != 1:
            return None
        forms = (
            noise for form, noise in _LIKELIHOODS.items() if re.fullmatch(rf"{form}.*,sigma(,noise)?\)", statements[0])
        )
        return next(forms, None)

    @cached_property
    def departures(self) -> list[str]:
        """What the naming convention asks for, and this program lacks."""
        wants = {
            "a parameter `real sigma`": "sigma" in self.parameters and "[" not in declaration(self.code, "sigma"),
            "one line `diameter ~ normal(…, sigma);`": self.noise is not None,
            "`vector[N_new] d_new` under `generated quantities`": CURVES in self.derived
            and declaration(self.code, CURVES).endswith("[N_new]"),
        }
        return [what for what, is_there in wants.items() if not is_there]
