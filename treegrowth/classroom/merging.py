"""Joining two versions of a learner's work, so that nothing written in either is lost."""

import re
from difflib import SequenceMatcher
from textwrap import indent

from treegrowth.classroom.choices import Choices


def _words(text: str) -> list[str]:
    return re.findall(r"\s*\S+|\s+", text)


def _edits(before: list[str], text: str) -> list[tuple[int, int, str]]:
    """Each as the range of words that it replaces, and what it puts there."""
    after = _words(text)
    steps = SequenceMatcher(None, before, after).get_opcodes()
    return [(start, end, "".join(after[first:last])) for kind, start, end, first, last in steps if kind != "equal"]


def merged(base: str, theirs: str, mine: str) -> str:
    """A text with the changes that two tabs have made to it. Where both changed the same words, both are kept."""
    if theirs in (base, mine):
        return mine
    before, text, done = _words(base), "", 0
    edits = dict.fromkeys(_edits(before, theirs) + _edits(before, mine))
    for start, end, words in sorted(edits, key=lambda edit: edit[0]):
        text += "".join(before[done:start])
        if text and words and not words[0].isspace():
            text += "\n"
        text, done = text + words, max(done, end)
    return text + "".join(before[done:])


def closest(text: str, versions: tuple[str, ...]) -> str:
    """The version that a text was most likely edited from. An edit changes something, so it is not the text itself."""
    others = [version for version in versions if version != text] or [text]
    if len(others) == 1:
        return others[0]
    return max(others, key=lambda version: SequenceMatcher(None, _words(version), _words(text)).ratio())


def _both(older: str, newer: str) -> str:
    return newer if older in newer else f"{older}\n\n{newer}"


def combined(older: Choices, newer: Choices) -> Choices:
    """The newer work, with whatever only the older has. Of a note, reflection or draft that differs, both are kept."""
    filled = {
        name: getattr(newer, name) or getattr(older, name)
        for name in ("name", "own_stand", "own_site", "unchecked_uploads")
    }
    notes = {page: _both(older.notes.get(page, ""), note) for page, note in newer.notes.items()}
    answers = older.answers | newer.answers
    for key, answer in older.answers.items():
        if answer.wording.kind == answers[key].wording.kind == "reflection":
            answers[key] = answers[key].replace(given=_both(answer.given, answers[key].given))
    drafts = older.drafts | newer.drafts
    for key, draft in older.drafts.items():
        if draft.code not in (code := drafts[key].code) and (comment := indent(draft.code, "// ")) not in code:
            drafts[key] = drafts[key].replace(code=f"{code}\n// Your earlier version:\n{comment}")
    return newer.replace(
        **filled,
        notes=older.notes | notes,
        answers=answers,
        drafts=drafts,
        rules=older.rules | newer.rules,
        visited=tuple(step for step in older.visited if step not in newer.visited) + newer.visited,
        past_fits=tuple(fit for fit in older.past_fits if fit not in newer.past_fits) + newer.past_fits,
    )
