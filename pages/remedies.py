import numpy as np
import streamlit as st

from treegrowth.checks.explanations import Kind, explanations, is_flat
from treegrowth.checks.jumps import JUMP_YEARS, SCALES_IN_A_RISE, prior_share_of_jumps
from treegrowth.checks.mean_growth import mean_growth
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures.drawn_curves import YEARS_BEYOND, diameter_range, drawn_curves, some_of
from treegrowth.figures.jumps import three_time_scales
from treegrowth.figures.prior_shapes import CURVES, shapes
from treegrowth.figures.review_stand import measurement_grid
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.step_fits import TIMESCALE
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.shared_priors import GROWTH_RATE, TOTAL_GROWTH
from treegrowth.posterior.target import Target
from treegrowth.ui import charts, diagnostics, fit_views, learner, session, workflow
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import downloads
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.replay import watch_it_run
from treegrowth.ui.scorecard import scorecard
from treegrowth.ui.waiting import ask_for, finished, fit_or_progress, fits_or_progress, has_been_asked_for
from treegrowth.words import count

COSTS = {
    "acceptance": "It takes longer.",
    "iterations": "It takes longer.",
    "drop": "We lose a real tree.",
    "prior": "We assume that growth is gradual.",
}


def is_tried(name: str, spec: FitSpec) -> bool:
    return name in session.choices().remedies or has_been_asked_for(spec)


def try_it(name: str, label: str, spec: FitSpec) -> bool:
    """As `experiment`, but remembered by name too, which a shared link carries."""

    def choose() -> None:
        session.change(lambda old: old.replace(remedies=tuple(dict.fromkeys((*old.remedies, name)))))
        ask_for(spec)

    if not is_tried(name, spec):
        st.button(label, type="primary", key=f"go_on_{name}", on_click=choose)
    return is_tried(name, spec)


def has_failed(fit: Fit) -> bool:
    return fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY


def length_of_rise(target: Target) -> str:
    low, high = (5 * round(SCALES_IN_A_RISE * each / 5) for each in TIME_SCALE.usual(target.prior_values))
    return f"between {low} and {high} years"


def recap(first: Fit) -> None:
    tree, divergences = first.diagnosis.worst, count(first.diagnosis.divergences, "divergence")
    number = first.target.trees.numbers[tree]
    if not has_failed(first):
        prose("""
            With your data and settings, the sampler's checks found no serious problem in the Gompertz fit. Trees with
            flat records often do cause trouble, so it is still useful to learn the repair.
            """)
    elif explanations(first.posterior, tree).divergences_gather:
        prose(f"""
            Our Gompertz fit had {divergences}. On page 12 we saw that they gather where the rise of tree {number} is
            tiny, and that a tiny rise can be a sudden jump. We want to remove that cause and keep the tree.
            """)
    else:
        prose(f"""
            Our Gompertz fit failed the sampler's checks, and tree {number} was the hardest tree. A common cause is a
            curve that becomes a sudden jump. We will try to remove that cause and keep every tree.
            """)


def the_first_priors(first: Fit) -> bool:
    part("Where do the jumps come from?")
    target = first.target
    rise, rate = (each.value(target.prior_values) for each in (TOTAL_GROWTH, GROWTH_RATE))
    prose("A sudden jump and a gradual curve differ in one thing: the number of years that the rise takes.")
    chart(
        three_time_scales((JUMP_YEARS, 5, TIME_SCALE.median.default)),
        "The three curves differ only in how long their rise takes. We will call a curve a sudden jump if its rise "
        f"takes {JUMP_YEARS * SCALES_IN_A_RISE} years or less, like the orange one.",
        "time_scale",
    )
    prose(f"""
        We never told the model how long a rise takes. We chose priors for the size of the rise and for its speed:

        - **δd**, the size of the rise, is very probably below {rise:g} cm.
        - **β**, the growth rate in the middle of the rise, is very probably below {rate:g} cm a year.

        Each looks reasonable alone. To see which curves they allow together, we simulate curves from the priors,
        without any data.
        """)
    share = prior_share_of_jumps(target)
    if not ask("share_of_jumps", 0 if share < 0.02 else 1 if share < 0.2 else 2, share=share):
        return False
    chart(
        shapes(target),
        f"Each of these {CURVES} lines is one curve from our priors. The vertical axis shows how much of its rise is "
        "complete. Dashed orange "
        "lines are sudden jumps. A jump appears when the rise is small and the growth is fast.",
        "shapes_first",
    )
    return True


