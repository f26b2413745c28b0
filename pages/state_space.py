import math
from dataclasses import replace

import streamlit as st

from treegrowth import places
from treegrowth.figures import ring_data, style
from treegrowth.figures.comparison import bars
from treegrowth.posterior import stan_code
from treegrowth.rings import ring_simulation
from treegrowth.rings.state_space import (
    BETA_0,
    FIXED_SIGMA_DIAMETER,
    RINGS_CENSUS,
    SIGMA_DIAMETER,
    SIGMA_PROCESS,
    SIGMA_RING,
    TREE_SD,
    YEAR_SD,
)
from treegrowth.ui import session
from treegrowth.ui.charts import chart
from treegrowth.ui.live_slider import live_slider
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.words import sentence

PRIOR_TREES, SEED = 4000, 6
NO_VARIATION = ring_simulation.Scales(0, 0, 0, 0, 0, 0)
SOURCES = {
    "tree_sd": (
        "the tree effect",
        0.5,
        "Some trees grow faster than others all their lives, because they have more light or better soil. This lasting "
        "difference is the **tree effect**.",
        "Each tree now has its own ring width, and keeps it every year.",
        "The diameters move further apart as the years pass.",
    ),
    "year_sd": (
        "the year effect",
        0.4,
        "A good year makes all the trees of a species grow more, and a bad year makes them all grow less. This shared "
        "change is the **year effect**.",
        "The three lines now go up and down together.",
        "The diameters look almost the same as before, because good and bad years nearly cancel.",
    ),
    "sigma_process": (
        "process noise",
        0.2,
        "Each tree also has its own good and bad years. It may lose a branch, for example. These changes are "
        "real, but the model gives no cause for them. They are called **process noise**.",
        "The lines still share their highest peaks, but no longer match exactly.",
        "Again, the diameters look almost the same as before.",
    ),
    "sigma_ring": (
        "ring error",
        0.25,
        "So far, we have changed the trees. Now we change how we see them. A core shows only one side of the trunk, so "
        "its ring is not exactly the true increment. The difference is the **ring error**.",
        "The true increments have not changed, but the measured rings now lie around them.",
        "Nothing has changed here, because an error in a core does not change the tree.",
    ),
    "sigma_diameter": (
        "tape error",
        0.02,
        "Last, a tape does not give exactly the true diameter. The difference is the **tape error**. Here it is about "
        "2% of the diameter. Rough bark and an uneven trunk cause a part of it.",
        "Nothing has changed here.",
        "The census measurements now lie a little above or below the lines.",
    ),
}


def the_idea() -> None:
    part("One hidden tree, and two ways to see it")
    prose("""
        In every year, each tree had a true diameter. It also had a true **increment**, which is the width of the new
        wood, averaged around the trunk. We never see these true values. They are called the tree's hidden **state**.

        A **state-space model** has two parts. One part describes how the hidden state changes from year to year. The
        other part describes how each kind of measurement differs from that state. This second part allows each
        measurement to have an error. The model expects it to be close to the true value, but not equal to it.
    """)


def logarithms() -> None:
    part("Good years multiply the growth")
    prose(f"""
        In a good year, every tree might grow 1.5 times as much as usual. A ring of 1 mm becomes 1.5 mm, and a ring of 4
        mm becomes 6 mm. So the model multiplies the growth. We always multiply by a number above zero, so growth can
        never be negative.

        Models are easier to fit when they add numbers. The **logarithm**, `log()` in R, is a function that turns
        multiplying into adding. For example, log(1.5) is 0.4, so multiplying by 1.5 is the same as adding 0.4 to the
        logarithm. So we take the logarithm of each multiplier. We call such a logarithm an **effect**. To turn an
        effect back into a multiplier, use the function `exp()` in R, or the eˣ key of a calculator.

        - An effect of 0 multiplies the growth by exp(0) = 1, so nothing changes.
        - An effect of +0.4 multiplies it by exp(0.4) = {math.exp(0.4):.1f}.
        - An effect of −0.4 multiplies it by exp(−0.4) = {math.exp(-0.4):.2f}.

        Now take a fast tree (+0.4) in a good year (+0.4). The model adds the effects, which gives 0.8. So this tree
        grows exp(0.8) = {math.exp(0.8):.1f} times as much as usual.
    """)
    ask_number("effect_factor", math.exp(0.7))


