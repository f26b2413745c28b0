"""A slider whose plots follow the hand."""

from collections.abc import Callable
from pathlib import Path

import streamlit as st

_HERE = Path(__file__)
_component = st.components.v2.component(
    "live_slider",
    html='<label><span></span><output aria-hidden="true"></output><input type="range"></label>',
    css=_HERE.with_suffix(".css").read_text("utf-8"),
    js=_HERE.with_suffix(".js").read_text("utf-8"),
)


def linked_slider(
    label: str, low: float, high: float, step: float, value: float, key: str, move: Callable[[float], None]
) -> None:
    """For a value that is kept elsewhere, and that other controls may change too."""

    def moved() -> None:
        if isinstance(new := st.session_state[key].get("moved"), int | float):
            move(min(max(float(new), low), high))

    data = {"label": label, "low": low, "high": high, "step": step, "value": value}
    _component(key=key, data=data, on_moved_change=moved)


def live_slider(label: str, low: float, high: float, step: float, start: float, key: str) -> float:
    """A slider that reports its value while it is being dragged."""
    values = st.session_state.setdefault("live_sliders", {})
    linked_slider(label, low, high, step, values.setdefault(key, start), key, lambda new: values.update({key: new}))
    return values[key]