def the_new_prior(spec: FitSpec) -> None:
    part("Tell the model that growth is gradual")
    target = learner.target(spec)
    prose(f"""
        We know that trees usually change their growth over decades, but we never told the model. So we give it a new
        prior: *the whole rise very probably takes {length_of_rise(target)}*. This is our judgement: a tree that gets
        more light usually grows faster for many decades. The visits cover only a few decades, so they may show just one
        part of a rise.

        This prior replaces the prior for β. The model now calculates β from how many centimetres the curve rises, and
        how many years that takes. A rise of 1 cm that takes many decades gives a very small β, so it cannot be a jump.
        """)
    chart(
        shapes(target),
        "Each line is one curve from the new priors. Compare their steepness with the plot above. "
        f"Now {prior_share_of_jumps(target):.0%} of the curves are sudden jumps.",
        "shapes_repaired",
    )
    prose("""
        **May we change a prior after a fit?** Yes, if we add something that we already knew about trees. We must never
        do it just to get a result that we like. The change also has a cost. A tree can speed up quickly when a
        neighbour falls, and the new model will make that look too gradual. So we must report the change.
        """)


def curves_side_by_side(first: Fit, repaired: Fit) -> None:
    tree, fits = first.diagnosis.worst, (first, repaired)
    shown = [explanations(fit.posterior, tree).draws[Kind.TINY] for fit in fits]
    lead = f"These are draws for tree {first.target.trees.numbers[tree]}"
    if min(map(len, shown)) >= CURVES:
        lead += " that have almost no rise"
    else:
        shown = [np.arange(fit.posterior.size) for fit in fits]
    shown = [some_of(which, CURVES) for which in shown]
    lows, highs = zip(*map(diameter_range, [fit.posterior for fit in fits], [tree, tree], shown), strict=True)
    captions = {
        "Before": f"{lead}. Look for lines that go up like a stair. Black dots are the measurements.",
        "After": (
            "These draws are chosen in the same way, but they come from the new fit. Compare how steeply the lines "
            "rise."
        ),
    }
    for column, fit, which, (title, caption) in zip(st.columns(2), fits, shown, captions.items(), strict=True):
        with column:
            axis = min(lows), max(highs)
            figure = drawn_curves(fit.posterior, tree, which, learner.truth(), YEARS_BEYOND, 320, axis)
            chart(figure, f"**{title}.** {caption}", f"curves_{title.lower()}")


def before_and_after(first: Fit, repaired: Fit) -> None:
    tree, trees = first.diagnosis.worst, first.target.trees
    number = trees.numbers[tree]
    diagnostics.verdict(repaired)
    scorecard({"Before": first, "After": repaired})
    curves_side_by_side(first, repaired)
    if has_failed(repaired):
        say("""
            The new prior was not enough for these data and settings. Open *More about this model* below, and try a
            narrower prior, or more draws.
            """)
    elif has_failed(first):
        say(f"**The repair worked, and tree {number} is still in the data.**")
    before, after = (fit.summary.loc["sigma", "mean"] for fit in (first, repaired))
    say(f"""
        A curve need not pass through every dot, because each measurement has noise. But we do check that the new curves
        still follow the trees. {workflow.patterns_in_words(repaired)} The noise σ was {before:.2f} cm, and is now
        {after:.2f} cm.
        """)
    if is_flat(trees, tree):
        prose("""
            The curves still disagree about the years without measurements, because the data say nothing about those
            years. But the sampler can move between gradual curves much more easily.
            """)
    if learner.stand().found_dead(trees.ids[tree]):
        prose(
            "The model still does not know that this tree died, so we would not use its curves to predict its future."
        )


def the_checks(repaired: Fit) -> None:
    prose("""
        Later pages call this model “Gompertz with a time scale”. The **time scale** is its new parameter, which says
        how slowly a tree's curve rises. A time scale of 20 years gives a rise of about 100 years, and one of 10 years
        gives a rise of about 50 years.

        Here are its checks, tree by tree. Look for any tree whose dots leave its band.
        """)
    fit_views.ribbons(repaired, "repaired")
    fit_views.residuals(repaired, "repaired")
    watch_it_run(repaired, "repaired")
    with st.expander("Two technical details of the new Stan program"):
        say("""
            The sampler explores each tree's average diameter, and d₀ is calculated from that. This makes the fit
            faster. When we tried this change alone, it did not remove the divergences.

            The curve of a young tree may also start below zero, long before its first visit. Only the part above zero
            describes a real trunk.
            """)