def show(scales: ring_simulation.Scales, on_rings: str, on_diameters: str, key: str) -> None:
    figures = ring_data.simulated(scales, SEED)
    for place, figure, caption, name in zip(st.columns(2), figures, (on_rings, on_diameters), "rd", strict=True):
        with place:
            chart(figure, caption, f"{key}_{name}")


def add_source(number: int) -> None:
    session.change(lambda old: old.replace(picks=old.picks | {"sources_added": number}))


def one_source_at_a_time() -> bool:
    """Returns whether the learner has added them all."""
    part("Build the model, one source of variation at a time")
    prose("""
        To understand the model, we let the computer invent three trees that follow it. This is called **simulating**.
        We begin with no variation at all. Every tree starts at 20 cm, and adds a ring of 1 mm every year.
    """)
    scales, added = NO_VARIATION, session.choices().picks.get("sources_added")
    show(
        scales,
        "Lines are true increments, and small marks are measured rings. All three trees lie on top of each other.",
        "Lines are true diameters, and large marks are census measurements.",
        "no_variation",
    )
    for number, (field, (name, size, meaning, on_rings, on_diameters)) in enumerate(SOURCES.items(), 1):
        if not (isinstance(added, int) and added >= number):
            st.button(f"Add {name}", type="primary", key=f"go_on_{field}", on_click=add_source, args=(number,))
            return False
        scales = replace(scales, **{field: size})
        prose(meaning)
        show(scales, on_rings, on_diameters, field)
    prose("""
        That is the whole model. Each of the five sources has one number that says how much variation it causes, such as
        2% for the tape error. In this simulation we chose those numbers. For a real forest they are unknown parameters,
        and Stan estimates them from the rings and the censuses.
    """)
    st.image(str(places.WORKSHOP_DATA / "art" / "state_space.svg"), width=620, alt="Variation, hidden state and data")
    st.caption(
        "This diagram sums up the model. Read it from the top. The top row decides how each tree grows. The middle row "
        "is the hidden state, and the bottom row is what we measure."
    )
    return True


def wide_priors() -> None:
    part("Choose priors that describe real trees")
    prose("""
        Each parameter needs a prior, which says what values we find believable before we see the data. A wide prior
        allows many values. That may seem safest, because it excludes nothing. So some researchers allow tree effects
        from −1,000 to +1,000. Our own priors allow tree effects from about −3 to +3. That is from one twentieth to 20
        times the usual growth.

        We can test a prior by simulating. The computer picks values that the prior allows, and grows a tree with them.
        We repeat this for thousands of trees, and count how many have rings that a real tree could have.
    """)
    low, high = ring_simulation.REAL_RINGS_MM
    names = f"Thinner than {low:g} mm", "A realistic width", f"Wider than {high:g} mm"
    cases = (("With the very wide priors", None), ("With our priors", session.choices().all_prior_values))
    for place, (title, values) in zip(st.columns(2), cases, strict=True):
        shares = dict(zip(names, 100 * ring_simulation.realistic_shares(values, PRIOR_TREES), strict=True))
        caption = f"Look at the middle bar. Here **{shares[names[1]]:.1f}%** of the trees have realistic rings."
        with place:
            st.markdown(f"**{title}**")
            chart(bars(shares, "Simulated trees (%)", "{:.1f}%", style.PRIOR, 100), caption, f"prior_{values is None}")
    prose("""
        So a very wide prior is not safe. A tree effect of only +10 already multiplies the growth by 22,000, and −10
        makes the rings invisible. Such a prior tells the model to expect impossible trees.
    """)


