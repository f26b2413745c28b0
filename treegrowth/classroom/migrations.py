"""Stored choices, brought up to date. The database, saved work and links all hold them in the same shape."""

from typing import Any

from treegrowth.lesson.answers import with_released_wording
from treegrowth.rings.state_space import RING_MODELS


def _renamed(stored: dict[str, Any]) -> dict[str, Any]:
    return {("prior_values" if name == "beliefs" else name): value for name, value in stored.items()}


def _past_fit(attempt: dict[str, Any], choices: dict[str, Any]) -> dict[str, Any]:
    """An attempt held the fields of a spec among its own. Release 0.1 kept neither its data nor its trees."""
    old = _renamed(attempt)
    data = old.pop("data", None) or ("practice" if choices.get("stand") == "practice" else "av06")
    scope, rules = old.pop("scope", None), old.pop("rules", None) or choices["rules"].get(data, {"first": 22})
    spec = {name: old.pop(name) for name in ("model", "code", "noise", "prior_values") if name in old}
    # These releases had only the published form of the ring and census models.
    implied = {"published": spec["model"] in RING_MODELS, "data": data, "selection": scope or rules}
    return {"spec": spec | implied | {"sampler": old.pop("settings")}} | old


def from_release_0_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Choices as release 0.2 or 0.1 stored them."""
    choices = _renamed(stored)
    # A link left out whatever was the default, and the default took the first 22 trees.
    choices["rules"] = {stand: {"first": 22} | rules for stand, rules in choices.get("rules", {}).items()}
    choices["past_fits"] = [_past_fit(attempt, choices) for attempt in choices.pop("attempts", [])]
    choices["answers"] = with_released_wording(choices.get("answers", {}))
    if choices.get("own_stand"):
        choices["own_stand"] = _renamed(choices["own_stand"])
    return choices | {"unchecked_uploads": bool(choices.get("own_stand") or choices.get("own_site"))}
