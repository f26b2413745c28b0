from functools import partial

import numpy as np
import streamlit as st

from treegrowth.demos.by_eye import LINKED, Setting, closest_curves, rates_by_hand, sketches_for
from treegrowth.figures import forest
from treegrowth.figures.by_eye import by_eye, far_ahead
from treegrowth.figures.labelled_curve import EXAMPLE, labelled_gompertz
from treegrowth.models.least_squares import fit_lines
from treegrowth.ui import learner
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import linked_slider, live_slider
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import pick_tree

trees = learner.trees()
tree, reference = learner.focus(trees), trees.reference_year
years, diameters = trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]
sketches = sketches_for(trees, tree)


def sliders(setting: Setting, form: str, skip: int = 0) -> None:
    for position, (dial, value) in list(enumerate(setting.sliders(form, sketches[form])))[skip:]:
        key, move = f"dial_{form}_{dial.name}", partial(setting.turn, form, position)
        linked_slider(dial.label, float(dial.low), float(dial.high), dial.step, float(value), key, move)


@st.fragment
def fit_by_eye(form: str, caption: str) -> None:
    sketch, since_first = sketches[form], years - years[0]
    start = Setting([dial.start for dial in sketch.dials])
    setting = st.session_state.setdefault("by_eye", {}).setdefault((trees.ids[tree], form), start)
    left, right = st.columns([2, 3], gap="large")
    with left:
        sliders(setting, form)
        if form in LINKED:
            with st.container(border=True):
                st.caption("These two sliders set the same curve in the classic form.")
                sliders(setting, "classic", skip=1)
        st.button(
            "Show me the closest fit",
            key=f"closest_{form}",
            on_click=lambda: setting.put(form, sketch.best(since_first, diameters)),
        )
    with right:
        grid, values = trees.year_grid, setting.values(form)
        truth = forest.true_curve(learner.truth(), trees.ids[tree], grid)
        chart(
            by_eye(years, diameters, grid, sketch.curve(grid - years[0], *values), truth),
            f"{caption} The typical distance is now **{sketch.distance(values, since_first, diameters):.2f} cm**.",
            f"by_eye_{form}",
        )


@st.fragment
def add_parameter(number: int, text: str, label: str, limits: tuple[float, float, float], caption: str) -> None:
    name = EXAMPLE._fields[number - 1]
    left, right = st.columns([2, 3], gap="large")
    with left:
        say(text)
        value = live_slider(label, *limits, EXAMPLE[number - 1], f"build_{name}")
    with right:
        chart(labelled_gompertz(reference, EXAMPLE._replace(**{name: value}), number, 290), caption, f"built_{name}")


def straight_line() -> None:
    part("Fit a straight line by eye")
    prose("""
        A straight line has two parameters. **d₀** (“d zero”) is the diameter at the first visit. **β** (“beta”) is the
        growth rate, in cm per year.

        Move the sliders to bring the line close to the dots. The **typical distance** is a kind of average of how far
        the dots are from your line. Make it as small as you can, and then press the button to compare.
    """)
    pick_tree(trees)
    fit_by_eye("linear", "Each grey line shows the distance from a measurement to your line.")


def growth_rates() -> None:
    prose(f"""
        As a formula, the line is $d(t) = d_0 + \\beta\\,t$. Here $d(t)$ is the diameter $t$ years after the first
        visit, which was in {years[0]:.0f}.

        To get the typical distance, we square each distance, take the mean, and then take the square root. So it is
        also called the **root mean square**. The closest fit makes it as small as possible, just as `lm()` does.
    """)
    rate = float(fit_lines(trees).slope[tree])
    ask_number("closest_rate", rate, also=rates_by_hand(years, diameters), mistake=diameters[-1] - diameters[0])


def s_shaped_curve() -> None:
    part("Build an S-shaped curve")
    prose("""
        A straight line says that a tree always grows at the same rate. But a tree in the shade may hardly grow for
        years. When a neighbour falls, the shaded tree gets more light and grows fast. Later it slows down again.

        The **Gompertz curve** describes this with the shape of a stretched S. It has four parameters, and we will add
        them one at a time for an imaginary tree. Move each slider to see what it does. You do not need to memorise the
        symbols, because later pages will remind you.
    """)
    add_parameter(
        1,
        "The curve begins with a flat part, called a **plateau**. In this curve, **d₀** is the diameter on that "
        "plateau. Be careful: for the straight line, d₀ meant the diameter at the first visit instead.",
        "d₀ (cm)",
        (10, 34, 1),
        "The blue line is the tree's diameter. With only d₀, the tree never grows.",
    )
    add_parameter(
        2,
        "Next the curve climbs to a second plateau. We call this climb **the rise**. **δd** (“delta d”) is how much "
        "the diameter rises in total.",
        "δd (cm)",
        (2, 38, 1),
        "The curve starts at d₀ and ends at d₀ + δd.",
    )
    add_parameter(
        3,
        "In this curve, **β** is the growth rate halfway up the rise. A larger β makes the rise steeper.",
        "β (cm/year)",
        (0.2, 2, 0.05),
        "At the diamond, half of the rise is complete. The yellow line shows how steep the curve is there. Its slope "
        "is β.",
    )
    add_parameter(
        4,
        f"**Δτ** (“delta tau”) says when half of the rise is complete. It counts years from {reference}, so Δτ = 15 "
        f"means {reference + 15}. A negative Δτ means before {reference}.",
        "Δτ (years)",
        (-25, 40, 1),
        f"The arrow at the bottom runs from {reference} to the year of the diamond. Δτ moves the whole rise earlier or "
        "later.",
    )
    ask("half_way")


