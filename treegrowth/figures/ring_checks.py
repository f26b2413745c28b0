"""Rings set against tapes: the held-out check, the ring-to-tape factor, and the parts of the stand's biomass."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.figures import ring_data, style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.fitting.fit import RingFit
from treegrowth.posterior.priors import PriorValues
from treegrowth.rings.ring_results import Life
from treegrowth.rings.state_space import TAPE_FACTOR

STOCK = "Biomass (Mg/ha)"
_FATES = {
    "Cored": ("Trees that were later cored", style.RECORDS["rings"]),
    "Alive, not cored": ("Trees that survived, but were not cored", style.RECORDS["census"]),
    "Died uncored": ("Trees that later died", style.NEUTRAL),
}


def _marks(rows: pd.DataFrame, x: Floats, y: Floats, size: float) -> list[Trace]:
    held = rows.held.to_numpy()
    kinds = (
        (held, style.READING, "Inside its interval", "circle"),
        (~held, style.TROUBLE, "Outside its interval", "x"),
    )
    return [
        style.points(x[some], y[some], colour, name, size, symbol, customdata=rows.tree_id[some].tolist())
        for some, colour, name, symbol in kinds
        if some.any()
    ]


def one_tree(
    fit: RingFit, life: Life, rows: pd.DataFrame, truth: pd.DataFrame | None, before: Life | None = None
) -> Plot:
    """A tree's held-out measurements, over the intervals that the fit predicts for them."""
    tree_id, years, given = rows.tree_id.iloc[0], rows.year.to_numpy(float), fit.target.trees.readings
    given = given[given.tree_id == tree_id]
    bars = style.lines(np.repeat(years[:, None], 2, 1), rows[["q05", "q95"]].to_numpy(), style.MODEL, "90% interval")
    traces = [
        bars | {"line": bars["line"] | {"width": 14}},
        style.line(life.years, life.diameter[2], style.MODEL, "The fit's estimate", 2),
        *(
            [style.line(before.years, before.diameter[2], style.NEUTRAL, "The old estimate", 2, "dash")]
            if before
            else []
        ),
        *ring_data.true_diameter(truth, tree_id, life.years[0]),
        style.points(
            given.year.to_numpy(), given.diameter.to_numpy(), style.CORES[0], "Given to the fit", 12, "diamond"
        ),
        *_marks(rows, years, rows.measured.to_numpy(), 11),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER, 400)


def all_trees(rows: pd.DataFrame) -> Plot:
    """How far each held-out measurement lies from its prediction, by year."""
    spread = rows.year.to_numpy() + np.random.default_rng(0).uniform(-1, 1, len(rows))
    traces = _marks(rows, spread, (rows.measured - rows["median"]).to_numpy(), 8)
    y = "Measured minus predicted diameter (cm)"
    return style.figure(traces, style.YEAR, y, 380, shapes=[style.rule("y", 0)], showlegend=True)


def gains(gained: pd.DataFrame) -> Plot:
    """Each tree's gain by tape against its gain by rings, with the line on which they would agree."""
    ends = [0, 1.05 * float(gained.rings.max())]
    traces = [
        style.line(ends, ends, style.NEUTRAL, "Tape and rings agree", 2, "dash"),
        style.points(gained.rings.to_numpy(), gained.tape.to_numpy(), name="One tree", customdata=list(gained.index)),
    ]
    return style.figure(traces, "Gain in diameter by the rings (cm)", "Gain in diameter by the tape (cm)", 400)


def factor(prior_values: PriorValues, draws: Floats | None = None) -> Plot:
    """The prior of the stand's ring-to-tape factor, and its posterior if there are draws."""
    median, width = (each.value(prior_values) for each in TAPE_FACTOR.hyperparameters)
    x = median * np.exp(width * np.linspace(-3.5, 3.5, 150))
    traces = [style.area(x, TAPE_FACTOR.density(prior_values, x), style.PRIOR, "Prior", "dash")]
    if draws is not None:
        traces.append(style.histogram(draws, style.MODEL, "Posterior, from rings and censuses", 25))
    y = style.density_axis(traces) | {"title": {"text": "How probable"}}
    rule = style.rule("x", 1, "1 means no difference ")
    # On the left, away from a posterior that lies above 1.
    rule["label"]["xanchor"] = "right"
    return style.figure(traces, "The average ring-to-tape factor", y, 280, shapes=[rule], showlegend=True)


def stand(fit: RingFit, extra: list[Trace]) -> Plot:
    """One fit's biomass, with a band for the fit alone inside a band that adds the equations' error."""
    years, results = fit.target.trees.reported_years.astype(float), fit.results
    (_, low, high), (_, fit_low, fit_high) = results.biomass, results.biomass_fit_only
    traces = [
        style.band(years, low, high, style.MODEL, "90% band, with the equations' error", 0.15),
        style.band(years, fit_low, fit_high, style.MODEL, "90% band, if the equations were exact", 0.55),
        style.line(years, results.biomass[0], style.MODEL, "The fit's estimate", 1.2),
    ]
    return style.figure(traces + extra, style.YEAR, style.axis(STOCK, rangemode="tozero"), 420)


def by_fate(masses: pd.DataFrame) -> Plot:
    """The stand's biomass as layers, by what later became of the trees."""
    years, floor, traces = masses.index.to_numpy(float), np.zeros(len(masses)), []
    for fate, (name, colour) in _FATES.items():
        if fate in masses:
            traces.append(style.band(years, floor, floor := floor + masses[fate].to_numpy(), colour, name, 0.6))
    return style.figure(traces, style.YEAR, style.axis(STOCK, rangemode="tozero"), 360, showlegend=True)
