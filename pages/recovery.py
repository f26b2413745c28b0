import streamlit as st

from treegrowth.checks.recovery import Recovery, free_parameters, recover, usual_coverage
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import recovery as figures
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import CAREFUL_CREW, CARELESS_CREW, CHECKED_MODEL, FEWER_VISITS
from treegrowth.models import MODELS
from treegrowth.models.model import Model
from treegrowth.models.simulation import Recipe, Simulation, from_recipe, rates_can_differ
from treegrowth.ui import controls, diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.waiting import experiment, finished, fit_or_progress, has_been_asked_for
from treegrowth.ui.widgets import remembered
from treegrowth.ui.words import tree_name

TREES = CAREFUL_CREW.trees
fits = learner.step_fits()


def simulation_of(fit: Fit) -> Simulation:
    """The stand that a fit was given, with its truth."""
    return from_recipe(fit.target.model, Recipe.model_validate(fit.spec.selection))


def recovered(fit: Fit, parameter: str = "beta") -> Recovery:
    """The fit's intervals against the truth."""
    return recover(simulation_of(fit), fit.target, fit.estimates, parameter)


def coverage(result: Recovery) -> str:
    """How many intervals contain the truth, and whether that is enough."""
    total = len(result.trees)
    fewest, _ = usual_coverage(total)
    verdict = "That is enough" if result.covered >= fewest else "That is too few"
    return (
        f"**{result.covered} of the {total}** intervals contain the truth. "
        f"{verdict}. We expect about {0.9 * total:.0f}, and by luck the count can be as low as {fewest}."
    )


def finds_sigma(fit: Fit) -> bool:
    """Whether the 90% interval of σ contains its true value."""
    return bool(fit.summary.loc["sigma", "q05"] <= simulation_of(fit).truth["sigma"].item() <= fit.summary.q95["sigma"])


def about_sigma(fit: Fit) -> str:
    """The estimate of σ beside its true value."""
    row, true = fit.summary.loc["sigma"], simulation_of(fit).truth["sigma"].item()
    return (
        f"The true σ is {true:g} cm. The model's 90% interval for σ runs from {row.q05:.3f} to {row.q95:.3f} cm, "
        f"so it **{'contains' if finds_sigma(fit) else 'does not contain'}** the truth."
    )


def report_failed_checks(fit: Fit, key: str) -> None:
    """Nothing if the sampler's checks found no problem. Otherwise the problem, and its likely cause."""
    if fit.diagnosis.verdict is not Verdict.UNTRUSTWORTHY:
        return
    visits, needed = Recipe.model_validate(fit.spec.selection).visits, free_parameters(fit.target.model)
    if visits <= needed:
        st.error(
            "**The sampler's checks found a problem, so do not rely on these intervals.** The likely cause is too few "
            f"visits. This curve has {needed} parameters for each tree, and you chose only {visits} visits. Many "
            "different curves can then pass through every measurement, which leaves nothing to show how large σ is. "
            f"No single tree is the cause. Choose at least {needed + 1} visits, or a simpler curve.",
            icon=":material/dangerous:",
        )
        return
    diagnostics.verdict(fit)
    if (more := st.expander("See the sampler's checks", key=f"{key}_sampler", on_change="rerun")).open:
        with more:
            diagnostics.panel(fit, key)


def before_and_after(first: Fit, second: Fit) -> None:
    """The intervals with many visits and with few, on one scale."""
    results = {
        f"With {CAREFUL_CREW.visits} visits": recovered(first),
        f"With {FEWER_VISITS.visits} visits": recovered(second),
    }
    reach = max(result.reach for result in results.values())
    for place, (title, result) in zip(st.columns(2), results.items(), strict=True):
        with place:
            st.markdown(f"**{title}**")
            finding = f"The bars are {result.width:.4f} cm/year long on average."
            finding += f" Of the {len(result.trees)} intervals, {result.covered} contain the truth."
            chart(figures.against_truth(result, reach), finding, title)


