"""The model `pooled-growth`: its parameters and priors, and the data of its Stan program."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from typing_extensions import override

from treegrowth.arrays import Floats
from treegrowth.data.censuses import census_starts
from treegrowth.data.trees import Trees
from treegrowth.drivers.of_trees import TYPICAL_DIAMETER
from treegrowth.drivers.terms import EFFECT, EFFECT_PRIOR, Design
from treegrowth.growth.contrasts import contrasts_of
from treegrowth.models.least_squares import fit_lines
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import Hyperparameter, LogNormal, Prior, PriorValues
from treegrowth.posterior.target import ModelTarget

FREEDOM = 4
"""Of the Student-t by which some trees are noisier than others."""
FEWEST_FOR_A_CHANGE, ROUGH_TREE_SD = 20, 0.7
LOGS = "in logs"


def _about(parameter: str, name: str, what: str, unit: str, median: float, width: float) -> LogNormal:
    return LogNormal(
        parameter,
        Hyperparameter(f"{name}_median", f"Most likely {what}", unit, median, median / 50, median * 50),
        Hyperparameter(f"{name}_width", f"Width of that prior on the {what}", "", width, 0.02, 3),
    )


class PooledGrowth:
    """A positive growth rate for each tree, whose logarithm is a regression on its drivers with species pooled."""

    name = "pooled-growth"
    title = "Pooled growth"
    program = "pooled_growth.stan"
    sampler: dict[str, Any] = {"warmup": 200, "draws": 700, "target_acceptance": 0.9}
    parameters = (
        Parameter("rate", "r", "mean growth rate", "cm/year"),
        Parameter("species_log_rate", "log rate", "log growth rate of a species", LOGS, per="species"),
        Parameter("typical_rate", "typical rate", "growth rate of a typical tree", "cm/year", per=None),
        Parameter("species_sd", "species sd", "spread between species", LOGS, per=None),
        Parameter("drift", "drift", "yearly change in a rate of 1 cm/year", "cm/year", per=None),
        Parameter("stand_drift", "stand drift", "yearly change that all trees share", LOGS, per=None),
        Parameter("sigma_power", "σ power", "how noise grows with size", "", per=None),
        Parameter("sigma", "σ", f"noise of a {TYPICAL_DIAMETER} cm tree", "cm", per=None),
        Parameter("tree_sd", "tree sd", "spread between trees that the drivers leave", LOGS, per=None),
    )
    # Two visits say nothing of drift and little of noise, so these priors carry what long records show.
    priors: tuple[Prior, ...] = (
        _about("typical_rate", "typical_rate", "growth rate", "cm/year", 0.3, 1.5),
        EFFECT_PRIOR,
        _about("species_sd", "species_spread", "spread between species", LOGS, 0.4, 0.5),
        _about("tree_sd", "tree_spread", "spread between trees", LOGS, 0.6, 0.5),
        _about("sigma", "noise", f"noise of a {TYPICAL_DIAMETER} cm tree", "cm", 0.1, 0.6),
        _about("drift", "drift", "drift of a tree's rate", "cm/year", 0.05, 0.4),
        _about("stand_drift", "stand_drift", "drift of the whole stand's growth", LOGS, 0.06, 0.4),
    )


POOLED_GROWTH = PooledGrowth()


def stand_changes(trees: Trees) -> Floats:
    """From each period to the next: the change in log mean growth of the trees that have both, per root year."""
    rows = pd.DataFrame({"tree": trees.tree, "year": trees.year, "diameter": trees.diameter})
    rows = rows.assign(census=census_starts(rows.tree, rows.year)).drop_duplicates(["tree", "census"])
    steps = rows.groupby("tree")[["year", "diameter"]].diff()
    earlier = pd.DataFrame({"rate": steps.diameter / steps.year, "years": steps.year})
    both = earlier.join(earlier.groupby(rows.tree).shift(-1).add_suffix("_later")).dropna().groupby(rows.census)
    means = both.mean()[both.size() >= FEWEST_FOR_A_CHANGE].query("rate > 0 and rate_later > 0")
    return (np.log(means.rate_later / means.rate) / np.sqrt((means.years + means.years_later) / 2)).to_numpy()


@dataclass(eq=False)
class GrowthTarget(ModelTarget):
    """Pooled growth, fitted to repeat diameters."""

    model: PooledGrowth
    trees: Trees
    prior_values: PriorValues = field(default_factory=dict)
    design: Design = field(default_factory=Design)

    @property
    @override
    def parameters(self) -> tuple[Parameter, ...]:
        own, *shared = self.model.parameters
        return (own, *([EFFECT] if self.design.terms else []), *shared)

    @property
    @override
    def priors(self) -> tuple[Prior, ...]:
        return tuple(prior for prior in self.model.priors if self.design.terms or prior is not EFFECT_PRIOR)

    @override
    def names(self, dimension: str) -> tuple[str, ...]:
        return self.design.names if dimension == "term" else super().names(dimension)

    @override
    def observed(self) -> dict[str, dict[str, Any]]:
        return self.trees.observed

    @property
    @override
    def heavy_by_design(self) -> slice:
        return self.spans["rate"]

    @property
    def log_size(self) -> Floats:
        """What each tree's noise depends on."""
        return np.log(self.trees.mean(self.trees.diameter) / TYPICAL_DIAMETER)

    def _rough(self) -> dict[str, Floats]:
        lines, species = fit_lines(self.trees), self.trees.species_index
        rate = (lines.slope + np.sqrt(lines.slope**2 + 4 * 0.15**2 / lines.spread)) / 2
        logs = np.log(rate) - np.log(rate).mean()
        if self.design.terms:
            matrix = self.design.matrix
            logs -= np.linalg.solve(matrix @ matrix.T + np.eye(len(matrix)), matrix @ logs) @ matrix
        members = np.bincount(species)
        aim = np.log(rate).mean() + np.bincount(species, logs) / members
        return {"rough_rate": rate, "species_aim": aim, "species_precision": members / ROUGH_TREE_SD**2}

    @override
    def stan_data(self) -> dict[str, Any]:
        trees, lines, contrasts = self.trees, fit_lines(self.trees), contrasts_of(self.trees)
        changes = stand_changes(trees)
        # No trunk loses half of its diameter. Such a slope is a slip, which must not be taken for the tape's error.
        is_slip = trees.diameter[trees.last] < trees.diameter[trees.first] / 2
        data = {
            "N_trees": len(trees),
            "N_species": len(trees.species_codes),
            "species": trees.species_index + 1,
            "N_terms": len(self.design.terms),
            "drivers": self.design.matrix,
            "log_size": self.log_size,
            "slope": lines.slope,
            "slope_variance": np.where(is_slip & (trees.visits == 2), 1e6, 1 / lines.spread),
            "N_contrasts": len(contrasts.tree),
            "contrast_tree": contrasts.tree + 1,
            "contrast": contrasts.value,
            "contrast_drift": contrasts.drift,
            "contrasts_start": np.append(0, np.cumsum(trees.visits - 2)) + 1,
            "freedom": FREEDOM,
            "N_changes": len(changes),
            "stand_change": changes,
        }
        for prior in self.model.priors:
            data |= prior.stan_data(self.prior_values if prior in self.priors else {})
        return data | self._rough()

    @override
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        usual = {"species_sd": 0.3, "tree_sd": ROUGH_TREE_SD, "drift": 0.05, "stand_drift": 0.06, "sigma": 0.15}
        usual["typical_rate"] = float(np.exp(self._rough()["species_aim"].mean()))
        return {name: value * rng.uniform(0.7, 1.4) for name, value in usual.items()} | {
            "species_z": rng.normal(0, 1, len(self.trees.species_codes)),
            "effect": rng.normal(0, 0.2, len(self.design.terms)),
            "sigma_power": rng.uniform(0.3, 0.7),
            "rate_z": rng.normal(0, 0.5, len(self.trees)),
        }

    @override
    def rough_variances(self) -> dict[str, Any]:
        trees, species = len(self.trees), len(self.trees.species_codes)
        contrasts = len(contrasts_of(self.trees).tree) + trees / 30
        return {
            "typical_rate": 0.1 / species,
            "species_sd": 1 / (4 + 2 * species),
            "species_z": np.ones(species),
            "effect": self.design.rough_variances,
            "tree_sd": 1 / (4 + 1.5 * trees),
            "drift": 1 / (6 + contrasts / 5),
            "stand_drift": 0.1,
            "sigma_power": 1 / (16 + contrasts / 4),
            "sigma": 1 / (3 + contrasts / 3),
            "rate_z": np.ones(trees),
        }
