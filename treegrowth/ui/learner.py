"""The learner at this browser: their choices, and the stand, trees and requests that follow from them."""

from collections.abc import Callable
from functools import cache, partial
from typing import Any

import streamlit as st

from treegrowth.classroom.attempts import Attempt
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.desk import Desk
from treegrowth.data.cleaning import Cleaning, Rules, clean
from treegrowth.data.ring_records import Scope
from treegrowth.data.stand import REAL, Stand
from treegrowth.data.trees import Roster, Trees
from treegrowth.figures.forest import Truth
from treegrowth.figures.grid import Marks
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request
from treegrowth.models import MODELS
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.practice import true_diameters
from treegrowth.refusal import Refusal
from treegrowth.ui.browser import COOKIE, token_or_new
from treegrowth.ui.words import plain
from treegrowth.ui.workshop import workshop


def token() -> str:
    if "token" not in st.session_state:
        st.session_state.token = token_or_new(st.context.cookies.get(COOKIE))
    return st.session_state.token


def desk() -> Desk:
    shared = workshop()
    return Desk(token(), shared.records, shared.fitter, shared.preparation)


def choices() -> Choices:
    return workshop().records.read(token())


def change(how: Callable[[Choices], Choices]) -> None:
    # Most changes come from callbacks, which run before the page and its handling of refusals.
    try:
        workshop().records.change(token(), how)
    except Refusal as refusal:
        st.toast(plain(str(refusal)), icon=":material/error:", duration="long")


def choose(**changes: Any) -> None:
    change(lambda old: old.but(**changes))


def stand_name() -> str:
    return desk().source(REAL).name


def stand() -> Stand:
    return desk().stand(stand_name())


@cache
def _true_curves(simulated: Stand) -> Truth:
    """Always the same object, so that figures made with it can be remembered."""
    return partial(true_diameters, simulated)


def truth(of: Trees | None = None) -> Truth:
    """The stand's true curves, if it has any, the learner wants to see them, and these are its trees."""
    wanted = choices().show_truth and stand().truth is not None and (of is None or of.ids[0] in stand().tree_ids)
    return _true_curves(stand()) if wanted else None


def rules() -> Rules:
    return choices().rules_for(stand_name())


def change_rules(**changes: Any) -> None:
    name = stand_name()
    change(lambda old: old.but(rules=old.rules | {name: old.rules_for(name).but(**changes)}))


def cleaning() -> Cleaning:
    return clean(stand(), rules())


def trees() -> Trees:
    return cleaning().trees


def request(model: str, noise: Noise = NORMAL) -> Request:
    return choices().request(MODELS[model], trees(), noise)


def remember(fit: Fit[Any], part: Rules | Scope | None = None) -> None:
    """Add a fit to the learner's past fits. `part` says which trees it is of, if not their chosen ones."""
    attempt = Attempt.finished(fit, fit.problem.trees.source, part or rules())
    if attempt not in choices().attempts:
        change(lambda old: old.having_tried(attempt))


def focus_on(tree_id: str) -> None:
    choose(focus=tree_id)


def focus(among: Roster, otherwise: int = 0) -> int:
    """The position of the tree in focus, if it is one of these."""
    chosen = choices().focus
    return among.ids.index(chosen) if chosen in among.ids else otherwise


def is_on_phone() -> bool:
    return "Mobi" in (st.context.headers.get("User-Agent") or "")


def marks(fit: Fit[Any] | None = None) -> Marks:
    problems = tuple(fit.problem.trees.ids[suspect.tree] for suspect in fit.diagnosis.suspects) if fit else ()
    return Marks(2 if is_on_phone() else 6, choices().focus, problems)