def the_idea() -> None:
    """Why and how we simulate."""
    prose("""
        With real trees we never learn the true growth rate, so we cannot see whether an estimate is right. But we can
        let the computer make trees whose true values we know. We give the model only their measurements, and see
        whether it finds the true values. This is called a **simulation check**.
        """)
    part("Make trees whose true growth we know")
    prose(f"""
        We use the model of page 10, in which each tree follows a straight line with its own growth rate β. It is
        simple, so the effect of each change will be easy to see.

        1. We choose a true starting diameter and a true growth rate for each of {TREES} trees.
        2. An imaginary crew visits each tree {CAREFUL_CREW.visits} times. We add a random error to each measurement,
           with σ = {CAREFUL_CREW.sigma:g} cm.
        3. We fit the model to these measurements. It does not see the true values.
        """)
    chart(
        figures.simulated_tree(from_recipe(MODELS[CHECKED_MODEL], CAREFUL_CREW), 0),
        "This is one of the simulated trees. The green line is its true diameter, which only we know. The black dots "
        "are its measurements, which are all that the model gets. "
        "They lie close to the line because the errors are small.",
        "simulated_tree",
    )


def first_check() -> Fit | None:
    """The check when everything is as the model assumes. Returns the fit if the page may go on."""
    part("Compare the estimates with the truth")
    if not ask_number("expected_misses", 0.1 * TREES, total=TREES) or not (fit := fit_or_progress(fits.simulated())):
        return None
    report_failed_checks(fit, "first")
    chart(
        figures.against_truth(result := recovered(fit)),
        "Each bar is the 90% interval for one tree's growth rate. We have subtracted the tree's true rate, so the "
        "dotted line at zero is the truth. Blue bars include the truth. Orange bars, marked with an ×, miss it.",
        "against_truth",
    )
    say(f"Here {coverage(result)} {about_sigma(fit)}")
    prose("""
        The share of intervals that contain the truth is called their **coverage**. Our 90% intervals should have about
        90% coverage, if the curve and priors suit the trees. It varies by luck from one simulated stand to the next.
        Next we make the task harder. We change only one thing at a time, so that we know what caused each result.
        """)
    return fit


def tried(recipe: Recipe) -> Fit | None:
    """The fit of an exercise, once the learner has asked for it and it is done."""
    spec = fits.simulated(recipe=recipe)
    return finished(spec) if has_been_asked_for(spec) else None


def fewer_visits(first: Fit) -> bool:
    """Less data, with a model that is still right. Returns whether the page may go on."""
    part("First change: fewer visits")
    prose(f"""
        Visits cost time and money. Suppose that the crew comes only {FEWER_VISITS.visits} times instead of
        {CAREFUL_CREW.visits}: at the start, in the middle and at the end. The trees and σ stay the same.
        """)
    ask("fewer_visits", pending=not tried(FEWER_VISITS))
    spec = fits.simulated(recipe=FEWER_VISITS)
    if not experiment(f"Fit again with {FEWER_VISITS.visits} visits", spec) or not (fit := fit_or_progress(spec)):
        return False
    report_failed_checks(fit, "fewer_visits")
    before_and_after(first, fit)
    ratio = recovered(fit).width / recovered(first).width
    say(f"""
        The two plots have the same scale. The intervals are now {ratio:.1f} times as wide as before. With less data, a
        good model gives wider intervals, so that they can still contain the truth. A small difference between the two
        counts is only luck.

        You can use this to plan field work. Simulate your study first, and see whether the intervals are narrow enough
        for your question.
        """)
    return True


def careless_crew(first: Fit) -> bool:
    """An assumption that is wrong. Returns whether the page may go on."""
    part("Second change: larger errors than the prior expects")
    limit = first.target.noise.prior.bound.value(first.target.prior_values)
    prose(f"""
        We go back to {CAREFUL_CREW.visits} visits, but now the crew is careless. The true σ is {CARELESS_CREW.sigma:g}
        cm instead of {CAREFUL_CREW.sigma:g} cm. We do not tell the model. Its prior still says that σ is almost
        certainly below {limit:g} cm.
        """)
    fit = tried(CARELESS_CREW)
    outcome = 1 if not fit or finds_sigma(fit) else 0 if fit.summary.q95["sigma"] < CARELESS_CREW.sigma else 2
    ask("careless_crew", outcome, pending=not fit, estimate=fit.summary.q50["sigma"] if fit else 0)
    spec = fits.simulated(recipe=CARELESS_CREW)
    if not experiment("Fit again with a careless crew", spec) or not (fit := fit_or_progress(spec)):
        return False
    report_failed_checks(fit, "careless_crew")
    chart(
        figures.sigma_against_truth(fit.posterior, CARELESS_CREW.sigma),
        "The upper bar is the 90% interval for σ under the prior. The lower bar is the interval after the model has "
        "seen the measurements. Look at whether the lower bar reaches the green line, which is the truth.",
        "careless_sigma",
    )
    say(about_sigma(fit))
    if outcome == 0:
        unwarned = "The sampler's checks did not warn us, because they test only the calculation. "
        say(
            "The measurements pull σ up, but the prior holds it back. So the model believes that the measurements are "
            "better than they are. That also makes its other intervals a little too narrow.\n\n"
            + ("" if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY else unwarned)
            + "With real trees, the warning sign is an estimate of σ far above what the prior expected. "
            "Then look at the residuals. If they have a pattern, suspect the curve, as on page 9. If they have none, "
            "fit again with a wider prior for σ."
        )
    elif limit >= CARELESS_CREW.sigma:
        say("Your prior for σ is wide enough to allow such errors. A narrow prior would have pulled σ down.")
    return True


