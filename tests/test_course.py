"""A course's folder, and a server that teaches it."""

import argparse
import sys

import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from treegrowth import places
from treegrowth.commands import course as command
from treegrowth.course.reading import read_course
from treegrowth.data import class_data
from treegrowth.lesson import outline
from treegrowth.lesson.preparation import Preparation, like
from treegrowth.lesson.speaker_notes import SPEAKER_NOTES
from treegrowth.refusal import Refusal

RINGS = places.WORKSHOP_DATA / "practice-rings"


@pytest.fixture
def folder(tmp_path):
    command.run(argparse.Namespace(action="new", folder=str(tmp_path / "course")))
    return tmp_path / "course"


def edit(folder, old, new):
    text = (folder / "course.toml").read_text("utf-8")
    assert old in text
    (folder / "course.toml").write_text(text := text.replace(old, new, 1), "utf-8")
    return text[: text.index(new)].count("\n") + 1


def test_the_example_works_and_is_never_overwritten(folder):
    course = read_course(str(folder))
    assert [step.number for step in course.steps] == [1, 2, 5, 6, 7, 8, 9, 10]
    choice, number, reflection = course.questions
    assert (
        choice.mark("To measure at the same height every time").right
        and not choice.mark("To help the tree to grow").right
    )
    assert (number.mark("6.0").right, number.mark("5").right, reflection.mark("Light").right) == (True, False, None)
    with pytest.raises(Refusal, match="already in use"):
        command.run(argparse.Namespace(action="new", folder=str(folder)))


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('steps = ["start", "forest"', 'steps = ["start", "forrest"', "Did you mean 'forest'"),
        ('steps = ["start", "forest"', 'steps = ["start", "start"', "listed twice"),
        ('title = "Tree growth in one afternoon"', "title = Tree growth", "Invalid value"),
        ('unit = "cm"', 'units = "cm"', "no setting 'units'"),
        ('step = "one-rate"', 'step = "two-rates"', "no step"),
        ('answer = "To measure at', 'answer = "To gauge at', "one of them"),
        ("answer = 6", 'answer = "6"', "without quotation marks"),
        ("decimals = 1", "decimals = -1", "greater than"),
        ('tape = "Before', 'tapes = "Before', "no step"),
        ('files = "diameters.csv"', 'files = "absent.csv"', "absent.csv"),
        ('title = "An invented stand"', 'unitz = "mm"', "Did you mean 'units'"),
        ('program = "lines.stan"', 'program = "absent.stan"', "absent.stan"),
        ('model = "heterogeneous-linear"', 'model = "linear"', "no model"),
        ("format = 1", "format = 2", "should be 1"),
    ],
)
def test_a_mistake_is_reported_by_file_and_line(folder, old, new, words):
    line = edit(folder, old, new)
    with pytest.raises(Refusal, match=f"course.toml, line {line}: .*{words}"):
        read_course(str(folder))


def test_the_lessons_fits_are_planned_on_the_courses_own_data(folder, monkeypatch):
    edit(folder, "[notes]", f"[rings]\nfiles = '{RINGS / 'cores.rwl'}'\ntrees = '{RINGS / 'trees.csv'}'\n[notes]")
    course = read_course(str(folder))
    monkeypatch.setattr(class_data, "of_course", course.data)
    (preparation := Preparation(None)).plan()
    specs = [like(step) for step in preparation.steps]
    assert {spec.data for spec in specs} == {"simulated", *(each.name for each in course.data.values())}
    assert {"gompertz", "rings", "pooled-growth"} <= (
        models := {spec.model for spec in specs}
    ) and "census" not in models


def test_every_step_has_speaker_notes():
    assert list(SPEAKER_NOTES) == [step.slug for step in outline.STEPS]


def test_a_server_teaches_the_course_with_its_text_as_text(folder, tmp_path, home):
    for old in (
        "Tree growth in one",
        "Welcome. Today",
        "Before you",
        "Why do crews",
        "A trunk narrows",
        "A computer sim",
        "Change the program",
    ):
        edit(folder, f"{old}", f"**a** {{x}} {old}")
    edit(folder, '"bayes", "stan", "sampler", "one-rate", "own-rates"]', '"one-rate", "curves"]')
    serve = (sys.executable, "-m", "treegrowth", "serve", "--no-browser", "--course", str(folder), "--port")
    own = {"TREEGROWTH_HOME": str(tmp_path / "home"), "TREEGROWTH_TOOLS": str(places.tools())}
    with serving(serve, log=tmp_path / "log", environment=own) as server, Visitor(server.url) as visitor:
        for page in ("", "forest", "lab", "my-work", "tape"):
            answer = visitor.whole_page(visitor.open(page))
            if page == "lab":
                answer = visitor.set({"Start from": "Our exercise: allow for large errors"})
                assert "Stan accepts this program" in answer.text
            said = " ".join(part.body for kind in ("markdown", "alert", "heading") for part in answer.of_kind(kind))
            assert "**a**" not in said and (page == "my-work" or r"\*\*a\*\*" in said)
        assert "3 of 5 in this course" in answer.text
        assert "one-rate" in [link.page for link in answer.of_kind("page_link")]
        assert (
            "A trunk narrows"
            in visitor.set({"answer_course-same_height": ["To measure at the same height every time"]}).text
        )
        assert "not part of this course" in visitor.open("bayes").text
    assert "Traceback" not in (tmp_path / "log").read_text()
