from contextlib import suppress

import streamlit as st

from treegrowth.checks import comparison
from treegrowth.checks.predictive import retrodict
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import comparison as figures
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.step_fits import TIMESCALE, forecasting, with_prior_scaled
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.posterior.estimators import PARETO_K_LIMIT
from treegrowth.refusal import Refusal
from treegrowth.ui import charts, controls, fit_views, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download, downloads
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import finished, fits_or_progress
from treegrowth.ui.widgets import pick_tree, remembered, tabs
from treegrowth.words import count, listed

YEARS_AHEAD = 50
trees = learner.trees()


def candidates() -> dict[str, FitSpec]:
    """Every model under the learner's present choices, and any other finished fit of these trees of theirs."""
    found = {spec.title: spec for spec in map(learner.spec, MODELS)}
    for each in reversed(session.choices().past_fits):
        spec = each.spec
        if not each.is_trial and (spec.data, spec.selection) == (learner.stand_name(), learner.rules()):
            with suppress(Refusal):
                if (fit := finished(spec)) and isinstance(fit.target, CurveTarget):
                    found.setdefault(spec.title, spec)
    return found


def flagged(fits: dict[str, Fit]) -> dict[str, Fit]:
    """The fits, with a mark on each that failed its checks, and a warning that names exactly those."""
    failed = [name for name, fit in fits.items() if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY]
    if failed:
        st.caption(f"⚠ marks a fit whose sampling failed its checks, so its figures may be wrong: {listed(failed)}.")
    return {f"⚠ {name}" if name in failed else name: fit for name, fit in fits.items()}


def under_each(fits: dict[str, Fit], tree: int, until: float, finding: str, key: str) -> None:
    posteriors = {name: fit.posterior for name, fit in fits.items()}
    columns = charts.marks().columns // 2
    chart(figures.one_tree_under_each(posteriors, tree, until, columns, learner.truth()), finding, key)


def scatter(fits: dict[str, Fit]) -> None:
    draws = {name: comparison.reading_sd(fit.posterior) for name, fit in fits.items()}
    bound, least = TAPE_ERROR.value(session.choices().all_prior_values), min(draws, key=lambda name: draws[name].mean())
    chart(
        figures.intervals(draws, "Scatter of readings (cm)", (bound, " bound of σ's prior")),
        f"**{least}** leaves the least unexplained, a standard deviation of {draws[least].mean():.2f} cm. But a "
        "more flexible curve can always hug the readings more closely, so this alone does not make it the best.",
        "scatter",
    )
    tree = pick_tree(trees, otherwise=int(retrodict(next(iter(fits.values())).posterior).misfit.argmax()))
    misses = {name: retrodict(fit.posterior).misfit[tree] for name, fit in fits.items()}
    finding = (
        f"One tree under every model. The curves miss its readings by {min(misses.values()):.2f} to "
        f"{max(misses.values()):.2f} cm; the closest is **{min(misses, key=misses.__getitem__)}**."
    )
    under_each(fits, tree, trees.year_grid[-1], finding, "each")


def forecasts(specs: dict[str, FitSpec]) -> None:
    st.markdown("A fairer test: hide each tree's last visit, fit again without it, and ask for a forecast.")
    if not trees.held_out.any():
        st.info("No tree has the three visits that this needs.")
        return
    refits = flagged(fits_or_progress({name: forecasting(spec) for name, spec in specs.items()}, are_trials=True))
    if not refits:
        return
    scores = {name: comparison.forecast(fit.posterior, trees) for name, fit in refits.items()}
    ranked = sorted(scores, key=lambda name: scores[name].error)
    total = len(scores[ranked[0]].tree)
    st.table(
        {
            "Model, best first": [f"**{name}**" for name in ranked],
            "Error, root mean square (cm)": [f"{scores[name].error:.2f}" for name in ranked],
            "Readings within the 90% interval": [f"{scores[name].covered} of {total}" for name in ranked],
            "Its mean width (cm)": [f"{scores[name].width:.1f}" for name in ranked],
        },
        border="horizontal",
    )
    shown = st.selectbox("Tree by tree", ranked, width=400)
    chart(
        figures.forecast_errors(scores[shown], trees),
        f"Honest 90% intervals would hold about {0.9 * total:.0f} of the {total} readings; these hold "
        f"{scores[shown].covered}. With {count(total, 'reading')}, small differences between models may be luck.",
        "forecast_errors",
        focuses=True,
    )
    downloads(refits, "forecast")


