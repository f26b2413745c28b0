"""For every question, on both stands, following the hint is accepted and the mistake it targets is rejected.

The cases are in `tests/hints`. To use fits that are already made, set TREEGROWTH_TEST_FITS to a `fits` folder.
"""

import importlib
import os
from pathlib import Path

import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import thorough
from tests.hints import Learner
from treegrowth import places
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices
from treegrowth.lesson import outline
from treegrowth.lesson.questions import QUESTIONS, on_page

ACCEPTED, SAVED = "That is right", "Your answer is saved"
REJECTED = ("not right yet", "guess was not right")


def cases_of(page):
    return importlib.import_module(f"tests.hints.{page.replace('-', '_')}").CASES


@pytest.fixture(scope="module")
def url(request, tmp_path_factory):
    """A server with a class of its own, which shares the other tests' fits."""
    own = tmp_path_factory.mktemp("hints")
    fits = Path(os.environ.get("TREEGROWTH_TEST_FITS") or request.getfixturevalue("home") / "fits")
    fits.mkdir(exist_ok=True)
    (own / "fits").symlink_to(fits.resolve())
    with serving(environment={"TREEGROWTH_HOME": str(own), "TREEGROWTH_TOOLS": str(places.tools())}) as server:
        yield server.url


@pytest.mark.parametrize("page", [step.slug for step in outline.STEPS])
def test_every_question_has_a_case(page):
    assert set(cases_of(page)) == {question.key for question in on_page(page)}


@pytest.mark.parametrize("stand", ["real", thorough("practice")])
@pytest.mark.parametrize("key", QUESTIONS, ids=lambda key: f"{QUESTIONS[key].page}.{key}")
def test_the_hint_is_accepted_and_the_mistake_rejected(url, request, key, stand):
    question, rejections = QUESTIONS[key], 0
    if stand == "real":
        request.getfixturevalue(outline.step(question.page).data)
    link = transfer.to_link(Choices(stand="practice" if stand == "practice" else None))
    with Visitor(url) as visitor:
        learner = Learner(visitor, key, f"settings={link}")
        for number, tries in enumerate(cases_of(question.page)[key](learner), 1):
            assert tries.hinted
            for given in tries.hinted:
                said = learner.answer(given)
                assert (SAVED if question.kind == "reflection" else ACCEPTED) in said, (number, given, said)
            for given in [*tries.mistaken, *(option for option in question.options if option not in tries.hinted)]:
                said, rejections = learner.answer(given), rejections + 1
                assert any(words in said for words in REJECTED), (number, given, said)
    assert rejections or question.kind == "reflection"
