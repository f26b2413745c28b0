"""What `course.toml` may say. `workshop_data/example_course/course.toml` explains each field."""

from typing import Annotated, Literal

from pydantic import ConfigDict, Field

from treegrowth.refusal import Validated

Words = Annotated[str, Field(max_length=5000)]
Name = Annotated[str, Field(min_length=1, max_length=200)]


class DataEntry(Validated):
    """The class's own data. Any further key is an option of `treegrowth fit` for reading files."""

    model_config = ConfigDict(extra="allow")
    files: Name | list[Name]
    title: Name | None = None
    about: Words | None = None
    credit: Words | None = None


class QuestionEntry(Validated):
    """A choice if it has options, a number if its answer is one, and otherwise a reflection."""

    step: Name
    ask: Annotated[Words, Field(min_length=1)]
    options: Annotated[list[Name], Field(max_length=8)] = []
    answer: Name | float | None = None
    unit: Annotated[str, Field(max_length=40)] = ""
    decimals: Annotated[int, Field(ge=0, le=6)] = 2
    hint: Words = ""
    because: Words = ""


class ExerciseEntry(Validated):
    """A program for the lab."""

    title: Name
    model: Name
    program: Name
    task: Words = ""
    hints: list[Words] = []
    solution: Name | None = None


class CourseFile(Validated):
    """The whole of it."""

    format: Literal[1] = 1
    title: Name | None = None
    welcome: Words = ""
    steps: Annotated[list[Name], Field(min_length=1)] | None = None
    diameters: DataEntry | None = None
    rings: DataEntry | None = None
    notes: dict[str, Words] = {}
    questions: dict[Name, QuestionEntry] = {}
    exercises: dict[Name, ExerciseEntry] = {}
