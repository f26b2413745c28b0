"""The views of a fit that every model's page has."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from treegrowth.checks import predictive
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import fits, priors
from treegrowth.figures.forest import Truth
from treegrowth.figures.grid import TREES_PER_PAGE
from treegrowth.fitting.fit import AnyFit, Fit
from treegrowth.fitting.snippets import python_lines, r_lines
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.paper import methods
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.model import Model
from treegrowth.posterior.parameters import Parameter
from treegrowth.ui import charts, controls, diagnostics, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import download
from treegrowth.ui.prose import say
from treegrowth.ui.waiting import finished, fit_or_progress
from treegrowth.ui.widgets import page_of, pick_tree, tabs
from treegrowth.ui.words import tree_list
from treegrowth.words import count


def sigma(fit: Fit) -> str:
    row, unit = fit.summary.loc["sigma"], fit.target.noise.prior.bound.unit
    return f"{row['mean']:.3g} {unit} (90% between {row['q05']:.3g} and {row['q95']:.3g})"


def sigma_over_bound(fit: Fit) -> float:
    return float(fit.summary.loc["sigma", "mean"] / fit.target.noise.prior.bound.value(fit.target.prior_values))


def misses(fit: Fit) -> str:
    missed, trees = predictive.retrodict(fit.posterior).missed_trees, fit.target.trees
    if not missed:
        return f"No tree's readings lie more than {predictive.MISS_CM} cm from its curve on average."
    which = tree_list(trees, missed) if len(missed) <= 6 else f"{len(missed):,} of the {len(trees):,} trees"
    return f"The curves miss {which} by more than {predictive.MISS_CM} cm on average, which no tape explains."


def _shown_trees(fit: Fit, key: str) -> list[int]:
    total = len(fit.target.trees)
    if total <= TREES_PER_PAGE:
        return list(range(total))
    with st.container(horizontal=True, vertical_alignment="bottom"):
        orders = ("Number", "Trouble for the sampler", "Misfit")
        order = st.segmented_control("Sort by", orders, default=orders[0], required=True, key=f"{key}_order")
        page = page_of(total, f"{key}_page")
    if order == orders[0]:
        return list(range(total))[page]
    badness = fit.diagnosis.evidence.trouble if order == orders[1] else predictive.retrodict(fit.posterior).misfit
    return np.argsort(-badness)[page].tolist()


def ribbons(fit: Fit, key: str, truth: Truth = None) -> None:
    grid = fits.ribbon_grid(fit.posterior, _shown_trees(fit, key), charts.marks(fit), truth or learner.truth())
    inside = predictive.retrodict(fit.posterior).inside.mean()
    finding = f"Where the fitted model expects readings to fall; {inside:.0%} are in the 90% band. {misses(fit)}"
    chart(grid, f"{finding} Click a tree to focus it.", f"{key}_ribbons", focuses=True)


def residuals(fit: Fit, key: str) -> None:
    chart(
        fits.residual_grid(fit.posterior, _shown_trees(fit, key), charts.marks(fit)),
        "A residual is what the curve leaves unexplained. A tape's errors would scatter about zero with no "
        f"pattern; a slope or a bow is growth that the model has missed. {misses(fit)}",
        f"{key}_residuals",
        focuses=True,
    )


def parameters(fit: Fit, key: str) -> None:
    parameter = pick_parameter(fit.target, f"{key}_parameter")
    medians = fit.estimates.q50[fit.target.spans[parameter.name]]
    chart(
        fits.parameter_intervals(fit, parameter, charts.marks(fit)),
        f"{parameter.symbol} runs from {medians.min():.3g} to {medians.max():.3g} {parameter.unit} across the trees. "
        "A long bar is a value that the readings leave open.",
        f"{key}_intervals",
        focuses=True,
    )
    st.dataframe(fit.summary.rename_axis("parameter").round(3), height=260)


def result_tabs(spec: FitSpec, views: dict[str, Callable[[Fit[Any, Any]], None]], key: str) -> Fit[Any, Any] | None:
    """Views of the fit, then its program and its controls, which are there even when the fit is not."""
    fit = fit_or_progress(spec)

    def when_fitted(view: Callable[[Fit[Any, Any]], None]) -> Callable[[], None]:
        return lambda: view(fit) if fit else _not_yet()

    shown = {title: when_fitted(view) for title, view in views.items()}
    if isinstance(spec.base, Model) and not spec.code:
        shown["Equations and Stan"] = lambda: controls.model_and_program(spec)
    tabs(shown | {"Priors and sampler": lambda: controls.priors_and_sampler(spec)}, key)
    return fit


def _not_yet() -> None:
    st.caption("This appears when the fit is done.")


def fit_tabs(spec: FitSpec, key: str) -> Fit | None:
    plots = {"Curves and readings": ribbons, "Residuals": residuals, "Parameters": parameters}
    return result_tabs(spec, {title: partial(plot, key=key) for title, plot in plots.items()}, key)


def with_diagnostics(
    spec: FitSpec, views: dict[str, Callable[[Fit[Any, Any]], None]], key: str
) -> Fit[Any, Any] | None:
    """As `result_tabs`, with a tab for the diagnostics and their verdict under every other."""
    everything = views | {"Diagnostics": lambda fit: diagnostics.panel(fit, key)}
    if fit := result_tabs(spec, everything, key):
        if st.session_state[key] != "Diagnostics":
            diagnostics.verdict(fit)
        download(fit, f"{key}_download")
    return fit


def pick_parameter(target: CurveTarget, key: str) -> Parameter:
    per_tree = {p.axis_title: p for p in target.parameters if p.per == "tree"}
    default = next((title for title, p in per_tree.items() if p.name == "beta"), next(iter(per_tree)))
    return per_tree[
        st.pills(
            "Parameter", list(per_tree), default=default, required=True, wrap=True, key=f"{key}_{target.model.name}"
        )
    ]


def close_up(fit: Fit, key: str) -> None:
    """The tree in focus, beside sigma and its prior."""
    trees, check = fit.target.trees, predictive.retrodict(fit.posterior)
    left, right = st.columns(2, vertical_alignment="bottom")
    with left:
        tree = pick_tree(trees, otherwise=int(check.misfit.argmax()))
        outside = int((~check.inside[trees.readings(tree)]).sum())
        chart(
            fits.one_tree(fit.posterior, tree, learner.truth()),
            f"Its readings lie {check.misfit[tree]:.2f} cm from the curve on average, with "
            f"{count(outside, 'reading')} outside the band.",
            f"{key}_tree",
        )
    with right:
        ratio = sigma_over_bound(fit)
        place = f"{ratio:.1f} times" if ratio > 1 else "within"
        chart(
            priors.sigma_against_prior(fit.posterior),
            f"σ is {sigma(fit)}: {place} the prior's bound.",
            f"{key}_sigma",
        )


def _if_too_few_visits(target: CurveTarget) -> None:
    own = len(
        {prior.parameter for prior in target.model.priors if target.model.parameter(prior.parameter).per == "tree"}
    )
    if (most := int(target.trees.visits.max())) <= own:
        st.info(
            f"No tree has more than **{most} readings**, and this curve has {own} parameters for each, so it can pass "
            f"through them all. σ then only repeats its prior, and a close fit proves nothing: that takes {own + 1}.",
            icon=":material/help:",
        )


def model_page(model: str, interpret: Callable[[Fit], str]) -> Fit | None:
    """The body of a model's page. `interpret` says what this fit means."""
    alarm = st.container()
    spec = learner.spec(model)
    _if_too_few_visits(learner.target(spec))
    fit = fit_tabs(spec, model)
    if fit is None:
        return None
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        suspects = [suspect.tree for suspect in fit.diagnosis.suspects]
        why = f"The sampler struggles with {tree_list(fit.target.trees, suspects)}." if suspects else "See why below."
        with alarm, st.container(horizontal=True, vertical_alignment="center"):
            st.markdown(f":red[:material/dangerous: **This fit is not to be trusted.**] {why}")
            if suspects:
                diagnostics.investigate_button(fit, suspects[0], f"{model}_alarm")
    st.header("Does the model describe the trees?", anchor=False)
    st.markdown(interpret(fit))
    close_up(fit, model)
    st.header("Did the sampler do its job?", anchor=False)
    diagnostics.panel(fit, model)
    download(fit, f"{model}_download")
    return fit


