"""Which page each connected learner is on. It is kept in memory only."""

from collections import Counter
from contextlib import suppress

from treegrowth.classroom.classes import class_of
from treegrowth.classroom.workspace import Workspace
from treegrowth.refusal import Refusal
from treegrowth.ui import session
from treegrowth.ui.streamlit_internals import is_connected, tab_id

_seen: dict[str, tuple[Workspace, str]] = {}
"""By tab, the latest last: whose it is, and its page."""
_SWEEP_AT = 2000


def _sweep() -> None:
    for session_id in list(_seen):
        if not is_connected(session_id):
            _seen.pop(session_id, None)


def note(slug: str) -> None:
    """Record that this tab is on a page."""
    if len(_seen) > _SWEEP_AT:
        _sweep()
    if tab := tab_id():
        _seen.pop(tab, None)
        _seen[tab] = session.workspace(), slug


def others_tabs(class_id: int) -> dict[str, tuple[str, str]]:
    """The connected tabs of a class's other learners, the latest last: whose each is, and its page."""
    found, own = {}, session.learner_id()
    for tab, (workspace, slug) in list(_seen.items()):
        # A tab that is out of date is nobody's. One that has lost its connection may come back.
        with suppress(Refusal):
            if (
                is_connected(tab)
                and workspace.learner_id != own
                and class_of(workspace.store, workspace.number) == class_id
            ):
                found[tab] = workspace.learner_id, slug
    return found


def others_by_page(class_id: int) -> Counter[str]:
    """The other learners, each counted once, on the page that they used last."""
    return Counter(dict(others_tabs(class_id).values()).values())
