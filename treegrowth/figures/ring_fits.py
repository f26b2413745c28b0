"""What the state-space fits say, alone and overlaid."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Ints
from treegrowth.data.site import Site
from treegrowth.data.species import species_name
from treegrowth.figures import ring_data, style
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.fitting.fit import RingFit
from treegrowth.memo import memo
from treegrowth.rings import biomass, ring_facts, ring_results
from treegrowth.rings.ring_results import Life
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import RING_MODELS
from treegrowth.words import count

INCREMENT = "Increment (mm a year)"
_DASHES = dict(zip(RING_MODELS, ("dash", "dot", "solid"), strict=True))


def _span(years: Ints) -> dict[str, object]:
    return style.axis(style.YEAR, range=[years[0] - 1, years[-1] + 3])


def _ring_marks(site: Site, tree_id: str, years: Ints, held_out: bool) -> list[Trace]:
    widths = ring_facts.cores(site, tree_id).reindex(years).stack().dropna()
    colour, name = (style.FOCUS, "Rings that the fit did not see") if held_out else (style.CORES[0], "Measured rings")
    when = widths.index.get_level_values(0).to_numpy()
    return [style.points(when, widths.to_numpy(), colour, name, 5, outline=None)] if len(widths) else []


def _estimate(years: Ints, levels: Floats) -> list[Trace]:
    x = years.astype(float)
    return [
        style.band(x, levels[0], levels[-1], style.MODEL, "90% band", 0.25),
        style.line(x, levels[2], style.MODEL, "The fit's estimate", 2),
    ]


def increments(target: RingTarget, tree_id: str, life: Life) -> Plot:
    """One tree's fitted yearly increments, with its ring widths."""
    marks = _ring_marks(target.trees.site, tree_id, life.years, not target.model.with_rings)
    traces = [*_estimate(life.years, life.increment), *marks]
    return style.figure(traces, _span(life.years), style.axis(INCREMENT, rangemode="tozero"), 380)


def diameters(target: RingTarget, tree_id: str, life: Life, truth: pd.DataFrame | None) -> Plot:
    """One tree's fitted diameters, with its readings."""
    traces = [
        *_estimate(life.years, life.diameter),
        *ring_data.true_diameter(truth, tree_id, life.years[0]),
        *ring_data.reading_marks(target.trees.site, tree_id, held_out=not target.model.with_census),
    ]
    return style.figure(traces, _span(life.years), style.DIAMETER, 380)


def _overlay(name: str, years: Ints, middle: Floats, low: Floats, high: Floats) -> list[Trace]:
    colour, x = style.RECORDS[name], years.astype(float)
    return [
        style.noted(style.band(x, low, high, colour, opacity=0.22), series=f"{RING_MODELS[name].title}, 90% band"),
        style.line(x, middle, colour, RING_MODELS[name].title, 2.2, _DASHES[name]),
    ]


def lives_overlaid(lives: dict[str, Life], quantity: str, title: str, extra: list[Trace]) -> Plot:
    """One tree's increments or diameters under each model, with 90% bands."""
    traces = [
        trace
        for name, life in lives.items()
        for trace in _overlay(name, life.years, *getattr(life, quantity)[[2, 0, 4]])
    ]
    years = np.unique(np.concatenate([life.years for life in lives.values()]))
    return style.figure(traces + extra, _span(years), title, 400, showlegend=True)


def increments_apart(lives: dict[str, Life]) -> dict[str, Plot]:
    """A plot of one tree's increments for each model, all on the same axes."""
    top = 1.05 * max(float(life.increment.max()) for life in lives.values())
    years, y = np.unique(np.concatenate([life.years for life in lives.values()])), style.axis(INCREMENT, range=[0, top])
    return {
        name: style.figure(
            _overlay(name, life.years, *life.increment[[2, 0, 4]]), _span(years), y, 380, showlegend=True
        )
        for name, life in lives.items()
    }


@memo
def chronologies(fit: RingFit, species: list[str], columns: int) -> Plot:
    """A panel for each species, with the effect of each year on its growth."""
    records = fit.target.trees
    years = records.reported_years.astype(float)
    low, middle, high = ring_results.chronologies(fit.target, fit.estimates)
    rows = [records.species_codes.index(code) for code in species]
    panels = [
        Panel(
            code,
            None,
            [
                style.band(years, low[row], high[row], style.MODEL, "90% band", 0.25),
                style.line(years[[0, -1]], [1, 1], style.NEUTRAL, "An average year", 1, "dot"),
                style.line(years, middle[row], style.MODEL, "The fit's estimate", 1.8),
            ],
            (0, 1.05 * float(high[row].max())),
            f"{species_name(code)} ({count(records.species.count(code), 'tree')})",
        )
        for code, row in zip(species, rows, strict=True)
    ]
    height = 260 if len(panels) == 1 else 150
    return tree_grid(panels, "Growth (1 is an average year)", (years[0], years[-1]), Marks(columns), height)


@memo
def tree_effects(fit: RingFit) -> Plot:
    """Every tree's typical ring width and its 90% interval, from the slowest tree to the fastest."""
    records, span = fit.target.trees, fit.target.spans["tree_effect"]
    low, middle, high = np.exp(fit.estimates.interval(span))
    rank, cored = np.argsort(np.argsort(middle)) + 1, np.isin(np.arange(len(records)), records.rings.tree)
    traces = [
        style.intervals(
            rank[rows], low[rows], middle[rows], high[rows], style.RECORDS[kind], name, size=5, symbol=symbol
        )
        | {"customdata": np.array(records.ids)[rows].tolist(), "hovertemplate": "%{y:.2f} mm<extra></extra>"}
        for rows, kind, name, symbol in (
            (~cored, "census", "Without rings", "diamond"),
            (cored, "rings", "With rings", "circle"),
        )
        if rows.any()
    ]
    y = style.axis("Typical increment (mm a year)", type="log", tickvals=[0.03, 0.1, 0.3, 1, 3])
    return style.figure(traces, "Trees, from the slowest to the fastest", y, 380, showlegend=True)


def stands_overlaid(
    results: dict[str, RingFit], quantity: str, title: str, factor: float = 1, extra: list[Trace] | None = None
) -> Plot:
    """The stand's biomass, or a part of its yearly change, under each model."""
    traces = [
        trace
        for name, fit in results.items()
        for trace in _overlay(name, fit.target.trees.reported_years, *(factor * getattr(fit.results, quantity)))
    ]
    censused = [fit.target.trees for fit in results.values() if fit.target.model.with_census]
    shapes = [style.rule("x", biomass.first_complete_year(records), " first census") for records in censused[:1]]
    y = style.axis(title, rangemode="normal" if quantity == "biomass" else "tozero")
    return style.figure(traces + (extra or []), style.YEAR, y, 420, shapes=shapes, showlegend=True)


def species_overlaid(results: dict[str, RingFit], species: list[str], title: str, factor: float, columns: int) -> Plot:
    """A panel for each species, with its biomass under each model."""
    panels = []
    for code in species:
        traces, top = [], 0.0
        for name, fit in results.items():
            records = fit.target.trees
            if code in records.species_codes:
                levels = factor * fit.results.species_biomass[records.species_codes.index(code)]
                traces += _overlay(name, records.reported_years, *levels)
                top = max(top, float(levels.max()))
        panels.append(Panel(code, None, traces, (0, 1.05 * top), species_name(code)))
    years = next(iter(results.values())).target.trees.reported_years
    return tree_grid(panels, title, (years[0], years[-1]), Marks(columns), 150)
