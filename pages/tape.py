import numpy as np
import streamlit as st

from treegrowth.arrays import Floats
from treegrowth.demos.wrong_curve import wrong_curve
from treegrowth.figures import tape as figures
from treegrowth.models import tape
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import live_slider
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask, ask_number

# The trunk and the tilt of the first question, in cm. The sliders open on them.
TRUNK, TILT = 50.0, 5.0
USUAL_TILT, OTHER_ERRORS = 2.0, 0.095
SIMULATED = 20_000


def error_at(tilt: float) -> float:
    return float(tape.excess(TRUNK, tilt / TRUNK))


def simulated_errors(usual_tilt: float, other_errors: float) -> Floats:
    return tape.simulate_errors(TRUNK, usual_tilt / TRUNK, other_errors, SIMULATED, np.random.default_rng(0))[1]


@st.fragment
def tilt_the_tape() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        say("The first slider tilts the tape. The second turns the trunk.")
        tilt = live_slider("Tilt: how much lower one side is (cm)", 0, 25, 0.5, TILT, "tilt")
        turned = live_slider("Walk around the trunk (degrees)", 0, 360, 5, 0, "turned")
        say(f"The tape gives a diameter of **{TRUNK + error_at(tilt):.2f} cm**.")
    with right:
        caption = "A tilted tape takes a longer path than a level tape, so the measurement is always too large."
        chart(figures.trunk(TRUNK, tilt / TRUNK, turned), caption, "trunk")


@st.fragment
def lay_the_tape_flat() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        prose("""
            Imagine that you lift the tape off the trunk without changing its shape. A level tape makes a circle. A
            tilted tape makes an oval, called an **ellipse**, which is a little longer than the circle.
        """)
        tilt = live_slider("Tilt: how much lower one side is (cm)", 0, 25, 0.5, TILT, "flat_tilt")
    with right:
        caption = "At a small tilt, the two shapes are almost the same. Increase the tilt to see them separate."
        chart(figures.ellipse(TRUNK, tilt / TRUNK), caption, "ellipse")


def geometry() -> None:
    lay_the_tape_flat()
    with st.container(width=864):
        chart(
            figures.excess_against_tilt(TRUNK, (TILT, 2 * TILT)),
            "The curve shows the error at each tilt, on the 50 cm trunk. It is almost flat at first, and then bends "
            "upward.",
            "against_tilt",
        )
    ask_number("double_tilt", error_at(2 * TILT) / error_at(TILT))
    with st.expander("The formula, if you would like to see it"):
        say(r"""
            Call the true diameter $d$ and the tilt $h$. The ellipse is $d$ wide and, by Pythagoras,
            $\sqrt{d^2 + h^2}$ long. The tape reports the distance around it, divided by $\pi$. That distance has no
            simple formula, but this one is very close for small tilts, and is never too low:

            $$
            \text{measurement} \approx d\,\sqrt{1 + \frac{h^2}{2d^2}}
            $$
        """)
        approximate = float(tape.excess_bound(TRUNK, TILT / TRUNK))
        say(f"For a tilt of 5 cm it gives an error of {approximate:.5f} cm. The exact one is {error_at(TILT):.5f} cm.")


def large_trunks() -> None:
    diameters = learner.trees().diameter
    sizes = float(diameters.min()), float(diameters.max())
    smallest, largest = tape.excess(np.array(sizes), TILT / TRUNK)
    prose("""
        Suppose that a crew always tilts the tape at the same angle. Then a trunk that is twice as wide gets twice the
        error. An error that grows in proportion to size is **multiplicative**. An error that is the same number of
        centimetres on every trunk is **additive**.
    """)
    with st.container(width=864):
        chart(
            figures.excess_against_size(TRUNK, TILT / TRUNK, sizes),
            "The solid line shows the error of a tape that is always tilted as much as in part 1. "
            "The shaded area "
            f"covers the sizes of our trees. There the error runs from {smallest:.2f} cm to {largest:.2f} cm.",
            "against_size",
        )
    prose("""
        Our first models treat errors as additive, because that is simpler. Many errors really are additive, such as
        reading the wrong number. So this is a reasonable start. It would work badly for a mixture of saplings and
        giants. Page 14 tries the other choice.
    """)


