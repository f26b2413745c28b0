"""Showing a figure, with its caption."""

import re
from typing import Any

import streamlit as st

from treegrowth.figures.grid import Marks
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import Fit
from treegrowth.ui import access, learner
from treegrowth.ui.session import choices

PLOT_CONFIG = {"displayModeBar": False, "displaylogo": False}


def chart(figure: Plot, finding: str, key: str, focuses: bool = False) -> None:
    """A plot and the caption that says what it shows. With `focuses`, clicking a tree brings it into focus."""

    def focus() -> None:
        for point in st.session_state[key].selection.points[:1]:
            if tree_id := point.get("customdata"):
                learner.focus_on(tree_id)

    if access.is_presenting():
        figure = figure.enlarged()
    clicks: dict[str, Any] = {"on_select": focus, "selection_mode": "points"} if focuses else {}
    st.plotly_chart(figure, key=key, config=PLOT_CONFIG, alt=re.sub(r"[*\\]", "", finding) or None, **clicks)
    st.caption(finding)


def is_on_phone() -> bool:
    return "Mobi" in (st.context.headers.get("User-Agent") or "")


def marks(fit: Fit[Any] | None = None) -> Marks:
    problems = tuple(fit.target.trees.ids[suspect.tree] for suspect in fit.diagnosis.suspects) if fit else ()
    return Marks(2 if is_on_phone() else 6, choices().focus, problems)
