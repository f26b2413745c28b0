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
from treegrowth.words import plain

TRACES_OFFERED = 2000


def _summary(fit: LabFit) -> None:
    shared = fit.target.shared_columns
    st.dataframe(
        fit.summary.loc[[*shared, *fit.summary.index.drop(shared)]].rename_axis("parameter").round(3), height=320
    )
    if len(derived := derived_summary(fit.posterior)):
        st.caption("Transformed parameters and generated quantities:")
        st.dataframe(derived.rename_axis("quantity").round(3), height=220)


def _traces(fit: LabFit) -> None:
    slowest_first = fit.estimates.ess_bulk.argsort()[:TRACES_OFFERED].tolist()
    column = st.selectbox(
        "Parameter, slowest first", slowest_first, format_func=fit.summary.index.__getitem__, width=360
    )
    row = fit.summary.iloc[column]
    chart(
        sampler.column_traces(fit.posterior, column, 300),
        f"The draws of {plain(row.name)} are worth {row.ess_bulk:,.0f} independent ones; R-hat is {row.r_hat:.2f}.",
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
        views["Curves and readings"] = partial(fit_views.ribbons, key="lab")
        views["Residuals"] = partial(fit_views.residuals, key="lab")
    views |= {"Summary": _summary, "Traces": _traces, "Diagnostics": _checks}
    return fit_views.with_diagnostics(spec, views, f"lab_view_{has_curves}")
