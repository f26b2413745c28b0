"""Forecasts of one tree and of the stand, and their test against a hidden census."""

import numpy as np

from treegrowth.figures import fits, style
from treegrowth.figures.plot import Plot
from treegrowth.growth.forecast import Forecast, Score
from treegrowth.memo import memo

MOST_MARKS = 1500


@memo
def one_tree(forecast: Forecast, position: int) -> Plot:
    """A tree's readings and its forecast. `position` is among the forecast's trees."""
    trees, years = forecast.posterior.target.trees, forecast.years[:, 0]
    bands = {name: band[:, position] for name, band in forecast.bands.items()}
    traces = [
        style.band(years, bands["q05"], bands["q95"], style.MODEL, "90% band"),
        style.line(years, bands["mean"], style.MODEL, "Forecast"),
        fits.readings(trees, int(forecast.which[position])),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER, 340, shapes=[style.rule("x", years[0], " Last census")])


@memo
def stand(forecast: Forecast) -> Plot:
    """The living trees' basal area."""
    table = forecast.stand("basal_area_m2")
    years = table.index.to_numpy()
    traces = [
        style.band(years, table.q05.to_numpy(), table.q95.to_numpy(), style.MODEL, "90% band"),
        style.line(years, table["mean"].to_numpy(), style.MODEL, "Forecast"),
    ]
    return style.figure(traces, style.YEAR, "Basal area of these trees (m²)", 320)


@memo
def against_measured(score: Score) -> Plot:
    """Each tree's measured gain against its forecast gain."""
    table = score.trees.iloc[:: len(score.trees) // MOST_MARKS + 1]
    expected, measured = (table["mean"] - table["last"]).to_numpy(), (table.measured - table["last"]).to_numpy()
    held, ends = table.held.to_numpy(), np.array([0, expected.max()])
    traces = [
        style.line(ends, ends, style.MODEL, "A perfect forecast", 2, "dash"),
        style.points(
            expected[held], measured[held], style.faded(style.NEUTRAL, 0.7), "Inside its band", 6, outline=None
        ),
        style.points(expected[~held], measured[~held], style.TROUBLE, "Outside its band", 7, "x", None),
    ]
    return style.figure(traces, "Forecast gain in diameter (cm)", "Measured gain in diameter (cm)", 400)