def curve_on_a_tree() -> None:
    prose("""
        Now try the four parameters on the tree in focus. This is harder than the line, so use the button if you need
        it. Then change δd, and try to repair the fit with the other sliders. Quite different values often fit almost
        equally well, because the visits cover only a part of the S.
    """)
    fit_by_eye("offset", f"The blue line is your Gompertz curve for tree {trees.numbers[tree]}.")
    with st.expander("The formula, if you would like to see it"):
        say(f"Here $t$ counts years from {reference}. The constants make β and Δτ mean what we said above.")
        st.latex(
            r"d(t) = d_0 + \delta d\, \exp\!\Big(\!-\ln 2\, "
            r"\exp\!\big(\!-\tfrac{2}{\ln 2}\tfrac{\beta}{\delta d}(t - \Delta\tau)\big)\Big)"
        )
    grid, line, gompertz = closest_curves(trees, tree)
    gap = abs(line[-1] - gompertz[-1])
    if ask("extrapolation", int(np.searchsorted([1, 5], gap)), gap=gap):
        chart(
            far_ahead(years, diameters, grid, line, gompertz),
            "Both curves are the closest fits to the same dots. Follow them to the right, where there are no "
            "measurements. The line never changes its slope, but a Gompertz curve must become flat in the end.",
            "far_ahead",
        )


def square_root() -> None:
    prose(r"""
        This part and the next are extras, which you may skip.

        A straight line adds the same *diameter* every year. But on a larger trunk, each new centimetre needs more
        wood. What if the tree adds the same amount of *wood* every year instead?

        1. Think of the trunk as a cylinder whose height does not change.
        2. The area of its cross-section is $\pi d^2/4$. So the amount of wood is proportional to $d^2$.
        3. If the wood increases steadily, then $d^2$ increases steadily: $d^2 = d_0^2 + \beta\,t$.
        4. Take the square root of both sides: $d(t) = \sqrt{d_0^2 + \beta\,t}$.

        This is the **square-root curve**. Again, $t$ counts years from the first visit. But β is now the
        yearly gain in $d^2$, so its unit is cm² per year.
    """)
    caption = "This curve slows down as the tree grows. On a large trunk the change is so small that it looks straight."
    fit_by_eye("square-root", caption)


def two_forms() -> None:
    prose(r"""
        In textbooks, the first plateau of the Gompertz curve is usually at 0 cm, long before the first visit. So the
        textbook curve has no d₀. Textbooks write it in this **classic form**, where $t$ counts years from the first
        visit:

        $$
        d(t) = d_\text{max} \exp\!\big(-b \exp(-c\,t)\big)
        $$

        Here exp is the exponential function, as in R, and $d_\text{max}$ is the final diameter. But $b$ and $c$ are not
        things that you can see on a tree, so it is hard to say which values are sensible.

        Here $c$ sets how fast the rise is, and $b$ moves it earlier or later. We can replace $b$ and $c$ with β and
        **τ** (“tau”), without changing the curve. As before, β is the growth rate when half of the rise is complete. τ
        is the number of years from the first visit until half of the rise is complete. This version is easier to
        understand, so we call it the **interpretable form**. We prefer it, because a forester can judge its values.
    """)
    caption = (
        "Both sets of sliders move the same blue curve. The plot shows only the part of the S near the visits. "
        "A negative τ means that half of the rise was complete before the first visit."
    )
    fit_by_eye("interpretable", caption)
    ask("which_form")


prose("""
    Our model has two halves: how a tree grows, and how it is measured. This page is about the first half.

    A **growth curve** gives a tree's true diameter in every year. A few unknown numbers, called **parameters**, set
    the curve's shape. The two curves that we need most are a straight line and an S.
""")
straight_line()
if long_route_part("The line as a formula"):
    growth_rates()
s_shaped_curve()
if long_route_part("Fit the S to a tree"):
    curve_on_a_tree()
if long_route_part("A curve for steady wood growth"):
    square_root()
if long_route_part("Two ways to write one curve"):
    two_forms()
learned(
    "Steady growth makes a straight line. Growth that speeds up and then slows down makes an S.",
    "The S has four parameters: where it starts (d₀), how much it rises (δd), how fast (β), and when (Δτ).",
    "Measurements rarely lie exactly on a curve. To judge a curve, we must know how large measurement errors are.",
)
