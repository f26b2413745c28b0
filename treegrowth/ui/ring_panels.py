"""What the ring and census pages share."""

from typing import TypeAlias

import pandas as pd
import streamlit as st

from treegrowth.analysis.diagnostics import Verdict
from treegrowth.analysis.ring_problem import RingProblem
from treegrowth.data.ring_records import RingRecords, Scope
from treegrowth.data.site import REAL_RINGS, Site
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request
from treegrowth.models.state_space import RING_MODELS, RINGS_CENSUS
from treegrowth.ui import diagnostics, learner
from treegrowth.ui.waiting import fits_or_progress
from treegrowth.ui.widgets import pick_tree, remembered

RingFit: TypeAlias = Fit[RingProblem]
ALL_PLOTS = "All plots"
FIRST_YEARS = (1900, 1930, 1960)


def site() -> Site:
    return learner.desk().site(learner.data_name(REAL_RINGS))


def truth() -> pd.DataFrame | None:
    return site().truth if learner.choices().show_truth else None


def pick_scope(with_years: bool = True) -> Scope:
    """The learner's plot and first year, which hold on all these pages."""
    plots, scope = site().plots, Scope()
    options = plots + [ALL_PLOTS] * (len(plots) > 1)
    plot = st.selectbox(
        "Plot",
        options,
        width=130,
        help="All plots together take a few minutes to fit. You can carry on elsewhere meanwhile.",
        **remembered("ring_plot", plots[0], options),
    )
    if with_years:
        scope = scope.but(
            since=st.selectbox("From", FIRST_YEARS, width=110, **remembered("ring_since", scope.since, FIRST_YEARS))
        )
    return scope.but(plot=None if plot == ALL_PLOTS else plot)


def everyone(scope: Scope) -> RingRecords:
    return RINGS_CENSUS.records(site(), scope)


def pick_well_known_tree(records: RingRecords) -> str:
    """The tree in focus; failing that, one with many cores and visits."""
    cores, visits = site().rings.groupby("tree_id").core.nunique(), site().readings.groupby("tree_id").size()
    known = visits.add(cores.clip(upper=3), fill_value=0)[list(records.ids)]
    return records.ids[pick_tree(records, int(known.argmax()))]


def request(model: str, scope: Scope) -> Request[RingProblem]:
    choices, chosen = learner.choices(), RING_MODELS[model]
    return Request(RingProblem(chosen, chosen.records(site(), scope), choices.beliefs), choices.settings_for(chosen))


def all_three(scope: Scope) -> dict[str, RingFit]:
    """Those of the three fits that are ready, by model name."""
    ready = fits_or_progress({model.title: request(name, scope) for name, model in RING_MODELS.items()})
    for title, fit in ready.items():
        learner.remember(fit, scope)
        if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
            ess, r_hat = fit.estimates["biomass_ess"].min(), fit.estimates["biomass_r_hat"].max()
            st.markdown(
                f"The fit to **{title.lower()}** fails some checks. For the stand's biomass, the smallest ESS is "
                f"{ess:,.0f} and the largest R-hat {r_hat:.2f}."
            )
            diagnostics.verdict(fit)
    return {fit.problem.model.name: fit for fit in ready.values()}
