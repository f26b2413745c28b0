import numpy as np
import streamlit as st

from treegrowth.demos import toy_samplers
from treegrowth.demos.one_tree import LinePosterior, after_two_visits
from treegrowth.demos.toy_samplers import FUNNEL_STEPS, HEALTHY_STEP, NECK_PROBABILITY, TINY_STEP, Run
from treegrowth.diagnostics.sampler_checks import (
    ESS_PER_CHAIN,
    R_HAT_GRAVE,
    R_HAT_LIMIT,
    STRAY_DIVERGENCE_SHARE,
)
from treegrowth.figures import toy_chains, valley
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart, is_on_phone
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask

ENOUGH_ESS = 4 * ESS_PER_CHAIN
STEPS_IN_A_MOVE = {"Larger": 4, "As before": FUNNEL_STEPS, "Smaller": 30}


def four_chains(target: LinePosterior) -> None:
    """Explain several chains, the trace plot and warm-up."""
    part("Four chains, and their warm-up")
    prose("""
        We run four chains from different starting points, so that we can compare them. A **trace plot** shows one
        parameter's value after each move, with one line for each chain.
    """)
    chart(
        toy_chains.four_chains(target, toy_samplers.on_round_hill(HEALTHY_STEP), is_on_phone()),
        "Press Play. The chains start at the squares and soon reach the blue area. In the trace plot of β, the four "
        "lines start far apart, and then they overlap.",
        "four_chains",
    )
    prose("""
        The first moves depend on where a chain started, so we throw them away. This period is the **warm-up**. Stan
        also uses it to choose one step size, which it then keeps for all later moves.
    """)


def healthy_and_sick(target: LinePosterior) -> bool:
    """Explain ESS and R-hat on two runs. Returns whether the page may go on."""
    part("Two checks of the draws")
    sick, healthy = map(toy_samplers.on_round_hill, (TINY_STEP, HEALTHY_STEP))
    prose("""
        We ran the sampler twice on the same tree, with
        different step sizes.
    """)
    findings = ("Each draw is close to the draw before it.", "Each draw can be far from the draw before it.")
    rates = target.at(np.array([sick.draws, healthy.draws]))[..., 1]
    for number, (column, values, finding) in enumerate(zip(st.columns(2), rates, findings, strict=True), 1):
        with column:
            st.markdown(f"**Run {number}**")
            chart(toy_chains.trace_plot(values, same_axis_as=rates), finding, f"run_{number}")
    if not ask("better_run"):
        return False
    (sick_ess, sick_r_hat), (ess, r_hat) = sick.ess_and_r_hat, healthy.ess_and_r_hat
    prose(f"""
        A real fit has too many trace plots to read, so Stan gives us two numbers for each parameter instead.

        *Do we have enough draws?* If you measure 100 trees that stand side by side, you learn less than from 100 trees
        chosen at random, because neighbours are similar. Neighbouring draws of a chain are similar too. The four chains
        of run 2 have {healthy.size:,} draws together, but they tell us only as much as {ess:.0f} unrelated draws would.
        We say that its **effective sample size (ESS)** is {ess:.0f}. We want at least {ENOUGH_ESS}.
    """)
    say(f"Run 1 has an ESS of only {sick_ess:.0f}, which is far too low.")
    prose(f"""
        *Do the chains agree?* **R-hat** is a number that compares them. It is 1.00 when they agree, and it grows when
        they do not. We want {R_HAT_LIMIT} or less.
    """)
    say(f"Run 1 has an R-hat of {sick_r_hat:.2f}, so its chains disagree. Run 2 has {r_hat:.3f}, which is fine.")
    return True


def neck_in_words(run: Run) -> str:
    """How much of the neck a run has explored."""
    return (
        f"We invented this posterior, so we know where the draws should be. About {NECK_PROBABILITY * run.size:.0f} of "
        f"the {run.size:,} draws "
        "should be to the right of the dotted line. The sampler made "
        f"{run.share_in_neck * run.size:.0f} there."
    )


