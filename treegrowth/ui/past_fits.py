"""The list of the fits that a learner has seen."""

import streamlit as st

from treegrowth.ui import diagnostics, session
from treegrowth.ui.downloads import download
from treegrowth.ui.together import offer_button
from treegrowth.ui.waiting import finished, fits_or_progress


def past_fits_tab() -> None:
    """A table of them all, latest first, and any one with its verdict and its downloads."""
    past_fits = session.choices().past_fits[::-1]
    if not past_fits:
        st.info("Each fit that you see in the lesson will be listed here.")
        return
    table = {
        "Fit": [each.spec.label for each in past_fits],
        "Data": [each.source for each in past_fits],
        "Trees": [each.trees for each in past_fits],
        "The checks found": [each.finding or "not seen yet" for each in past_fits],
        "Problem trees": [", ".join(each.problem_trees) for each in past_fits],
        "Sampler": [each.spec.sampler.in_words() for each in past_fits],
        "Run by": [each.engine for each in past_fits],
    }
    st.dataframe(table, hide_index=True)
    # Two drafts of a program have the same label, so each fit gets a number.
    names = [f"{len(past_fits) - n}. {each.spec.label}, {each.source}" for n, each in enumerate(past_fits)]
    chosen = past_fits[st.selectbox("Open a fit", range(len(past_fits)), format_func=names.__getitem__)]
    wanted = finished(chosen.spec) or st.toggle(
        "Its draws are not on this server. Run it again", key=chosen.spec.digest
    )
    if wanted and (fits := fits_or_progress({chosen.spec.model_title: chosen.spec}, chosen.is_trial)):
        (fit,) = fits.values()
        diagnostics.verdict(fit)
        download(fit, "past_fit")
        offer_button(chosen.spec)
