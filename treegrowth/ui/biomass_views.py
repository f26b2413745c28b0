"""What the pages that show biomass share: the fit behind a headline, and the downloads."""

from collections.abc import Mapping, Sequence
from functools import partial

import pandas as pd
import streamlit as st

from treegrowth.data.export import safe_csv
from treegrowth.fitting.biomass_export import TABLES, file_name, labelled_table
from treegrowth.fitting.fit import RingFit
from treegrowth.ui.downloads import file_button
from treegrowth.words import listed, plain


def headline_fit(fits: Mapping[str, RingFit]) -> tuple[RingFit, str]:
    """Of the fits that are ready, the one that saw the most records; and Markdown words that name it in a sentence."""
    fit = max(fits.values(), key=lambda fit: (fit.target.trees.with_census, len(fit.target.trees.rings) > 0))
    records = fit.target.trees
    seen = "rings and censuses together" if len(records.rings) else "censuses alone"
    plots = f"plot {plain(records.plots[0])}" if len(records.plots) == 1 else f"all {len(records.plots)} plots"
    return fit, f"the fit to {seen if records.with_census else 'rings alone'} ({plots}, from {records.years[0]})"


def _csv(kind: str, fits: Sequence[RingFit]) -> str:
    return safe_csv(pd.concat(labelled_table(kind, fit) for fit in fits))


def biomass_downloads(fits: Mapping[str, RingFit]) -> None:
    """A button for each table of biomass and carbon, and a few sentences on what the files hold."""
    ready = list(fits.values())
    with st.container(horizontal=True):
        for kind in TABLES:
            file_button(f"{kind.capitalize()} (CSV)", partial(_csv, kind, ready), file_name(kind, ready), f"csv_{kind}")
    st.caption(
        f"Each file holds both biomass and carbon, for {listed([f'`{fit.spec.model_name}`' for fit in ready])}. "
        "The column `model` says which fit a row comes from, and the other column names give the units. "
        "In the file of trees, the column `biomass_Mg_ha_mean` adds up to the stand's biomass for each fit and year. "
        "The file of draws lets you work out an interval for any other quantity, such as the gain between two years."
    )