def divergences() -> bool:
    """Explain a divergence in a funnel. Returns whether the page may go on."""
    part("The third check: did any moves fail?")
    prose("""
        Sometimes the calculation of a move goes wrong, and the ball flies far off the map. The sampler then cancels the
        move, and puts the ball back where it started. Such a failed move is called a **divergence**.

        To see where that happens, we need a map with a more difficult shape than the round bowl of page 7. The map
        below is not about trees. We invented it to show the problem, and on page 12 a real tree will cause the same
        problem. As before, we look down on the ground from above. The blue area is low ground, and the ground around it
        is high.
    """)
    finding = (
        "The blue area holds the plausible values. We show only a part of it. It is wide at one end and "
        "narrow at the other, so we call it a "
        "**funnel**."
    )
    chart(toy_chains.funnel(), finding, "empty_funnel")
    if not ask("where_moves_fail"):
        return False
    prose("""
        Now look at the same ground from the side. In both pictures, the ball starts at the bottom, and step 1 takes it
        the same distance to the right. Gravity pulls the ball back towards the bottom. After each step, the computer
        works out that pull from the slope where the ball is.
    """)
    wide, narrow = st.columns(2)
    with wide:
        caption = (
            "This is the wide mouth. The slope is gentle, so the pull is small and the ball slows down. The steps "
            "follow the ground, as a "
            "real ball would."
        )
        chart(valley.from_the_side(1.0), caption, "wide_valley")
    with narrow:
        caption = (
            "This is the neck. Step 1 ends high on a steep wall, so the computer finds a huge pull. Step 2 then goes "
            "straight through the other wall. A real ball could not do this, so Stan knows that the calculation has "
            "failed."
        )
        chart(valley.from_the_side(0.2), caption, "narrow_valley")
    run = toy_samplers.on_funnel(FUNNEL_STEPS, 1)
    chart(
        toy_chains.funnel(run),
        "Grey dots are draws, and each orange cross shows where the ball was just before it flew away. Of "
        f"{run.size:,} "
        "moves, "
        f"{run.divergent.sum()} diverged. The orange line follows one of them, as it flies off the map.",
        "funnel",
    )
    say(neck_in_words(run))
    prose(f"""
        Only {run.divergent.mean():.0%} of the moves failed, so why does it matter? The failures happen where one step
        carries the ball further than the width of the funnel. They stop the chains from going further into the neck. So
        the draws leave out some plausible values, and our intervals can be wrong.

        Here are the three checks together. This workshop runs all three after
        every fit, and tells you what it found.
    """)
    checks = {
        "The check": ["Divergences", "ESS", "R-hat"],
        "What it asks": ["Did any moves fail?", "Do we have enough draws?", "Do the chains agree?"],
        "What we want": ["No failed moves", f"At least {ENOUGH_ESS}", f"{R_HAT_LIMIT} or less"],
        "A serious problem": [
            f"More than {STRAY_DIVERGENCE_SHARE * 1000:.0f} in 1,000 moves",
            f"Below {ENOUGH_ESS // 4}",
            f"Above {R_HAT_GRAVE}",
        ],
    }
    st.table(checks, border="horizontal", width=700)
    prose(f"""
        Some results are not what we want, but are not a serious problem either. An ESS of 250 is an example. We call
        that a small problem. You can learn from such a fit, but try to improve it before you report it. Never use a fit
        with a serious problem.

        R-hat varies a little by chance. So we also accept a value just above {R_HAT_LIMIT}, if nothing else is wrong.
    """)
    return True


@st.fragment
def try_the_funnel() -> None:
    """Let the learner change the step size and the seed."""
    prose("""
        Can smaller steps get into the neck? Choose a step size below, and compare the number of divergences.

        The sampler's random choices are fixed by a number called the **seed**. The same seed gives the same draws
        again, so that you can repeat an analysis. Change the seed to see how much of the result is chance.
    """)
    with st.container(horizontal=True, gap="large"):
        size = st.segmented_control("Step size", list(STEPS_IN_A_MOVE), default="As before", required=True)
        seed = st.segmented_control("Seed", [1, 2, 3], default=1, required=True)
    run = toy_samplers.on_funnel(STEPS_IN_A_MOVE[size], seed)
    chart(
        toy_chains.funnel(run, close_up=True),
        "This is the neck, enlarged. Dots are draws, and crosses are divergences. An orange line follows one failed "
        "move. "
        f"With this step size, one move takes {STEPS_IN_A_MOVE[size]} steps. "
        f"Of {run.size:,} moves, {run.divergent.sum()} diverged. {neck_in_words(run)}",
        "own_funnel",
    )
    prose("""
        Smaller steps reach further into the neck. But each move then needs more of them, so the fit takes longer. The
        neck also keeps narrowing, so some moves can still fail. It is often better to change the model so that its
        posterior has no neck. We will do that on page 13.
    """)


def review() -> None:
    """Questions on cases that the learner has not seen."""
    ask("read_a_report")
    prose("Imagine that a colleague has fitted models to another forest, and asks you about three results.")
    run = toy_samplers.on_two_hills()
    finding = "This is your colleague's first result. It is the trace plot of one parameter, after warm-up."
    chart(toy_chains.trace_plot(30 + run.draws[..., 1], "First diameter d₀ (cm)"), finding, "review_trace")
    ask("review_lone_chain", r_hat=run.ess_and_r_hat[1])
    say("The second result is a table of the sampler's checks for three fits. Each fit has 4,000 draws.")
    checks = {
        "Fit": ["Fit A", "Fit B", "Fit C"],
        "Divergences": ["95", "0", "0"],
        "Lowest ESS": ["2,600", "900", "45"],
        "Highest R-hat": ["1.00", "1.00", "1.09"],
    }
    st.table(checks, border="horizontal", width=520)
    ask("review_three_fits")
    ask("review_more_draws")


def page() -> None:
    """The parts, in reading order."""
    prose("""
        On page 7 we watched the sampler move around a map of the posterior. All our results will come from its draws.
        But a sampler can fail, so on this page we learn three checks that warn us when it does.
    """)
    trees = learner.trees()
    tree = learner.focus(trees)
    target, _, _ = after_two_visits(trees, tree, session.choices().all_prior_values)
    four_chains(target)
    if not healthy_and_sick(target) or not divergences():
        return
    if long_route_part("Try another step size in the funnel"):
        try_the_funnel()
    if long_route_part("Review"):
        review()
    learned(
        "We run several chains, throw away their warm-up, and compare them.",
        f"We check three things after every fit. We want no divergences, an ESS of at least {ENOUGH_ESS}, and an R-hat "
        f"of at most {R_HAT_LIMIT}.",
        "These checks can find a problem in the calculation. They cannot prove that the calculation is right, or that "
        "the model suits the trees.",
    )


page()
