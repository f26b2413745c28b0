"""Counts of learners, for the projector."""

from collections.abc import Collection

from treegrowth.figures import style
from treegrowth.figures.plot import Plot


def bars(counts: dict[str, int], right: Collection[str] = ()) -> Plot:
    """One bar for each answer or page, with a tick on those that are right."""
    labels = [("✓ " if name in right else "") + style.text(name) for name in counts]
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": list(counts.values()),
        "y": list(range(len(counts))),
        "text": list(map(str, counts.values())),
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {"color": [style.TRUTH if name in right else style.NEUTRAL for name in counts]},
    }
    most = max([1, *counts.values()])
    x = style.axis("Learners", range=[0, 1.12 * most], dtick=-(-most // 8))
    y = style.axis(tickvals=trace["y"], ticktext=labels, range=[len(counts) - 0.5, -0.5], showgrid=False)
    return style.figure([trace], x, y, 70 + 34 * len(counts), margin={"l": 10, "r": 10, "t": 5, "b": 10})
