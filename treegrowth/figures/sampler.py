"""How the sampler behaved."""

from itertools import combinations
from typing import Any

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures import style
from treegrowth.figures.grid import Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import AnyFit
from treegrowth.memo import memo
from treegrowth.posterior.target import Posterior, Target

PAIR_DRAWS, PAIR_DIVERGENCES, TRACE_POINTS = 400, 60, 1024


def traces(chains: dict[int, Floats], title: str, draws: int, steps: dict[int, int], height: int = 220) -> Plot:
    """`steps` says by how much each chain was thinned."""
    lines = [
        style.line(
            None,
            values,
            style.faded(style.CHAINS[chain % 4], 0.8),
            f"Chain {chain + 1}",
            1,
            x0=1,
            dx=steps[chain],
        )
        for chain, values in sorted(chains.items())
    ]
    return style.figure(lines, style.axis("Draw", range=[0, draws]), title, height, showlegend=True)


@memo
def column_traces(posterior: Posterior[Target], column: int, height: int = 220) -> Plot:
    """The trace of one parameter in every chain of a finished fit."""
    chains, draws, _ = posterior.draws.shape
    step = -(-draws // TRACE_POINTS)
    parameter = posterior.target.columns[column].parameter
    thinned = {chain: posterior.draws[chain, ::step, column] for chain in range(chains)}
    return traces(thinned, parameter.short_title, draws, dict.fromkeys(thinned, step), height)


@memo
def pairs(posterior: Posterior[Target], tree: int) -> Plot:
    """Every two of a tree's parameters. Each point carries the position of its draw."""
    target = posterior.target
    columns = target.tree_columns[:, tree].tolist()
    if len(columns) == 1:
        columns.append(len(target.columns) - 1)
    values = posterior.draws[:, :, columns].reshape(posterior.size, -1)
    ordinary = posterior.spaced(PAIR_DRAWS)
    divergent = np.flatnonzero(posterior.divergent)
    groups = [
        (ordinary[~posterior.divergent[ordinary]], style.faded(style.MODEL, 0.45), "Draws", 4, "circle"),
        (divergent[:: len(divergent) // PAIR_DIVERGENCES + 1], style.TROUBLE, "Divergent", 5, "x"),
    ]
    side = len(columns) - 1
    titles = [target.columns[column].parameter.short_title for column in columns]
    marks = []
    axes: dict[str, Any] = {}
    for n in range(side):
        suffix = str(n + 1) if n else ""
        domain = [n / side + 0.02 * (n > 0), (n + 1) / side - 0.02 * (n < side - 1)]
        bottom_row = f"y{side}" if side > 1 else "y"
        axes[f"xaxis{suffix}"] = style.axis(titles[n], domain=domain, anchor=bottom_row, fixedrange=False)
        flipped = [1 - domain[1], 1 - domain[0]]
        axes[f"yaxis{suffix}"] = style.axis(titles[n + 1], domain=flipped, anchor="x", fixedrange=False)
    for across, up in combinations(range(len(columns)), 2):
        place = {"xaxis": f"x{across + 1}" if across else "x", "yaxis": f"y{up}" if up > 1 else "y"}
        for which, colour, name, size, symbol in groups:
            x, y, label = values[which, across], values[which, up], name if up == 1 else None
            dots = style.points(x, y, colour, label, size, symbol, None, customdata=which.tolist(), **place)
            marks.append(style.noted(dots | {"unselected": {"marker": {"opacity": 0.2}}}, series=name))
    return style.figure(marks, axes.pop("xaxis"), axes.pop("yaxis"), 440, dragmode="select", **axes)


@memo
def ess_by_tree(fit: AnyFit, marks: Marks, height: int = 260) -> Plot:
    """A bar for each tree: the smallest effective sample size among its parameters."""
    trees, ess = fit.target.trees, fit.diagnosis.evidence.ess
    troubled = np.isin(trees.ids, marks.problems)
    bars = {
        "type": "bar",
        "x": list(trees.numbers),
        "y": ess,
        "customdata": list(trees.ids),
        "text": np.where(troubled, "⚠", "").tolist(),
        "textposition": "outside",
        "marker": {"color": np.where(troubled, style.TROUBLE, style.MODEL).tolist(), "line": {"width": 0}},
        "hovertemplate": "Tree %{x}: %{y:,.0f}<extra></extra>",
    }
    x = style.tree_axis(len(trees))
    enough = style.rule("y", fit.diagnosis.enough_ess, colour=style.TROUBLE)
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    return style.figure([bars], x, "Smallest ESS (draws)", height, shapes=[enough], margin=margin)
