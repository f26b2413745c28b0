"""The effects of a fit's drivers."""

import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.drivers.terms import Design
from treegrowth.fitting.fit import AnyFit
from treegrowth.growth.pooled_growth import GrowthTarget
from treegrowth.posterior.target import Target
from treegrowth.rings.ring_target import RingTarget


def design_of(target: Target) -> Design:
    """Its terms, if it is of a kind that has any."""
    return target.design if isinstance(target, GrowthTarget | RingTarget) else Design()


def effects(fit: AnyFit) -> pd.DataFrame:
    """By term: how many per cent faster growth is after its `change`, with a 90% interval, and that in `words`."""
    rows = {}
    for term in design_of(fit.target).terms:
        logs = fit.summary.loc[f"effect[{term.name}]", ["q50", "q05", "q95"]].to_numpy(float)
        rows[term.name] = (term.change, *term.percent(logs), term.in_words(*logs))
    table = pd.DataFrame.from_dict(rows, orient="index", columns=["change", "percent", "q05", "q95", "words"])
    return table.rename_axis("term")


def percent_draws(fit: AnyFit, name: str) -> Floats:
    """The draws of one term's effect, in the same per cent."""
    design = design_of(fit.target)
    position = design.names.index(name)
    return design.terms[position].percent(fit.posterior.values()["effect"][:, position])
