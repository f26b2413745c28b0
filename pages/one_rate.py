from treegrowth.checks.patterns import patterns
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.ui import diagnostics, fit_views, learner, replay, workflow
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.words import count

KEY = "homogeneous-linear"


def the_model(spec: FitSpec) -> None:
    prose("""
        So far we have fitted one tree at a time. Now we fit one model to all of our chosen trees together.
        With every model we follow the same routine, called the **workflow**. We describe the model, choose its
        priors, and fit it. Then we check the result, and decide what to do next.
    """)
    part("The model in words")
    prose("""
        We begin with a very simple model.
        Each tree has its own diameter at its first visit, d₀. After that, every tree grows at the same rate,
        β cm per year. So the trees follow parallel straight lines. Each measurement differs from its line by
        some noise, whose typical size is σ.
    """)
    workflow.warn_of_too_few_visits(spec)
    part("The priors")
    prose("Before the model sees any measurements, we tell it that we are almost sure of these things:")
    workflow.list_priors(spec)
    prose("We allow β to be negative, because a trunk that loses bark can become a little thinner.")


def the_sampler(fit: Fit) -> bool:
    settings = fit.spec.sampler
    say(f"""
        Stan ran {count(settings.chains, "chain")}. After its warm-up, each chain made {settings.draws:,} moves and kept
        one draw from each move. That gives **{fit.posterior.size:,} draws**. Each draw now gives one line for each
        tree, and one value of σ.
    """)
    replay.watch_it_run(fit, KEY)
    part("Did the sampler do its job?")
    prose("""
        All our results will come from these draws, so we check the draws first. The sampler's checks are also called
        **diagnostics**. They use the three ideas from page 8: divergences, effective sample size and R-hat.
    """)
    diagnostics.panel(fit, KEY)
    return ask("clean_sampler")


def the_band(fit: Fit, tree: int) -> None:
    part("Does the model describe the trees?")
    prose("""
        We ask the fitted model to simulate new measurements of the same trees. Then we compare them with the real ones.
        This is called a **retrodictive check**, because “retro” means backward: we predict measurements that we already
        have. For each year, we shade the range that holds 90% of these simulated measurements. We call it the **90%
        band**. Let us start with one tree.
    """)
    workflow.band_of(
        fit,
        tree,
        f"The dots are the measurements of tree {fit.target.trees.numbers[tree]}. The whole blue area is the 90% band. "
        "Its darker part holds half of the simulated measurements, and the line in the middle is the fitted line.",
        KEY,
    )
    prose("""
        Now we draw the same plot for every tree. All the lines have the same slope. They look different only because
        each panel has its own vertical axis. Look for trees whose dots leave the band.
    """)
    fit_views.ribbons(fit, KEY)
    prose("""
        Even a result near 90% would not prove that the model is good. When the lines are far from the dots, the model
        makes σ larger. That makes the band wider, until it holds most of the dots again. So we need a second check.
    """)


def the_residuals(fit: Fit, tree: int) -> bool:
    part("What does the model leave unexplained?")
    prose("""
        A **residual** is a measurement minus the fitted diameter in the same year. It is positive when the dot is
        above the line. If the model describes a tree well, the residuals are only noise. They then fall above and
        below zero with no pattern.
    """)
    words = f"Each dot is one residual of tree {fit.target.trees.numbers[tree]}. Follow the dots from left to right."
    workflow.residuals_of(fit, tree, words, KEY)
    slopes, _ = patterns(fit.posterior)
    return ask("sloping_residuals", right={1: 0, -1: 1, 0: 2}[slopes.direction])


def all_residuals(fit: Fit) -> None:
    sloping, total = patterns(fit.posterior)[0].trees, count(len(fit.target.trees), "tree")
    found = (
        f"The residuals clearly rise or fall over the years for {len(sloping):,} of the {total}."
        if sloping
        else "No tree's residuals clearly rise or fall over the years."
    )
    prose("A tree that grows faster than the shared rate has rising residuals, and a slower tree has falling ones.")
    fit_views.residuals(fit, KEY, found)


def the_noise(fit: Fit) -> None:
    part("What does σ tell us?")
    prose("The model also estimates σ, the typical size of the noise. We can compare that with what we expected.")
    workflow.sigma_plot(fit, KEY)
    say(workflow.sigma_in_words(fit))
    if fit_views.sigma_over_bound(fit) > workflow.FAR_ABOVE:
        prose("""
            How can the posterior be so far from the prior? The prior gives such a large σ a tiny probability, but not
            zero. With enough measurements, the data can pull the posterior far from the prior. Without the prior, σ
            would be even larger.

            Did the crew really measure so badly? That is very unlikely. The model has only two ways to explain a
            measurement: the line, and the noise. Any real growth that the line cannot follow must be counted as noise,
            so σ becomes large. If σ is several times larger than you expected, suspect the model first.
        """)
    else:
        prose("""
            The model counts any growth that its lines cannot follow as noise. So a σ far above our prior would have
            warned us that the lines are too simple. We do not see a strong warning of that kind here.
        """)


def what_next(fit: Fit) -> None:
    part("What next?")
    sloping, beta = patterns(fit.posterior)[0].trees, fit.summary.loc["beta"]
    finding = (
        f"The shared growth rate was {beta['mean']:z.2f} cm/year (90% interval {beta.q05:z.2f} to {beta.q95:z.2f})."
    )
    if sloping:
        finding += (
            f" However, the residuals of {count(len(sloping), 'tree')} showed a trend, so we rejected this model."
        )
        answer = "These trees do not all grow at the same rate. On page 10 we give each tree its own rate."
    else:
        answer = "We found no clear sign that these trees grow at different rates. Page 10 tests this in another way."
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        answer = "We cannot yet say whether these trees share one rate, because the sampler's checks found a problem."
    fit_views.for_a_paper(fit, finding, KEY)
    learned(
        "Ask two separate questions about every fit. Did the sampler do its job? Does the model describe the data?",
        "A pattern in the residuals, or a σ far larger than you expected, suggests that the model is too simple.",
        answer,
    )


def results(fit: Fit) -> None:
    example = patterns(fit.posterior)[0].example
    if not the_sampler(fit):
        return
    the_band(fit, example)
    if not the_residuals(fit, example):
        return
    all_residuals(fit)
    the_noise(fit)
    if long_route_part("Look closely at any tree"):
        prose(
            "Choose a tree from the menu, or click one in the plots above. Can you find a tree that its line fits well?"
        )
        workflow.close_up(fit, example, KEY)
    what_next(fit)


spec = learner.spec(KEY)
the_model(spec)
part("The fit")
if fit := fit_or_progress(spec):
    results(fit)
fit_views.more_about(spec, KEY)
