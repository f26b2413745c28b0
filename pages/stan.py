import streamlit as st

from treegrowth.arrays import Floats
from treegrowth.demos import toy_samplers
from treegrowth.demos.one_tree import LinePosterior, after_two_visits
from treegrowth.demos.toy_samplers import DRAWS, HEALTHY_STEP
from treegrowth.figures import prior_check, toy_chains
from treegrowth.figures.drawn_curves import drawn_curves
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.snippets import python_lines, r_lines
from treegrowth.fitting.spec import FitSpec
from treegrowth.models.shared_priors import GROWTH_RATE, TAPE_ERROR
from treegrowth.posterior.priors import HALF_NORMAL_REACH, NORMAL_REACH, Containment
from treegrowth.posterior.stan_code import blocks
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart, is_on_phone
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, long_route_part, part, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.words import tree_name

LINES_SHOWN = 20
BLOCKS = {
    "data": """
        **The `data` block lists what we know.** It has the number of measurements, their years and their diameters. It
        also has three **scales**. A scale says how wide a prior is. `<lower=1>` gives the smallest value that is
        allowed. `int` means a whole number, `real` any number, and `vector[N]` a list of N numbers. The values are
        supplied when the program runs, so it works for any tree.
    """,
    "parameters": """
        **The `parameters` block lists what we want to know.** These are d₀, β and σ, which the program spells `d0`,
        `beta` and `sigma`. `<lower=0>` tells Stan that a value cannot be negative.
    """,
    "model": """
        **The `model` block connects the two.** Read `~` as “comes from”. The first three lines are the priors. Because
        of `<lower=0>`, Stan uses only the positive half of the bell curves for `d0` and `sigma`. The line after the
        priors calculates `d`, the diameter on the straight line at each visit. The last line is the likelihood. It says
        that each measurement is `d` plus a normal error with standard deviation σ.
    """,
}


def why_we_sample() -> None:
    """Why a table of candidates cannot serve for a real model."""
    part("Why a table is not enough")
    prose("""
        On page 6 our table had five rows for one parameter. Each new parameter multiplies the number of rows by five,
        because we need every combination. Our models will have dozens of parameters, because every tree has its own.
        With 30 parameters, a fast computer would need thousands of years to fill the table.

        Luckily, we do not need the table. Draws describe the posterior too, and they can be made without listing
        every combination. A method that makes draws is called a **sampler**.

        **Stan** is free software that contains a sampler. We give it the measurements, and a short program that
        states the priors and the likelihood. It gives us back thousands of draws. This workshop runs Stan for you.
    """)


def draws_of_one_tree(spec: FitSpec, name: str) -> Fit | None:
    """Show Stan's draws as lines. Returns the fit, once it is ready."""
    part("Stan's draws for one tree")
    prose(
        f"We ask Stan to fit a straight line to {name}. This time we estimate σ too, so the result can differ "
        f"a little from page 6. Our prior says that σ is very probably below {TAPE_ERROR.value(spec.prior_values):g} "
        "cm. Each draw has three values: d₀, β and σ."
    )
    if fit := fit_or_progress(spec):
        beta, which = fit.summary.loc["beta"], fit.posterior.spaced(LINES_SHOWN)
        chart(
            drawn_curves(fit.posterior, 0, which, learner.truth(), height=330),
            f"Each blue line is one draw. We show {len(which)} of the {fit.posterior.size:,} draws. Each is one way "
            "that the tree may have grown. The middle 90% of the draws "
            f"have β between {beta.q05:z.2f} and {beta.q95:z.2f} cm/year. That is its 90% interval.",
            "regression_lines",
        )
        sigma, limit = fit.summary.loc["sigma", "mean"], TAPE_ERROR.value(spec.prior_values)
        surprise = "That is more than we expected. Later pages will ask why."
        prose(f"""
            When we need one number for a parameter, we take the average of its draws, and call it the estimate. The
            estimate of σ is {sigma:.2f} cm. {surprise if sigma > limit else ""}
        """)
        ask("probability_from_draws")
    return fit


def the_map(target: LinePosterior, years: Floats, diameters: Floats, name: str) -> None:
    """Link a point of the posterior to its line."""
    part("One point is one line")
    prose(f"""
        How does the sampler find its draws? To watch it, we need a smaller example. We fit a straight line to the first
        two measurements of {name}, and again pretend that we know σ. That leaves two parameters, d₀ and β, so we can
        show the posterior as a map. Each point on the map is one pair of values, and so it is also one line.
    """)
    chart(
        toy_chains.points_and_lines(target, years, diameters, is_on_phone()),
        "The first panel is the map, where stronger blue means more plausible. The second shows the two measurements "
        "and the lines of points A, B and C. A is the most plausible, and B is still plausible. C lies outside the "
        "blue area, because its line is far too low.",
        "points_and_lines",
    )


