from contextlib import suppress

import numpy as np
import streamlit as st

from treegrowth.checks import comparison
from treegrowth.checks.predictive import retrodict
from treegrowth.classroom.past_fits import PastFit
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import comparison as figures
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request
from treegrowth.lesson.variants import TIMESCALE, with_prior_scaled, without_last_visits
from treegrowth.models import MODELS
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.posterior.priors import TAPE_ERROR
from treegrowth.refusal import Refusal
from treegrowth.ui import charts, controls, fit_views, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download, downloads
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import finished, fits_or_progress
from treegrowth.ui.widgets import learned, pick_tree, prose, remembered, tabs
from treegrowth.ui.words import count, listed

YEARS_AHEAD = 50
trees = learner.trees()


def candidates() -> dict[str, Request]:
    """Every model under the learner's present choices, and any other fit of these trees that they have seen."""
    requests = [learner.request(name) for name in MODELS]
    earlier = []
    for past_fit in session.choices().past_fits:
        # A program written for other trees may not suit these.
        with suppress(Refusal):
            if not past_fit.scope and (request := past_fit.request(trees)).target.has_curves and request.key:
                earlier.append(request)
    found: dict[str, Request] = {}
    for request in [*requests, *filter(finished, reversed(earlier))]:
        found.setdefault(PastFit.of(request).title, request)
    return found


def flagged(fits: dict[str, Fit]) -> dict[str, Fit]:
    return {("⚠ " if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY else "") + name: fit for name, fit in fits.items()}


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


def forecasts(requests: dict[str, Request]) -> None:
    st.markdown("A fairer test: hide each tree's last visit, fit again without it, and ask for a forecast.")
    if not comparison.held_out(trees).any():
        st.info("No tree has the three visits that this needs.")
        return
    refits = flagged(fits_or_progress({name: without_last_visits(request) for name, request in requests.items()}))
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
    scores = comparison.compare_loo({name: fit.estimates for name, fit in fits.items()})
    ranked = sorted(scores, key=lambda name: scores[name].behind_best)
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
            f"Pareto k passes {comparison.PARETO_K_LIMIT} somewhere in {len(shaky)} of these {len(ranked)} fits, "
            "so their scores are probably too kind, as is usual with several parameters for a few readings. "
            "Trust only large gaps, and prefer the forecast.",
            icon=":material/warning:",
        )
    finding = (
        f"Each dot is a reading. Up to {max(score.unreliable for score in scores.values())} lie beyond the line, "
        "where their part of the score cannot be relied on."
    )
    chart(figures.pareto_k({name: fits[name].estimates["pareto_k"] for name in ranked}), finding, "pareto_k")


def extrapolation(fits: dict[str, Fit]) -> None:
    tree, until = pick_tree(trees), trees.year.max() + YEARS_AHEAD
    ends = {name: fit.posterior.diameters(np.array([tree]), np.array([until]))[:, 0] for name, fit in fits.items()}
    medians = [float(np.median(draws)) for draws in ends.values()]
    finding = (
        f"In {until:.0f} the models put this tree anywhere from **{min(medians):.0f} to {max(medians):.0f} cm**."
        " Each band shows the doubt *within* a model; none of them includes the doubt about which model is right."
    )
    under_each(fits, tree, until, finding, "far")


def sensitivity(requests: dict[str, Request]) -> None:
    st.markdown("Would someone with other priors reach other conclusions? Halve one number, double it, and refit.")
    names = sorted(
        (name for name in requests if requests[name].target.priors),
        key=lambda name: requests[name].target.model is not TIMESCALE,
    )
    if not names:
        st.info("None of these programs takes its priors as data.")
        return
    with st.container(horizontal=True):
        request = requests[st.selectbox("Model", names, **remembered("sensitivity_model", names[0], names))]
        hyperparameters = {
            hyperparameter.label: hyperparameter
            for prior in request.target.priors
            for hyperparameter in prior.hyperparameters
        }
        default = TIME_SCALE.median.label if TIME_SCALE.median.label in hyperparameters else list(hyperparameters)[-1]
        hyperparameter = hyperparameters[
            st.selectbox("Prior", list(hyperparameters), **remembered("sensitivity_knob", default, hyperparameters))
        ]
    variants = {
        f"{value:g} {hyperparameter.unit}": variant
        for value, variant in with_prior_scaled(request, hyperparameter).items()
    }
    fits = fits_or_progress(variants)
    if len(fits) < len(variants):
        return
    found = {name: comparison.conclusions(fit.posterior, YEARS_AHEAD) for name, fit in flagged(fits).items()}
    reference = comparison.conclusions(
        fits[f"{hyperparameter.value(request.target.prior_values):g} {hyperparameter.unit}"].posterior, YEARS_AHEAD
    )
    for place, title in zip(st.columns(len(reference)), reference, strict=True):
        draws = {name: each[title] for name, each in found.items()}
        moved = comparison.shift(list(draws.values()), reference[title])
        with place:
            finding = (
                f"**{'Sensitive' if moved.matters else 'Robust'}:** it moves by up to {moved.share:.0%}, or "
                f"{moved.deviations:.1f} times its own standard deviation."
            )
            chart(figures.intervals(draws, title), finding, f"sensitivity_{title}")
    downloads(fits, "variant")


def one_model(fits: dict[str, Fit]) -> None:
    fit = fits[st.selectbox("Model", list(fits), index=min(2, len(fits) - 1), width=400, key="inspected")]
    fit_views.ribbons(fit, "inspected")
    download(fit, "inspected_download")
    controls.model_and_program(fit.request)


prose(
    "Two new candidates join your fits: the **square root** curve, and a **hierarchical** model of gently bending "
    "lines, in which the trees of a species inform each other. Your own fits, with other noise or priors or from "
    "the Stan lab, appear here too."
)
offered = candidates()
left_out = st.multiselect(
    "Leave out", list(offered), placeholder="None", width=420, **remembered("not_compared", [], offered)
)
requests = {name: request for name, request in offered.items() if name not in left_out}
if fits := flagged(fits_or_progress(requests)):
    views = {
        "How closely they fit": lambda: scatter(fits),
        "Forecast": lambda: forecasts(requests),
        "PSIS-LOO": lambda: leave_one_out(fits),
        f"{YEARS_AHEAD} years on": lambda: extrapolation(fits),
        "Sensitivity to priors": lambda: sensitivity(requests),
        "One model in full": lambda: one_model(fits),
    }
    tabs(views, "comparison")
    if doubtful := [name for name in fits if name.startswith("⚠")]:
        st.caption(f"{listed(doubtful)}: the sampling is not to be trusted, so neither are its figures here.")

ask("best_model")
ask("narrow_band")
learned(
    "Judge models on readings that they have not seen, by both their error and their honesty about it.",
    "Models that agree on the data can disagree wildly beyond it.",
    "Conclusions close to the data seldom depend on the priors. Those far from it often do, so check.",
)
