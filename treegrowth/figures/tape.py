"""The tilted tape and its errors."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.demos.wrong_curve import WrongCurve
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models import tape
from treegrowth.posterior.priors import distribution

ERROR = "Measurement error (cm)"
BARK, WOOD = "#a9825a", "#efd9ad"
_LOOKING_DOWN = np.radians(20)
_AROUND = np.linspace(0, 2 * np.pi, 73)


def _seen(radius: float, around: Floats, height: Floats | float) -> tuple[Floats, Floats]:
    """Points on a trunk, as seen from a little above. Angles from 0 to π are on its far side."""
    return radius * np.cos(around), np.cos(_LOOKING_DOWN) * height + np.sin(_LOOKING_DOWN) * radius * np.sin(around)


def trunk(diameter: float, tilt: float, turned: float) -> Plot:
    """Projected by hand: WebGL takes seconds to start on a weak machine, and cannot follow a slider there."""
    radius, top, bottom = diameter / 2, 0.6 * diameter, -0.62 * diameter
    far, near = _AROUND[:37], _AROUND[36:]

    def filled(outline: Floats, colour: str) -> style.Trace:
        return style.line(outline[0], outline[1], colour, width=0, fill="toself", fillcolor=colour)

    def side(around: Floats, colour: str) -> style.Trace:
        return filled(np.hstack([_seen(radius, around, bottom), _seen(radius, around[::-1], top)]), colour)

    def loop(around: Floats, slope: float) -> tuple[Floats, Floats]:
        return _seen(radius, around, slope * radius * np.cos(around - np.radians(turned)))

    growth_rings = np.array([_seen(share * radius, _AROUND, top) for share in np.linspace(0.1, 0.9, 7)])
    traces = [
        side(near, BARK),
        *(side(near[start:], style.faded("#3c2814", 0.13)) for start in (20, 25, 30)),
        filled(np.array(_seen(radius, _AROUND, top)), WOOD),
        style.lines(growth_rings[:, 0], growth_rings[:, 1], BARK, opacity=0.7),
        style.line(*loop(far, tilt), style.faded(style.FOCUS, 0.6), width=3, dash="dot"),
        style.line(*loop(near, tilt), style.FOCUS, "Tilted tape", 6),
        style.line(*loop(near, 0), style.TRUTH, "Level tape", 3, "dash"),
    ]
    y = style.axis(visible=False, scaleanchor="x", range=[-0.82 * diameter, 0.8 * diameter])
    return style.figure(traces, style.axis(visible=False), y, 340)


def ellipse(diameter: float, tilt: float) -> Plot:
    """The tilted tape laid flat, around the trunk's true outline."""
    a, b = tape.semi_axes(diameter, tilt)
    traces = [
        style.line(a * np.cos(_AROUND), b * np.sin(_AROUND), style.FOCUS, "Tilted tape", 4),
        style.line(b * np.cos(_AROUND), b * np.sin(_AROUND), style.TRUTH, "Level tape", 2, "dash"),
    ]
    x = style.axis("Length (cm)", range=[-0.75 * diameter, 0.75 * diameter])
    return style.figure(traces, x, style.axis("Width (cm)", scaleanchor="x"), 340)


def excess_against_tilt(diameter: float, marked: tuple[float, ...]) -> Plot:
    """How much too high the tape reads when one side is lower by each amount, with some amounts (cm) labelled."""
    lower = np.linspace(0, 0.3 * diameter, 61)
    at_marks = tape.excess(diameter, np.array(marked) / diameter)
    labels: style.Trace = {
        "mode": "markers+text",
        "text": [f"{each:.2f} cm" for each in at_marks],
        "textposition": "top left",
    }
    traces = [
        style.noted(style.line(lower, tape.excess(diameter, lower / diameter), style.MODEL), series="Error"),
        style.noted(style.points(marked, at_marks, style.FOCUS, size=12, **labels), series="Examples"),
    ]
    return style.figure(traces, "Tilt: how much lower one side is (cm)", ERROR, 300)


def excess_against_size(diameter: float, tilt: float, sizes: tuple[float, float]) -> Plot:
    """How much too high the tape reads on trunks of each size, at one tilt."""
    diameters = np.linspace(0, max(140, sizes[1]), 30)
    baseline = float(tape.excess(diameter, tilt))
    traces = [
        style.line(diameters[1:], tape.excess(diameters[1:], tilt), style.MODEL, "Multiplicative error"),
        style.line(diameters, np.full_like(diameters, baseline), style.NEUTRAL, "Additive error", dash="dash"),
        style.points([diameter], [baseline], style.FOCUS, f"The {diameter:g} cm trunk", 13),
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
        "label": {"text": "our trees", "textposition": "top center"},
    }
    y = style.axis(ERROR, rangemode="tozero")
    return style.figure(traces, "True diameter (cm)", y, 320, shapes=[yours | shade])


def errors(simulated: Floats, marks_sigma: bool = False) -> Plot:
    """Simulated errors, and the normal distribution around zero by which a model would describe them."""
    sigma = float(np.sqrt(np.mean(simulated**2)))
    x = sigma * np.linspace(-4, 4, 121)
    traces = [
        style.histogram(simulated, style.NEUTRAL, "Simulated errors", bins=40),
        style.line(
            x, distribution("norm", 0, sigma).pdf(x), style.MODEL, f"Normal distribution, σ = {sigma:.2f} cm", 3
        ),
    ]
    rules = {-sigma: " −σ", sigma: " +σ"} if marks_sigma else {0.0: " no error"}
    y = style.density_axis(traces) | {"title": {"text": "How common"}}
    return style.figure(traces, ERROR, y, 300, shapes=[style.rule("x", at, label) for at, label in rules.items()])


def line_on_a_bend(tree: WrongCurve) -> Plot:
    """Careful measurements of bending growth, with their distances from a straight line."""
    years = tree.years[tree.visits]
    ends = np.column_stack([tree.measured, tree.line[tree.visits], np.full(len(years), np.nan)])
    traces = [
        style.line(tree.years, tree.truth, style.TRUTH, "True growth", 2, "dash"),
        style.line(tree.years, tree.line, style.MODEL, "Straight line"),
        style.line(np.repeat(years, 3), ends.ravel(), style.NEUTRAL, "Distance from the line", 3),
        style.points(years, tree.measured, name="Measurements", size=9),
    ]
    return style.figure(traces, style.YEAR, style.DIAMETER, 300)