def other_remedies(first: Fit) -> None:
    specs = learner.step_fits().remedies(first)
    careful, longer = specs["acceptance"], specs["iterations"]
    before = first.diagnosis.divergences
    prose(f"""
        Could we have kept the first priors, and made the sampler work harder? There are two common ways.

        - **Take smaller steps.** Stan has a setting between 0 and 1 that says how carefully it must move. A higher
          value gives smaller steps. The name of this setting is **target acceptance**. We will raise it from
          {first.spec.sampler.target_acceptance:g} to {careful.sampler.target_acceptance:g}. In Stan's own tools this
          setting is called `adapt_delta`.
        - **Take more draws.** We will run each chain for {longer.sampler.draws:,} draws instead of
          {first.spec.sampler.draws:,}.
        """)
    if before:
        results = [
            finished(specs[name]) if is_tried(name, specs[name]) else None for name in ("acceptance", "iterations")
        ]
        left = [fit.diagnosis.divergences if fit else 0 for fit in results]
        outcome = (left[0] < before / 10) + 2 * (left[1] < before / 10)
        ask("working_harder", outcome, not all(results), before=before, careful=left[0], longer=left[1])
    with st.container(horizontal=True):
        try_it("acceptance", "Try smaller steps", careful)
        try_it("iterations", "Try more draws", longer)
        if "drop" in specs:
            try_it("drop", "Try leaving the tree out", specs["drop"])
    titles = {
        "acceptance": "Smaller steps",
        "iterations": "More draws",
        "drop": f"Without tree {first.target.trees.numbers[first.diagnosis.worst]}",
        "prior": "Prior for the time scale",
    }
    tried = [name for name, spec in specs.items() if is_tried(name, spec)]
    fits = fits_or_progress({titles[name]: specs[name] for name in tried})
    done = {name: fits[titles[name]] for name in tried if titles[name] in fits}
    scorecard({"The first fit": first} | fits, {"What it costs": ["", *(COSTS[name] for name in done)]})
    downloads(fits, "remedy")
    if all(name in done and has_failed(done[name]) for name in ("acceptance", "iterations")):
        prose("""
            With smaller steps or more draws, the fit still fails its checks. A longer run has more moves, so compare
            the percentages of divergences, and not their numbers. The model still allows sudden jumps, and near those
            curves even the smaller steps fail. The checks can even become worse, because the chains now go further into
            the difficult region. Smaller steps often help when there are fewer than about ten divergences. When there
            are dozens, look for the cause in the model.
            """)
    ask("defend_remedy")


def report(repaired: Fit) -> None:
    low, middle, high = mean_growth(repaired.posterior)
    trees = count(len(repaired.target.trees), "tree")
    prose(f"""
        A paper needs a result. Take one draw. For each tree, we see how much its curve rises from its first visit to
        its last, and divide that by the number of years. The average over our {trees} is the **mean growth**. Each draw
        gives one mean growth, and the middle 90% of these values is the 90% interval. It describes only these trees,
        and not the whole stand.
        """)
    fit_views.for_a_paper(
        repaired,
        f"""
        Our prior said, with 95% probability, that a rise takes {length_of_rise(repaired.target)}. We added this prior
        after a first fit without it. The mean growth of the {trees} was {middle:z.3f} cm a year (90% interval
        {low:z.3f} to {high:z.3f}).
        """,
        "repaired",
    )
    fit_views.more_about(repaired.spec, "repaired")


def conclude(first: Fit, repaired: Fit) -> None:
    number = first.target.trees.numbers[first.diagnosis.worst]
    learned(
        "Each prior can look reasonable alone, while together they allow unrealistic curves. Simulate curves to find "
        "out.",
        "A warning from the sampler can help you to improve a model.",
        "Here the new prior was not enough. Keep looking for the cause before you remove a tree."
        if has_failed(repaired)
        else f"We can keep tree {number}. In return we assume that growth is gradual, and we say so.",
    )
    if session.choices().short_route:
        with st.container(border=True):
            say("""
                **You have finished the 90-minute route.** You described how trees grow and how they are measured. You
                tested priors, fitted models, and checked both the sampler and the curves. When a check failed, you
                looked for the cause and changed the model. You can use the same workflow on your own trees.
                """)
            st.page_link("pages/your_data.py", label="Try it with your own data", icon=":material/upload_file:")


def review() -> None:
    spec = learner.step_fits().review_stand()
    trees = learner.target(spec).trees
    prose(f"""
        Here is a stand that you have not seen. The computer simulated its {len(trees)} trees. We fit the first
        Gompertz model to them, without the prior for the time scale.
        """)
    chart(
        measurement_grid(trees, charts.marks()),
        "Each panel shows one tree's measurements. All panels cover the same number of centimetres.",
        "review_trees",
    )
    if not (fit := fit_or_progress(spec, "The new stand")):
        return
    if not ask_tree("review_problem_tree", trees.labels, fit.diagnosis.evidence.ess, lowest=True):
        return
    diagnostics.panel(fit, "review")
    ask("review_next_step")
    ask("review_two_checks")


def the_repair(first: Fit) -> None:
    recap(first)
    if not the_first_priors(first):
        return
    spec = learner.spec(TIMESCALE)
    the_new_prior(spec)
    part("Fit again, with every tree")
    prose("Now we fit the new model to the same measurements, and compare it with the first Gompertz fit.")
    if not try_it("prior", "Fit with the new prior", spec):
        return
    if not (repaired := fit_or_progress(spec)):
        fit_views.more_about(spec, "repaired")
        return
    before_and_after(first, repaired)
    if long_route_part("Check the new model"):
        the_checks(repaired)
    if long_route_part("Would more computing have been enough?"):
        other_remedies(first)
    part("Report the result")
    report(repaired)
    if long_route_part("Review: find the problem tree in a new stand"):
        review()
    conclude(first, repaired)


if first := fit_or_progress(learner.spec("gompertz")):
    the_repair(first)
