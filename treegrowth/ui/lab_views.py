"""The results of a learner's own program."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from treegrowth.figures import sampler
from treegrowth.fitting.fit import Fit, LabFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab.derived import derived_summary
from treegrowth.models.curve_target import CurveTarget
from treegrowth.ui import diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.live import why_slower
from treegrowth.words import plain

TRACES_OFFERED = 2000


def _summary(fit: LabFit) -> None:
    shared = fit.target.shared_columns
    st.dataframe(
        fit.summary.loc[[*shared, *fit.summary.index.drop(shared)]].rename_axis("parameter").round(3), height=320
    )
    if len(derived := derived_summary(fit.posterior)):
        st.caption("The next table shows the values that your program calculates from its parameters.")
        st.dataframe(derived.rename_axis("quantity").round(3), height=220)


def _traces(fit: LabFit) -> None:
    slowest_first = fit.estimates.ess_bulk.argsort()[:TRACES_OFFERED].tolist()
    column = st.selectbox(
        "Parameter (those with the fewest effective draws come first)",
        slowest_first,
        format_func=fit.summary.index.__getitem__,
        width=360,
    )
    row = fit.summary.iloc[column]
    chart(
        sampler.column_traces(fit.posterior, column, 300),
        f"Each line is one chain's draws of {plain(row.name)}. Healthy chains overlap. The effective sample size is "
        f"{row.ess_bulk:,.0f}, and we want at least 400. R-hat is {row.r_hat:.2f}, and we want at most 1.01.",
        "lab_trace",
    )


def _checks(fit: LabFit) -> None:
    if fit.target.has_tree_parameters:
        diagnostics.panel(fit, "lab")
    else:
        diagnostics.verdict(fit)
        diagnostics.checks(fit)


def results(spec: FitSpec) -> Fit[Any, Any] | None:
    """The fit, with whichever views the program allows."""
    views: dict[str, Callable[[Any], None]] = {}
    if has_curves := isinstance(learner.target(spec), CurveTarget):
        views["Curves and measurements"] = partial(fit_views.ribbons, key="lab")
        views["Residuals"] = partial(fit_views.residuals, key="lab")
    views |= {"Summary": _summary, "Traces": _traces, "Diagnostics": _checks}
    fit = fit_views.with_diagnostics(spec, views, f"lab_view_{has_curves}")
    if fit and fit.request.is_stand_in:
        st.info(why_slower(), icon=":material/hourglass_top:")
    return fit
