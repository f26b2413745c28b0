"""The learner at this browser: their choices, and the stand, trees and requests that follow from them."""

from functools import cache, partial
from typing import Any

from treegrowth.data.cleaning import Cleaning, Rules, clean
from treegrowth.data.stand import REAL, Stand
from treegrowth.data.trees import Roster, Trees
from treegrowth.figures.forest import Truth
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.step_fits import StepFits
from treegrowth.models.practice import true_diameters
from treegrowth.ui import session
from treegrowth.ui.session import change, choices, choose, workspace


def stand_name() -> str:
    """The chosen stand, or the real one if it can be had."""
    return workspace().source(REAL).name


def stand() -> Stand:
    """Every measurement of the chosen stand, before cleaning."""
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
    """The learner's cleaning rules for this stand."""
    return choices().rules_for(stand_name())


def change_rules(**changes: Any) -> None:
    """Change some of this stand's rules, and keep the rest."""
    name = stand_name()
    change(lambda old: old.replace(rules=old.rules | {name: old.rules_for(name).replace(**changes)}))


def cleaning() -> Cleaning:
    """What the rules keep and what they remove."""
    return clean(stand(), rules())


def trees() -> Trees:
    """The trees that pass the rules."""
    return cleaning().trees


def step_fits() -> StepFits:
    """The lesson's fits under this learner's choices."""
    return session.choices().step_fits(stand_name())


def spec(model: str, **changes: Any) -> FitSpec:
    """A model of the learner's trees, with their priors and sampler settings."""
    return step_fits().spec(model, **changes)


def target(of: FitSpec) -> Any:
    """The model with its data, before any fit."""
    return session.workspace().request(of).target


def focus_on(tree_id: str) -> None:
    """Make this the tree that every page opens on."""
    choose(focus=tree_id)


def focus(among: Roster, otherwise: int = 0) -> int:
    """The position of the tree in focus, if it is one of these."""
    chosen = choices().focus
    return among.ids.index(chosen) if chosen in among.ids else otherwise
