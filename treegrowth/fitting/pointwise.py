"""Each observation's log likelihood and simulated repeats, which ArviZ needs for LOO and predictive plots."""

from typing import Any

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.parameters import Values
from treegrowth.posterior.target import Posterior, Target
from treegrowth.rings import observations
from treegrowth.rings.ring_target import RingTarget

USUAL_NUMBERS, MOST_NUMBERS, FEWEST_DRAWS = 2_000_000, 20_000_000, 400
LAB_LOG_LIKELIHOOD = "log_lik"


def _pointwise(target: Target, values: Values) -> dict[str, dict[str, tuple[str, Floats]]]:
    """By group and variable: the kind of observation, and an array of draws by observations."""
    rng = np.random.default_rng(0)
    if isinstance(target, CurveTarget):
        true = target.curve(values, target.trees.tree, target.trees.year)
        read = target.noise.read(true, values["sigma"], target.noise.draw_standard(rng, true.shape))
        return {
            "log_likelihood": {"diameter": ("reading", target.log_likelihood(values))},
            "posterior_predictive": {"diameter": ("reading", read)},
        }
    if isinstance(target, RingTarget) and target.model.with_rings:
        groups = {"posterior_predictive": {"width": ("ring", observations.new_widths(target.trees, values, rng))}}
        # A census ties all the rings between two visits together, so that no ring has a likelihood of its own.
        if not target.model.with_census:
            groups["log_likelihood"] = {"width": ("ring", observations.ring_log_likelihood(target.trees, values))}
        return groups
    if LAB_LOG_LIKELIHOOD in values:
        return {"log_likelihood": {LAB_LOG_LIKELIHOOD: ("observation", values[LAB_LOG_LIKELIHOOD])}}
    return {}


def pointwise_groups(posterior: Posterior[Target]) -> dict[str, Any]:
    """As xarray Datasets, by group. A large fit gives evenly spaced draws of each chain, and a huge one nothing."""
    import xarray

    chains, draws, _ = posterior.draws.shape
    count = sum(len(table["year"]) for table in posterior.target.observed().values())
    if count * FEWEST_DRAWS > MOST_NUMBERS:
        return {}
    kept = np.arange(0, draws, max(posterior.size // max(USUAL_NUMBERS // count, FEWEST_DRAWS), 1))
    values = posterior.values((draws * np.arange(chains)[:, None] + kept).ravel())
    groups = {}
    for group, variables in _pointwise(posterior.target, values).items():
        dataset = xarray.Dataset(coords={"chain": np.arange(chains), "draw": kept})
        for name, (kind, array) in variables.items():
            dataset.coords[kind] = np.arange(array.shape[1])
            dataset[name] = ("chain", "draw", kind), array.reshape(chains, len(kept), -1).astype(np.float32)
            # An observation that the fit leaves out, such as a ring of no width, has no likelihood.
            dataset = dataset.dropna(kind, how="all")
        groups[group] = dataset
    return groups
