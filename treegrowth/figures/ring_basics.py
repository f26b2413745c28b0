"""Pictures that introduce rings, and the primer's one."""

import numpy as np
import pandas as pd

from treegrowth.demos.one_tree import line_posterior
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.tape import BARK, WOOD

EXAMPLE_YEARS, EXAMPLE_DIAMETERS = np.array([2000.0, 2001, 2002, 2003]), np.array([20.1, 20.2, 20.8, 21.0])


def draws_of_a_line() -> Plot:
    """An invented tree's four measurements, and lines drawn from their posterior."""
    years = np.array([1995.0, 2008])
    posterior = line_posterior(EXAMPLE_YEARS - EXAMPLE_YEARS[0], EXAMPLE_DIAMETERS, {})
    traces = [
        style.lines(years, posterior.lines(years - EXAMPLE_YEARS[0], 15), style.MODEL, "Draws", 0.5),
        style.points(EXAMPLE_YEARS, EXAMPLE_DIAMETERS, name="Measurements", size=11),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER, 280)


def a_core(widths: pd.Series) -> Plot:
    """One core to scale along its length, from its ring widths in mm by year."""
    ends = widths.cumsum()
    length, edges = float(ends.iloc[-1]), ends.to_numpy()[:, None] + np.zeros(2)
    wood = style.band(np.array([0, length]), np.zeros(2), np.ones(2), WOOD, opacity=1)
    bark = style.band(length * np.array([1, 1.03]), np.zeros(2), np.ones(2), BARK, opacity=1)
    lines = style.lines(edges, np.tile([0.0, 1.0], (len(ends), 1)), style.CORES[2], opacity=0.9)
    dated = ends[ends.index % (20 if len(ends) > 60 else 10 if len(ends) > 15 else 2) == 0]
    notes = [{"x": float(at), "y": 1, "text": str(year), "ax": 0, "ay": -22} for year, at in dated.items()]
    notes += [
        {"x": at, "y": 0, "text": words, "showarrow": False, "xanchor": side, "yanchor": "top"}
        for at, words, side in ((0, "← Toward the centre", "left"), (1.03 * length, "Bark", "right"))
    ]
    x = style.axis("Distance along the core (mm)", range=[-0.03 * length, 1.06 * length])
    y = style.axis(visible=False, range=[-0.9, 2.2])
    return style.figure([wood, bark, lines], x, y, 190, annotations=notes, margin={"l": 10, "r": 10, "t": 5, "b": 10})


def cross_dating(widths: pd.DataFrame, narrow_year: int) -> Plot:
    """The rings of a few trees (years by trees), with a year that was narrow in all of them."""
    traces = [
        style.line(widths.index.to_numpy(), own.to_numpy(), colour, f"Tree {style.text(str(tree_id))}", 2, dash)
        for (tree_id, own), colour, dash in zip(widths.items(), style.CHAINS, style.DASHES, strict=False)
    ]
    y = style.axis("Ring width (mm)", rangemode="tozero")
    return style.figure(traces, style.YEAR, y, 300, shapes=[style.rule("x", narrow_year, f" {narrow_year}")])
