"""Small pieces that most pages use."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import streamlit as st

from treegrowth.classroom.merging import closest, merged
from treegrowth.data.species import species_name
from treegrowth.data.stand import Stand
from treegrowth.data.trees import Roster
from treegrowth.figures.grid import TREES_PER_PAGE
from treegrowth.ui import learner, session
from treegrowth.words import plain


def saved(key: str, value: Any, save: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that shows a stored choice, and stores it again when it changes."""
    st.session_state[key] = value
    return {"key": key, "on_change": lambda: save(st.session_state[key])}


@dataclass
class _Box:
    """What a tab knows of one of its text boxes."""

    bases: tuple[str, ...]
    """The stored text that it was edited from. After a merge there are two: a box that is being typed in ignores it."""
    unsaved: str | None = None
    just_tried: bool = False


def saved_text(key: str, stored: Callable[[], str], save: Callable[[str], None]) -> dict[str, Any]:
    """The same for text, which `stored` reads. Another tab's changes are kept, and so is text that cannot be saved."""
    box = st.session_state.setdefault(f"box_{key}", _Box(()))

    def keep(typed: str) -> None:
        text = merged(closest(typed, box.bases), stored(), typed)
        if session.succeeds(lambda: save(text)):
            box.bases, box.unsaved = (typed, text), None
        else:
            box.unsaved, box.just_tried = typed, True

    if box.unsaved is not None and not box.just_tried:
        keep(box.unsaved)
    box.just_tried = False
    value = stored() if box.unsaved is None else box.unsaved
    if box.unsaved is None and box.bases[-1:] != (value,):
        box.bases = (value,)
    # Text is sent back only if it differs: an echo would undo what has been typed since.
    if st.session_state.get(key) != value:
        st.session_state[key] = value
    return {"key": key, "on_change": lambda: keep(st.session_state[key])}


def remembered(
    key: str, default: Any, allowed: Collection[Any] | None = None, limits: tuple[float, float] | None = None
) -> dict[str, Any]:
    """Arguments for a widget whose value is kept among the learner's picks. A link may have put anything there."""
    value: Any = session.choices().picks.get(key, default)
    if type(value) is not type(default) or (limits and not limits[0] <= value <= limits[1]):
        value = default
    if allowed is not None and isinstance(value, list):
        value = [item for item in value if item in allowed]
    elif allowed is not None and value not in allowed:
        value = default
    return saved(key, value, lambda new: session.change(lambda old: old.replace(picks=old.picks | {key: new})))


def tabs(views: dict[str, Callable[[], None]], key: str) -> None:
    """Only the view whose tab is open is run."""
    for tab, view in zip(st.tabs(list(views), key=key, on_change="rerun"), views.values(), strict=True):
        if tab.open:
            with tab:
                view()


def pick_tree(trees: Roster, otherwise: int = 0) -> int:
    """A menu for the tree in focus. Returns its position."""
    tree = learner.focus(trees, otherwise)
    st.selectbox(
        "Tree in focus",
        trees.ids,
        format_func=trees.labels.__getitem__,
        width=300,
        **saved("focus", trees.ids[tree], learner.focus_on),
    )
    return tree


def page_of(total: int, key: str) -> slice:
    """Which of many trees a grid shows."""
    pages = -(-total // TREES_PER_PAGE)
    page = st.pagination(pages, key=f"{key}_{pages}") if pages > 1 else 1
    return slice((page - 1) * TREES_PER_PAGE, page * TREES_PER_PAGE)


def field_record(stand: Stand, tree_id: str) -> None:
    """A table of what the crew wrote down about one tree."""
    record = stand.record(tree_id)
    st.table(
        {
            "Year": [f"{year:.6g}" for year in record.year],
            "Diameter (cm)": [f"{value:.1f}" if value > 0 else "–" for value in record.diameter],
            "Vigor": list(record.vigor),
            "Field notes": [plain(note) for note in record.notes],
        },
        border="horizontal",
    )


def subset_filters(stand: Stand, species: dict[str, Any], plots: dict[str, Any]) -> tuple[list[str], list[str]]:
    """Each dictionary holds further arguments for its widget."""
    return (
        st.multiselect(
            "Species", stand.species, format_func=species_name, placeholder="All species", width=240, **species
        ),
        st.multiselect("Plots", stand.plots, placeholder="All plots", width=160, **plots),
    )
