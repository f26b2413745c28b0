"""Which page each connected browser is on. It is kept in memory only."""

from collections import Counter

from streamlit import runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from treegrowth.ui import session

_seen: dict[str, tuple[str, str]] = {}
"""By browser: its session and its page."""
_SWEEP_AT = 2000


def _sweep() -> None:
    for token, (session_id, _) in list(_seen.items()):
        if not runtime.get_instance().is_active_session(session_id):
            _seen.pop(token, None)


def note(slug: str) -> None:
    if len(_seen) > _SWEEP_AT:
        _sweep()
    if context := get_script_run_ctx():
        _seen[session.token()] = context.session_id, slug


def others_by_page() -> Counter[str]:
    _sweep()
    return Counter(slug for token, (_, slug) in list(_seen.items()) if token != session.token())
