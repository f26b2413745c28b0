"""Stored choices, brought up to date. The database, saved work and links all hold them in the same shape."""

from typing import Any

from treegrowth.lesson.answers import with_released_wording


def _renamed(stored: dict[str, Any]) -> dict[str, Any]:
    return {("prior_values" if name == "beliefs" else name): value for name, value in stored.items()}


def from_release_0_2(stored: dict[str, Any]) -> dict[str, Any]:
    """Choices as release 0.2 or 0.1 stored them."""
    choices = _renamed(stored)
    choices["past_fits"] = list(map(_renamed, choices.pop("attempts", [])))
    choices["answers"] = with_released_wording(choices.get("answers", {}))
    if choices.get("own_stand"):
        choices["own_stand"] = _renamed(choices["own_stand"])
    return choices
