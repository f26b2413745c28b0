import math

import streamlit as st

from treegrowth import places
from treegrowth.figures import ring_data
from treegrowth.posterior import stan_code
from treegrowth.rings import ring_simulation
from treegrowth.rings.state_space import (
    FIXED_SIGMA_DIAMETER,
    RINGS_CENSUS,
    TAUGHT_SIGMA_PROCESS,
    TAUGHT_YEAR_SD,
    YEAR_SD,
)
from treegrowth.ui import session
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import live_slider
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import tabs

PRIOR_TREES = 4000


@st.fragment
def simulator() -> None:
    with st.grid(5, min_column_width=140):
        scales = ring_simulation.Scales(
            beta_0=0,
            tree_sd=live_slider("Tree effect", 0, 1.0, 0.05, 0.5, "tree_sd"),
            year_sd=live_slider("Year effect", 0, 1.0, 0.05, 0.4, "year_sd"),
            sigma_process=live_slider("Process noise", 0, 1.0, 0.05, 0.15, "sigma_process"),
            sigma_ring=live_slider("Ring error", 0, 1.0, 0.05, 0.15, "sigma_ring"),
            sigma_diameter=live_slider("Tape error", 0, 0.1, 0.005, 0.02, "sigma_diameter"),
        )
    rings, diameters = ring_data.simulated(scales, st.session_state.get("simulated_forest", 6))
    left, right = st.columns(2)
    with left:
        chart(rings, "Lines are true increments. Year effects move all three together; process noise, each alone.", "r")
    with right:
        chart(diameters, "Yearly swings all but cancel in the sum. The tree effect is what lasts.", "d")
    st.button(
        "Other trees",
        on_click=lambda: st.session_state.update(simulated_forest=st.session_state.get("simulated_forest", 6) + 1),
    )


def equations() -> None:
    st.markdown("For tree i of species k, core j and year t, with R in mm and D in cm:")
    st.latex(r"""\begin{aligned}
\beta_i &\sim \text{normal}(\beta_0,\ \text{tree sd}), \quad \beta_{t,k} \sim \text{normal}(0,\ \text{year sd})
  && \text{parameters} \\
\log R_{i,t} &\sim \text{normal}(\beta_i + \beta_{t,k},\ \sigma_{\text{process},k}) && \text{process} \\
D_{i,t} &= D_{i,t-1} + 2R_{i,t}/10 \\
\log R^\text{obs}_{i,j,t} &\sim \text{normal}(\log R_{i,t},\ \sigma_\text{ring}) && \text{data} \\
\log D^\text{obs}_{i,t} &\sim \text{Student-t}_3(\log D_{i,t},\ \sigma_\text{diameter})
\end{aligned}""")
    st.markdown(
        "Logarithms keep growth positive and make effects multiply: 0.4 means about 50% more. Size, competition or "
        "climate could join the process line as further terms. σ ring is more than instrument error, because the trunk "
        "itself grows unevenly, so R and D are best estimates rather than truth. Nothing need be balanced: a tree may "
        f"lack cores, years or visits. With rings alone, σ diameter cannot be learned, "
        f"and is fixed at {FIXED_SIGMA_DIAMETER}."
    )


def priors() -> None:
    prior_values = session.choices().all_prior_values
    st.markdown("It is tempting to “let the data speak” with very wide priors. Grow some trees from them first.")
    cases = (("Very wide: normal(0, 1000) for β₀, uniform(0, 1000) for tree sd", None), ("Ours", prior_values))
    for place, (title, held) in zip(st.columns(2), cases, strict=True):
        widths = ring_simulation.prior_ring_widths(held, PRIOR_TREES)
        with place:
            low, high = ring_data.REAL_RINGS_LOG10
            share = ((widths > low) & (widths < high)).mean()
            finding = f"**{title}.** {share:.1%} of trees have rings of 0.01 to 30 mm."
            chart(ring_data.prior_widths(widths), finding, f"prior_{held is None}")
    parameters = {parameter.name: parameter for parameter in RINGS_CENSUS.parameters}
    listed = [*RINGS_CENSUS.priors, TAUGHT_YEAR_SD]
    st.table(
        {
            "Parameter": [parameters[prior.parameter].symbol for prior in listed],
            "Meaning": [parameters[prior.parameter].meaning for prior in listed],
            "Prior": [
                prior.describe(prior_values)
                + (", **where there are no rings**" if prior in (TAUGHT_YEAR_SD, TAUGHT_SIGMA_PROCESS) else "")
                for prior in listed
            ],
        },
        border="horizontal",
    )
    st.markdown(
        "Why firmer priors where there are no rings? A census cannot see single years. Left with only "
        f"“{YEAR_SD.describe(prior_values)}”, the model would invent wild years to explain lasting differences between "
        "decades. So we bring in what rings have taught us."
    )


def direct_program() -> None:
    st.markdown("The story, line for line. With an unknown for every tree in every year, it takes minutes a chain.")
    st.code(stan_code.source("state_space_direct.stan"), language="stan", line_numbers=True)


def fast_program() -> None:
    st.markdown("""
The workshop runs a rearranged program. Three steps are exact:

1. **Increments are integrated out.** The mean of a year's cores is normal about the tree and year effects, and their
   scatter informs σ ring alone. Each R is drawn afterwards, from its known conditional distribution.
2. **The ring likelihood is a sum of squares**, so thousands of rings collapse into a few sums made beforehand.
3. **The sampler's coordinates are chosen** so that they trade off against each other as little as possible.

One is an **approximation**. A census sees only the *sum* of the increments since the last one. That sum of lognormals
is replaced by one lognormal of the same mean and variance (*Fenton–Wilkinson*), and the single years are then drawn
to fit it. The fit to rings alone has no such gaps, and is exact.
""")
    st.code(stan_code.source(RINGS_CENSUS.program), language="stan", line_numbers=True, height=500)


left, right = st.columns([2, 3], gap="large")
with left:
    prose("""
Each tree had a true growth and a true diameter in every year, whether or not anyone measured it. These are its hidden
**state**. A **state-space model** tells two stories: how the state moves from year to year, and how each kind of
measurement blurs it.

Rings and tapes then need not agree with each other. They only need to be plausible views of the same hidden tree.
""")
right.image(str(places.WORKSHOP_DATA / "art" / "state_space.svg"), width=620, alt="Parameters, process and data")

st.header("Run it forwards", anchor=False)
prose("Each slider is a standard deviation, in logs. Set all five to zero, then raise them one at a time.")
simulator()
ask("process_or_error")
ask_number("effect_factor", math.exp(0.7))

st.header("In full", anchor=False)
views = {"Priors": priors, "Equations": equations, "The direct program": direct_program, "The fast one": fast_program}
tabs(views, "state_space_view")
learned(
    "Separate what happened from how it was seen, and any number of imperfect records can inform one history.",
    "A very wide prior is not neutral. On a log scale it is a firm belief in the absurd.",
)
