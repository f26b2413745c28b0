"""Questions on a real server: holding back, skipping, presenting, and the learner's list of answers."""

import re
from contextlib import closing
from dataclasses import replace

import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from treegrowth import places
from treegrowth.classroom.answering import having_answered
from treegrowth.classroom.store import LearnerStore
from treegrowth.lesson import grading
from treegrowth.lesson.questions import QUESTIONS

PAGE, GATE, NUMBER = "which-trees", "survivors", "closest_rate"
HELD_BACK, NOTICE = "What you have learned", "More of this page will appear"


@pytest.fixture(scope="module")
def room(tmp_path_factory):
    """A server's address, its instructor's key and its home."""
    home = tmp_path_factory.mktemp("asking")
    environment = {"TREEGROWTH_HOME": str(home), "TREEGROWTH_TOOLS": str(places.tools()), "TREEGROWTH_WORKERS": "1"}
    with serving(environment=environment) as server:
        yield server.url, (home / "instructor.key").read_text().strip(), home


def is_whole_page(shown):
    return bool(shown.of_kind("heading"))


@pytest.mark.parametrize("way_on", [{f"skip_{GATE}": None}, {f"answer_{GATE}": next(iter(QUESTIONS[GATE].options))}])
def test_an_answer_or_a_skip_reveals_the_rest_and_a_reload_keeps_it(room, way_on):
    with Visitor(room[0]) as learner:
        before = learner.open(PAGE).text
        assert before.count(NOTICE) == 1 and HELD_BACK not in before
        assert HELD_BACK in learner.set(way_on).text
    with Visitor(room[0], learner.token) as reloaded:
        after = reloaded.open(PAGE).text
        assert HELD_BACK in after and NOTICE not in after


def test_the_page_is_rerun_only_by_the_answer_that_unlocks_it(room):
    with Visitor(room[0]) as learner:
        learner.open(PAGE)
        reruns = [is_whole_page(learner.set({f"answer_{GATE}": option})) for option in QUESTIONS[GATE].options]
        assert reruns[0] and not any(reruns[1:])


def test_reveal_alone_decides_what_the_projector_shows(room):
    with Visitor(room[0]) as instructor:
        instructor.open(PAGE, f"key={room[1]}")
        instructor.press(f"skip_{GATE}")
        summary = QUESTIONS["oaks_kept"].ask
        assert summary not in instructor.set({"presenting": True}).text
        assert summary in instructor.set({f"reveal_{GATE}": True}).text
        assert summary not in instructor.set({f"reveal_{GATE}": False}).text


def test_the_projector_counts_right_numbers_as_right_and_leaves_out_instructors(room):
    with Visitor(room[0]) as learner, Visitor(room[0]) as assistant, Visitor(room[0]) as instructor:
        for visitor, query in ((learner, ""), (assistant, f"key={room[1]}")):
            visitor.open("state-space", query)
            visitor.set({"answer_effect_factor": 2.0})
        instructor.open("state-space", f"key={room[1]}")
        instructor.set({"presenting": True})
        instructor.set({"poll_effect_factor": True})
        (chart,) = instructor.set({"reveal_effect_factor": True}).of_kind("plotly_chart")
        assert '"x":[1]' in chart.spec and "Right answers" in chart.spec


def test_a_right_mark_stays_with_another_tree_in_focus_and_is_listed_in_my_work(room):
    with Visitor(room[0]) as learner:
        learner.open(QUESTIONS[NUMBER].page)
        rate = float(re.search(r"The answer is \*\*([\d.]+)", learner.set({f"answer_{NUMBER}": 99.0}).text)[1])
        assert "That is right" in learner.set({f"answer_{NUMBER}": rate}).text
        later = learner.set({"focus": learner.find("focus").proto.options[-1]}).text
        assert "That is right" in later and "when this page showed other trees" in later
        learner.open("my-work")
        listed = learner.set({"desk_view": "My answers"}).text
        assert QUESTIONS[NUMBER].ask in listed and f"{rate:g} cm/year" in listed and "That is right" in listed


def test_an_answer_to_older_words_is_listed_and_does_not_fill_todays_box(room):
    question = next(each for each in QUESTIONS.values() if each.kind == "reflection" and each.page == "bayes")
    older = grading.for_choice(replace(question, ask="Older words?"))
    with Visitor(room[0]) as learner, closing(LearnerStore(room[2] / "learners.sqlite")) as store:
        store.change(learner.token, lambda old: having_answered(old, older, "My old thought"))
        learner.whole_page(learner.open(question.page))
        assert learner.find(f"answer_{question.key}").proto.value == ""
        learner.open("my-work")
        listed = learner.set({"desk_view": "My answers"}).text
        assert "Older words?" in listed and "My old thought" in listed and "earlier version" in listed
