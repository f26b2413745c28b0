"""The result of a first look, which is shown while the full fit waits its turn."""

from typing import Any

import streamlit as st

from treegrowth.figures.fits import ribbon_grid
from treegrowth.figures.grid import TREES_PER_PAGE
from treegrowth.fitting.fit import Fit
from treegrowth.models.curve_target import CurveTarget
from treegrowth.ui import charts
from treegrowth.words import plain

ROWS_SHOWN = 8


def provisional_result(fit: Fit[Any, Any], key: str) -> None:
    """The shared parameters and the curves. There is no verdict, since so short a run would fail the checks."""
    settings, target = fit.spec.sampler, fit.target
    st.info(
        f"Other people's fits are ahead of yours, so we first made a short run of your model, with {settings.chains} "
        f"chains of {settings.draws} draws. It gives a rough idea of the answer. It is too short to pass the sampler's "
        "checks, so do not report these numbers. The full fit will replace them when it is ready.",
        title="Provisional result",
        icon=":material/hourglass_top:",
    )
    if shown := target.shared_columns[-ROWS_SHOWN:]:
        rows = fit.summary.loc[shown]
        table = {
            "Parameter": list(map(plain, shown)),
            "Provisional estimate": [f"{mean:.3g}" for mean in rows["mean"]],
            "90% of the draws lie between": [f"{row.q05:.3g} and {row.q95:.3g}" for row in rows.itertuples()],
        }
        st.table(table, border="horizontal")
    if isinstance(target, CurveTarget):
        trees = list(range(min(len(target.trees), TREES_PER_PAGE)))
        charts.chart(
            ribbon_grid(fit.posterior, trees, charts.marks(), None),
            "These curves are provisional. Each panel shows one tree, and the dots are its measurements. The short "
            "run expects 9 in 10 measurements to lie inside the wider band.",
            f"provisional_{key}",
        )
