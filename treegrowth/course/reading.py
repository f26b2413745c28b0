"""Reading a course's folder. Every mistake is reported by file and line."""

import difflib
import re
import tomllib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from treegrowth.api.files import Files, listed
from treegrowth.api.reading import read
from treegrowth.course.course import Course
from treegrowth.course.schema import CourseFile, DataEntry, ExerciseEntry, QuestionEntry
from treegrowth.data.class_data import ClassData
from treegrowth.data.cleaning import clean
from treegrowth.data.reading.files import File
from treegrowth.data.site import REAL_RINGS
from treegrowth.data.stand import REAL
from treegrowth.lab import stanc
from treegrowth.lab.starters import STARTERS, Starter
from treegrowth.lesson import grading, outline
from treegrowth.lesson.baseline import taught_on
from treegrowth.lesson.grading import AnswerKey
from treegrowth.lesson.questions import Kind, Question
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS
from treegrowth.words import plain

FILE, PREFIX = "course.toml", "course-"
_SLUGS = [step.slug for step in outline.STEPS]


class _Located(Refusal):
    """It already names its file and line."""


@dataclass(frozen=True)
class _Source:
    path: Path
    text: str

    def line_of(self, *keys: object) -> int:
        """Where the last of these keys or values is, each being sought from the one before. TOML keeps no positions."""
        lines, at = self.text.splitlines(), 0
        for key in (re.escape(key) for key in keys if isinstance(key, str)):
            forms = (
                rf"^\s*(\[[^\]]*(?<![\w-]){key}(?![\w-])|(\S+\.)?[\"']?{key}[\"']?\s*[=.])",
                rf"^[^#]*[\"']{key}[\"']",
            )
            at = next((n for form in forms for n in range(at, len(lines)) if re.search(form, lines[n])), at)
        return at + 1

    @contextmanager
    def at(self, *keys: object) -> Iterator[None]:
        """A refusal within this is about these keys."""
        try:
            yield
        except _Located:
            raise
        except Refusal as refusal:
            raise _Located(f"{self.path}, line {self.line_of(*keys)}: {refusal}") from None

    def file(self, name: str) -> File:
        """A file that the course names."""
        return File.at(str(self.path.parent / name))


def _one_of(what: str, name: str, known: Collection[str]) -> str:
    if name not in known:
        close = difflib.get_close_matches(name, known, 1)
        advice = f"Did you mean {close[0]!r}?" if close else f"Choose from {', '.join(known)}."
        raise Refusal(f"There is no {what} {name!r}. {advice}")
    return name


def _parsed(source: _Source) -> CourseFile:
    try:
        return CourseFile.model_validate(tomllib.loads(source.text))
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        number = line[1] if line else len(source.text.splitlines())
        raise Refusal(f"{source.path}, line {number}: {str(error).partition(' (at ')[0]}.") from None
    except ValidationError as error:
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        key = next(key for key in first["loc"][::-1] if isinstance(key, str) and key.isidentifier())
        words = {"extra_forbidden": f"There is no setting {key!r} here.", "missing": f"This needs {key!r}."}
        with source.at(*first["loc"]):
            raise Refusal(words.get(first["type"], f"{first['msg']}.")) from None


def _question(source: _Source, name: str, entry: QuestionEntry) -> AnswerKey:
    with source.at("questions", name, "step"):
        _one_of("step", entry.step, _SLUGS)
    answer = f"{entry.answer:g}" if entry.options and isinstance(entry.answer, float) else entry.answer
    with source.at("questions", name, "answer" if entry.answer is not None else "options"):
        if entry.options and (len(set(entry.options)) < max(len(entry.options), 2) or answer not in entry.options):
            raise Refusal("A choice needs two or more different options, and an answer that is one of them.")
        if isinstance(answer, str) and not entry.options:
            raise Refusal("Give options for this answer, or write it as a number without quotation marks.")
    kind: Kind = "choice" if entry.options else "reflection" if answer is None else "number"
    because = plain(entry.because).replace("{", "{{").replace("}", "}}")
    options = {option: "" if option == answer else " " for option in entry.options}
    more: dict[str, Any] = {"options": options, "unit": entry.unit, "decimals": entry.decimals, "of_course": True}
    question = Question(PREFIX + name, entry.step, entry.ask, plain(entry.hint), because, kind, **more)
    return grading.for_number(question, answer) if isinstance(answer, float) else grading.for_choice(question)


def _exercise(source: _Source, name: str, entry: ExerciseEntry) -> Starter:
    with source.at("exercises", name, "model"):
        model = _one_of("model for the lab", entry.model, [each for each in ALL_MODELS if each in STARTERS])
    with source.at("exercises", name, "program"):
        program = source.file(entry.program).text
    with source.at("exercises", name, "solution"):
        solution = source.file(entry.solution).text if entry.solution else ""
    if entry.solution:
        # The program to start from may be unfinished on purpose, but a solution must be valid.
        try:
            stanc.check(solution)
        except stanc.StanError as error:
            raise Refusal(f"{source.path.parent / entry.solution}, line {error.line}: {error}") from None
    words: dict[str, Any] = {"task": plain(entry.task), "hints": list(map(plain, entry.hints))}
    return Starter(PREFIX + name, ALL_MODELS[model], entry.title, name, of_course=(program, solution), **words)


def _data(source: _Source, section: str, entry: DataEntry) -> ClassData:
    options: dict[str, Any] = {"files": entry.files} | {
        key.replace("-", "_"): value for key, value in (entry.model_extra or {}).items()
    }
    for key in options.keys() & {"files", "censuses", "trees", "climate"}:
        paths = [str(source.path.parent / str(name)) for name in listed(options[key])]
        options[key] = paths if key in ("files", "censuses") else paths[0]
    files = options.pop("files")
    known = [each.name for each in fields(Files) if each.name != "rings"] + ["censuses"] * (section == "rings")
    for key in options:
        with source.at(section, key):
            _one_of("setting", key, known)
    with source.at(section, "files"):
        if section == "rings":
            data = read(options.pop("censuses", None), rings=files, **options)
        else:
            data = read(files, **options)
        found = taught_on(data, **entry.model_dump(include={"title", "about", "credit"}, exclude_none=True))
        if found.rules and clean(found.data, found.rules).kept is None:
            raise Refusal("No tree in these files has two readings, so there is no growth to model.")
    return found


def read_course(folder: str) -> Course:
    """The course in a folder, checked, with its data read."""
    path = Path(folder).absolute() / FILE
    if not path.is_file():
        raise Refusal(f"There is no {FILE} in {folder}. `treegrowth course new FOLDER` writes an example.")
    source = _Source(path, File.at(str(path)).text)
    written = _parsed(source)
    for section, slugs in (("steps", written.steps or []), ("notes", list(written.notes))):
        for slug in slugs:
            with source.at(section, slug):
                if slugs.count(_one_of("step", slug, _SLUGS)) > 1:
                    raise Refusal(f"The step {slug!r} is listed twice.")
    entries = {REAL: ("diameters", written.diameters), REAL_RINGS: ("rings", written.rings)}
    return Course(
        written.title or Course.title,
        written.welcome.strip(),
        tuple(map(outline.step, written.steps or _SLUGS)),
        written.notes,
        tuple(_question(source, *each) for each in written.questions.items()),
        tuple(_exercise(source, *each) for each in written.exercises.items()),
        {real: _data(source, section, entry) for real, (section, entry) in entries.items() if entry},
    )
