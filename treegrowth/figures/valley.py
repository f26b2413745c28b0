"""A ball that crosses a valley in steps, seen from the side."""

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot

STEP, PUSH, STEPS, EDGE, TOP = 0.5, 1.0, 6, 2.0, 4.0


def from_the_side(width: float) -> Plot:
    """Leapfrog steps in a normal posterior with this standard deviation. They are unstable below half a step."""
    places, speed = [0.0], PUSH
    for _ in range(STEPS):
        places.append(places[-1] + STEP * speed)
        speed -= STEP * places[-1] / width**2
    path, ground = np.array(places), np.linspace(-EDGE, EDGE, 201)
    height = 0.5 * (path / width) ** 2
    traces = [
        style.line(ground, np.minimum(0.5 * (ground / width) ** 2, 2 * TOP), style.MODEL, "The valley"),
        style.line(
            path,
            height,
            style.TROUBLE if height.max() > TOP else style.READING,
            "The ball's steps",
            2,
            mode="lines+markers",
        ),
    ]
    bare = {"showticklabels": False, "showgrid": False}
    return style.figure(
        traces,
        style.axis("Across the valley", range=[-EDGE, EDGE], **bare),
        style.axis("Height", range=[-0.2, TOP], **bare),
        240,
    )
