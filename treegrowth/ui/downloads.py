"""Taking a fit home."""

import secrets
from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from treegrowth.engines.engine import with_version
from treegrowth.fitting.bundle import bundle
from treegrowth.fitting.export import to_netcdf
from treegrowth.fitting.fit import AnyFit
from treegrowth.lesson.glossary import with_meanings
from treegrowth.ui import session

_PRESS_HIDDEN = """<style>div:has(> .st-key-hidden_download) { display: none }</style><script>
clearInterval(window.pressing);
window.pressing = setInterval(() => {
  const button = document.querySelector(".st-key-hidden_download button");
  if (button) { clearInterval(window.pressing); button.click(); }
}, 50);
"""


def file_button(label: str, make: Any, name: str, key: str, **more: Any) -> None:
    """`make` is the content, or a function that is called only when the button is pressed."""
    workspace = session.workspace()

    # This runs without the page, and perhaps after the browser has been locked or signed out.
    def content() -> Any:
        return workspace.checked(make() if callable(make) else make)

    st.download_button(label, content, name, on_click="ignore", icon=":material/download:", key=key, **more)


def file_button_after_typing(label: str, make: Any, name: str, key: str, **more: Any) -> None:
    """The same, for a file that must hold what was typed just before the click.

    A click on a download button can overtake the text. A click on a plain button cannot, so the learner presses one
    of those, and a script then presses a hidden download button.
    """
    if st.button(label, icon=":material/download:", key=key, **more):
        with st.container(key="hidden_download"):
            file_button("Download", make, name, f"{key}_file")
            # The browser runs a script again only if it has changed.
            st.html(f"{_PRESS_HIDDEN}// {secrets.token_hex(4)}</script>", unsafe_allow_javascript=True)


def download(fit: AnyFit, key: str) -> None:
    """Buttons for one fit's draws and for the zip that repeats it."""
    name = fit.spec.file_name
    with st.container(horizontal=True):
        file_button("Download this fit (ArviZ NetCDF)", partial(to_netcdf, fit), f"{name}.nc", key)
        file_button("Repeat it at home (zip)", partial(bundle, fit.request), f"{name}.zip", f"{key}_zip")
    st.caption(
        with_meanings(
            f"This fit was made by {with_version(fit.request.engine)}, which is a program that runs Stan models."
        )
    )


def downloads(several: Mapping[str, AnyFit], key: str) -> None:
    """The same buttons for several fits, under their titles."""
    if several:
        with st.popover("Download a fit", icon=":material/download:"):
            for title, fit in several.items():
                st.caption(title)
                download(fit, f"{key}_{title}")
