"""The list of the fits that a learner has seen."""

import streamlit as st

from treegrowth.ui import diagnostics, session
from treegrowth.ui.downloads import download
from treegrowth.ui.waiting import finished, fit_or_progress


def past_fits_tab() -> None:
    past_fits = session.choices().past_fits[::-1]
    if not past_fits:
        st.info("Each fit that you see in the lesson is listed here.")
        return
    table = {
        "Model": [past_fit.title for past_fit in past_fits],
        "Data": [past_fit.source for past_fit in past_fits],
        "Trees": [past_fit.trees for past_fit in past_fits],
        "Sampler": [past_fit.effort for past_fit in past_fits],
        "Verdict": [past_fit.verdict for past_fit in past_fits],
        "Problem trees": [", ".join(past_fit.problem_trees) for past_fit in past_fits],
    }
    st.dataframe(table, hide_index=True)
    names = [f"{past_fit.title}: {past_fit.trees or 'your'} trees, {past_fit.effort}" for past_fit in past_fits]
    chosen = st.selectbox("Open a fit", range(len(past_fits)), format_func=names.__getitem__)
    request = session.workspace().request_of(past_fits[chosen])
    wanted = finished(request) or st.toggle("Its draws are not on this server. Run it again", key=request.key)
    if wanted and (fit := fit_or_progress(request)):
        diagnostics.verdict(fit)
        download(fit, "past_fit")
