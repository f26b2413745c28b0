"""A curve that the learner moves by hand, over one tree's measurements."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace


def by_eye(years: Floats, diameters: Floats, grid: Floats, curve: Floats, extra: list[Trace]) -> Plot:
    """The learner's own curve, and its distance from each measurement."""
    ends = np.column_stack([diameters, np.interp(years, grid, curve)])
    distances = style.lines(years[:, None] + np.zeros(2), ends, style.NEUTRAL, "Distances", 0.9)
    traces = [style.line(grid, curve, style.MODEL, "Your curve", 3), distances, *extra]
    traces.append(style.points(years, diameters, name="Measurements", size=11))
    near = [max(diameters.min() - 4, 0), diameters.max() + 4]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, range=near), 360)


def far_ahead(years: Floats, diameters: Floats, grid: Floats, line: Floats, gompertz: Floats) -> Plot:
    """Two curves through the same measurements, continued far beyond them."""
    traces = [
        style.line(grid, line, style.NEUTRAL, "Straight line", dash="dash"),
        style.line(grid, gompertz, style.MODEL, "Gompertz curve", 3),
        style.points(years, diameters, name="Measurements"),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER, shapes=[style.rule("x", years[-1], " last visit")])
