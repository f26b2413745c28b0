from functools import partial

import numpy as np
import streamlit as st

from treegrowth.demos.by_eye import LINKED, Setting, rates_by_hand, sketches
from treegrowth.figures import forest
from treegrowth.figures.by_eye import by_eye
from treegrowth.models.least_squares import fit_lines
from treegrowth.ui import learner
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import linked_slider
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import pick_tree

trees = learner.trees()
prose("A growth curve gives a diameter for every year from a few numbers, its **parameters**. Try fitting one by eye.")

with st.container(horizontal=True, vertical_alignment="bottom"):
    tree = pick_tree(trees)
    years, diameters = trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]
    rate = float(fit_lines(trees).slope[tree])
    options = sketches(diameters, rate)
    kind = st.segmented_control(
        "Curve",
        list(options),
        format_func=lambda name: options[name].title,
        default="linear",
        required=True,
        wrap=True,
        key="curve",
        persist_state="session",
    )
sketch, since_first = options[kind], years - years[0]
slot = (trees.ids[tree], "interpretable" if kind in LINKED else kind)
start = Setting([dial.start for dial in options[slot[1]].dials])
setting = st.session_state.setdefault("by_eye", {}).setdefault(slot, start)


def sliders(form: str, skip: int = 0) -> None:
    for position, (dial, value) in list(enumerate(setting.sliders(form, options[form])))[skip:]:
        key, move = f"dial_{form}_{dial.name}", partial(setting.turn, form, position)
        linked_slider(dial.label, float(dial.low), float(dial.high), dial.step, float(value), key, move)


@st.fragment
def fit_by_eye() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        sliders(kind)
        if kind in LINKED:
            twin = LINKED[1 - LINKED.index(kind)]
            with st.container(border=True):
                st.caption(f"The same curve in the {twin} form. Move either set of sliders, and the other follows.")
                sliders(twin, skip=1)
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Show me the closest fit", on_click=lambda: setting.put(kind, sketch.best(since_first, diameters))
            )
            far = st.toggle("Zoom out", key="zoom_out")
    with right:
        grid = np.linspace(years[0] - 100, years[-1] + 100, 240) if far else trees.year_grid
        curve = sketch.curve(grid - years[0], *setting.values(kind))
        miss = sketch.miss(setting.values(kind), since_first, diameters)
        chart(
            by_eye(years, diameters, grid, curve, forest.true_curve(learner.truth(), slot[0], grid)),
            f"Your curve misses the readings by **{miss:.2f} cm** on average (root mean square). "
            f"In the equation, t counts years from {years[0]:.0f}.",
            "by_eye_chart",
        )
        st.latex(sketch.equation)


fit_by_eye()
prose(f"**{sketch.title}.** {sketch.idea}")

ask_number("closest_rate", rate, also=rates_by_hand(years, diameters), mistake=diameters[-1] - diameters[0])
if ask("extrapolation"):
    learned(
        "Each curve is a claim about biology: steady diameter gain, steady wood gain, or a rise and then a plateau.",
        "One curve can be written in several ways. Choose parameters that you can have opinions about.",
        "Many settings fit about equally well. We need a method that keeps all of them, and a sense of what "
        "“close enough” means.",
    )
