"""Example curves that show why a sudden jump is hard to sample, and what a time scale is."""

from typing import Any

import numpy as np

from treegrowth.checks.jumps import SHARE_AFTER_A_TIME_SCALE, moved_by_a_year
from treegrowth.data.trees import Trees
from treegrowth.figures import style
from treegrowth.figures.fits import readings
from treegrowth.figures.plot import Plot
from treegrowth.models import curves


def _label(words: str, x: float, y: float, **placing: Any) -> dict[str, Any]:
    return {"text": words, "x": float(x), "y": float(y), "showarrow": False, "font": {"size": 14}, **placing}


def two_dates(trees: Trees, tree: int, time_scale: float) -> Plot:
    """One curve at two dates a year apart, on either side of a tree's first measurement."""
    year, diameter = float(trees.first_year[tree]), float(trees.diameter[trees.first[tree]])
    years = year + np.linspace(-4, 4, 161)
    earlier, later = moved_by_a_year(trees, tree, time_scale, years)
    traces = [
        style.line(years, later, style.MODEL, "A curve"),
        style.line(years, earlier, style.NEUTRAL, "One year earlier", dash="dash"),
        readings(trees, tree, 12),
    ]
    x = style.axis(style.YEAR, range=[years[0], years[-1]], dtick=2, tick0=round(year))
    y = style.axis(style.DIAMETER, range=[diameter - 0.3, diameter + 1.2])
    return style.figure(traces, x, y, 280, shapes=[style.rule("x", year)])


def labelled_time_scale(time_scale: float) -> Plot:
    """A Gompertz curve with an arrow for its time scale, which starts when half of the rise is complete."""
    years, end = time_scale * np.linspace(-2.5, 4, 131), 100 * SHARE_AFTER_A_TIME_SCALE
    grown = curves.gompertz(years, 100, curves.gompertz_slope(100, 1 / time_scale), 0)
    traces = [
        style.noted(style.line(years, grown, style.MODEL, width=4), series="Curve"),
        style.noted(style.points([0, time_scale], [50, end], style.MODEL, size=14, symbol="diamond"), series="Marks"),
    ]
    tail = {"ax": 0, "ay": 25, "axref": "x", "ayref": "y"}
    notes = [
        _label("Half of the rise", 0, 50, xanchor="right", xshift=-12, yshift=6),
        _label("About three quarters", time_scale, end, xanchor="right", xshift=-12, yshift=8),
        {"text": "", "x": time_scale, "y": 25, "arrowhead": 2, "arrowwidth": 2, "arrowcolor": style.NEUTRAL, **tail},
        _label(f"<b>Time scale</b> = {time_scale:g} years", time_scale, 25, xanchor="left", xshift=6),
    ]
    shapes = [style.rule("x", at) | {"yref": "y", "y1": height} for at, height in ((0, 50), (time_scale, end))]
    y = style.axis("Rise completed (%)", range=[0, 104], dtick=25, showgrid=False)
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    x = "Years after the middle of the rise"
    return style.figure(traces, x, y, 250, annotations=notes, shapes=shapes, margin=margin)
