"""A posterior laid over the trees that it describes."""

from typing import Any

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.checks.predictive import retrodict, ribbons
from treegrowth.data.trees import Trees
from treegrowth.figures import style
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.fitting.fit import Fit
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.parameters import Parameter

RESIDUAL = "Residual (cm)"
YEARS_AROUND = 3


def ribbon(years: Floats, levels: Floats, of: str = "") -> list[Trace]:
    """The 90% and 50% bands and the median, from five quantiles at each year."""
    q05, q25, q50, q75, q95 = levels
    of = f" of {of}" if of else ""
    return [
        style.band(years, q05, q95, style.MODEL, f"90% band{of}"),
        style.noted(style.band(years, q25, q75, style.MODEL, "50% band", 0.35), series=f"50% band{of}"),
        style.noted(style.line(years, q50, style.MODEL, width=1.2), series=f"Median{of}"),
    ]


def readings(trees: Trees, tree: int, size: float = 10) -> Trace:
    """One tree's measured diameters, as points."""
    rows = trees.readings(tree)
    return style.points(trees.year[rows], trees.diameter[rows], name="Measurements", size=size)


def _near_visits(trees: Trees, tree: int, levels: Floats) -> tuple[Floats, Floats]:
    """The years and the ribbon around a tree's own visits. Far from them a ribbon would dwarf the readings."""
    years = trees.year_grid
    near = (years >= trees.first_year[tree] - YEARS_AROUND) & (years <= trees.year[trees.last[tree]] + YEARS_AROUND)
    return years[near], levels[:, near]


def _y_range(trees: Trees, tree: int, levels: Floats) -> tuple[float, float]:
    shown = np.concatenate([trees.diameter[trees.readings(tree)], levels[[0, -1]].ravel()])
    room = max(0.12 * np.ptp(shown), (6 - np.ptp(shown)) / 2)
    return float(shown.min() - room), float(shown.max() + room)


def _span(trees: Trees) -> tuple[float, float]:
    return float(trees.year_grid[0]), float(trees.year_grid[-1])


@memo
def ribbon_grid(posterior: CurvePosterior, shown: list[int], marks: Marks, truth: Truth) -> Plot:
    """A panel for each tree shown, with its readings over the readings that the fit predicts."""
    trees = posterior.target.trees
    every, panels = ribbons(posterior, shown, trees.year_grid), []
    for n, tree in enumerate(shown):
        years, levels = _near_visits(trees, tree, every[:, n])
        traces = [*ribbon(years, levels), *true_curve(truth, trees.ids[tree], years), readings(trees, tree, 6.5)]
        panels.append(Panel(trees.ids[tree], trees.numbers[tree], traces, _y_range(trees, tree, levels)))
    return tree_grid(panels, style.DIAMETER, _span(trees), marks)


@memo
def residual_grid(posterior: CurvePosterior, shown: list[int], marks: Marks) -> Plot:
    """A panel for each tree shown, with its readings' distances from the fitted curve."""
    trees, check = posterior.target.trees, retrodict(posterior)
    reach = 1.2 * max(float(np.abs(check.residual[np.isin(trees.tree, shown)]).max()), 0.5)
    panels = []
    for tree in shown:
        rows = trees.readings(tree)
        traces = [
            style.line(_span(trees), [0, 0], style.MODEL, "Zero: exactly on the fitted curve", 1.5),
            style.line(trees.year[rows], check.residual[rows], style.NEUTRAL, width=1),
            style.points(trees.year[rows], check.residual[rows], name="Residuals", size=6.5),
        ]
        panels.append(Panel(trees.ids[tree], trees.numbers[tree], traces, (-reach, reach)))
    return tree_grid(panels, RESIDUAL, _span(trees), marks)


@memo
def one_tree(posterior: CurvePosterior, tree: int, truth: Truth, height: int = 330) -> Plot:
    """One tree's readings over the readings that the fit predicts."""
    trees = posterior.target.trees
    years, levels = _near_visits(trees, tree, ribbons(posterior, [tree], trees.year_grid)[:, 0])
    traces = [*ribbon(years, levels), *true_curve(truth, trees.ids[tree], years), readings(trees, tree)]
    y = style.axis(style.DIAMETER, range=_y_range(trees, tree, levels))
    # The arrow points between two visits, so that it cannot seem to point at a measurement.
    visits = trees.year[trees.readings(tree)]
    middle = int(np.abs(years - visits[len(visits) // 2 - 1 :][:2].mean()).argmin())
    label = _pointer("Edge of the 90% band", years[middle], levels[-1, middle], -50, -30)
    return style.figure(traces, style.axis(style.YEAR, range=_span(trees)), y, height, annotations=[label])


def _pointer(words: str, x: float, y: float, right: int, down: int) -> dict[str, Any]:
    """Words at a distance in pixels, with an arrow to a point."""
    arrow = {"arrowhead": 2, "arrowcolor": style.NEUTRAL, "standoff": 4, "ax": right, "ay": down}
    return {"text": words, "x": float(x), "y": float(y), **arrow}


@memo
def tree_residuals(posterior: CurvePosterior, tree: int, height: int = 330) -> Plot:
    """One tree's residuals, with the largest one explained."""
    trees = posterior.target.trees
    rows = trees.readings(tree)
    years, residual = trees.year[rows], retrodict(posterior).residual[rows]
    largest = int(np.abs(residual).argmax())
    size, is_above = abs(residual[largest]), residual[largest] > 0
    traces = [
        style.line(_span(trees), [0, 0], style.MODEL, "Zero: exactly on the fitted line", 2),
        style.line(years, residual, style.NEUTRAL, width=1),
        style.points(years, residual, name="Residuals", size=10),
    ]
    words = f"{size:.2f} cm {'above' if is_above else 'below'} the line"
    inward = 80 if years[largest] < np.mean(_span(trees)) else -80
    label = _pointer(words, years[largest], residual[largest], inward, -22 if is_above else 22)
    reach = 1.5 * max(size, 0.5)
    return style.figure(traces, style.YEAR, style.axis(RESIDUAL, range=[-reach, reach]), height, annotations=[label])


def parameter_intervals(fit: Fit, parameter: Parameter, marks: Marks) -> Plot:
    """The median and 90% interval of one parameter, tree by tree."""
    trees, span = fit.target.trees, fit.target.spans[parameter.name]
    low, middle, high = fit.estimates.interval(span)
    ids, numbers = np.array(trees.ids), np.array(trees.numbers)
    troubled, focused = np.isin(ids, marks.problems), ids == marks.focus
    groups = [
        (~troubled & ~focused, style.MODEL, "Median and 90% interval", "circle"),
        (focused & ~troubled, style.FOCUS, "Tree in focus", "square"),
        (troubled, style.TROUBLE, "Problem tree", "diamond"),
    ]
    size = 8 if len(trees) < 60 else 4
    traces = [
        style.intervals(numbers[rows], low[rows], middle[rows], high[rows], colour, name, symbol=symbol, size=size)
        | {"customdata": ids[rows].tolist(), "hovertemplate": "Tree %{x}: %{y:.3~g}<extra></extra>"}
        for rows, colour, name, symbol in groups
        if rows.any()
    ]
    x = style.tree_axis(len(trees)) | {"range": [numbers.min() - 0.6, numbers.max() + 0.6]}
    return style.figure(traces, x, parameter.axis_title, 340)
