"""Taking a fit home."""

from functools import partial
from typing import Any

import streamlit as st

from treegrowth.fitting.bundle import bundle
from treegrowth.fitting.fit import Fit


def file_button(label: str, make: Any, name: str, key: str, **more: Any) -> None:
    """`make` is the content, or a function that is called only when the button is pressed."""
    st.download_button(label, make, name, on_click="ignore", icon=":material/download:", key=key, **more)


def download(fit: Fit[Any], key: str) -> None:
    name = fit.target.model.name
    with st.container(horizontal=True):
        file_button("Download this fit (ArviZ NetCDF)", fit.to_netcdf, f"{name}.nc", key)
        file_button("Repeat it at home (zip)", partial(bundle, fit.request), f"{name}.zip", f"{key}_zip")


def downloads(several: dict[str, Fit[Any]], key: str) -> None:
    if several:
        with st.popover("Download a fit", icon=":material/download:"):
            for title, fit in several.items():
                st.caption(title)
                download(fit, f"{key}_{title}")
