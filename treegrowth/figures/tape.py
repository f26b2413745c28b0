"""The tilted tape and its errors."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models import tape
from treegrowth.models.priors import normal_log_density

BARK, WOOD = "#a9825a", "#efd9ad"
_AROUND = np.linspace(0, 2 * np.pi, 73)


def trunk(diameter: float, tilt: float) -> Plot:
    radius = diameter / 2
    x, y = radius * np.cos(_AROUND), radius * np.sin(_AROUND)
    ends = np.array([[-0.62], [0.55]]) * diameter * np.ones_like(_AROUND)
    bark = {
        "type": "surface",
        "x": np.array([x, x]) * 0.99,
        "y": np.array([y, y]) * 0.99,
        "z": ends,
        "colorscale": [[0, BARK], [1, BARK]],
        "showscale": False,
        "opacity": 0.9,
        "hoverinfo": "skip",
        "contours": {side: {"highlight": False} for side in "xyz"},
    }
    # The sawn top: a disc whose colour alternates with the distance from its centre.
    out = np.linspace(0, 0.99, 14)[:, None]
    cut = bark | {"x": out * x, "y": out * y, "z": ends[1] + 0 * out, "opacity": 1}
    cut |= {"surfacecolor": np.arange(14)[:, None] % 2 + 0 * x, "colorscale": [[0, WOOD], [1, "#d4b27c"]]}
    level = style.line(x, y, style.TRUTH, "Level tape", 4, "dash", type="scatter3d", z=0 * x)
    tilted = style.line(x, y, style.FOCUS, "Your tape", 12, type="scatter3d", z=tilt * x)
    scene = {f"{side}axis": {"visible": False} for side in "xyz"} | {
        "aspectmode": "data",
        "camera": {"eye": {"x": 0.35, "y": -1.9, "z": 1.0}},
        "uirevision": "kept",
    }
    hidden = style.axis(visible=False)
    return style.figure([bark, cut, level, tilted], hidden, hidden, 340, scene=scene, uirevision="kept")


def ellipse(diameter: float, tilt: float) -> Plot:
    a, b = tape.semi_axes(diameter, tilt)
    traces = [
        style.line(a * np.cos(_AROUND), b * np.sin(_AROUND), style.FOCUS, "Your tape, laid flat", 4),
        style.line(b * np.cos(_AROUND), b * np.sin(_AROUND), style.TRUTH, "Trunk", 2, "dash"),
    ]
    x = style.axis("Along the tilt (cm)", range=[-0.75 * diameter, 0.75 * diameter])
    return style.figure(traces, x, style.axis("Across (cm)", scaleanchor="x"), 340)


def excess_against_tilt(diameter: float, tilt: float) -> Plot:
    tilts = np.linspace(0, 1, 60)
    traces = [
        style.line(tilts, tape.excess(diameter, tilts), style.MODEL, "Exact"),
        style.line(tilts, tape.excess_bound(diameter, tilts), style.NEUTRAL, "Upper bound", dash="dash"),
        style.points([tilt], [float(tape.excess(diameter, tilt))], style.FOCUS, "Your tape", 13),
    ]
    return style.figure(traces, "Tilt: offset δ over diameter d", "Excess reading (cm)", 320)


def excess_against_size(diameter: float, tilt: float, sizes: tuple[float, float]) -> Plot:
    diameters = np.linspace(0, max(140, sizes[1]), 30)
    baseline = float(tape.excess(diameter, tilt))
    traces = [
        style.line(diameters[1:], tape.excess(diameters[1:], tilt), style.MODEL, "Multiplicative (exact)"),
        style.line(diameters, 0 * diameters + baseline, style.NEUTRAL, "Additive", dash="dash"),
        style.points([diameter], [baseline], style.FOCUS, "Your trunk", 13),
    ]
    yours = {
        "type": "rect",
        "x0": sizes[0],
        "x1": sizes[1],
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"width": 0},
    }
    shade = {
        "fillcolor": style.faded(style.NEUTRAL, 0.15),
        "label": {"text": "your trees", "textposition": "top center"},
    }
    y = style.axis("Excess reading (cm)", rangemode="tozero")
    return style.figure(traces, "True diameter (cm)", y, 320, shapes=[yours | shade])


def errors(simulated: Floats, name: str, with_normal: bool) -> Plot:
    traces = [style.histogram(simulated, style.MODEL, name, bins=50)]
    if with_normal:
        x = simulated.mean() + simulated.std() * np.linspace(-4, 4, 120)
        density = np.exp(normal_log_density(x, simulated.mean(), simulated.std()))
        traces.append(style.line(x, density, style.NEUTRAL, "Normal of the same mean and sd", dash="dash"))
    x_title = "Reading − true diameter (cm)"
    return style.figure(traces, x_title, style.density_axis(traces), 300, shapes=[style.rule("x", 0, " no error")])
