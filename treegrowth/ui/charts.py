"""Showing a figure, with its caption and the means to save it."""

import re
from functools import partial
from pathlib import Path
from typing import Any

import streamlit as st

from treegrowth.data.export import safe_csv
from treegrowth.figures import numbers
from treegrowth.figures.grid import LEAST_WIDTHS, Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import AnyFit
from treegrowth.lesson.glossary import with_meanings
from treegrowth.ui import access, learner, printing
from treegrowth.ui.session import choices

PLOT_CONFIG = {"displayModeBar": False, "displaylogo": False}
_width_gauge = st.components.v2.component(
    "width_gauge", js=Path(__file__).with_name("width_gauge.js").read_text("utf-8")
)


def chart(figure: Plot, finding: str, key: str, focuses: bool = False, selects: bool = False) -> list[Any]:
    """A plot and the caption that says what it shows.

    With `focuses`, clicking a tree brings it into focus. With `selects`, a box can be dragged around some points, and
    what they carry as `customdata` is returned.
    """

    def focus() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if tree_id := point.get("customdata"):
                learner.focus_on(tree_id)

    if sheet := printing.sheet():
        sheet.saw(figure, finding)
        return []
    presenting = access.is_presenting()
    options: dict[str, Any] = {"key": key, "config": PLOT_CONFIG, "alt": re.sub(r"[*\\]", "", finding) or None}
    if focuses:
        options |= {"on_select": focus, "selection_mode": "points"}
    elif selects:
        options |= {"on_select": "rerun", "selection_mode": ("box", "points")}
    event: Any = st.plotly_chart(figure.enlarged() if presenting else figure, **options)
    with st.container(horizontal=True, wrap=False, gap="xsmall"):
        st.caption(with_meanings(finding), width="stretch")
        if not presenting:
            _save_menu(figure, key)
    if figure.is_grid():
        _follow_width(key)
    return [point["customdata"] for point in event.selection.points] if selects else []


def _save_menu(figure: Plot, key: str) -> None:
    """Nothing is made until it is asked for. The browser makes the pictures, in charts.js."""
    # This is how Streamlit turns a key into a CSS class.
    name = re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip())
    with st.popover("Save", type="tertiary"):
        st.html(
            "".join(
                f'<button data-chart="{name}" data-format="{kind.lower()}">Save the picture as {kind}</button>'
                for kind in ("PNG", "SVG")
            )
        )
        label, make = "Save its numbers as CSV", partial(_csv, figure)
        st.download_button(
            label, make, f"{name}.csv", "text/csv", f"numbers_of_{key}", on_click="ignore", type="tertiary"
        )


def _csv(figure: Plot) -> str:
    return safe_csv(numbers.table(figure))


def _follow_width(key: str) -> None:
    """The browser answers only if the grid has the wrong number of columns, so a good guess is never drawn twice."""
    key = f"width_gauge_{key.replace('__', '_')}"

    def measured() -> None:
        if (columns := st.session_state[key].get("columns")) in list(LEAST_WIDTHS):
            st.session_state.grid_columns = int(columns)

    _width_gauge(key=key, data={"columns": _columns(), "widths": LEAST_WIDTHS}, on_columns_change=measured)


def is_on_phone() -> bool:
    """A guess from the browser's name, for use before anything has been measured."""
    return "Mobi" in (st.context.headers.get("User-Agent") or "")


def _columns() -> int:
    return st.session_state.get("grid_columns") or (min(LEAST_WIDTHS) if is_on_phone() else max(LEAST_WIDTHS))


def marks(fit: AnyFit | None = None) -> Marks:
    """The columns that fit this learner's screen, their tree in focus, and the fit's problem trees."""
    problems = tuple(fit.target.trees.ids[suspect.tree] for suspect in fit.diagnosis.suspects) if fit else ()
    return Marks(_columns(), choices().focus, problems)
