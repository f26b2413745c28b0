"""The views of a fit that every model's page has."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import streamlit as st

from treegrowth.checks import predictive
from treegrowth.checks.patterns import share_in_band
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import fits
from treegrowth.figures.forest import Truth
from treegrowth.figures.grid import TREES_PER_PAGE, Marks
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
from treegrowth.ui.widgets import page_of, tabs
from treegrowth.ui.words import tree_numbers
from treegrowth.words import plain


def sigma(fit: Fit) -> str:
    """Such as “0.30 cm (90% interval 0.26 to 0.34)”."""
    row, unit = fit.summary.loc["sigma"], fit.target.noise.prior.bound.unit
    places = 2 if row["mean"] >= 0.1 else 4
    return f"{row['mean']:.{places}f} {unit} (90% interval {row['q05']:.{places}f} to {row['q95']:.{places}f})"


def sigma_over_bound(fit: Fit) -> float:
    """How many times larger σ is than the largest value that its prior finds plausible."""
    return float(fit.summary.loc["sigma", "mean"] / fit.target.noise.prior.bound.value(fit.target.prior_values))


def share_in_words(fit: Fit) -> str:
    """How many measurements are inside their 90% band, and whether that is good."""
    inside = predictive.retrodict(fit.posterior).inside
    verdict = {
        "too few": "We hoped for about 90%, so that is too few.",
        "about right": "That is close enough to the 90% that we hoped for.",
        "more": "More than 90% is fine here. Each tree's curve has moved toward its own dots.",
    }[share_in_band(inside)]
    return f"Of all {len(inside):,} measurements, {inside.mean():.0%} are inside the 90% band. {verdict}"


def _far_from_curves(fit: Fit) -> str:
    far, limit = predictive.retrodict(fit.posterior).missed_trees, f"{predictive.MISS_CM} cm"
    if not far:
        return f"For every tree, the typical distance from zero is less than {limit}."
    which = tree_numbers(fit.target.trees, far)
    return f"The typical distance from zero is more than {limit} for {which}. That is more than we expect from a tape."


def _shown_trees(fit: Fit, key: str) -> list[int]:
    """One page of the trees, or those that the learner has searched for."""
    trees = fit.target.trees
    if len(trees) <= TREES_PER_PAGE:
        return list(range(len(trees)))
    orders = {
        "Tree number": lambda: np.arange(len(trees)),
        "Hardest for the sampler": lambda: np.argsort(-fit.diagnosis.evidence.trouble),
        "Largest residuals": lambda: np.argsort(-predictive.retrodict(fit.posterior).misfit),
    }
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input("Find a tree", placeholder="Its number or id", key=f"{key}_find", width=200).strip()
        order = st.segmented_control("Sort by", list(orders), default="Tree number", required=True, key=f"{key}_order")
        found = trees.find(wanted) if wanted else []
        listed = found or orders[order]().tolist()
        page = page_of(len(listed), f"{key}_page")
    if wanted and not found:
        st.info(f"No tree in this fit has the number or id “{plain(wanted)}”, so the plot shows all the trees.")
    return listed[page]


def _outlines(marks: Marks, shown: list[int], fit: Fit) -> str:
    ids = {fit.target.trees.ids[tree] for tree in shown}
    problems = " An orange frame marks a problem tree." if ids & set(marks.problems) else ""
    return problems + (" A dashed frame marks the tree in focus." if marks.focus in ids - set(marks.problems) else "")


def ribbons(fit: Fit, key: str, truth: Truth = None) -> None:
    """A panel for each tree, with its measurements on its band."""
    shown, marks = _shown_trees(fit, f"{key}_ribbons"), charts.marks(fit)
    chart(
        fits.ribbon_grid(fit.posterior, shown, marks, truth or learner.truth()),
        f"Each small plot shows one tree, on its own vertical scale. {share_in_words(fit)}"
        f"{_outlines(marks, shown, fit)}",
        f"{key}_ribbons",
        focuses=True,
    )


def residuals(fit: Fit, key: str, finding: str = "") -> None:
    """A panel for each tree, with its residuals. `finding` takes the place of the usual advice on what to look for."""
    shown, marks = _shown_trees(fit, f"{key}_residuals"), charts.marks(fit)
    finding = finding or f"A slope or a bend shows growth that the curve does not follow. {_far_from_curves(fit)}"
    chart(
        fits.residual_grid(fit.posterior, shown, marks),
        f"Each small plot shows one tree's residuals, all on the same scale. {finding}{_outlines(marks, shown, fit)}",
        f"{key}_residuals",
        focuses=True,
    )


def intervals(fit: Fit, parameter: Parameter, key: str) -> None:
    """One parameter's median and 90% interval, tree by tree."""
    chart(
        fits.parameter_intervals(fit, parameter, charts.marks(fit)),
        f"Each dot is the median of one tree's draws of {parameter.symbol}, and the vertical line is its 90% interval. "
        "A long line means that the measurements leave the value uncertain.",
        f"{key}_intervals",
        focuses=True,
    )


