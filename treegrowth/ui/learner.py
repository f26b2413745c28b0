"""The learner at this browser: their choices, and the stand, trees and requests that follow from them."""

from functools import cache, partial
from typing import Any

from treegrowth.classroom.past_fits import PastFit
from treegrowth.data.cleaning import Cleaning, Rules, clean
from treegrowth.data.ring_records import Scope
from treegrowth.data.stand import REAL, Stand
from treegrowth.data.trees import Roster, Trees
from treegrowth.figures.forest import Truth
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.request import Request
from treegrowth.models import MODELS
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.practice import true_diameters
from treegrowth.ui.session import change, choices, choose, workspace


def stand_name() -> str:
    return workspace().source(REAL).name


def stand() -> Stand:
    return workspace().stand(stand_name())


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
    change(lambda old: old.replace(rules=old.rules | {name: old.rules_for(name).replace(**changes)}))


def cleaning() -> Cleaning:
    return clean(stand(), rules())


def trees() -> Trees:
    return cleaning().trees


def request(model: str, noise: Noise = NORMAL) -> Request:
    return choices().request(MODELS[model], trees(), noise)


def remember(fit: Fit[Any], part: Rules | Scope | None = None) -> None:
    """Add a fit to the learner's past fits. `part` says which trees it is of, if not their chosen ones."""
    past_fit = PastFit.finished(fit, fit.target.trees.source, part or rules())
    if past_fit not in choices().past_fits:
        change(lambda old: old.having_seen(past_fit))


def focus_on(tree_id: str) -> None:
    choose(focus=tree_id)


def focus(among: Roster, otherwise: int = 0) -> int:
    """The position of the tree in focus, if it is one of these."""
    chosen = choices().focus
    return among.ids.index(chosen) if chosen in among.ids else otherwise
