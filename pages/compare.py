from contextlib import suppress

import streamlit as st

from treegrowth.checks import comparison
from treegrowth.checks.comparison import Forecast
from treegrowth.checks.recovery import usual_coverage
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import comparison as figures
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.step_fits import TIMESCALE, forecasting, with_prior_scaled
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.noise import NOISES, NORMAL
from treegrowth.posterior.estimators import PARETO_K_LIMIT
from treegrowth.refusal import Refusal
from treegrowth.ui import charts, controls, diagnostics, fit_views, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download, downloads
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import finished, fits_or_progress
from treegrowth.ui.widgets import pick_tree, remembered
from treegrowth.ui.words import tree_name
from treegrowth.words import count, listed

YEARS_AHEAD, MARK = 50, "⚠ "
trees = learner.trees()


def name_of(spec: FitSpec) -> str:
    """A fit's title, with its changes in brackets so that it reads as one name in a sentence."""
    changes = spec.title.removeprefix(spec.model_title).removeprefix(", ")
    return f"{spec.model_title} ({changes})" if changes else spec.model_title


def candidates() -> dict[str, FitSpec]:
    """Every model under the learner's present choices, and any other finished fit of these trees of theirs."""
    found = {name_of(spec): spec for spec in map(learner.spec, MODELS)}
    for each in reversed(session.choices().past_fits):
        spec = each.spec
        if not each.is_trial and (spec.data, spec.selection) == (learner.stand_name(), learner.rules()):
            with suppress(Refusal):
                if (fit := finished(spec)) and isinstance(fit.target, CurveTarget):
                    found.setdefault(name_of(spec), spec)
    return found


def marked(fits: dict[str, Fit]) -> dict[str, Fit]:
    """The fits, with a mark in the name of each that failed its checks."""
    return {MARK + name if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY else name: fit for name, fit in fits.items()}


def explain_marks(fits: dict[str, Fit]) -> None:
    """A note that names exactly the marked ones among these fits."""
    if failed := [f"“{name.removeprefix(MARK)}”" for name in fits if name.startswith(MARK)]:
        st.caption(f"{MARK}The sampler's checks found a problem in {listed(failed)}. Marked results may be wrong.")


def named(name: str) -> str:
    """A fit's name for a sentence, which never hides that it failed its checks."""
    return f"**{name.removeprefix(MARK)}**" + (" (which failed the sampler's checks)" if name.startswith(MARK) else "")


def the_models() -> dict[str, FitSpec]:
    """Introduce the models, and return those that the learner wants to compare."""
    prose("""
        We have fitted several models to the same trees, and they do not give the same answers. Which one should we
        use? On this page we test them against each other. The most important test is simple: we hide some
        measurements, and ask each model to predict them.
        """)
    part("The models that we compare")
    prose("""
        You already know four models: one rate for all, a rate for each tree, the Gompertz curve, and the Gompertz
        curve with a prior on its time scale. We add two more.

        - The **square-root model** from page 4 says that a tree adds the same area of wood to its trunk every year. On
          a thicker trunk, the same area makes a thinner ring. So the diameter grows a little more slowly each year.
        - The **hierarchical model** gives each tree a line that may bend gently. *Hierarchical* means that it has
          levels: trees belong to species, and species belong to the stand. To estimate one tree, it also uses the other
          trees of that species. For example, if most hemlocks are slowing down, it expects that a hemlock with few
          measurements is slowing down too. That is all that you need to know here, and page 17 says more.

        Any other fit that you have made of these trees can join the comparison. To keep it short, we leave out the
        Student-t and log-normal fits of page 14. You can put them back with this menu.
        """)
    offered = candidates()
    other_noise = [name_of(learner.spec(TIMESCALE, noise=noise)) for noise in NOISES if noise != NORMAL.name]
    kept = remembered("not_compared", other_noise, offered)
    left_out = st.multiselect("Models to leave out, if you wish", list(offered), placeholder="None", width=420, **kept)
    return {name: spec for name, spec in offered.items() if name not in left_out}


