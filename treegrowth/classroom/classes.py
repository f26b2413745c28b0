"""Classes. Each learner is in one. A newcomer without a class's link joins the newest."""

from typing import NamedTuple

from treegrowth.classroom.formats import new_code
from treegrowth.classroom.store import LearnerStore
from treegrowth.refusal import Refusal

LONGEST_NAME = 80


class Class(NamedTuple):
    """Its code goes in its link. It is no secret, and opens nothing."""

    id: int
    code: str
    name: str


def all_classes(store: LearnerStore) -> list[Class]:
    """The newest first."""
    return [Class(*row) for row in store.rows("SELECT id, code, name FROM classes ORDER BY id DESC")]


def start(store: LearnerStore, name: str) -> None:
    """Add a class, which newcomers then join."""
    if not 0 < len(name := " ".join(name.split())) <= LONGEST_NAME:
        raise Refusal(f"Please give the class a name of up to {LONGEST_NAME} characters.")
    if name in (each.name for each in all_classes(store)):
        raise Refusal("Another class already has that name. Please choose a different one.")
    with store.writing() as database:
        database.execute("INSERT INTO classes (code, name) VALUES (?, ?)", [new_code(6), name])


def class_of(store: LearnerStore, learner: int | None) -> int:
    """The id of a learner's class, or of the class that a newcomer would join."""
    query = "SELECT coalesce((SELECT class FROM learners WHERE id = ?), (SELECT max(id) FROM classes))"
    return store.remembered(query, learner)


def move(store: LearnerStore, learner: int | None, to: Class) -> None:
    """Put a learner, with all their work, in a class."""
    with store.writing() as database:
        database.execute("UPDATE learners SET class = ? WHERE id = ?", [to.id, learner])


def members(store: LearnerStore, class_id: int) -> set[int]:
    """Learners' numbers, with any whose class was lost with a damaged record. Only the index is read."""
    query = "SELECT id FROM learners INDEXED BY learners_by_class WHERE class IS ?"
    return {learner for each in (class_id, None) for (learner,) in store.rows(query, each)}


def erase(store: LearnerStore, erased: Class, instructor: int | None) -> list[int]:
    """Delete an earlier class and the work of its learners, whose numbers are returned. The instructor is kept."""
    newest = all_classes(store)[0]
    if erased == newest:
        raise Refusal("The newest class cannot be erased, because newcomers join it. Please start another one first.")
    with store.writing() as database:
        database.execute("UPDATE learners SET class = ? WHERE id = ? AND class = ?", [newest.id, instructor, erased.id])
        gone = [learner for (learner,) in database.execute("SELECT id FROM learners WHERE class = ?", [erased.id])]
        gone += [copy for learner in gone for copy in store.replaced_by(learner)]
        database.execute("DELETE FROM learners WHERE class = ?", [erased.id])
        database.execute("DELETE FROM classes WHERE id = ?", [erased.id])
    store.scrub()
    return gone
