"""The learner at this browser: their choices, and the stand, trees and requests that follow from them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from treegrowth.classroom.choices import Attempt, Choices
from treegrowth.data.cleaning import Cleaning, Rules, clean
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.data.trees import Roster, Trees
from treegrowth.figures.forest import Truth
from treegrowth.figures.grid import Marks
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.lesson import STAND_IN
from treegrowth.fitting.request import Request
from treegrowth.models import MODELS
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.practice import true_diameters
from treegrowth.ui.browser import COOKIE, token_or_new
from treegrowth.ui.workshop import workshop


def token() -> str:
    if "token" not in st.session_state:
        st.session_state.token = token_or_new(st.context.cookies.get(COOKIE))
    return st.session_state.token


def choices() -> Choices:
    return workshop().records.read(token())


def change(how: Callable[[Choices], Choices]) -> None:
    workshop().records.change(token(), how)


def choose(**changes: Any) -> None:
    change(lambda old: old.but(**changes))


def data_name(real: str) -> str:
    """Of a real data set and its stand-in, the one that this learner is on."""
    return STAND_IN[real] if choices().stand == PRACTICE else workshop().preparation.best(real)


def stand_name() -> str:
    return data_name(REAL)


def stand() -> Stand:
    return load_stand(stand_name())


def truth(of: Trees | None = None) -> Truth:
    """The stand's true curves, if it has any, the learner wants to see them, and these are its trees."""
    wanted = choices().show_truth and stand().truth is not None and (of is None or of.ids[0] in stand().tree_ids)
    return partial(true_diameters, stand()) if wanted else None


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


def remember(fit: Fit) -> None:
    """Note a fit of the learner's trees, so that it can be compared with their others."""
    if fit.problem.model.name in MODELS and (attempt := Attempt.of(fit.request)) not in choices().attempts:
        change(lambda old: old.having_tried(attempt))


def focus_on(tree_id: str) -> None:
    choose(focus=tree_id)


def focus(among: Roster, otherwise: int = 0) -> int:
    """The position of the tree in focus, if it is one of these."""
    chosen = choices().focus
    return among.ids.index(chosen) if chosen in among.ids else otherwise


def marks(fit: Fit[Any] | None = None) -> Marks:
    problems = tuple(fit.problem.trees.ids[suspect.tree] for suspect in fit.diagnosis.suspects) if fit else ()
    on_phone = "Mobi" in (st.context.headers.get("User-Agent") or "")
    return Marks(2 if on_phone else 6, choices().focus, problems)