def one_chain(target: LinePosterior, years: Floats, diameters: Floats) -> None:
    """Explain a move and a chain."""
    part("The sampler moves around the map")
    prose("""
        On page 6, the posterior was a hill, with the most plausible values at its top. Now turn that hill upside down,
        so that it becomes a bowl. The most plausible values are then at the bottom, and the map shows this bowl from
        above. The sampler is like a ball in this bowl. We push the ball in a random direction, let it roll for a
        moment, and stop it. That is one **move**, and the place where it stops is one draw.

        The computer calculates the ball's path in many small steps, so one move is made of many steps. In each step, it
        moves the ball a little further in a straight line. A setting called the **step size** decides how large these
        steps are.

        Then we push the ball again, and again. The sequence of draws is a **chain**. In papers, this way of making
        draws is called **Markov chain Monte Carlo (MCMC)**.
    """)
    chart(
        toy_chains.one_chain(target, toy_samplers.on_round_hill(HEALTHY_STEP), years, diameters, is_on_phone()),
        "Press Play to watch one chain, or drag the slider to choose a move. The star is the newest draw, and the "
        "yellow line belongs to it.",
        "one_chain",
    )
    prose("""
        The bowl pulls the ball toward the centre, but each new push sends it away again. So the chain never settles at
        the best point. *If one place is twice as probable as another, the ball stops there twice as often.* That is why
        the stopping places are draws from the posterior.
    """)
    chart(
        toy_chains.many_draws(target, toy_samplers.on_round_hill(HEALTHY_STEP), is_on_phone()),
        f"After {DRAWS} moves, the draws are most crowded where the blue is strongest. The second panel counts their "
        "values of β. The bars match the blue curve. For this simple model, a formula gives us that curve exactly.",
        "many_draws",
    )


def the_program(spec: FitSpec) -> None:
    """The program, block by block."""
    prose("""
        This is the whole program that Stan ran when it fitted all of this tree's measurements. It has three sections,
        called **blocks**. You do not need to remember how to write it. Words after `//` are comments for people, and
        Stan ignores them. In the comments, the word “reading” means a measurement.
    """)
    for name, code in blocks(learner.target(spec).code).items():
        prose(BLOCKS[name])
        st.code(code, language="stan")
    ask("which_block")


def prior_scales(spec: FitSpec) -> None:
    """How a largest plausible value becomes the scale in the program."""
    largest = TAPE_ERROR.value(spec.prior_values)
    prose(f"""
        We state each prior by its largest plausible value, as we did for β on page 6. Stan needs the width of the
        prior's bell curve instead. That width is the **scale**.

        σ cannot be negative. So for its prior we take a bell curve that is centred on zero, and keep only the right
        half. In this half bell, 99% of the values are smaller than about {HALF_NORMAL_REACH} times the scale. That
        gives us a rule: **scale = largest plausible value ÷ {HALF_NORMAL_REACH}**. So `sigma_scale` is {largest:g} ÷
        {HALF_NORMAL_REACH} = {largest / HALF_NORMAL_REACH:.3f} cm. The prior for d₀ works in the same way.
    """)
    prior = Containment("sigma", TAPE_ERROR)
    with st.container(width=600):
        finding = f"This is the prior for σ. Only 1% of its area lies beyond the dotted line at {largest:g} cm."
        chart(prior_check.density(prior, spec.prior_values, "σ (cm)"), finding, "half_bell")
    fastest = GROWTH_RATE.value(spec.prior_values)
    prose(f"""
        β can be negative, so its prior is a whole bell curve. For a whole bell, we divide the limit by {NORMAL_REACH}
        instead. So `beta_scale` is {fastest:g} ÷ {NORMAL_REACH} = {fastest / NORMAL_REACH:.2f} cm/year. Then 1% of the
        prior lies below −{fastest:g}, and 1% lies above {fastest:g}.
    """)
    ask_number("scale_of_prior", 100 / HALF_NORMAL_REACH, mistake=100 / NORMAL_REACH)


def at_home(fit: Fit) -> None:
    """The lines of R and Python that run this fit."""
    prose("""
        You can run the same fit on your own computer. For R, download the zip file below. It holds the Stan program,
        the data, and a script that runs them with the R package `cmdstanr`. Install that package by following [its
        guide](https://mc-stan.org/cmdstanr/articles/cmdstanr.html), and then run these lines.
    """)
    st.code(r_lines(fit.spec), language="r")
    prose("If you have installed `treegrowth`, the Python package behind these pages, you can use these lines.")
    st.code(python_lines(fit.spec), language="python")
    prose("""
        Both print a table with a row for each parameter. Some columns check the sampler, and page 8 explains those
        checks. In Python, `'regression'` is the name of this straight-line model, and `fit.verdict` says whether the
        checks found a problem. If you use R, you need only the zip file. The other download holds the draws, for users
        of Python.
    """)
    download(fit, "regression_download")


trees = learner.trees()
# The first tree's fit is prepared, so nobody meets the sampler's checks before the next step explains them.
spec = learner.step_fits().one_tree(trees.ids[0])
why_we_sample()
fit = draws_of_one_tree(spec, tree_name(trees, 0))
tree = learner.focus(trees)
target, years, diameters = after_two_visits(trees, tree, session.choices().all_prior_values)
the_map(target, years, diameters, tree_name(trees, tree))
one_chain(target, years, diameters)
if long_route_part("The Stan program, block by block"):
    the_program(spec)
if long_route_part("How a prior gets into the program"):
    prior_scales(spec)
if fit and long_route_part("Run this fit from R or Python"):
    at_home(fit)
learned(
    "With many parameters, there are too many combinations to list, so we use draws.",
    "We describe the model to Stan in a short program, and its sampler makes the draws.",
    "The sampler makes a chain of moves. It stops more often at more probable values, and each stop is one draw.",
)