def closeness(fits: dict[str, Fit]) -> None:
    """The test that misleads."""
    part("Which model is closest to the measurements?")
    prose("The first idea is to choose the model whose curves pass closest to the measurements. Let us try that.")
    seen = {name: comparison.typical_distance(fit.posterior) for name, fit in fits.items()}
    closest = min(seen, key=seen.__getitem__)
    finding = (
        "Each dot shows the typical distance between one model's curves and the measurements. Further left means "
        f"closer. The closest is {named(closest)}, at {seen[closest]:.2f} cm."
    )
    chart(figures.distances(seen), finding, "closeness")
    explain_marks(fits)
    prose("""
        This test is not fair, because each model has already seen these measurements. A curve with more parameters
        can bend toward every dot, and so it follows the measurement errors too. A curve drawn through all the dots
        would have a distance of zero, but it could be useless for predicting the next visit.
        """)


def forecast_test(specs: dict[str, FitSpec]) -> str | None:
    """The main test. Returns its verdict on these trees, or None if the page may not go on."""
    part("A fair test: forecast a hidden measurement")
    prose("""
        We hide each tree's last measurement, and fit every model again without it. The hidden measurements are called
        **held-out** data. Each model then makes a **forecast**: it predicts the measurement that it has not seen.
        """)
    if not trees.held_out.any():
        st.info("This test needs a tree with at least three visits: two to fit and one to hide. Your trees have two.")
        return "These trees have too few visits for a forecast test."
    hidden = {name: forecasting(spec) for name, spec in specs.items()}
    ready = [fit for spec in hidden.values() if (fit := finished(spec))]
    pairs = [(comparison.forecast(f.posterior, trees).error, comparison.typical_distance(f.posterior)) for f in ready]
    unseen, seen = min(pairs, default=(1, 1))
    outcome = 0 if unseen < 1.5 * seen else 1 if unseen < 3 * seen else 2
    if not ask("forecast_distance", outcome, len(ready) < len(hidden), seen=seen, unseen=unseen):
        return None
    if not (refits := marked(fits_or_progress(hidden, are_trials=True))):
        return "The forecast test has no result yet."
    scores = {name: comparison.forecast(fit.posterior, trees) for name, fit in refits.items()}
    scores = dict(sorted(scores.items(), key=lambda item: item[1].error))
    one_forecast(refits, scores)
    all_forecasts(refits, scores)
    forecast_intervals(refits, scores)
    ask("too_cautious")
    return our_choice(scores)


def our_choice(scores: dict[str, Forecast]) -> str:
    """The verdict of the forecast test, which is returned for the summary."""
    part("Which model do we choose for these trees?")
    total = len(next(iter(scores.values())).tree)
    fewest, _ = usual_coverage(total)
    sound = [name for name in scores if not name.startswith(MARK)]
    if fewest <= 1 or not sound:
        say(verdict := "We have too few sound forecasts to choose a model for these trees.")
        return verdict
    closest, honest = sound[0], next((name for name in sound if scores[name].covered >= fewest), None)

    def result(name: str) -> str:
        return (
            f"{named(name)}. Its forecasts are typically {scores[name].error:.2f} cm from the measurements, and "
            f"{scores[name].covered:,} of its {total:,} intervals contain them."
        )

    prose("We first put aside any model that failed the sampler's checks. Then the choice depends on what you need.")
    if honest == closest:
        say(f"Here the model with the closest forecasts also has reliable intervals. It is {result(closest)}")
        verdict = f"To forecast the next census of these trees, we choose {named(closest)}."
    else:
        safe = f"choose {result(honest)}" if honest else "none of these models is good enough."
        say(f"""
            - *If you need only one best guess for each tree,* choose {result(closest)} Its forecast intervals are too
              narrow, so do not report those.
            - *If you also need a forecast interval,* {safe}
            """)
        verdict = "For these trees, the model with the closest forecasts does not have reliable intervals."
    prose(f"""
        Why are some intervals too narrow? A real tree can change its growth after the last visit, for example when a
        neighbour falls. If a model does not expect such changes, its intervals are narrow, and the measurement often
        falls outside them. That is a problem for forecasts. It does not affect our result on page 13, which described
        the years that we measured.

        Remember too that this test used only {count(total, "measurement")}. Another census could change our choice.
        """)
    return verdict


