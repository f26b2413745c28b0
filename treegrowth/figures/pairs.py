"""A tree's parameters plotted against each other, a dot for each draw."""

import textwrap
from itertools import combinations
from typing import Any

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.checks.explanations import Kind, explanations
from treegrowth.figures import style
from treegrowth.figures.drawn_curves import some_of
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.target import Posterior, Target

PAIR_DRAWS, PAIR_DIVERGENCES = 500, 100
_LABELS = {Kind.LATER: (0.9, -70, -65), Kind.OVER: (0.88, -25, 65), Kind.TINY: (0.5, -215, -6)}
"""For each kind, the quantile of δd that its arrow points at, and where its words go from there, in pixels."""


def _dots(posterior: Posterior[Target], x: Floats, y: Floats, named: bool = True, **place: str) -> list[Trace]:
    """Some of the draws, and a larger share of the divergent ones. Each point carries the position of its draw."""
    ordinary = posterior.spaced(PAIR_DRAWS)
    groups = [
        (ordinary[~posterior.divergent[ordinary]], style.faded(style.MODEL, 0.45), "Draws", 5, "circle"),
        (some_of(np.flatnonzero(posterior.divergent), PAIR_DIVERGENCES), style.TROUBLE, "Divergences", 6, "x"),
    ]
    marks = []
    for which, colour, name, size, symbol in groups:
        label = name if named else None
        dots = style.points(x[which], y[which], colour, label, size, symbol, None, customdata=which.tolist(), **place)
        marks.append(style.noted(dots | {"unselected": {"marker": {"opacity": 0.2}}}, series=name))
    return marks


@memo
def rise_against_start(posterior: CurvePosterior, tree: int, height: int = 420) -> Plot:
    """δd against d₀ for one tree. If it has rival explanations, each is named where its draws lie."""
    values, found = posterior.values(), explanations(posterior, tree)
    start, rise = values["d0"][:, tree], values["delta_d"][:, tree]
    notes = []
    for kind, (quantile, across, down) in _LABELS.items() if found.are_rivals else ():
        by_rise = found.draws[kind][rise[found.draws[kind]].argsort()]
        near = by_rise[int((quantile - 0.05) * len(by_rise)) : int((quantile + 0.05) * len(by_rise)) + 1]
        at = {"x": float(np.median(start[near])), "y": float(np.median(rise[near])), "ax": across, "ay": down}
        words = f"<b>{'<br>'.join(textwrap.wrap(kind, 15))}</b>"
        if kind is Kind.TINY and found.divergences_gather:
            words += f"<br>{len(found.tiny_and_divergent):,} divergences"
        notes.append({"text": words, "arrowhead": 2, "arrowcolor": style.NEUTRAL, "standoff": 8, **at})
    x = style.axis("d₀, the diameter before the rise (cm)", fixedrange=False)
    y = style.axis("δd, the size of the rise (cm)", fixedrange=False)
    return style.figure(_dots(posterior, start, rise), x, y, height, dragmode="select", annotations=notes)


@memo
def pairs(posterior: Posterior[Target], tree: int) -> Plot:
    """Every two of a tree's parameters."""
    target = posterior.target
    columns = target.tree_columns[:, tree].tolist()
    if len(columns) == 1:
        columns.append(len(target.columns) - 1)
    values = posterior.draws[:, :, columns].reshape(posterior.size, -1)
    side = len(columns) - 1
    titles = [target.columns[column].parameter.short_title for column in columns]
    marks = []
    axes: dict[str, Any] = {}
    for n in range(side):
        suffix = str(n + 1) if n else ""
        domain = [n / side + 0.02 * (n > 0), (n + 1) / side - 0.02 * (n < side - 1)]
        bottom_row = f"y{side}" if side > 1 else "y"
        axes[f"xaxis{suffix}"] = style.axis(titles[n], domain=domain, anchor=bottom_row)
        flipped = [1 - domain[1], 1 - domain[0]]
        axes[f"yaxis{suffix}"] = style.axis(titles[n + 1], domain=flipped, anchor="x")
    for across, up in combinations(range(len(columns)), 2):
        place = {"xaxis": f"x{across + 1}" if across else "x", "yaxis": f"y{up}" if up > 1 else "y"}
        marks += _dots(posterior, values[:, across], values[:, up], up == 1, **place)
    return style.figure(marks, axes.pop("xaxis"), axes.pop("yaxis"), 440, **axes)