def leave_one_out(fits: dict[str, Fit]) -> None:
    st.markdown(
        "**PSIS-LOO** scores how well each reading would be predicted from all the others, by reweighting the draws in "
        "place of refitting. It fails where one reading matters too much, and says so through **Pareto k**."
    )
    if len(fits) < 2:
        st.info("A comparison needs at least two fits.")
        return
    scores = comparison.compare_loo({name: fit.results for name, fit in fits.items()})
    ranked = list(scores)
    st.table(
        {
            "Model, best first": [f"**{name}**" for name in ranked],
            "Score (elpd)": [f"{scores[name].elpd:.1f}" for name in ranked],
            "Behind the best": [f"{scores[n].behind_best:.1f} ± {scores[n].difference_error:.1f}" for n in ranked],
            "Unreliable readings": [f"{scores[name].unreliable} of {len(trees.year):,}" for name in ranked],
        },
        border="horizontal",
    )
    if shaky := [name for name in ranked if scores[name].unreliable]:
        st.warning(
            f"Pareto k passes {PARETO_K_LIMIT} somewhere in {len(shaky)} of these {len(ranked)} fits, "
            "so their scores are probably too kind, as is usual with several parameters for a few readings. "
            "Trust only large gaps, and prefer the forecast.",
            icon=":material/warning:",
        )
    finding = (
        f"Each dot is a reading. Up to {max(score.unreliable for score in scores.values())} lie beyond the line, "
        "where their part of the score cannot be relied on."
    )
    chart(figures.pareto_k({name: fits[name].results for name in ranked}), finding, "pareto_k")


def extrapolation(fits: dict[str, Fit]) -> None:
    tree, until = pick_tree(trees), trees.year.max() + YEARS_AHEAD
    medians = [comparison.median_diameter(fit.posterior, tree, until) for fit in fits.values()]
    finding = (
        f"In {until:.0f} the models put this tree anywhere from **{min(medians):.0f} to {max(medians):.0f} cm**."
        " Each band shows the doubt *within* a model; none of them includes the doubt about which model is right."
    )
    under_each(fits, tree, until, finding, "far")


def sensitivity(specs: dict[str, FitSpec]) -> None:
    st.markdown("Would someone with other priors reach other conclusions? Halve one number, double it, and refit.")
    names = sorted(
        (name for name in specs if learner.target(specs[name]).priors),
        key=lambda name: specs[name].model != TIMESCALE,
    )
    if not names:
        st.info("None of these programs takes its priors as data.")
        return
    with st.container(horizontal=True):
        spec = specs[st.selectbox("Model", names, **remembered("sensitivity_model", names[0], names))]
        hyperparameters = {
            hyperparameter.label: hyperparameter
            for prior in learner.target(spec).priors
            for hyperparameter in prior.hyperparameters
        }
        default = TIME_SCALE.median.label if TIME_SCALE.median.label in hyperparameters else list(hyperparameters)[-1]
        hyperparameter = hyperparameters[
            st.selectbox("Prior", list(hyperparameters), **remembered("sensitivity_knob", default, hyperparameters))
        ]
    variants = {
        f"{value:g} {hyperparameter.unit}": variant
        for value, variant in with_prior_scaled(spec, hyperparameter).items()
    }
    fits = fits_or_progress(variants, are_trials=True)
    if len(fits) < len(variants):
        return
    found = {name: comparison.conclusions(fit.posterior, YEARS_AHEAD) for name, fit in flagged(fits).items()}
    reference = comparison.conclusions(
        fits[f"{hyperparameter.value(spec.prior_values):g} {hyperparameter.unit}"].posterior, YEARS_AHEAD
    )
    for place, title in zip(st.columns(len(reference)), reference, strict=True):
        draws = {name: each[title] for name, each in found.items()}
        moved = comparison.shift(list(draws.values()), reference[title])
        verdict = "Sensitive" if moved.matters else "Robust"
        if any(name.startswith("⚠") for name in found):
            verdict = "No verdict, since a fit failed its checks"
        with place:
            finding = (
                f"**{verdict}:** it moves by up to {moved.share:.0%}, or "
                f"{moved.deviations:.1f} times its own standard deviation."
            )
            chart(figures.intervals(draws, title), finding, f"sensitivity_{title}")
    downloads(fits, "variant")


def one_model(fits: dict[str, Fit]) -> None:
    fit = fits[st.selectbox("Model", list(fits), index=min(2, len(fits) - 1), width=400, key="inspected")]
    fit_views.ribbons(fit, "inspected")
    download(fit, "inspected_download")
    controls.model_and_program(fit.spec)


prose(
    "Two new candidates join your fits: the **square root** curve, and a **hierarchical** model of gently bending "
    "lines, in which the trees of a species inform each other. Your own fits, with other noise or priors or from "
    "the Stan lab, appear here too."
)
offered = candidates()
left_out = st.multiselect(
    "Leave out", list(offered), placeholder="None", width=420, **remembered("not_compared", [], offered)
)
specs = {name: spec for name, spec in offered.items() if name not in left_out}
if fits := fits_or_progress(specs):
    views = {
        "How closely they fit": lambda: scatter(flagged(fits)),
        "Forecast": lambda: forecasts(specs),
        "PSIS-LOO": lambda: leave_one_out(flagged(fits)),
        f"{YEARS_AHEAD} years on": lambda: extrapolation(flagged(fits)),
        "Sensitivity to priors": lambda: sensitivity(specs),
        "One model in full": lambda: one_model(flagged(fits)),
    }
    tabs(views, "comparison")

ask("best_model")
ask("narrow_band")
learned(
    "Judge models on readings that they have not seen, by both their error and their honesty about it.",
    "Models that agree on the data can disagree wildly beyond it.",
    "Conclusions close to the data seldom depend on the priors. Those far from it often do, so check.",
)
