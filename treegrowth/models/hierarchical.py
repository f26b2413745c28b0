"""A level, a rate and a curvature for each tree, with rates and curvatures pooled within species."""

from typing import Any

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models import curves
from treegrowth.models.least_squares import bow, fit_lines, fit_parabolas
from treegrowth.models.model import SIGMA, Model
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.parameters import Parameter, Values
from treegrowth.posterior.priors import Containment, Hyperparameter

CURVATURE_UNIT = "cm/year per decade"
RATE_SPREAD = Hyperparameter(
    "rate_spread", "Largest plausible spread of growth rates within a species", "cm/year", 0.5, 0.01, 10
)
RATE_CHANGE = Hyperparameter(
    "rate_change", "Largest plausible change in the growth rate of a species", CURVATURE_UNIT, 0.2, 0.005, 5
)
CHANGE_SPREAD = Hyperparameter(
    "change_spread", "Largest plausible spread of the changes in growth rate", CURVATURE_UNIT, 0.2, 0.005, 5
)


class Hierarchical(Model):
    """A parabola for each tree, whose rate and curvature are drawn from its species' distribution."""

    name = "hierarchical"
    rank = 6
    title = "Hierarchical"
    in_words = "quadratic growth curves with partial pooling within species"
    program = "hierarchical.stan"
    equation = (
        r"\begin{gathered} d_i(t) = \ell_i + \beta_i\,x + \kappa_i\,\tfrac{x^2 - \overline{x^2}}{20},"
        r"\qquad x = t - \bar t_i \\ \beta_i \sim \text{normal}(B_{\text{species}(i)},\ s_\beta), \qquad "
        r"\kappa_i \sim \text{normal}(K_{\text{species}(i)},\ s_\kappa) \end{gathered}"
    )
    parameters = (
        Parameter("level", "ℓ", "mean diameter", "cm"),
        Parameter("beta", "β", "growth rate in the middle of the tree's record", "cm/year"),
        Parameter("curvature", "κ", "change in growth rate", CURVATURE_UNIT),
        Parameter("species_beta", "B", "mean growth rate of a species", "cm/year", per="species"),
        Parameter("species_curvature", "K", "mean change in growth rate of a species", CURVATURE_UNIT, per="species"),
        Parameter("beta_sd", "sβ", "spread of growth rates within a species", "cm/year", per=None),
        Parameter(
            "curvature_sd", "sκ", "spread of the changes in growth rate within a species", CURVATURE_UNIT, per=None
        ),
        SIGMA,
    )
    priors = (
        Containment("level", DIAMETER, positive=False),
        Containment("species_beta", GROWTH_RATE, positive=False),
        Containment("beta_sd", RATE_SPREAD),
        Containment("species_curvature", RATE_CHANGE, positive=False),
        Containment("curvature_sd", CHANGE_SPREAD),
    )
    sampler = {"warmup": 300, "draws": 350}

    @override
    def design(self, trees: Trees) -> dict[str, Any]:
        lines, parabolas = fit_lines(trees), fit_parabolas(trees)
        return {
            "N_species": len(trees.species_codes),
            "species": trees.species_index + 1,
            "years": trees.year - trees.mean_year[trees.tree],
            "bow": bow(trees, trees.tree, trees.year),
            "own_level": lines.level,
            "own_level_sd": parabolas.scatter / np.sqrt(trees.visits),
            "own_beta": lines.slope,
            "own_beta_precision": lines.spread / parabolas.scatter**2,
            "own_curvature": parabolas.curvature,
            "own_curvature_precision": parabolas.spread / parabolas.scatter**2,
        }

    @override
    def rough_variances(self, trees: Trees) -> dict[str, Any]:
        per_species = np.bincount(trees.species_index)
        return {
            "species_beta": 0.1**2 / per_species,
            "species_curvature": 0.04**2 / per_species,
            "beta_sd": 0.5 / len(trees),
            "curvature_sd": 1 / len(trees),
            "sigma": 1 / len(trees.year),
            **dict.fromkeys(["level", "beta", "curvature"], np.ones(len(trees))),
        }

    @override
    def curve(self, values: Values, trees: Trees, tree: Ints, year: Floats) -> Floats:
        line = curves.linear(year, values["level"][:, tree], values["beta"][:, tree], trees.mean_year[tree])
        return line + values["curvature"][:, tree] * bow(trees, tree, year)

    @override
    def derive(self, values: dict[str, Floats], trees: Trees, rng: np.random.Generator) -> dict[str, Floats]:
        return values | {
            name: rng.normal(values[f"species_{name}"][:, trees.species_index], values[f"{name}_sd"])
            for name in ("beta", "curvature")
        }

    @override
    def typical(self, trees: Trees, level: Floats, rate: Floats, rng: np.random.Generator) -> dict[str, Any]:
        species = trees.species_index
        values: dict[str, Any] = {"level": level, "beta": rate, "curvature": rate * rng.normal(-0.05, 0.12, len(trees))}
        for name in ("beta", "curvature"):
            values[f"species_{name}"] = np.bincount(species, values[name]) / np.bincount(species)
            values[f"{name}_sd"] = max(np.std(values[name] - values[f"species_{name}"][species]), 0.01)
        return values