def _folded(title: str, view: Callable[[], None], key: str) -> None:
    """An expander whose view is run only while it is open."""
    if (expander := st.expander(title, key=key, on_change="rerun")).open:
        with expander:
            view()


def _at_home(fit: AnyFit, key: str) -> None:
    st.markdown("These lines run the same fit in Python, on a computer where this workshop is installed.")
    st.code(python_lines(fit.spec), language="python")
    st.markdown("These lines run it in R. They need the zip file, which holds the Stan program and the data.")
    st.code(r_lines(fit.spec), language="r")
    download(fit, f"{key}_download")


def for_a_paper(fit: AnyFit, finding: str, key: str) -> None:
    """How to report a fit, and how to run it at home. `finding` is left out if the fit failed its checks."""
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        say(f"**The results of this fit must not be reported.** A paper could say only this:\n\n> {methods(fit)}")
    else:
        say(f"**In a paper, you could write:**\n\n> {methods(fit)} {' '.join(finding.split())}")
    _folded("Run this fit in R or Python, or download it", partial(_at_home, fit, key), f"{key}_at_home")


def more_about(spec: FitSpec, key: str) -> None:
    """What a model's page can skip. Call it whether or not the fit is there: its form can rescue a failed one."""
    fit = finished(spec)
    views = {
        "Equations and Stan": lambda: controls.model_and_program(spec),
        "All parameters": lambda: parameters(fit, f"{key}_all") if fit else _not_yet(),
        "Every check": lambda: diagnostics.checks(fit) if fit else _not_yet(),
        "Priors and sampler": lambda: controls.priors_and_sampler(spec),
    }
    _folded(
        "More about this model: equations, parameters and settings",
        partial(tabs, views, f"{key}_more_tabs"),
        f"{key}_more",
    )
