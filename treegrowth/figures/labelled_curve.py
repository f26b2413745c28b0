"""The Gompertz curve, with its four parameters marked on it."""

from typing import Any, NamedTuple

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models.curves import offset_gompertz


class Shape(NamedTuple):
    """The four parameters of a curve, in the order in which the lesson introduces them."""

    d0: float
    delta_d: float
    beta: float
    delta_t_half: float


EXAMPLE = Shape(d0=20, delta_d=25, beta=0.6, delta_t_half=15)
_YEARS = np.linspace(-52, 82, 135)
"""Counted from the reference year."""
_LARGEST = 60


def _label(words: str, x: float, y: float, **placing: Any) -> dict[str, Any]:
    return {"text": words, "x": x, "y": y, "showarrow": False, "font": {"size": 14}, **placing}


def _arrow(start: tuple[float, float], end: tuple[float, float]) -> dict[str, Any]:
    tail = {"ax": start[0], "ay": start[1], "axref": "x", "ayref": "y"}
    return {"text": "", "x": end[0], "y": end[1], "arrowhead": 2, "arrowwidth": 2, "arrowcolor": style.NEUTRAL, **tail}


def labelled_gompertz(reference_year: int, shape: Shape = EXAMPLE, parameters: int = 4, height: int = 340) -> Plot:
    """One curve with its parameters marked. With fewer than four, it is built up only as far as those."""
    d0, delta_d, beta, delta_t_half = shape
    years = reference_year + _YEARS
    left, right = float(years[3]), float(years[-4])
    middle, half_year = d0 + delta_d / 2, reference_year + delta_t_half
    curve = offset_gompertz(_YEARS, d0, delta_d if parameters > 1 else 1e-9, beta, delta_t_half)
    traces = [style.noted(style.line(years, curve, style.MODEL, width=4), series="Curve")]
    notes = [_arrow((left, 0), (left, d0)), _label(f"<b>d₀</b> = {d0:g} cm", left, d0 / 2, xanchor="left", xshift=5)]
    shapes = []
    if parameters > 1:
        shapes += [style.rule("y", d0), style.rule("y", d0 + delta_d)]
        notes.append(_arrow((right, d0), (right, d0 + delta_d)))
        notes.append(_label(f"<b>δd</b> = {delta_d:g} cm", right, middle, xanchor="right", xshift=-5))
    if parameters > 2:
        reach = min(0.75 * delta_d / beta, 35) * np.array([-1, 1])
        slope = style.line(half_year + reach, middle + beta * reach, style.FOCUS, width=2.5)
        half_way = style.points([half_year], [middle], style.MODEL, size=14, symbol="diamond")
        traces += [style.noted(slope, series="Slope half-way up"), style.noted(half_way, series="Half-way up")]
        rate = f"<b>β</b> = {beta:g} cm/year"
        notes.append(_label(rate, half_year, middle, xanchor="right", yanchor="bottom", xshift=-8, yshift=2))
    if parameters > 3:
        shapes.append(style.rule("x", reference_year) | {"yref": "y", "y1": 8})
        shapes.append(style.rule("x", half_year) | {"yref": "y", "y1": middle})
        notes.append(_arrow((reference_year, 4), (half_year, 4)))
        later = f"<b>Δτ</b> = {delta_t_half:+z.0f} years".replace("-", "−")
        notes.append(_label(later, max(reference_year, half_year), 4, xanchor="left", xshift=5))
    x = style.axis(style.YEAR, range=[float(years[0]), float(years[-1])], tick0=reference_year, dtick=25)
    y = style.axis(style.DIAMETER, range=[0, _LARGEST], showgrid=False)
    margin = {"l": 10, "r": 10, "t": 10, "b": 10}
    return style.figure(traces, x, y, height, annotations=notes, shapes=shapes, margin=margin)
