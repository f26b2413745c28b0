"""What the ring and census pages share."""

from collections.abc import Callable, Collection, Mapping
from functools import partial

import pandas as pd
import streamlit as st

from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.ring_records import RingRecords, Scope
from treegrowth.data.site import REAL_RINGS, Site
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import outline
from treegrowth.lesson.step_fits import first_scope
from treegrowth.rings import ring_results
from treegrowth.rings.ring_results import Life
from treegrowth.rings.state_space import CENSUS, RING_MODELS, RINGS, RINGS_CENSUS, StateSpace
from treegrowth.ui import controls, diagnostics, learner, session
from treegrowth.ui.downloads import download
from treegrowth.ui.fit_views import folded
from treegrowth.ui.waiting import fits_or_progress
from treegrowth.ui.widgets import pick_tree, remembered, tabs
from treegrowth.words import listed

ALL_PLOTS = "All plots"
NAMES = {RINGS.name: "rings alone", CENSUS.name: "censuses alone", RINGS_CENSUS.name: "both records together"}


def site() -> Site:
    """The learner's site of rings and censuses."""
    return session.workspace().site(session.workspace().source(REAL_RINGS).name)


def truth() -> pd.DataFrame | None:
    """A simulated site's true diameters, if the learner wants to see them."""
    return site().truth if session.choices().show_truth else None


def pick_scope(with_years: bool = True) -> Scope:
    """The learner's plot and first year, which hold on all these pages."""
    plots, years = site().plots, site().first_years
    scope, own = first_scope(site()), (f"_{site().source.name}" if site().source.name not in CATALOGUE else "")
    options = plots + ([ALL_PLOTS] if len(plots) > 1 else [])
    plot = st.selectbox(
        "Plot",
        options,
        width=130,
        help="All plots together take a few minutes to fit. You can read other pages while you wait.",
        **remembered(f"ring_plot{own}", scope.plot, options),
    )
    if with_years:
        scope = scope.replace(
            since=st.selectbox(
                "First year",
                years,
                width=110,
                help="The fit starts in this year. An earlier year takes longer.",
                **remembered("ring_since", scope.since, years),
            )
        )
    return scope.replace(plot=None if plot == ALL_PLOTS else plot)


def has_censuses(scope: Scope) -> bool:
    """Whether any of the chosen plots has had a census."""
    return any(spans for plot, spans in site().censuses.items() if scope.plot in (None, plot))


def models(scope: Scope) -> dict[str, StateSpace]:
    """Those that the site has the records for."""
    return RING_MODELS if has_censuses(scope) else {RINGS.name: RINGS}


def ask_for_censuses(loss: str) -> None:
    """Say what is lost without censuses, and where to add them."""
    st.info(f"These trees have **no censuses**, so {loss}.", icon=":material/help:")
    st.page_link(outline.PAGES["your-data"].file, label="Add censuses under Your data", icon=":material/upload_file:")


def everyone(scope: Scope) -> RingRecords:
    """All the trees of the chosen plots, cored or not."""
    return (RINGS_CENSUS if has_censuses(scope) else RINGS).records(site(), scope)


def pick_well_known_tree(records: RingRecords) -> str:
    """The tree in focus; failing that, one with many cores and visits."""
    cores, visits = site().rings.groupby("tree_id").core.nunique(), site().readings.groupby("tree_id").size()
    known = visits.add(cores.clip(upper=3), fill_value=0)[list(records.ids)]
    return records.ids[pick_tree(records, int(known.argmax()))]


def spec(model: str, scope: Scope, code: str = "") -> FitSpec:
    """A state-space fit of the learner's site, with their priors and sampler settings."""
    return learner.spec(model, data=site().source.name, selection=scope, code=code)


def offer_settings(missing: FitSpec) -> None:
    """The settings of a fit that is not there, since other settings can rescue one that fails or takes too long."""
    title = f"Change the settings of the fit to {NAMES[missing.model]}"
    folded(title, partial(controls.priors_and_sampler, missing), f"settings_{missing.model}")


def all_three(scope: Scope) -> dict[str, RingFit]:
    """Those of the three fits that are ready, by model name."""
    specs = {model.title: spec(name, scope) for name, model in models(scope).items()}
    ready = fits_or_progress(specs)
    for title in (title for title in specs if title not in ready):
        offer_settings(specs[title])
    return {fit.spec.model: fit for fit in ready.values()}


def sampler_checks(fits: Collection[RingFit], key: str) -> None:
    """What the sampler's checks found, in words that need only the primer. Their details are one click away."""
    troubled = [fit for fit in fits if fit.diagnosis.verdict is not Verdict.TRUSTWORTHY]
    for fit in troubled:
        advice = "More draws often help. You can ask for them in the details below."
        if fit.diagnosis.verdict is Verdict.INEFFICIENT:
            advice = "The sampler worked slowly, so the last digit of some numbers may be imprecise. " + advice
        diagnostics.verdict_box(fit, f"These checks are for the fit to {NAMES[fit.spec.model]}. {advice}")
    if sound := [fit for fit in fits if fit not in troubled]:
        names = listed([f"to {NAMES[fit.spec.model]}" for fit in sound])
        which = f"These checks are for the {'fits' if sound[1:] else 'fit'} {names}."
        diagnostics.verdict_box(sound[0], which if len(fits) > 1 else "")

    def details(fit: RingFit) -> None:
        diagnostics.panel(fit, f"{key}_{fit.spec.model}", investigate=False)
        controls.priors_and_sampler(fit.spec)
        download(fit, f"{key}_{fit.spec.model}_download")

    if fits:
        views: dict[str, Callable[[], None]] = {fit.spec.model_title: partial(details, fit) for fit in fits}
        title = "Details: the sampler's checks, the settings and the downloads"
        folded(title, partial(tabs, views, f"{key}_which"), f"{key}_details")


def life_of(fit: RingFit, tree_id: str) -> Life | None:
    """One tree's yearly growth and size, if the fit has that tree."""
    return ring_results.life(fit.target.trees, fit.results, tree_id)


def lives_of(fits: Mapping[str, RingFit], tree_id: str) -> dict[str, Life]:
    """The same for each of the fits that has the tree, by model name."""
    return {name: life for name, fit in fits.items() if (life := life_of(fit, tree_id))}


def note_if_never_taped() -> None:
    """Say what stands in for the diameter at coring, if nobody measured one."""
    if not site().was_taped:
        st.info(
            "Your files have no tape measurements. So we use twice the sum of a tree's rings as its last diameter. "
            "That "
            "is too small, because it leaves out the bark and any rings that the core missed."
        )