def recipe_controls(model: Model) -> Recipe:
    """The learner's own design for a stand."""
    dials = {
        "trees": ("Number of trees", 4, 30, 1),
        "visits": ("Visits to each tree", 2, 8, 1),
        "rate": ("Typical growth rate (cm/year)", 0.05, 0.8, 0.05),
        "spread": ("Typical difference from the average rate (0.3 is 30%)", 0.0, 0.8, 0.1),
        "sigma": ("True σ (cm)", 0.05, 1.0, 0.05),
    }
    values, differ = {}, rates_can_differ(model)
    with st.grid(3):
        for name, (label, low, high, step) in dials.items():
            kept = remembered(f"recipe_{name}", getattr(CAREFUL_CREW, name), limits=(low, high))
            values[name] = st.slider(label, low, high, step=step, disabled=name == "spread" and not differ, **kept)
        kept = remembered("recipe_seed", CAREFUL_CREW.seed, limits=(1, 9999))
        values["seed"] = st.number_input("Stand number (change it for new trees)", 1, 9999, **kept)
    stalled = st.toggle(
        "Include one tree that barely grows", disabled=not differ, **remembered("recipe_stalled", False)
    )
    if not differ:
        st.caption("In this model all trees grow at the same rate, so no tree can be slower than the others.")
    return CAREFUL_CREW.replace(**values, stalled=stalled and differ)


def slow_tree(fit: Fit, tree: int) -> str:
    """Whether the sampler's checks point to the tree that barely grows."""
    words = f"The tree that barely grows is {tree_name(fit.target.trees, tree)}."
    suspects = [suspect.tree for suspect in fit.diagnosis.suspects]
    if tree in suspects:
        return f"{words} The sampler's checks point to it, although we never told them about it."
    if suspects:
        return f"{words} The sampler's checks point to another tree, which was harder to fit."
    return f"{words} The sampler's checks do not point to it. A slow tree is a problem only for some curves."


def own_check() -> None:
    """Any model, on any simulated stand."""
    part("Design your own check, if you wish")
    prose("""
        These controls start at the values of our first check. Change one of them, and the result appears below. We
        simulate trees from the model that you choose, and then fit the same model to them. A Gompertz model can take a
        minute.
        """)
    model = controls.pick_model("recovery_model", CHECKED_MODEL)
    spec = fits.simulated(model.name, recipe_controls(model))
    if spec == fits.simulated() or not (fit := fit_or_progress(spec, f"{model.title}, on simulated trees")):
        return
    report_failed_checks(fit, "own")
    result, simulation = recovered(fit, fit_views.pick_parameter(fit.target, "recovered").name), simulation_of(fit)
    finding = f"Each bar is one tree's 90% interval, and the dotted line is the truth. {coverage(result)}"
    chart(figures.against_truth(result), finding, "own_against_truth")
    if result.covered < usual_coverage(len(result.trees))[0]:
        say("Low coverage can be bad luck, so try another stand number. If it stays low, suspect the priors.")
    say(about_sigma(fit))
    if simulation.stalled is not None:
        say(slow_tree(fit, simulation.stalled))
    if (more := st.expander("See the simulated trees and their curves", key="own_trees", on_change="rerun")).open:
        with more:
            fit_views.ribbons(fit, "recovery", simulation.true_diameters)
    download(fit, "recovery_download")


the_idea()
if (first_fit := first_check()) and fewer_visits(first_fit) and careless_crew(first_fit):
    own_check()
    learned(
        "In a simulation check, we fit a model to simulated trees and compare its estimates with the known truth.",
        "About nine in ten 90% intervals should contain the truth. With less data, they should become wider.",
        "So can the model find the truth? Its intervals usually contain it, if the curve and priors suit the trees. "
        "If a prior says that the true value is almost impossible, the model can be confident and wrong.",
        "Passing this check does not prove that real trees follow the model. For that we still need the residuals and "
        "the forecast test.",
    )
