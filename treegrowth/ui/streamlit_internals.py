"""All that relies on Streamlit's private behaviour. `tests/test_streamlit_internals.py` checks it after an upgrade."""

import re
from functools import cache
from pathlib import Path

import streamlit
from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web import cli


def tab_id() -> str | None:
    """The id of the session whose page is being drawn, if one is."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else None


def is_connected(tab: str) -> bool:
    """Whether the browser of this session has its connection open now."""
    return runtime.get_instance().is_active_session(tab)


def redraw(tab: str) -> None:
    """Run a tab's page again, as Streamlit does when a source file changes. What is being typed there is kept."""
    if found := runtime.get_instance()._session_mgr.get_active_session_info(tab):
        session = found.session
        session._event_loop.call_soon_threadsafe(lambda: session.request_rerun(session._client_state))


def css_class(key: str) -> str:
    """The class that the browser gives to an element with this key. Style sheets and scripts spell it the same way."""
    return "st-key-" + re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip())


@cache
def plotly_scripts() -> list[str]:
    """The address of plotly.js, relative to a page. Left alone, a browser fetches it only when a plot has arrived."""
    root = Path(streamlit.__file__).with_name("static")
    return [f"./{path.relative_to(root).as_posix()}" for path in root.glob("static/js/PlotlyChart.*.js")]


def run_command(*words: str) -> None:
    """Run the `streamlit` command in this process. It ends by raising SystemExit."""
    cli.main(list(words), prog_name="streamlit")
