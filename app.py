"""Navigation and page set-up."""

import streamlit as st
from starlette.middleware import Middleware

from treegrowth.ui.browser import BrowserHeaders
from treegrowth.ui.workshop import lifespan


def main() -> None:
    """Draw one page for one tab."""
    # Streamlit's caches must not be set up before its runtime is.
    from treegrowth.ui import frame

    st.set_page_config(page_icon=str(frame.ICON), layout="wide")
    frame.draw()


# Given a function and not a script, Streamlit ignores its legacy handling of a pages/ folder, which would
# let the first deep link after a restart bypass this file.
app = st.App(main, lifespan=lifespan, middleware=[Middleware(BrowserHeaders)])
