"""A tree's parameters plotted against each other, a dot for each draw."""

from itertools import combinations
from typing import Any

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.posterior.target import Posterior, Target

PAIR_DRAWS, PAIR_DIVERGENCES = 400, 60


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
