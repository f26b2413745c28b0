"""Work that leaves the server: all of it as a file, or the settings alone in a link."""

import base64
import json
from typing import Any, NamedTuple

from pydantic import ValidationError

from treegrowth.classroom.choices import OF_THE_MOMENT, Choices, WayBack
from treegrowth.classroom.formats import LINK_VERSION, WORK_FILE_VERSION
from treegrowth.classroom.migrations import from_release_0_2
from treegrowth.classroom.store import digest
from treegrowth.data.own import OWN
from treegrowth.refusal import Refusal, first_fault

WORK_FILE = "treegrowth-work"
LARGEST_WORK_FILE_MB = 100
SETTINGS = frozenset(
    {
        "stand",
        "rules",
        "prior_values",
        "settings",
        "focus",
        "show_truth",
        "remedies",
        "picks",
        "investigated",
        "short_route",
    }
)
"""All that a link carries: nothing that a learner wrote, and nothing that says who they are."""


class SavedWork(NamedTuple):
    """What a file of saved work holds."""

    choices: Choices
    files: dict[str, bytes]
    origin: str | None = None
    """A label that the file shares with the learner who saved it. It opens nothing."""
    changed: float = 0
    """When the work was last changed, in seconds since 1970."""


def export(choices: Choices, files: dict[str, bytes], origin: str | None = None, changed: float = 0) -> str:
    """All of a learner's work as JSON, without their private code."""
    work = {
        "format": WORK_FILE,
        "version": WORK_FILE_VERSION,
        "origin": origin,
        "changed": changed,
        "choices": choices.model_dump(mode="json", exclude=OF_THE_MOMENT),
        "files": [base64.b64encode(content).decode() for content in files.values()],
    }
    return json.dumps(work, indent=1, ensure_ascii=False)


def _choices(wrapper: Any, newest: int, what: str) -> Choices:
    if wrapper["version"] > newest:
        raise Refusal(f"That {what} is from a newer release of the workshop: upgrade to open it.")
    stored = from_release_0_2(wrapper["choices"]) if wrapper["version"] == 1 else wrapper["choices"]
    try:
        return Choices.model_validate(stored)
    except ValidationError as error:
        raise Refusal(f"That {what} is damaged: it sets {first_fault(error)}.") from None


def read_work(content: bytes) -> SavedWork:
    """A file of saved work, from this release or an earlier one."""
    try:
        work = json.loads(content)
        if work["format"] != WORK_FILE:
            raise ValueError
        choices = _choices(work, WORK_FILE_VERSION, "file")
        files = {digest(file): file for file in map(base64.b64decode, work["files"])}
        origin = str(work["origin"])[:64] if work.get("origin") else None
        return SavedWork(choices, files, origin, float(work.get("changed", 0)))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refusal("That is not a file of work saved by this workshop.") from None


def _of_uploads(keyed: dict[str, Any], wanted: bool) -> dict[str, Any]:
    return {key: value for key, value in keyed.items() if (f"{OWN}-" in key) == wanted}


def settings_of(choices: Choices) -> Choices:
    """The settings that a link may carry, less whatever names a learner's own trees or plots."""
    settings = Choices(**{name: getattr(choices, name) for name in SETTINGS})
    public = {name: _of_uploads(getattr(choices, name), False) for name in ("rules", "picks")}
    if any(spec.code or spec.data.startswith(OWN) for spec in choices.investigated or ()):
        settings = settings.replace(investigated=None)
    return settings.replace(stand=None if choices.stand == OWN else choices.stand, **public)


def to_link(choices: Choices) -> str:
    """The settings as text for an address."""
    wrapper = {"version": LINK_VERSION, "choices": settings_of(choices).model_dump(mode="json", exclude_defaults=True)}
    return base64.urlsafe_b64encode(json.dumps(wrapper, separators=(",", ":")).encode()).decode().rstrip("=")


def read_link(text: str) -> Choices:
    """The settings that a link carries."""
    try:
        return settings_of(_choices(json.loads(base64.urlsafe_b64decode(text + "==")), LINK_VERSION, "link"))
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise Refusal("That link is incomplete, so its settings were not applied.") from None


def with_settings(choices: Choices, shared: Choices) -> Choices:
    """A learner's work with the settings of a link."""
    changes = {name: getattr(shared, name) for name in SETTINGS}
    for name in ("rules", "picks"):
        changes[name] = changes[name] | _of_uploads(getattr(choices, name), True)
    return choices.replace(**changes)


def following(choices: Choices, shared: Choices, page: str, led_to: str) -> Choices:
    """With the instructor's settings, and a way back to the learner's own. It keeps those from before a tour began."""
    earlier = choices.way_back if choices.way_back and choices.way_back.led_to == page else None
    way = earlier or WayBack(page=page, led_to=led_to, settings=choices.model_dump_json(include=set(SETTINGS)))
    return with_settings(choices, shared).replace(way_back=way.replace(led_to=led_to))


def gone_back(choices: Choices) -> Choices:
    """With the settings from before the learner followed the instructor."""
    own = Choices.model_validate_json(choices.way_back.settings) if choices.way_back else choices
    return choices.replace(way_back=None, **{name: getattr(own, name) for name in SETTINGS})