def parameters(fit: Fit, key: str) -> None:
    """A plot of any parameter that each tree has, and a table of them all."""
    intervals(fit, pick_parameter(fit.target, f"{key}_parameter"), key)
    st.dataframe(fit.summary.rename_axis("parameter").round(3), height=260)
    st.caption(
        "Each row summarises the draws of one parameter. The column sd is their standard deviation, q50 is their "
        "median, and the 90% interval runs from q05 to q95. The last three columns are the sampler's checks."
    )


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
    st.caption("This will appear when the fit has finished.")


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
    """A choice among the parameters that each tree has."""
    per_tree = {p.axis_title: p for p in target.parameters if p.per == "tree"}
    default = next((title for title, p in per_tree.items() if p.name == "beta"), next(iter(per_tree)))
    return per_tree[
        st.pills(
            "Parameter", list(per_tree), default=default, required=True, wrap=True, key=f"{key}_{target.model.name}"
        )
    ]


def folded(title: str, view: Callable[[], None], key: str) -> None:
    """An expander whose view is run only while it is open."""
    if (expander := st.expander(title, key=key, on_change="rerun")).open:
        with expander:
            view()


def at_home(fit: AnyFit, key: str) -> None:
    """The lines of R and Python that run a fit, and its downloads."""
    st.markdown("These lines run the same fit in Python, on a computer where this workshop is installed.")
    st.code(python_lines(fit.spec), language="python")
    st.markdown("These lines run it in R. They need the zip file, which holds the Stan program and the data.")
    st.code(r_lines(fit.spec), language="r")
    download(fit, f"{key}_download")


def for_a_paper(fit: AnyFit, finding: str, key: str) -> None:
    """How to report a fit, and how to run it at home. `finding` is left out if the fit failed its checks."""
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        lead, finding = "**The results of this fit must not be reported.** A paper could say only this:", ""
    else:
        lead = "**In a paper, you could write:**"
    with st.container(border=True):
        say(f"{lead}\n\n{methods(fit)} {' '.join(finding.split())}")
    folded("Run this fit in R or Python, or download it", partial(at_home, fit, key), f"{key}_at_home")


def more_about(spec: FitSpec, key: str) -> None:
    """What a model's page can skip. Call it whether or not the fit is there: its form can rescue a failed one."""
    fit = finished(spec)
    views = {
        "Equations and Stan": lambda: controls.model_and_program(spec),
        "All parameters": lambda: parameters(fit, f"{key}_all") if fit else _not_yet(),
        "Every check": lambda: diagnostics.checks(fit) if fit else _not_yet(),
        "Priors and sampler": lambda: controls.priors_and_sampler(spec),
    }
    folded(
        "More about this model: equations, parameters and settings",
        partial(tabs, views, f"{key}_more_tabs"),
        f"{key}_more",
    )