def many_errors() -> None:
    part("Many small errors together")
    prose("""
        Lumpy bark also makes a measurement too large. Other errors can make it too large or too small. A person may
        read the wrong number on the tape, measure at a slightly different height, or pull the tape too hard. We call
        all these unpredictable errors **noise**.

        Added together, the errors roughly follow a bell-shaped curve, the **normal distribution**. Its width is set by
        its **standard deviation**, written **σ** (“sigma”). Think of σ as the typical size of an error.

        To see this, we **simulate** measurements. That means that the computer invents them, with random errors.
    """)
    with st.container(width=864):
        chart(
            figures.errors(simulated_errors(USUAL_TILT, OTHER_ERRORS), marks_sigma=True),
            "The grey shape shows the simulated errors, and the blue normal curve is close to it. Tilt and bark "
            "usually add very little, and the other errors go both ways. So the errors are centred almost on zero. "
            "About two thirds of the errors "
            "lie between −σ and +σ.",
            "all_errors",
        )


@st.fragment
def change_the_crew() -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        prose("""
            A normal distribution centred on zero says that positive and negative errors are equally common. That is
            only an approximation, because a tilt always makes the measurement too large. Increase the tilt, or reduce
            the other errors, and watch the approximation fail.
        """)
        tilt = live_slider("Typical tilt (cm)", 0.5, 10, 0.5, USUAL_TILT, "typical_tilt")
        other = live_slider("Typical size of the other errors (cm)", 0, 0.3, 0.005, OTHER_ERRORS, "other_errors")
    errors = simulated_errors(tilt, other)
    too_high = float(np.mean(errors > 0))
    if too_high < 0.62:
        verdict = "That is near half, so the normal curve describes them well."
    else:
        verdict = "That is well above half, so the normal curve describes them poorly."
    with right:
        caption = f"Of these simulated measurements, {too_high:.0%} are too large. {verdict}"
        chart(figures.errors(errors), caption, "crew_errors")


def expected_size() -> None:
    part("How large do we expect σ to be?")
    prose(rf"""
        We can now write this half of our model:

        $$
        \text{{measurement}} \sim \text{{normal}}(\text{{true diameter}},\ \sigma)
        $$

        Read the sign **∼** as “comes from”. So each measurement comes from a normal distribution that is centred on
        the true diameter.

        For a careful crew, we expect σ to be about **0.1 cm**. A σ above **{TAPE_ERROR.default:g} cm** would surprise
        us. These numbers are our judgement, not results from the data. One rare mistake, such as a wrongly written
        digit, can be much larger, but σ describes the usual error.
    """)
    if (own := TAPE_ERROR.value(session.choices().all_prior_values)) != TAPE_ERROR.default:
        say(f"With your data and settings, the fits use {own:g} cm in place of {TAPE_ERROR.default:g} cm.")


def sigma_of_a_wrong_curve() -> None:
    part("A wrong curve makes σ large")
    tree = wrong_curve()
    prose("""
        A fit never sees the true diameter. It sees only how far the dots are from its own curve, and it treats all of
        that distance as noise. So if the curve has the wrong shape, σ becomes too large.
    """)
    with st.container(width=864):
        chart(
            figures.line_on_a_bend(tree),
            f"This simulated tree was measured carefully. Its dots are typically {tree.distance(tree.truth):.1f} cm "
            f"from the true growth, but {tree.distance(tree.line):.1f} cm from the straight line.",
            "wrong_curve",
        )


prose("The second half of our model describes the measuring. We need to know how large a measurement error can be.")
part("A tilted tape")
if ask("sloppy_tape", int(np.searchsorted([0.4, 2.5], error_at(TILT))), excess=error_at(TILT)):
    tilt_the_tape()
    if long_route_part("Why a small tilt matters so little"):
        geometry()
    if long_route_part("Errors on large and small trunks"):
        large_trunks()
    many_errors()
    if long_route_part("When errors are not normal"):
        change_the_crew()
    expected_size()
    if ask("large_sigma"):
        sigma_of_a_wrong_curve()
        learned(
            "We assume that the errors follow a normal distribution with standard deviation σ. For a careful crew, we "
            "expect σ to be about 0.1 cm.",
            "If a fit finds a much larger σ, suspect the growth curve first.",
        )
