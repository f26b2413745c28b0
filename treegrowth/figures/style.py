"""The palette, and the few marks that every figure is made of."""

import html
from typing import Any, TypeAlias

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures.plot import NOTES, Plot

Trace: TypeAlias = dict[str, Any]

# One colour, one meaning. The hues are Okabe and Ito's, which colour-blind readers can tell apart.
READING = "#22272e"
MODEL = "#2b8fd0"
PRIOR = "#cc79a7"
TROUBLE = "#e2590b"
TRUTH = "#00a37a"
FOCUS = "#e6a700"
NEUTRAL = "#8b929b"
CORES = ("#a9825a", "#d1a15f", "#7d5a3c", "#c47f62")
RECORDS = {"rings": "#b0793a", "census": "#8465d4", "rings-census": MODEL}
CHAINS = ("#2b8fd0", "#a070e0", "#2ab5b0", "#7a828c")
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")

YEAR, DIAMETER = "Year", "Diameter (cm)"


def text(users_text: str) -> str:
    """Plotly reads a little HTML; this keeps tree ids and notes as they were written."""
    return html.escape(users_text, quote=False)


def faded(colour: str, opacity: float) -> str:
    """A colour given as #rrggbb, made partly transparent."""
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def noted(trace: Trace, **notes: Any) -> Trace:
    """Tells the saved table what the legend and the axes do not: the trace's `series`, or what its `x` or `y` is."""
    return trace | {NOTES: trace.get(NOTES, {}) | notes}


def _trace(x: Any, y: Any, name: str | None, **rest: Any) -> Trace:
    return {"type": "scatter", "x": x, "y": y, "name": name or "", "showlegend": name is not None, **rest}


def line(
    x: Any, y: Any, colour: str, name: str | None = None, width: float = 2.5, dash: str = "solid", **rest: Any
) -> Trace:
    """A line, which is in the legend only if it has a name."""
    style = {"color": colour, "width": width, "dash": dash}
    return _trace(x, y, name, **{"mode": "lines", "line": style, "hoverinfo": "skip", **rest})


def lines(
    x: Floats, curves: Floats, colour: str, name: str | None = None, opacity: float = 0.35, dash: str = "solid"
) -> Trace:
    """Many curves as a single trace, with gaps between them."""
    gap = np.full((len(curves), 1), np.nan)
    xs = np.hstack([np.broadcast_to(x, curves.shape), gap]).ravel()
    return noted(
        line(xs, np.hstack([curves, gap]).ravel(), faded(colour, opacity), name, 1.2, dash), curves=len(curves)
    )


def band(x: Floats, low: Floats, high: Floats, colour: str, name: str | None = None, opacity: float = 0.2) -> Trace:
    """The shaded region between a lower and an upper curve."""
    outline = np.concatenate([x, x[::-1]]), np.concatenate([low, high[::-1]])
    return noted(line(*outline, colour, name, width=0, fill="toself", fillcolor=faded(colour, opacity)), band=True)


def area(x: Floats, y: Floats, colour: str, name: str | None = None, dash: str = "solid") -> Trace:
    """A curve that is shaded down to zero."""
    return line(x, y, colour, name, dash=dash, fill="tozeroy", fillcolor=faded(colour, 0.2))


def points(
    x: Any,
    y: Any,
    colour: Any = READING,
    name: str | None = None,
    size: float = 8,
    symbol: Any = "circle",
    outline: str | None = "white",
    **rest: Any,
) -> Trace:
    """The white outline keeps dark marks visible on a dark page."""
    marker = {
        "color": colour,
        "size": size,
        "symbol": symbol,
        "line": {"color": outline, "width": 1 if outline else 0},
    }
    steady = {
        "unselected": {"marker": {"opacity": 1}},
        "hovertemplate": "%{x:.4~g}, %{y:.3~g}<extra></extra>",
    }
    return _trace(x, y, name, **{"mode": "markers", "marker": marker, **steady, **rest})


def intervals(
    x: Any, low: Floats, middle: Floats, high: Floats, colour: str, name: str | None = None, **rest: Any
) -> Trace:
    """Points with a vertical bar from `low` to `high`."""
    bars = {"type": "data", "array": high - middle, "arrayminus": middle - low, "width": 0, "color": colour}
    bars["thickness"] = 2 if len(middle) < 40 else 1
    return points(x, middle, colour, name, outline=None, error_y=bars, **rest)


def histogram(values: Floats, colour: str, name: str | None = None, bins: int = 40) -> Trace:
    """A density, binned here so that the draws themselves need not be sent."""
    density, edges = np.histogram(values, bins, range=tuple(np.quantile(values, [0.0005, 0.9995])), density=True)
    return area(np.repeat(edges, 2), np.concatenate([[0], np.repeat(density, 2), [0]]), colour, name)


def rule(axis: str, at: float, label: str = "", colour: str = NEUTRAL) -> dict[str, Any]:
    """A dotted line right across the plot, at a value of the "x" or the "y" axis."""
    other = "y" if axis == "x" else "x"
    return {
        "type": "line",
        f"{axis}0": at,
        f"{axis}1": at,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": colour, "dash": "dot", "width": 1.5},
        "label": {"text": label, "textposition": "end", "textangle": 0, "font": {"color": colour, "size": 12}}
        | ({"xanchor": "left", "yanchor": "top"} if axis == "x" else {"xanchor": "right", "yanchor": "bottom"}),
    }


def axis(title: str = "", **rest: Any) -> dict[str, Any]:
    """An axis that cannot be zoomed or dragged."""
    return {"title": {"text": title}, "zeroline": False, "fixedrange": True, "automargin": True, **rest}


def tree_axis(trees: int) -> dict[str, Any]:
    """An axis of tree numbers, with every number shown if there are few."""
    return axis("Tree", dtick=1) if trees <= 30 else axis("Tree")


def density_axis(traces: list[Trace]) -> dict[str, Any]:
    """With room above the highest peak for a label."""
    peak = max(float(np.max(trace["y"])) for trace in traces)
    return axis("Probability density", showticklabels=False, showgrid=False, range=[0, 1.18 * peak])


def figure(
    traces: list[Trace], x: str | dict[str, Any], y: str | dict[str, Any], height: int = 360, **layout: Any
) -> Plot:
    """Traces on two axes, each given as a title or as an `axis`, with the legend above."""
    base = {
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 36, "b": 10},
        "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "traceorder": "normal"},
        "xaxis": axis(x) if isinstance(x, str) else x,
        "yaxis": axis(y) if isinstance(y, str) else y,
        "hovermode": "closest",
    }
    return Plot(traces, base | layout)
