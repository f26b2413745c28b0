"""The rival ways in which draws explain one tree's record."""

import numpy as np

from treegrowth.arrays import Ints
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior

HARDLY_ANY_CM = 2


@memo
def explanations(posterior: CurvePosterior, tree: int) -> dict[str, Ints]:
    """The positions of the draws in each group that has any. The first group is all of them."""
    groups = {"All draws": np.ones(posterior.size, bool), "Divergent draws": posterior.divergent}
    values, trees = posterior.values(), posterior.target.trees
    if all(name in values and values[name].shape[1] == len(trees) for name in ("delta_d", "delta_t_half")):
        years = trees.year[trees.readings(tree)]
        half_way = values["delta_t_half"][:, tree] + trees.reference_year
        rises = values["delta_d"][:, tree] >= HARDLY_ANY_CM
        groups |= {
            "Growth still to come": rises & (half_way > years[-1]),
            "Growth over": rises & (half_way < years[0]),
            "Caught half-way": rises & (years[0] <= half_way) & (half_way <= years[-1]),
            "Hardly any growth": ~rises,
        }
    return {name: np.flatnonzero(members) for name, members in groups.items() if members.any()}
