"""All that relies on Streamlit's private behaviour. `tests/test_streamlit_internals.py` checks it after an upgrade."""

import re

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


def css_class(key: str) -> str:
    """The class that the browser gives to an element with this key. Style sheets and scripts spell it the same way."""
    return "st-key-" + re.sub(r"[^a-zA-Z0-9_-]", "-", key.strip())


def run_command(*words: str) -> None:
    """Run the `streamlit` command in this process. It ends by raising SystemExit."""
    cli.main(list(words), prog_name="streamlit")
