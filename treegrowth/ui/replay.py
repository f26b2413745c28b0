"""Watching a finished fit run again."""

import streamlit as st

from treegrowth.figures.live import replayed, replayed_column
from treegrowth.fitting.fit import AnyFit
from treegrowth.ui.charts import chart
from treegrowth.ui.live import how_to_read
from treegrowth.ui.prose import say


@st.fragment
def watch_it_run(fit: AnyFit, key: str) -> None:
    """A switch that opens a replay of the stored draws, in the figure that a running fit shows."""
    if st.toggle("Watch it run", key=f"{key}_replay"):
        with st.container(border=True):
            say(
                "**This is a replay.** The fit has already finished, and you see its draws in the order in which they "
                "were made, after the warm-up. Press **Play** below the plot, or drag the slider to any moment."
            )
            chart(replayed(fit), how_to_read(fit.target, replayed_column(fit)), f"{key}_replayed")