def one_forecast(refits: dict[str, Fit], scores: dict[str, Forecast]) -> None:
    """What the test is, on one tree."""
    name, score = next(iter(scores.items()))
    typical = int(score.tree[abs(abs(score.median) - score.error).argmin()])
    focus = learner.focus(trees, typical)
    row = score.tree.tolist().index(focus if focus in score.tree else typical)
    place = "inside" if score.low[row] <= 0 <= score.high[row] else "outside"
    finding = (
        f"This is the test for {tree_name(trees, score.tree[row])} under the model {named(name)}. The model saw only "
        f"the black dots. The yellow diamond is the hidden measurement. It is {abs(score.median[row]):.2f} cm from "
        f"the forecast, and {place} the 90% band."
    )
    chart(figures.one_forecast(refits[name].posterior, trees, int(score.tree[row])), finding, "one_forecast")


def all_forecasts(refits: dict[str, Fit], scores: dict[str, Forecast]) -> None:
    """The models, ranked by their forecasts."""
    seen = {name: comparison.typical_distance(refits[name].posterior) for name in scores}
    best, *others = scores
    say("Now we do the same for every tree and every model. **First, how close are the forecasts?**")
    chart(
        figures.distances(seen, {name: score.error for name, score in scores.items()}),
        "Each row is one model, fitted without the last visits. Grey dots show how close it is to the measurements "
        "that it saw. Blue diamonds show how close its forecasts are. Judge the models by the diamonds.",
        "forecasts",
    )
    explain_marks(refits)
    words = (
        f"The closest forecasts have a typical distance of {scores[best].error:.2f} cm. They come from {named(best)}."
    )
    if any(not comparison.is_clearly_worse(scores[name], scores[best]) for name in others):
        words += (
            f" But we hid only {count(len(scores[best].tree), 'measurement')}, so a small difference between models "
            "can be chance. "
            f"With other trees, another model might have been closest. "
            ""
        )
    say(words)


def forecast_intervals(refits: dict[str, Fit], scores: dict[str, Forecast]) -> None:
    """Whether the forecasts are as uncertain as they should be."""
    total = len(next(iter(scores.values())).tree)
    fewest, _ = usual_coverage(total)
    luck = (
        f"So we expect about {0.9 * total:,.0f} of our {total:,}. By bad luck, a good model can get as few as "
        f"{fewest:,}, but rarely fewer. With fewer than {fewest:,}, a model is too sure of its forecasts."
    )
    say(f"""
        **Second, are the forecast intervals wide enough?** Every forecast has a 90% interval. About nine in ten of
        these intervals should contain the hidden measurement. {luck if fewest > 1 else ""}
        """)
    st.table(
        {
            "Model": [f"**{name}**" for name in scores],
            "Typical distance (cm)": [f"{score.error:.2f}" for score in scores.values()],
            "Intervals that contain the measurement": [
                f"{score.covered:,} of {total:,}: {'enough' if score.covered >= fewest else ':orange[too few]'}"
                for score in scores.values()
            ],
            "Average width of an interval (cm)": [f"{score.width:.1f}" for score in scores.values()],
        },
        border="horizontal",
    )
    explain_marks(refits)
    if (more := st.expander("See the forecasts tree by tree", key="each_forecast", on_change="rerun")).open:
        with more:
            score = scores[st.selectbox("Model", list(scores), width=400, key="forecast_model")]
            errors, y = (score.low, score.median, score.high), "Forecast − hidden measurement (cm)"
            chart(
                figures.errors_by_tree(trees, score.tree, errors, y, "the hidden measurement"),
                "Each bar is one tree's 90% interval. A bar that crosses the dotted line contains the hidden "
                "measurement. A bar above the line means that the tree grew less than the model expected.",
                "forecast_errors",
                focuses=True,
            )
            downloads(refits, "forecast")


