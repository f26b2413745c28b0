"""The two routes, and the order in which they bring in their terms."""

import re
from contextlib import closing

import pytest

from benchmarks.visitor import Visitor
from tests.reading import passages
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.species import species_name
from treegrowth.data.stand import load_stand
from treegrowth.lesson import glossary, outline
from treegrowth.lesson.questions import on_page
from treegrowth.models import MODELS

ROUTES = {"short": outline.SHORT_ROUTE, "whole": outline.STEPS[: outline.step("whole-stand").number]}
RESULTS = ("does not contain", "contains")
"""Results that a step sets in bold, which have no number to know them by."""
NAMED_EARLY = {
    ("start", "Confidence interval"): "Learners know it from basic statistics. Step 6 only contrasts it.",
    ("start", "Stan"): "It is introduced as the program that does the calculations.",
    ("start", "Biomass"): "It is in the folded list of all the steps.",
    ("start", "Census"): "It is in the folded credits.",
    ("compare", "Hierarchical model"): "It is described in two sentences, which point on to step 17.",
}
"""Terms that a step uses before they are explained, and why it may."""


@pytest.fixture(scope="module")
def learner(home, server):
    def begin(visitor, short):
        store.begin(visitor.token, Choices(short_route=short))

    with closing(LearnerStore(home / "learners.sqlite")) as store:
        yield begin


@pytest.fixture(scope="module")
def walked(learner, server):
    """By route and step: the page with nothing held back, and with nothing unfolded."""
    pages = {}
    for route, steps in ROUTES.items():
        with Visitor(server.url) as visitor:
            learner(visitor, route == "short")
            pages[route] = {step: visitor.whole_page(visitor.open(step.path)) for step in steps}
    return pages


@pytest.mark.parametrize(
    ("typed", "name"),
    [("divergences", "Divergence"), ("rhat", "R-hat"), ("β", "β (beta)"), ("beta", "β (beta)"), ("warmup", "Warm-up")],
)
def test_the_glossary_finds_a_term_as_a_learner_would_type_it(typed, name):
    assert glossary.search(typed)[0].name == name


def bold_terms(answer):
    """Bold words within a sentence, except numbers, results, and the names of controls, models and species."""
    labels = {getattr(getattr(each, each.WhichOneof("type")), "label", "") for each in answer.elements}
    prose = "\n".join(each.body for each in answer.of_kind("markdown")).replace("\\", "")
    prose = re.sub(r"(?m)^\*\*[^*]+\*\* *$", "", prose)
    bold = {" ".join(words.split()) for words in re.findall(r"\*\*(.+?)\*\*", prose, re.S)} - labels
    names = (*(model.title for model in MODELS.values()), *map(species_name, load_stand("practice").species), *RESULTS)
    return {w for w in bold if not (re.search(r"[\d.?:]", w.removeprefix("90%")) or w.startswith(names))}


def test_the_glossary_finds_every_term_that_a_step_sets_in_bold(walked):
    found = {words: step.slug for step, answer in walked["whole"].items() for words in bold_terms(answer)}
    assert len(found) > 50
    assert not {words: slug for words, slug in found.items() if not glossary.search(words)}


@pytest.mark.parametrize("route", ROUTES)
def test_no_term_comes_before_the_step_that_explains_it(walked, route):
    early, met = {}, set()
    for step, answer in walked[route].items():
        met.add(step.slug)
        # The links name later steps, and the meanings that terms carry are shown only on request.
        links = [link.label for link in answer.of_kind("page_link")]
        for passage in (each for each in passages(answer) if each not in links):
            words = re.sub(r'\[([^\[\]]*)\]\(#term "(?:\\.|[^"])*"\)', r"\1", passage).replace("**", "")
            early |= {(step.slug, term.name): words for term in glossary.terms_in(words) if term.page not in met}
    assert not {place: words for place, words in early.items() if place not in NAMED_EARLY}


def test_the_short_route_folds_the_optional_parts_and_their_questions(walked):
    def asked(answer):
        ids = (str(getattr(getattr(each, each.WhichOneof("type")), "id", "")) for each in answer.elements)
        return {found[1] for each in ids if (found := re.search(r"-answer_(\w+)$", each))}

    for step, answer in walked["short"].items():
        assert asked(answer) == {question.key for question in on_page(step.slug) if not question.optional}, step.slug
        assert asked(walked["whole"][step]) == {question.key for question in on_page(step.slug)}, step.slug


def test_an_optional_part_is_one_click_away(learner, server):
    with Visitor(server.url) as visitor:
        learner(visitor, True)
        views = dict(visitor.every_view("tape"))
    optional = [question.ask for question in on_page("tape") if question.optional]
    assert len(views[""].of_kind("plotly_chart")) < len(views["unfolded"].of_kind("plotly_chart"))
    assert [ask for ask in optional if any(ask == box.label for box in views["unfolded"].of_kind("number_input"))]


@pytest.mark.parametrize("route", ROUTES)
def test_the_next_links_visit_exactly_the_routes_steps(walked, route):
    following = [
        next(link.page for link in answer.of_kind("page_link") if link.icon == ":material/arrow_forward:")
        for answer in walked[route].values()
    ]
    afterwards = {"short": "my-work", "whole": "two-records"}[route]
    assert following == [*(step.slug for step in ROUTES[route][1:]), afterwards]
