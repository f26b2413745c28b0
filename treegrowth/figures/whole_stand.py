"""Growth across hundreds of trees."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags
from treegrowth.checks import predictive, stand_growth
from treegrowth.figures import fits, style
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.parameters import Parameter

RATE = "Mean growth rate (cm/year)"
_DOT = style.faded(style.MODEL, 0.45)


def against_size(table: pd.DataFrame) -> Plot:
    """Each tree's growth rate against its diameter, with the median of each fifth."""
    fifths = table.groupby(table["size"].rank(method="first").sub(1) * 5 // len(table))[["size", "rate"]].median()
    traces = [
        style.points(table["size"].to_numpy(), table.rate.to_numpy(), _DOT, "A tree", 6, outline=None)
        | {"customdata": list(table.index)},
        style.line(fifths["size"].to_numpy(), fifths.rate.to_numpy(), style.NEUTRAL, width=2),
        style.points(
            fifths["size"].to_numpy(), fifths.rate.to_numpy(), name="Median of each fifth", size=11, symbol="diamond"
        ),
    ]
    x = style.axis("Mean diameter (cm)", type="log", tickvals=[2, 5, 10, 20, 50, 100, 200])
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
    traces.append(style.points(list(range(len(groups))), means, name="Mean", size=13, symbol="diamond"))
    labels = [f"{style.text(name)}<br>({len(group)})" for name, group in groups.items()]
    return style.figure(traces, style.axis(title, tickvals=list(range(len(groups))), ticktext=labels), RATE, 380)


def pooled_against_alone(pooling: stand_growth.Pooling, short: Flags, ids: tuple[str, ...], of: Parameter) -> Plot:
    """Each tree's estimate with pooling, against its estimate from its own readings alone."""
    ends = np.array([np.nanmin(pooling.alone), np.nanmax(pooling.alone)])
    traces = [style.line(ends, ends, style.NEUTRAL, "No change", 1.5, "dash")]
    for rows, colour, name, symbol in (
        (~short, _DOT, "Long records", "circle"),
        (short, style.READING, "Short", "diamond"),
    ):
        trace = style.points(pooling.alone[rows], pooling.pooled[rows], colour, name, 6, symbol)
        traces.append(trace | {"customdata": np.array(ids)[rows].tolist()})
    return style.figure(traces, f"Alone: {of.short_title}", f"Pooled: {of.short_title}", 380)


def one_tree_pooled(posterior: CurvePosterior, tree: int, truth: Truth) -> Plot:
    """One tree's fitted diameters with pooling and without."""
    trees = posterior.target.trees
    years = trees.year_grid
    low, middle, high = stand_growth.band_alone(posterior, tree, years)
    pooled = predictive.ribbons(posterior, [tree], years, of_readings=False)[:, 0]
    traces = [
        style.band(years, low, high, style.NEUTRAL, "Alone, 90%"),
        style.noted(style.line(years, middle, style.NEUTRAL, width=1.5, dash="dot"), series="Alone, median"),
        style.band(years, pooled[0], pooled[-1], style.MODEL, "Pooled, 90%", 0.35),
        style.noted(style.line(years, pooled[2], style.MODEL), series="Pooled, median"),
        *true_curve(truth, trees.ids[tree], years),
        fits.readings(trees, tree),
    ]
    y = style.axis(style.DIAMETER, range=[max(pooled.min() - 4, 0), pooled.max() + 4])
    return style.figure(traces, style.YEAR, y, 380)
