"""A Plotly figure that is only its description. All that relies on private behaviour of Plotly's Python is here."""

import base64
import copy
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import plotly.graph_objects as go
import plotly.io

NOTES = "notes"
"""The key under which a trace says what its numbers mean, for `numbers.table`. It is never sent to Plotly."""
_TYPES = {"f": "f4", "i": "i4", "u": "i4"}


def _drawn(trace: dict[str, Any]) -> dict[str, Any]:
    return {name: part for name, part in trace.items() if name != NOTES}


def _packed(value: Any) -> Any:
    """Numbers go as plotly.js's typed arrays. Single precision is finer than any screen, and halves what is sent."""
    if isinstance(value, dict):
        return {name: _packed(part) for name, part in value.items() if part is not None}
    if isinstance(value, np.ndarray) and value.dtype.kind in _TYPES and value.size:
        kind = _TYPES[value.dtype.kind]
        shape = {"shape": ",".join(map(str, value.shape))} if value.ndim > 1 else {}
        return {"dtype": kind, "bdata": base64.b64encode(value.astype(f"<{kind}").tobytes()).decode(), **shape}
    return value.tolist() if isinstance(value, np.ndarray) else value


@cache
def _template(name: str) -> dict[str, Any]:
    whole = plotly.io.templates[name].to_plotly_json()
    kinds = {kind: whole["data"][kind] for kind in ("scatter", "bar") if kind in whole["data"]}
    return {"data": kinds, "layout": {key: part for key, part in whole["layout"].items() if key != "colorscale"}}


class Plot(go.Figure):
    """Plotly's own constructor checks and copies every property, which takes longer than the rest of a page.

    Whatever shows or saves a figure asks only for `to_dict`. `to_figure` gives one that can be edited.
    """

    def __init__(self, traces: list[dict[str, Any]], layout: dict[str, Any], frames: Sequence["Plot"] = ()) -> None:
        self._traces, self._frames = traces, frames
        self._description: dict[str, Any] = {"data": [_packed(_drawn(trace)) for trace in traces], "layout": layout}
        if frames:
            self._description["frames"] = [frame._as_frame(str(n)) for n, frame in enumerate(frames)]

    def _as_frame(self, name: str) -> dict[str, Any]:
        layout = self._description["layout"]
        changing = {part: layout[part] for part in ("annotations", "shapes", "title") if part in layout}
        return {"name": name, "data": self._description["data"], "layout": changing}

    def animated(self, frames: Sequence["Plot"], labels: Sequence[str], milliseconds: int = 500) -> "Plot":
        """With Play, Pause and a scrubber, which run in the browser and cost the server nothing.

        Every frame has the same traces in the same order. The axes are this figure's, so give them fixed ranges.
        """

        def to(names: Any, duration: int = 0, **more: Any) -> dict[str, Any]:
            how = {"frame": {"duration": duration, "redraw": True}, "transition": {"duration": 0}, "mode": "immediate"}
            return {"method": "animate", "args": [names, how | more]}

        layout = self._description["layout"]
        # The controls stand below the plot, at a distance that is given as a share of its height.
        below = {"y": -55 / (layout["height"] - 90), "yanchor": "top"}
        buttons = [{"label": "▶ Play"} | to(None, milliseconds, fromcurrent=True), {"label": "❚❚ Pause"} | to([None])]
        menu = {"type": "buttons", "direction": "right", "showactive": False, "x": 0, "xanchor": "left", **below}
        slider = {
            "steps": [{"label": label} | to([str(n)]) for n, label in enumerate(labels)],
            "active": next((n for n, frame in enumerate(frames) if frame is self), 0),
            "currentvalue": {"visible": False},
            "pad": {"t": 42},
            **below,
        }
        controls = {"updatemenus": [menu | {"buttons": buttons}], "sliders": [slider], "height": layout["height"] + 100}
        return Plot(self._traces, layout | controls, frames)

    def parts(self) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """The traces and the layout as they were given, at full precision."""
        return self._traces, self._description["layout"]

    def is_grid(self) -> bool:
        """Whether it is made of panels, whose arrangement depends on the width of the screen."""
        return any("panel" in trace.get(NOTES, {}) for trace in self._traces)

    def to_figure(self) -> go.Figure:
        """An ordinary Plotly figure, dark on white, that can be edited without changing this one."""
        traces, layout = copy.deepcopy(self.parts())
        return go.Figure(list(map(_drawn, traces)), layout | {"template": "plotly_white"})

    def to_dict(self, template: str = "") -> dict[str, Any]:
        """What is sent to plotly.js, with the named template or else the default one."""
        layout = self._description["layout"] | {"template": _template(template or plotly.io.templates.default)}
        return self._description | {"layout": layout}

    def __repr__(self) -> str:
        return f"<Plot of {len(self._description['data'])} traces>"

    def enlarged(self, factor: float = 1.3, tallest: int = 295) -> "Plot":
        """With words that can be read from the back of a room, and low enough to share a screen with a question."""
        layout = copy.deepcopy(self._description["layout"])
        is_simple = "yaxis2" not in layout and "ticktext" not in layout["yaxis"] and not self._frames
        if (height := layout.get("height", 0)) > tallest:
            layout["height"] = max(tallest, round(height * (0.75 if is_simple else 0.95)))

        def grow(owner: dict[str, Any], font: str, usual: int) -> None:
            owner[font] = owner.get(font, {}) | {"size": round(factor * owner.get(font, {}).get("size", usual))}

        grow(layout, "font", 12)
        grow(layout["legend"], "font", 12)
        for name in (name for name in layout if name.startswith(("xaxis", "yaxis"))):
            grow(layout[name], "tickfont", 12)
            grow(layout[name].setdefault("title", {}), "font", 14)
        for note in layout.get("annotations", []):
            grow(note, "font", 11)
        return Plot(self._traces, layout, self._frames)
