"""A ball that crosses a valley in steps, seen from the side."""

from typing import Any

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot

STEP, PUSH, STEPS, EDGE, TOP = 0.5, 1.0, 3, 2.0, 4.0


def from_the_side(width: float) -> Plot:
    """Leapfrog steps in a normal posterior with this standard deviation. They are unstable below half a step."""
    places, speed = [0.0], PUSH
    while len(places) <= STEPS and abs(places[-1]) < EDGE:
        places.append(places[-1] + STEP * speed)
        speed -= STEP * places[-1] / width**2
    path, ground = np.array(places), np.linspace(-EDGE, EDGE, 401)
    # A step that leaves the map is drawn as far as the picture's edge.
    height, has_failed = np.minimum(0.5 * (path / width) ** 2, 0.93 * TOP), abs(path[-1]) >= EDGE
    labels = ["Start", *map(str, range(1, len(path)))]
    words: dict[str, Any] = {
        "mode": "lines+markers+text",
        "text": labels,
        "textposition": ["bottom center"] + ["top center"] * STEPS,
    }
    traces = [
        style.line(ground, np.minimum(0.5 * (ground / width) ** 2, 2 * TOP), style.MODEL, "The ground"),
        style.line(
            path.clip(-0.95 * EDGE, 0.95 * EDGE),
            height,
            style.TROUBLE if has_failed else style.READING,
            "The ball after each step",
            2,
            **words,
        ),
    ]
    bare = {"showticklabels": False, "showgrid": False}
    across, up = (
        style.axis("Across the funnel", range=[-EDGE, EDGE], **bare),
        style.axis("Higher is less plausible", range=[-0.6, 1.05 * TOP], **bare),
    )
    return style.figure(traces, across, up, 270)
