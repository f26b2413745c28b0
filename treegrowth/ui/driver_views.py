"""What the pages on drivers and forecasts share."""

from typing import Any

import streamlit as st

from treegrowth.fitting.effects import design_of, effects
from treegrowth.fitting.fit import AnyFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.ui import controls, diagnostics, learner
from treegrowth.ui.downloads import download
from treegrowth.ui.fit_views import folded
from treegrowth.ui.prose import say
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.widgets import remembered, subset_filters
from treegrowth.words import plain


def part_of_the_stand() -> dict[str, Any]:
    """Folded menus for species and plots, as keywords for a fit. They are those of the page on the whole stand."""
    stand = learner.stand()
    with st.expander("Use only some species or plots"), st.container(horizontal=True):
        species, plots = subset_filters(
            stand,
            remembered(f"stand_species_{stand.source.name}", [], stand.species),
            remembered(f"stand_plots_{stand.source.name}", [], stand.plots),
        )
    return {"species": species, "plots": plots}


def checked_fit(spec: FitSpec, title: str, key: str) -> Any:
    """The fit under the sampler's verdict and any notes on its drivers, or else its progress and None."""
    fit = fit_or_progress(spec, title)

    def details() -> None:
        if fit:
            diagnostics.panel(fit, key, investigate=False)
            st.dataframe(fit.summary.loc[fit.target.shared_columns].rename_axis("parameter").round(3))
            download(fit, f"{key}_download")
        controls.priors_and_sampler(spec, key)

    if fit:
        diagnostics.verdict(fit)
        for note in design_of(fit.target).notes:
            st.caption(plain(note))
    folded("Details: the sampler's checks, the settings and the downloads", details, f"{key}_details")
    return fit


def effects_in_words(fit: AnyFit, names: list[str] | None = None) -> None:
    """A line for each of these terms, or for all, which says so if its direction is uncertain."""
    table = effects(fit)
    unsure = " The interval includes zero, so we cannot tell whether growth is faster or slower."
    lines = [
        f"{plain(row.words)}{unsure if row.q05 < 0 < row.q95 else ''}"
        for row in table.loc[table.index if names is None else names].itertuples()
    ]
    say("\n".join(lines))
