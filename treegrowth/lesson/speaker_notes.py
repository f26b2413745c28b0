"""The instructor's notes on each step, from `workshop_data/speaker_notes.toml`."""

import tomllib
from typing import NamedTuple

from treegrowth import places


class SpeakerNote(NamedTuple):
    """What to bring out, what to ask the room, and where learners stumble."""

    point: str
    ask: str
    stumble: str


SPEAKER_NOTES = {
    slug: SpeakerNote(**entry)
    for slug, entry in tomllib.loads((places.WORKSHOP_DATA / "speaker_notes.toml").read_text("utf-8")).items()
}
