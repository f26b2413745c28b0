"""How to get a public data set that could not be downloaded."""

import streamlit as st

from treegrowth.data.catalogue import CATALOGUE
from treegrowth.ui.workshop import workshop
from treegrowth.words import listed, plain


def missing_data(real: str, key: str) -> None:
    """Say that the data is simulated, and how to get the real data."""
    source, preparation = CATALOGUE[real], workshop().preparation
    links = listed([f"[{plain(file)}]({source.url(file)})" for file in source.sha256])
    st.markdown(
        f"**You are using simulated data.** The whole lesson works with it. To get {source.title}, "
        f"connect to the internet and try again, or save {links} in `{source.folder}`."
    )
    if failure := preparation.download_failures.get(real):
        st.caption(plain(str(failure)))
    st.button("Try again", on_click=preparation.fetch, args=(real,), key=f"fetch_{key}")