@st.fragment
def free_simulator() -> None:
    with st.grid(5, min_column_width=140):
        sizes = {
            field: live_slider(sentence(name.removeprefix("the ")), 0, top, top / 20, size, field)
            for field, (name, size, *_) in SOURCES.items()
            for top in [0.1 if field == "sigma_diameter" else 1.0]
        }
    captions = "Lines are true increments, and marks are rings.", "Lines are true diameters, and marks are censuses."
    show(replace(NO_VARIATION, **sizes), *captions, "free")


def the_equations() -> None:
    st.markdown("For tree i of species k, core j and year t, R is the increment in mm and D is the diameter in cm.")
    st.latex(r"""\begin{aligned}
\beta_i &\sim \text{normal}(\beta_0,\ \text{tree sd}), \quad \beta_{t,k} \sim \text{normal}(0,\ \text{year sd})
  && \text{tree and year effects} \\
\log R_{i,t} &\sim \text{normal}(\beta_i + \beta_{t,k},\ \sigma_{\text{process},k}) && \text{hidden state} \\
D_{i,t} &= D_{i,t-1} + 2R_{i,t}/10 \\
\log R^\text{obs}_{i,j,t} &\sim \text{normal}(\log R_{i,t},\ \sigma_\text{ring}) && \text{measurements} \\
\log D^\text{obs}_{i,t} &\sim \text{Student-t}_3(\log D_{i,t},\ \sigma_\text{diameter})
\end{aligned}""")
    say(f"""
        Read ∼ as “varies at random like”. This is the model as Dawson and Heilman published it, and the next page will
        test it. It has no term for the age trend, so the year effects also take up any slow change with age. With rings
        alone, each tree has only one tape measurement, so we fix the tape error at {FIXED_SIGMA_DIAMETER:.0%}.
    """)
    values, meanings = session.choices().all_prior_values, {p.name: p.meaning for p in RINGS_CENSUS.parameters}
    priors = (BETA_0, TREE_SD, YEAR_SD, SIGMA_PROCESS, SIGMA_RING, SIGMA_DIAMETER)
    table = {"Parameter": [meanings[p.parameter] for p in priors], "Prior": [p.describe(values) for p in priors]}
    st.table(table, border="horizontal")
    say("""
        A census cannot see single years. So where a species has no rings, we use narrower priors for the year effect
        and the process noise. They are based on what the rings of other trees have shown.
    """)


def the_programs() -> None:
    say("This Stan program follows the equations line by line. It is easy to read, but it takes many minutes to run.")
    st.code(stan_code.source("state_space_direct.stan"), language="stan", line_numbers=True, height=500)
    say("""
        The workshop runs the faster program below. It does not ask the sampler for every yearly increment, because they
        can be drawn afterwards by a formula. It makes one approximation, named after Fenton and Wilkinson: it replaces
        the sum of the increments between two censuses by one number with the same mean and variance.
    """)
    st.code(stan_code.source(RINGS_CENSUS.program), language="stan", line_numbers=True, height=500)


prose("""
    On the previous page, the cores disagreed with each other, and arithmetic had no way to use the censuses. We now
    build one model that can use every ring and every tape measurement.
""")
the_idea()
logarithms()
if one_source_at_a_time():
    ask("process_or_error")
    wide_priors()
    learned(
        "Tree effects, year effects and process noise change how a tree really grows.",
        "Ring error and tape error change only what we measure.",
        "Before we use a prior, we can simulate from it, to see whether it describes real trees.",
        "One model can use both records because it treats them as two imperfect views of the same hidden tree.",
    )
    more = {"Choose the size of each source yourself": free_simulator, "The equations and priors": the_equations}
    for label, view in (more | {"The Stan programs": the_programs}).items():
        if (box := st.expander(label, key=view.__name__, on_change="rerun")).open:
            with box:
                view()
