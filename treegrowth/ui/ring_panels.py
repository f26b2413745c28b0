"""What the ring and census pages share."""

import pandas as pd
import streamlit as st

from treegrowth.data.ring_records import RingRecords, Scope
from treegrowth.data.site import REAL_RINGS, Site
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import outline
from treegrowth.lesson.step_fits import first_scope
from treegrowth.rings.state_space import RING_MODELS, RINGS, RINGS_CENSUS, StateSpace
from treegrowth.ui import diagnostics, learner, session
from treegrowth.ui.waiting import fits_or_progress
from treegrowth.ui.widgets import pick_tree, remembered

ALL_PLOTS = "All plots"


def site() -> Site:
    return session.workspace().site(session.workspace().source(REAL_RINGS).name)


def truth() -> pd.DataFrame | None:
    return site().truth if session.choices().show_truth else None


def pick_scope(with_years: bool = True) -> Scope:
    """The learner's plot and first year, which hold on all these pages."""
    plots, years = site().plots, site().first_years
    scope, own = first_scope(site()), (f"_{site().source.name}" if site().source.owner else "")
    options = plots + ([ALL_PLOTS] if len(plots) > 1 else [])
    plot = st.selectbox(
        "Plot",
        options,
        width=130,
        help="All plots together take a few minutes to fit. You can carry on elsewhere meanwhile.",
        **remembered(f"ring_plot{own}", scope.plot, options),
    )
    if with_years:
        scope = scope.replace(
            since=st.selectbox("From", years, width=110, **remembered("ring_since", scope.since, years))
        )
    return scope.replace(plot=None if plot == ALL_PLOTS else plot)


def has_censuses(scope: Scope) -> bool:
    return any(spans for plot, spans in site().censuses.items() if scope.plot in (None, plot))


def models(scope: Scope) -> dict[str, StateSpace]:
    """Those that the site has the records for."""
    return RING_MODELS if has_censuses(scope) else {RINGS.name: RINGS}


def ask_for_censuses(loss: str) -> None:
    st.info(f"These trees have **no censuses**, so {loss}.", icon=":material/help:")
    st.page_link(outline.PAGES["your-data"].file, label="Add censuses under Your data", icon=":material/upload_file:")


def everyone(scope: Scope) -> RingRecords:
    return (RINGS_CENSUS if has_censuses(scope) else RINGS).records(site(), scope)


def pick_well_known_tree(records: RingRecords) -> str:
    """The tree in focus; failing that, one with many cores and visits."""
    cores, visits = site().rings.groupby("tree_id").core.nunique(), site().readings.groupby("tree_id").size()
    known = visits.add(cores.clip(upper=3), fill_value=0)[list(records.ids)]
    return records.ids[pick_tree(records, int(known.argmax()))]


def spec(model: str, scope: Scope, code: str = "") -> FitSpec:
    """A state-space fit of the learner's site, with their priors and sampler settings."""
    return learner.spec(model, data=site().source.name, selection=scope, code=code)


def all_three(scope: Scope) -> dict[str, RingFit]:
    """Those of the three fits that are ready, by model name."""
    ready = fits_or_progress({model.title: spec(name, scope) for name, model in models(scope).items()})
    for title, fit in ready.items():
        if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
            ess, r_hat = fit.results.biomass_ess.min(), fit.results.biomass_r_hat.max()
            st.markdown(
                f"The fit to **{title.lower()}** fails some checks."
                + (
                    f" For the stand's biomass, the smallest ESS is {ess:,.0f} and the largest R-hat {r_hat:.2f}."
                    if site().can_be_weighed
                    else ""
                )
            )
            diagnostics.verdict(fit)
    return {fit.spec.model: fit for fit in ready.values()}
