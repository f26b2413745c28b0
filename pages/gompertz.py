from treegrowth.checks.patterns import slopes_and_bends, trees_with_a_pattern
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures.labelled_curve import labelled_gompertz
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.ui import diagnostics, fit_views, learner, replay, workflow
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import fit_or_progress

KEY = "gompertz"


def the_model(spec: FitSpec) -> None:
    year = learner.trees().reference_year
    part("The model in words")
    prose("""
        On page 10, each tree followed a straight line, so it could never speed up or slow down. Real trees do both,
        as they gain or lose light and grow old. So we now give each tree the S-shaped Gompertz curve from page 4.
        The curve is flat, then it rises, and then it is flat again. Each tree has four parameters.
    """)
    chart(
        labelled_gompertz(year),
        "The blue line is an example curve. The labels show what each of its parameters measures.",
        f"{KEY}_labelled",
    )
    say(f"""
        - **d₀** is the diameter before the rise. It is no longer the diameter at the first visit.
        - **δd** ("delta d") is how much the diameter rises in total.
        - **β** ("beta") is the growth rate in the middle of the rise.
        - **Δτ** ("delta tau") is when half of the rise is complete, in years before or after {year}.
    """)
    workflow.warn_of_too_few_visits(spec)
    part("The priors")
    prose("We tell the model that we are almost sure of these things:")
    workflow.list_priors(spec)
    prose("""
        This curve can only rise, so β cannot be negative now. On page 13 we will check whether these priors give
        realistic curves.
    """)


def the_sampler(fit: Fit) -> None:
    replay.watch_it_run(fit, KEY)
    part("Did the sampler do its job?")
    prose("""
        If the sampler could not reach part of the posterior, some plausible curves are missing from the draws, and
        our results may be wrong. Three checks help us to find out.
    """)
    diagnostics.panel(fit, KEY, investigate=False)


def the_curves(fit: Fit) -> None:
    part("Does the model describe the trees?")
    trees = fit.target.trees
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        say("The checks found a serious problem, so the results in this part may still change.")
    tree = slopes_and_bends(trees, trees.diameter)[1].example
    words = f"The dots show tree {trees.numbers[tree]}, which we saw on page 10. Its fitted line can now bend."
    workflow.band_of(fit, tree, words, KEY)
    sigma = workflow.sigma_in_words(fit, "heterogeneous-linear", "With straight lines")
    if not trees_with_a_pattern(fit.posterior) and 1 < fit_views.sigma_over_bound(fit) <= workflow.FAR_ABOVE:
        sigma += (
            " A σ that is only slightly too high is acceptable if the residuals have no pattern. The tape is not the "
            "only source of noise, because real trunks also lose bark and swell with water."
        )
    say(f"{workflow.patterns_in_words(fit)} {sigma}")


def every_tree(fit: Fit) -> None:
    prose("""
        Here is every tree with its curve. The residuals are smaller than on page 10, so their vertical axis is
        enlarged.
    """)
    fit_views.ribbons(fit, KEY)
    fit_views.residuals(fit, KEY)
    prose("""
        A tree whose measurements are far from its curve is a problem for the model. A tree with a low ESS is a
        problem for the sampler. These are different problems, and they often involve different trees.
        Choose a tree from the menu, or click one in the plots above, to see it larger.
    """)
    workflow.close_up(fit, fit.diagnosis.worst, KEY)


def what_next(fit: Fit) -> None:
    part("What next?")
    diagnosis, sigma = fit.diagnosis, fit.summary.loc["sigma"]
    finding = (
        f"The residual standard deviation was {sigma['mean']:.2f} cm (90% interval {sigma.q05:.2f} to {sigma.q95:.2f})."
    )
    fit_views.for_a_paper(fit, finding, KEY)
    which = "some of these trees, but not all" if trees_with_a_pattern(fit.posterior) else "every one of these trees"
    if diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        answer = (
            f"An S-shaped curve seems to follow {which}. We cannot rely on that until the sampler's problem is solved."
        )
    else:
        answer = f"An S-shaped curve can follow {which}. Page 12 shows why the sampler can find such curves difficult."
    learned(
        "Curves can look right even when the sampler has had trouble. Always read its checks first.",
        "Each tree has its own four parameters, so the checks can show which tree causes trouble.",
        answer,
    )
    if diagnosis.suspects:
        trees = fit.target.trees
        first, last = trees.diameter[[trees.first[diagnosis.worst], trees.last[diagnosis.worst]]]
        say(f"""
            Tree {trees.numbers[diagnosis.worst]} measured {first:.1f} cm at its first visit, and {last:.1f} cm at its
            last. On page 12 we find out why it troubles the sampler.
        """)
        diagnostics.investigate_button(fit, diagnosis.worst, KEY)


def results(fit: Fit) -> None:
    say(f"Stan made {fit.posterior.size:,} draws. Each draw is one plausible set of growth curves.")
    if not ask("hardest_tree"):
        return
    the_sampler(fit)
    if long_route_part("Practise reading the checks"):
        prose("""
            Each check points to its own remedy. Divergences show that the sampler could not follow the shape of the
            posterior. A low ESS or a high R-hat without divergences usually shows that the chains were too short.
        """)
        ask("colleagues_checks")
    the_curves(fit)
    if long_route_part("Check every tree"):
        every_tree(fit)
    what_next(fit)


spec = learner.spec(KEY)
the_model(spec)
part("The fit")
if fit := fit_or_progress(spec):
    results(fit)
fit_views.more_about(spec, KEY)
