"""Raw records, as the crews wrote them down."""

from collections.abc import Callable, Iterable
from typing import TypeAlias

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data.stand import Stand
from treegrowth.figures import style
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.memo import memo

VIGOR_MARKS = {
    "good": ("#3d8b37", "circle"),
    "fair": ("#c2c43a", "square"),
    "poor": ("#8c5a2b", "triangle-down"),
    "unknown": (style.NEUTRAL, "diamond"),
}


Truth: TypeAlias = Callable[[str, Floats], Floats] | None
"""A simulated tree's true diameters, from its id and some years. None if there is no truth to show."""


def true_curve(truth: Truth, tree_id: str, years: Floats) -> list[Trace]:
    """A simulated tree's true curve, or nothing if there is no truth to show."""
    return [style.line(years, truth(tree_id, years), style.TRUTH, "True curve", 2, "dash")] if truth else []


def _span(stand: Stand) -> tuple[float, float]:
    return stand.visits.year.min() - 3, stand.visits.year.max() + 3


def _record(stand: Stand, tree_id: str, size: float, truth: Truth) -> list[Trace]:
    record = stand.record(tree_id)
    year, diameter, vigor = (record[column].to_numpy() for column in ("year", "diameter", "vigor"))
    read = ~np.isnan(diameter)
    traces = [style.line(year[read], diameter[read], style.faded(style.NEUTRAL, 0.6), width=1.2)]
    traces += true_curve(truth, tree_id, np.linspace(year[0], year[-1], 20))
    for rank, (name, (colour, symbol)) in enumerate(VIGOR_MARKS.items()):
        if (rows := read & (vigor == name)).any():
            label = f"{name.capitalize()} vigor" if name != "unknown" else "Vigor not given"
            traces.append(style.points(year[rows], diameter[rows], colour, label, size, symbol, legendrank=rank))
    if (dead := vigor == "dead").any():
        last = diameter[read][-1:] if read.any() else np.zeros(1)
        found = "Found dead in %{x}<extra></extra>"
        traces.append(
            style.points(year[dead][:1], last, style.READING, "Found dead", size + 3, "x", hovertemplate=found)
        )
    return traces


def _y_ranges(stand: Stand, tree_ids: Iterable[str]) -> list[tuple[float, float] | None]:
    """Equally tall for all the trees, so that slopes compare; and at least 6 cm, so that a flat record looks flat."""
    records = [stand.record(tree_id).diameter.dropna().to_numpy() for tree_id in tree_ids]
    half = max([3, *(0.62 * np.ptp(record) for record in records if len(record))])
    lows = [max((record.max() + record.min()) / 2 - half, 0) if len(record) else None for record in records]
    return [None if low is None else (low, low + 2 * half) for low in lows]


@memo
def record_grid(stand: Stand, numbers: dict[str, int | None], marks: Marks, truth: Truth) -> Plot:
    """A panel for each tree, all on one scale, with its measurements marked by vigor."""
    panels = [
        Panel(tree_id, number, _record(stand, tree_id, 7, truth), y_range)
        for (tree_id, number), y_range in zip(numbers.items(), _y_ranges(stand, numbers), strict=True)
    ]
    return tree_grid(panels, style.DIAMETER, _span(stand), marks)


@memo
def one_record(stand: Stand, tree_id: str, truth: Truth) -> Plot:
    """One tree's measurements, marked by vigor."""
    y = style.axis(style.DIAMETER, range=_y_ranges(stand, [tree_id])[0])
    return style.figure(_record(stand, tree_id, 12, truth), style.axis(style.YEAR, range=_span(stand)), y)


def _first_records(stand: Stand, count: int, as_gain: bool, title: str) -> Plot:
    visits = stand.visits[stand.visits.tree_id.isin(stand.tree_ids[:count])].dropna(subset="diameter")
    start = visits.groupby("tree_id").diameter.transform("first") if as_gain else 0
    size = (visits.diameter - start).to_numpy()
    year = visits.year.to_numpy(float)
    breaks = np.flatnonzero(visits.tree_id.to_numpy()[1:] != visits.tree_id.to_numpy()[:-1]) + 1
    joined = np.insert(year, breaks, np.nan), np.insert(size, breaks, np.nan)
    traces = [
        style.line(*joined, style.faded(style.NEUTRAL, 0.6), width=1.2),
        style.noted(style.points(year, size, size=5, customdata=list(visits.tree_id)), series="Measurements"),
    ]
    whole_years = {"dtick": 1} if np.ptp(year) < 8 else {}
    return style.figure(traces, style.axis(style.YEAR, **whole_years), title, height=340)


@memo
def all_records(stand: Stand, count: int) -> Plot:
    """The growth of the first `count` trees since their first visits."""
    return _first_records(stand, count, True, "Diameter gained so far (cm)")


def diameters_over_time(stand: Stand, count: int) -> Plot:
    """The diameters of the first `count` trees at every visit."""
    return _first_records(stand, count, False, style.DIAMETER)


FATES = {
    "": ("Kept", style.READING, "circle"),
    "dead": ("Dead or missing (rule 1)", style.NEUTRAL, "x"),
    "unmeasured": ("No diameter (rule 2)", style.NEUTRAL, "square"),
    "short": ("Too few measurements (rule 3)", "#8465d4", "diamond"),
    "dropped": ("Dropped by you", style.TROUBLE, "triangle-up"),
}


def fates(visits: pd.DataFrame, labels: dict[str, str]) -> Plot:
    """One row a tree and one mark a visit, showing which rule removed it."""
    rows = {tree_id: row for row, tree_id in enumerate(labels)}
    visits = visits[visits.tree_id.isin(rows)]
    traces = []
    for rule, (name, colour, symbol) in FATES.items():
        if len(chosen := visits[visits.removed_by == rule]):
            ids = list(chosen.tree_id)
            hover: Trace = {"customdata": ids, "hovertemplate": f"%{{x}}: {name.lower()}<extra></extra>"}
            traces.append(
                style.points(chosen.year.to_numpy(), [rows[i] for i in ids], colour, name, 11, symbol, **hover)
            )
    y = style.axis(
        tickvals=list(rows.values()), ticktext=[style.text(v) for v in labels.values()], range=[len(rows), -1]
    )
    return style.figure(traces, style.YEAR, y, height=110 + 21 * len(rows))
