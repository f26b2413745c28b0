"""Growth across hundreds of trees."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Ints
from treegrowth.checks import predictive, stand_growth
from treegrowth.data.trees import Trees
from treegrowth.figures import fits, style
from treegrowth.figures.comparison import named_rows
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.parameters import Parameter
from treegrowth.words import count

RATE = "Growth rate (cm/year)"
_DOT = style.faded(style.MODEL, 0.45)


def against_size(table: pd.DataFrame) -> Plot:
    """Each tree's growth rate against its diameter, with the median of each fifth."""
    fifths = table.groupby(table["size"].rank(method="first").sub(1) * 5 // len(table))[["size", "rate"]].median()
    traces = [
        style.points(table["size"].to_numpy(), table.rate.to_numpy(), _DOT, "One tree", 6, outline=None)
        | {"customdata": list(table.index)},
        style.line(fifths["size"].to_numpy(), fifths.rate.to_numpy(), style.NEUTRAL, width=2),
        style.points(
            fifths["size"].to_numpy(),
            fifths.rate.to_numpy(),
            name="Middle of each size group",
            size=11,
            symbol="diamond",
        ),
    ]
    x = style.axis("Average diameter of the tree (cm)", type="log", tickvals=[2, 5, 10, 20, 50, 100, 200])
    return style.figure(traces, x, RATE, 380)


def by_class(groups: dict[str, pd.DataFrame], title: str) -> Plot:
    """The trees' growth rates in groups, with each group's mean."""
    rng = np.random.default_rng(0)
    traces = [
        style.points(position + rng.uniform(-0.28, 0.28, len(group)), group.rate.to_numpy(), _DOT, size=5, outline=None)
        | {"customdata": list(group.index), "hovertemplate": "%{y:.2f} cm/year<extra></extra>"}
        for position, group in enumerate(groups.values())
    ]
    means = [group.rate.mean() for group in groups.values()]
    traces.append(style.points(list(range(len(groups))), means, name="Average", size=13, symbol="diamond"))
    labels = [f"{style.text(name)}<br>{count(len(group), 'tree')}" for name, group in groups.items()]
    return style.figure(traces, style.axis(title, tickvals=list(range(len(groups))), ticktext=labels), RATE, 380)


def few_trees(result: stand_growth.Pooling, trees: Trees, which: Ints, of: Parameter, pooled: bool) -> Plot:
    """A row for each of a few trees of one species: its estimate alone, and if asked, where pooling moves it."""
    rows = np.arange(len(which))
    series = [(result.alone, result.alone_sd, rows - 0.17 * pooled, style.NEUTRAL, "Tree alone", "circle")]
    series += (
        [(result.pooled, result.pooled_sd, rows + 0.17, style.MODEL, "With the other trees", "diamond")]
        if pooled
        else []
    )
    traces = [
        style.points(
            centre[which],
            y,
            colour,
            name,
            12,
            symbol,
            error_x={"array": stand_growth.Z_90 * sd[which], "color": colour, "width": 0},
            hovertemplate="%{x:.3f}<extra></extra>",
        )
        for centre, sd, y, colour, name, symbol in series
    ]
    arrows = [
        {"x": result.pooled[tree], "y": row + 0.17, "ax": result.alone[tree], "ay": row - 0.17}
        | {"axref": "x", "ayref": "y", "text": "", "arrowhead": 2, "standoff": 7, "arrowcolor": style.NEUTRAL}
        for row, tree in enumerate(which if pooled else [])
    ]
    names = [f"Tree {trees.numbers[tree]}, {trees.visits[tree]} visits" for tree in which]
    average = style.rule("x", result.average[which[0]], " Average of the species", style.MODEL)
    y = named_rows(names) | {"showgrid": False}
    return style.figure(traces, of.axis_title, y, 150 + 48 * len(which), shapes=[average], annotations=arrows)


def pooled_against_alone(pooling: stand_growth.Pooling, short: Flags, ids: tuple[str, ...], of: Parameter) -> Plot:
    """Each tree's estimate with pooling, against its estimate from its own readings alone."""
    ends = np.array([np.nanmin(pooling.alone), np.nanmax(pooling.alone)])
    traces = [style.line(ends, ends, style.NEUTRAL, "No change", 1.5, "dash")]
    for rows, colour, name, symbol in (
        (~short, _DOT, "Trees with more visits", "circle"),
        (short, style.READING, "Trees with few visits", "diamond"),
    ):
        trace = style.points(pooling.alone[rows], pooling.pooled[rows], colour, name, 6, symbol)
        traces.append(trace | {"customdata": np.array(ids)[rows].tolist()})
    return style.figure(traces, f"Tree alone: {of.short_title}", f"Pooled: {of.short_title}", 380)


def one_tree_pooled(posterior: CurvePosterior, tree: int, truth: Truth) -> Plot:
    """One tree's fitted diameters with pooling and without."""
    trees = posterior.target.trees
    years = trees.year_grid
    low, middle, high = stand_growth.band_alone(posterior, tree, years)
    pooled = predictive.ribbons(posterior, [tree], years, of_readings=False)[:, 0]
    traces = [
        style.band(years, low, high, style.NEUTRAL, "Tree alone, 90% band"),
        style.noted(style.line(years, middle, style.NEUTRAL, width=1.5, dash="dot"), series="Alone, median"),
        style.band(years, pooled[0], pooled[-1], style.MODEL, "Pooled, 90% band", 0.35),
        style.noted(style.line(years, pooled[2], style.MODEL), series="Pooled, median"),
        *true_curve(truth, trees.ids[tree], years),
        fits.readings(trees, tree),
    ]
    y = style.axis(style.DIAMETER, range=[min(pooled.min(), low.min()) - 1, max(pooled.max(), high.max()) + 1])
    return style.figure(traces, style.YEAR, y, 380)
