"""Example curves that show why a sudden jump is hard to sample, and what a time scale is."""

from collections.abc import Sequence

import numpy as np

from treegrowth.checks.jumps import SCALES_IN_A_RISE, moved_by_a_year
from treegrowth.data.trees import Trees
from treegrowth.figures import style
from treegrowth.figures.fits import readings
from treegrowth.figures.plot import Plot
from treegrowth.models import curves


def two_dates(trees: Trees, tree: int, time_scale: float) -> Plot:
    """One curve at two dates a year apart, on either side of a tree's first measurement."""
    year, diameter = float(trees.first_year[tree]), float(trees.diameter[trees.first[tree]])
    years = year + np.linspace(-4, 4, 161)
    earlier, later = moved_by_a_year(trees, tree, time_scale, years)
    traces = [
        style.line(years, later, style.MODEL, "Original curve"),
        style.line(years, earlier, style.NEUTRAL, "Moved one year earlier", dash="dash"),
        readings(trees, tree, 12),
    ]
    x = style.axis(style.YEAR, range=[years[0], years[-1]], dtick=2, tick0=round(year))
    y = style.axis(style.DIAMETER, range=[diameter - 0.3, diameter + 1.2])
    return style.figure(traces, x, y, 280, shapes=[style.rule("x", year)])


def three_time_scales(time_scales: Sequence[float]) -> Plot:
    """Gompertz curves that differ only in their time scale. The first is a sudden jump."""
    years = np.linspace(-50, 70, 481)
    traces = [
        style.line(
            years,
            curves.gompertz(years, 100, curves.gompertz_slope(100, 1 / time_scale), 0),
            style.MODEL if number else style.TROUBLE,
            f"The rise takes {SCALES_IN_A_RISE * time_scale:g} years",
            3,
            style.DASHES[len(time_scales) - 1 - number],
        )
        for number, time_scale in enumerate(time_scales)
    ]
    y = style.axis("Rise completed (%)", range=[-3, 104], dtick=25)
    return style.figure(traces, "Years before and after the middle of the rise", y, 280)


def ground(trees: Trees, tree: int, time_scales: dict[str, float]) -> Plot:
    """The height of the sampler's ground: the squared miss at the first measurement, as the rise is moved."""
    year, diameter = float(trees.first_year[tree]), float(trees.diameter[trees.first[tree]])
    moved = np.linspace(-2, 2, 161)
    traces = [
        style.line(
            moved, (moved_by_a_year(trees, tree, scale, year + moved)[1] - diameter) ** 2, colour, name, dash=dash
        )
        for (name, scale), colour, dash in zip(
            time_scales.items(), (style.MODEL, style.TROUBLE), ("solid", "dash"), strict=True
        )
    ]
    y = style.axis("Higher is less plausible", showticklabels=False, showgrid=False)
    return style.figure(traces, "Years by which we make the rise earlier", y, 260)
