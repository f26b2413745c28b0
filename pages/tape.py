import numpy as np
import streamlit as st

from treegrowth.figures import prior_check
from treegrowth.figures import tape as figures
from treegrowth.models import tape
from treegrowth.models.noise import NORMAL
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import live_slider
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number

SIMULATED_READINGS = 20_000


@st.fragment
def tilt_the_tape(sizes: tuple[float, float]) -> None:
    controls, trunk, flat = st.columns([2, 3, 3])
    with controls:
        tilt = live_slider("Tilt: offset δ over diameter d", 0, 1, 0.01, 0.4, "tilt")
        diameter = live_slider("True diameter d (cm)", 5, 140, 1, 50.0, "trunk_size")
        turned = live_slider("Walk round the trunk (degrees)", 0, 360, 5, 0, "turned")
        excess = float(tape.excess(diameter, tilt))
        st.metric("The tape reads", f"{diameter + excess:.2f} cm", f"{excess:.2f} cm too much", delta_color="off")
    with trunk:
        offset = f"One side of the tape is {tilt * diameter:.1f} cm higher than the other."
        chart(figures.trunk(diameter, tilt, turned), offset, "trunk")
    with flat:
        chart(
            figures.ellipse(diameter, tilt),
            "A tilted tape traces an ellipse, always longer than the circle.",
            "ellipse",
        )

    left, right = st.columns(2)
    with left:
        chart(
            figures.excess_against_tilt(diameter, tilt),
            f"Small tilts cost almost nothing. This one adds {excess:.3f} cm; a simple upper bound says at most "
            f"{tape.excess_bound(diameter, tilt):.3f}.",
            "against_tilt",
        )
    with right:
        smallest, largest = tape.excess(np.array(sizes), tilt)
        chart(
            figures.excess_against_size(diameter, tilt, sizes),
            f"At one angle the error is *multiplicative*: {smallest:.2f} cm on your smallest tree and {largest:.2f} on "
            "your largest. One *additive* error for all is fair only over a narrow range of sizes.",
            "against_size",
        )


@st.fragment
def many_visits() -> None:
    left, right = st.columns(2)
    with left:
        typical = live_slider("Typical tilt δ/d, on a 50 cm trunk", 0.01, 0.2, 0.005, 0.05, "typical_tilt")
    with right:
        other = live_slider("Other errors, standard deviation (cm)", 0, 0.3, 0.005, 0.1, "other_errors")
    from_tilt, together = tape.simulate_errors(50.0, typical, other, SIMULATED_READINGS, np.random.default_rng(0))
    with left:
        chart(
            figures.errors(from_tilt, "Tilt alone", with_normal=False),
            f"Never negative, and skewed: mostly tiny, now and then large. "
            f"Readings run {from_tilt.mean():.2f} cm high.",
            "tilt_errors",
        )
    with right:
        shape = "close to a normal curve" if other > 1.5 * from_tilt.std() else "still visibly skewed"
        chart(
            figures.errors(together, "All errors together", with_normal=True),
            f"With the other errors the total is {shape}, with a standard deviation of {together.std():.2f} cm.",
            "all_errors",
        )


prose(
    "Before we blame a model for missing a reading, we should know how far a reading can miss the tree. Tilt the tape."
)
sloppy = float(tape.excess(50.0, 0.1))
ask("sloppy_tape", (sloppy > 0.4) + (sloppy > 2.5), excess=sloppy)
diameters = learner.trees().diameter
tilt_the_tape((float(diameters.min()), float(diameters.max())))
ask_number("double_tilt", float(tape.excess(50.0, 0.2)) / sloppy)

with st.expander("The geometry"):
    st.markdown(r"""
A tape whose two sides differ in height by $\delta$ traces an ellipse with half-axes $b = d/2$ and
$a = \tfrac12\sqrt{d^2 + \delta^2}$. It reads the perimeter over $\pi$, which takes an elliptic integral $E$:

$$
\text{reading} = \frac{4a}{\pi}\,E\!\left(1 - \frac{b^2}{a^2}\right)
\;\le\; \sqrt{2\,(a^2 + b^2)} \;=\; d\,\sqrt{1 + \frac{\delta^2}{2d^2}}
$$

For a given angle $\delta/d$ the reading is $d$ times a constant, so the error is additive in $\log d$.
""")

st.header("Nobody writes down the tilt", anchor=False)
prose(
    "So to us it is noise. It has company: a misread scale, a lumpy trunk, a crew that pulls harder than the "
    "last. Those are of much the same size, and go either way."
)
many_visits()

st.header("From the tape to a prior", anchor=False)
prior_values = session.choices().all_prior_values
left, right = st.columns(2, gap="large")
with left:
    prose(rf"""
All this justifies an approximation: a reading is the true diameter plus normal noise,

$$
\text{{reading}} \sim \text{{normal}}\big(d(t),\ \sigma\big),
$$

where **σ** (sigma) is the typical size of an error. We expect about 0.1 cm, and would be surprised by more
than **{TAPE_ERROR.value(prior_values):g} cm**. A statement like that, made before any fit, is a **prior**.
""")
with right:
    chart(
        prior_check.density(NORMAL.prior, prior_values, "σ (cm)"),
        f"The prior on σ: {NORMAL.prior.describe(prior_values)}. The bound is soft; data can overrule it.",
        "sigma_prior",
    )
learned(
    "A tilted tape always reads too large, but even a sloppy one by only a millimetre or so.",
    "Normal noise is an approximation that we chose, knowing what it leaves out.",
    "We now have a yardstick. If a fit needs a σ far above its bound, the *curve* is wrong, not the tape.",
)