def far_ahead(fits: dict[str, Fit]) -> bool:
    """The models far beyond the data. Returns whether the page may go on."""
    part("What happens far beyond the data?")
    until = trees.year.max() + YEARS_AHEAD
    prose(f"""
        A forester may need to look much further ahead than the next visit. So let us continue each model's curve to
        {until:.0f}, which is {YEARS_AHEAD} years after the last census. No measurement can test these forecasts yet.
        """)
    if not ask("narrow_band"):
        return False
    posteriors = {name: fit.posterior for name, fit in fits.items()}
    tree = pick_tree(trees, otherwise=comparison.most_disputed(list(posteriors.values()), until))
    medians = [comparison.median_diameters(each, until)[tree] for each in posteriors.values()]
    low, high = f"{min(medians):.0f}", f"{max(medians):.0f}"
    result = f"about **{low} cm**" if low == high else f"between **{low} and {high} cm**, depending on the model"
    chart(
        figures.one_tree_under_each(posteriors, tree, until, charts.marks().columns // 2, learner.truth()),
        f"Every panel shows {tree_name(trees, tree)} on the same axes, each under a different model. Dots are "
        "measurements. Here the shading shows only our uncertainty about the curve. It leaves out the noise, so it "
        "can be as thin as a line. "
        f"Compare where the curves end. The diameter in {until:.0f} is {result}.",
        "far",
    )
    explain_marks(fits)
    prose("""
        Far from the data, the shape of the curve decides the forecast. A straight line never slows down, a bending line
        keeps bending, and a Gompertz curve always reaches a plateau. So a model that is good for the next census can be
        unrealistic here. Each band shows our uncertainty *if that model is right*. No band includes our uncertainty
        about which model is right. So for a long forecast, report several models.
        """)
    return True


def leave_one_out(fits: dict[str, Fit]) -> None:
    """The score that papers report."""
    prose(f"""
        We could hide each measurement in turn, and predict it from all the others. This is called **leave-one-out**
        (LOO) testing. It would need {len(trees.year):,} new fits for each model. **PSIS-LOO** is a shortcut that
        estimates the result from the one fit that we already have. You do not need its mathematics to read it.

        Its score is called **elpd**. A model scores higher when it gives more probability to the hidden measurements.
        The scores are often negative, and −70 is higher than −100. One score means little alone, so the table gives
        each model's gap to the highest score. The number after ± is the uncertainty (standard error) of that gap. A gap
        is clear if it is more than twice that number.

        The shortcut fails when hiding one measurement would change the fit a lot. That is common when a tree has only a
        few visits. A number called **Pareto k** checks each measurement, and a value above {PARETO_K_LIMIT} means that
        the shortcut failed there. The last column counts these failures.
        """)
    if len(fits) < 2:
        st.info("This comparison needs at least two models. Put one back in part 1.")
        return
    scores = comparison.compare_loo({name: fit.results for name, fit in fits.items()})
    best, *others = scores
    gaps = [
        f"{score.behind_best:,.1f} ± {score.difference_error:,.1f}: {'' if score.is_clearly_behind else 'not '}clear"
        for score in map(scores.__getitem__, others)
    ]
    st.table(
        {
            "Model": [f"**{name}**" for name in scores],
            "Score (elpd)": [f"{score.elpd:z,.1f}" for score in scores.values()],
            "Gap to the highest score": ["This is the highest", *gaps],
            "Where the shortcut failed": [f"{score.unreliable:,} of {len(trees.year):,}" for score in scores.values()],
        },
        border="horizontal",
    )
    explain_marks(fits)
    if shaky := [f"“{name.removeprefix(MARK)}”" for name, score in scores.items() if score.unreliable]:
        caution = (
            f"But the shortcut sometimes failed for {'every model' if len(shaky) == len(scores) else listed(shaky)}. "
            "That usually makes a model look better than it is. This score also mostly tests years between other "
            "visits, not the future. So for a forecast, prefer the test with hidden last visits."
        )
    else:
        caution = "The shortcut worked for every measurement."
    say(f"The highest score belongs to {named(best)}. {caution}")
    if (more := st.expander("See Pareto k for each measurement", key="each_pareto_k", on_change="rerun")).open:
        with more:
            finding = "Each mark is one measurement. Orange crosses, past the dotted line, show where it failed."
            chart(figures.pareto_k({name: fits[name].results for name in scores}), finding, "pareto_k")


def prior_to_change(specs: dict[str, FitSpec]) -> tuple[dict[str, FitSpec], FitSpec]:
    """Menus for a model and one number in its priors. Returns its variants by name, and the model as it is."""
    names = sorted(specs, key=lambda name: specs[name].model != TIMESCALE)
    with st.container(horizontal=True):
        spec = specs[st.selectbox("Model", names, **remembered("sensitivity_model", names[0], names))]
        numbers = {each.label: each for prior in learner.target(spec).priors for each in prior.hyperparameters}
        default = TIME_SCALE.median.label if TIME_SCALE.median.label in numbers else list(numbers)[-1]
        kept = remembered("sensitivity_knob", default, numbers)
        number = numbers[st.selectbox("The number in its priors that we change", list(numbers), **kept)]
    scaled = with_prior_scaled(spec, number)
    return {f"Prior: {value:g} {number.unit}".strip(): each for value, each in scaled.items()}, spec


def sensitivity(specs: dict[str, FitSpec]) -> bool:
    """Whether the results depend on a prior. Returns whether the page may go on."""
    part("Do our results depend on the priors?")
    prose(f"""
        Another ecologist might choose other priors. Would they reach other conclusions? A **sensitivity check** finds
        out. We halve one number in the priors and fit again. Then we double it and fit again. For example, if a prior
        expects a time scale of 20 years, we also try 10 and 40. We compare three results: the trees' average growth
        rate so far, the size of the noise, and the living trees' average growth in the next {YEARS_AHEAD} years.
        """)
    if not (specs := {name: spec for name, spec in specs.items() if learner.target(spec).priors}):
        st.info("These programs have their priors written in the code. To change a prior, edit the program.")
        return True
    variants, usual = prior_to_change(specs)
    ready = {spec: fit for spec in variants.values() if (fit := finished(spec))}
    found = {spec: comparison.conclusions(fit.posterior, YEARS_AHEAD) for spec, fit in ready.items()}
    shifts = {
        title: comparison.shift([each[title] for each in found.values()], draws)
        for title, draws in (found[usual] if len(ready) == len(variants) else {}).items()
    }
    shares = [shift.share for shift in shifts.values()] or [0]
    if not ask("most_sensitive", shares.index(max(shares)), not shifts, share=max(shares)):
        return False
    fits = marked(fits_or_progress(variants, are_trials=True))
    if not shifts:
        return True
    say("Each plot shows one result, with a row for each prior. The dot is the estimate, and the bar its 90% interval.")
    for place, (title, shift) in zip(st.columns(len(shifts)), shifts.items(), strict=True):
        if any(name.startswith(MARK) for name in fits):
            verdict = "We cannot judge this change, because a marked fit failed the sampler's checks."
        elif shift.matters:
            verdict = (
                "**This result depends on the prior.** The dots are far apart, compared with the length of the bars."
            )
        elif shift.deviations > 1:
            verdict = "**The prior matters little here.** The estimate moves, but only a little."
        else:
            verdict = "**The prior matters little here.** The change is small compared with the bars."
        draws = {name: found[fit.spec][title] for name, fit in fits.items()}
        with place:
            finding = f"The estimate changes by up to {shift.share:.1%}. {verdict}"
            chart(figures.intervals(draws, title, (0, ""), title_width=26), finding, f"sensitivity_{title}")
    explain_marks(fits)
    downloads(fits, "variant")
    return True


def one_model(fits: dict[str, Fit]) -> None:
    """Any of the fits in full, for those who want it."""
    if (more := st.expander("See one model's curves, equations and program", key="in_full", on_change="rerun")).open:
        with more:
            fit = fits[st.selectbox("Model", list(fits), index=min(2, len(fits) - 1), width=400, key="inspected")]
            diagnostics.verdict(fit)
            fit_views.ribbons(fit, "inspected")
            download(fit, "inspected_download")
            controls.model_and_program(fit.spec)


def page() -> None:
    """The parts in order, each of which may hold back the rest."""
    if not (specs := the_models()):
        st.info("You have left out every model. Put at least one back to go on.")
    if not (fits := marked(fits_or_progress(specs))):
        return
    one_model(fits)
    closeness(fits)
    if not ((verdict := forecast_test(specs)) and far_ahead(fits)):
        return
    if sensitivity(specs):
        with st.expander("Optional: another score for models, which you will see in papers"):
            leave_one_out(fits)
        learned(
            "A close fit does not show that a model is good. Test it on measurements that it has not seen.",
            "Good forecasts are close, and about nine in ten of their 90% intervals contain the measurement.",
            "Models that agree near the data can disagree far beyond it. The priors usually matter more there too.",
            f"{verdict} For the distant future, do not rely on any single model.",
        )


page()
