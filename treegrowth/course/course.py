"""The course that this server teaches. Without a folder, that is the whole workshop."""

from dataclasses import dataclass, field

from treegrowth.data import class_data
from treegrowth.data.class_data import ClassData
from treegrowth.lab.starters import STARTERS, Starter
from treegrowth.lesson import outline
from treegrowth.lesson.grading import AnswerKey
from treegrowth.lesson.questions import QUESTIONS


@dataclass(frozen=True)
class Course:
    """Its title, welcome and notes are plain text."""

    title: str = "Tree Growth Workshop"
    welcome: str = ""
    steps: tuple[outline.Step, ...] = outline.STEPS
    """In the order of teaching. They keep their numbers, by which the pages refer to each other."""
    notes: dict[str, str] = field(default_factory=dict)
    questions: tuple[AnswerKey, ...] = ()
    exercises: tuple[Starter, ...] = ()
    data: dict[str, ClassData] = field(default_factory=dict)

    @property
    def has_own_route(self) -> bool:
        """Whether it leaves out steps or changes their order."""
        return self.steps != outline.STEPS


_taught = [Course()]


def taught() -> Course:
    """The one course of this process."""
    return _taught[-1]


def teach(course: Course) -> None:
    """Add a course's questions, exercises and data to the lesson. It is done once, before any page is drawn."""
    _taught.append(course)
    QUESTIONS.update({key.question.key: key.question for key in course.questions})
    STARTERS.update({starter.key: starter for starter in course.exercises})
    class_data.of_course.update(course.data)
