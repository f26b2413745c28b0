"""Grading, stored answers and the room's view of them, without a server."""

import ast
import io
import re
import sqlite3
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest

from tests.helpers import SAMPLES
from treegrowth.classroom import answering, room, transfer
from treegrowth.classroom.answering import answer_to, having_answered, is_revealed, remarked
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.migrations import from_release_0_2
from treegrowth.classroom.progress import Progress, progress
from treegrowth.classroom.report import report
from treegrowth.classroom.store import LearnerStore
from treegrowth.lesson import grading, outline
from treegrowth.lesson.questions import QUESTIONS, Question, on_page, read_questions
from treegrowth.refusal import Refusal

RATE = Question("rate", "curves", "How fast?", "Look.", "It is {right:.2f}.", "number", unit="cm/year")
TREE = Question("tree", "forest", "Which?", "Look.", "It gained {value:.1f}.", "tree", wrong="Just {own:.1f}.")
GUESS = Question("guess", "tape", "Will it?", "Think.", "So.", prediction=True, options={"Yes": "A.", "No": "B."})
WORDS = Question("words", "tape", "Why?", "Think.", "So.", "reflection", holds_back=True)
LABELS = {"a": "Tree 1 · a", "b": "Tree 2 · b", "c": "Tree 3 · c"}
RELEASED = "Suppose that every sampler check passes. Does that show that the model is right?"


def giving(key, *tries, by_instructor=False):
    choices = Choices()
    for given in tries:
        choices = having_answered(choices, key, given, by_instructor)
    return choices


def table(*everyone):
    return pd.read_csv(io.StringIO(room.answers_csv(dict(enumerate(everyone)))), dtype=str, keep_default_na=False)


def reported(choices):
    """The report's answers, and its open questions."""
    return re.sub(r"\s+", " ", report(choices, lambda past_fit: None)).split('id="open"')


def test_a_number_is_judged_as_the_page_prints_it():
    key = grading.for_number(RATE, 0.5676)
    assert [key.mark(given).right for given in ("0.54", "0.55", "0.56", "0.5676", "0.57", "0.58", "nan", "x")] == [
        *(False, False, False, True, True, False, False, False)
    ]


def test_the_room_around_a_number_never_reaches_the_mistake():
    key = grading.for_number(replace(RATE, within=0.5), 1, mistake=1.2)
    assert [key.mark(given).right for given in ("0.6", "1.05", "1.2")] == [True, True, False]


def test_feedback_quotes_the_picked_trees_own_figure():
    key = grading.for_tree(replace(TREE, within=0.05), LABELS, [19.3, 18.6, 4])
    assert key.mark("a") == grading.Mark(True, "It gained 19.3.")
    assert key.mark("b").right and key.mark("b").explanation.startswith("It gained 18.6. Tree 1 · a is so close")
    assert (key.mark("c").right, key.mark("c").feedback) == (False, "Just 4.0.")


def test_a_tree_without_a_figure_is_never_the_answer():
    key = grading.for_tree(TREE, LABELS, [float("nan"), 2, 1], lowest=True)
    assert [key.mark(tree).right for tree in "abc"] == [False, False, True]


def test_the_report_follows_the_page_when_an_answer_becomes_right_and_a_right_mark_is_kept():
    choices = giving(grading.for_number(RATE, 0.2), "0.5")
    assert "That is not right" in reported(choices)[0]
    for right in (0.5, 0.9):
        choices = remarked(choices, grading.for_number(RATE, right))
        assert "✓ That is right.</b> It is 0.50." in reported(choices)[0]


def test_a_prediction_is_marked_once_its_result_is_in_and_keeps_that_mark():
    choices = giving(grading.for_choice(GUESS), "No")
    assert answer_to(choices, GUESS).right is None
    assert remarked(choices, grading.for_choice(GUESS, 0, pending=True)) == choices
    for right in (0, None, 1):
        choices = remarked(choices, grading.for_choice(GUESS, right))
        assert (answer_to(choices, GUESS).right, answer_to(choices, GUESS).first_right) == (False, False)


def test_an_emptied_reflection_is_not_answered_and_hides_nothing_again(monkeypatch):
    monkeypatch.setitem(QUESTIONS, "words", WORDS)
    choices = giving(grading.for_choice(WORDS), "A secret", " ")
    assert progress(choices, "tape") is Progress.UNSEEN and "Why?" in reported(choices)[1]
    assert "secret" not in choices.model_dump_json() and is_revealed(choices, WORDS)


def test_reveal_counts_every_learner_whose_own_number_was_right():
    right = [giving(grading.for_number(RATE, n), str(n)) for n in range(1, 16)]
    wrong = [giving(grading.for_number(RATE, 1), str(n), "1") for n in range(100, 110)]
    counts = room.spread(RATE, right + wrong, first=True, revealed=True)
    assert (counts[room.RIGHT_ANSWERS], counts["Other answers"], sum(counts.values())) == (15, 2, 25)
    assert room.spread(RATE, right + wrong, first=False, revealed=True) == {room.RIGHT_ANSWERS: 25}
    assert room.RIGHT_ANSWERS not in room.spread(RATE, right + wrong, first=True)


def test_trees_appear_as_the_learner_chose_them():
    choices = giving(grading.for_tree(TREE, LABELS, [3, 2, 1]), "c", "a")
    assert room.spread(TREE, [choices], first=True) == {"Tree 3 · c": 1}
    assert list(table(choices).loc[0, ["first_answer", "answer"]]) == ["Tree 3 · c", "Tree 1 · a"]
    assert ">Tree 1 · a<" in reported(choices)[0]


def test_an_instructors_answers_stay_out_of_the_room():
    key = grading.for_choice(GUESS, 0)
    everyone = [giving(key, "Yes", by_instructor=True), giving(key, "No")]
    assert room.spread(GUESS, everyone, first=True) == {"Yes": 0, "No": 1} and list(table(*everyone).answer) == ["No"]


@pytest.mark.parametrize("change", [{"ask": "Will it not?"}, {"options": {"Surely": "", "Never": "B."}}])
def test_a_reworded_question_is_open_again_and_both_answers_are_kept(monkeypatch, change):
    choices, today = giving(grading.for_choice(GUESS, 0), "Yes"), replace(GUESS, **change)
    monkeypatch.setitem(QUESTIONS, "guess", today)
    assert not is_revealed(choices, today) and not any(room.spread(today, [choices], first=True).values())
    assert "Will it?" in reported(choices)[0] and today.ask in reported(choices)[1]
    given = list(today.options)[1]
    choices = having_answered(choices, grading.for_choice(today, 0), given)
    assert table(choices)[["key", "question", "first_answer", "still_asked"]].to_numpy().tolist() == [
        ["guess", today.ask, given, "yes"],
        ["guess", "Will it?", "Yes", "no"],
    ]


def test_an_answer_outlives_its_page():
    choices = giving(grading.for_number(replace(RATE, page="gone"), 1), "1")
    assert "no longer in the lesson" in reported(choices)[0] and "1 cm/year" in reported(choices)[0]
    assert list(table(choices).loc[0, ["step", "page", "unit"]]) == ["", "gone", "cm/year"]


@pytest.mark.parametrize("sample", ["records_format_1.sql", "records_format_2.sql", "work_format_1.json"])
def test_released_answers_keep_their_wording_after_the_question_is_retired(tmp_path, monkeypatch, sample):
    monkeypatch.delitem(QUESTIONS, "clean_sampler", raising=False)
    if sample.endswith(".json"):
        choices = transfer.read_work((SAMPLES / sample).read_bytes())[0]
    else:
        with closing(sqlite3.connect(tmp_path / "records")) as database:
            database.executescript((SAMPLES / sample).read_text())
        with closing(LearnerStore(tmp_path / "records")) as store:
            (choices,) = store.everyone().values()
    (entry,) = answering.entries(choices)
    assert (entry.answer.wording.ask, entry.step.slug, entry.answer.given) == (RELEASED, "one-rate", "No")
    assert RELEASED in reported(choices)[0] and list(table(choices).question) == [RELEASED]


def test_a_reflection_emptied_under_the_release_is_not_answered():
    stored = {"answers": {"own_bound": {"given": "", "first": "Gone"}, "unknown": {"given": "x", "first": "x"}}}
    assert list(Choices.model_validate(from_release_0_2(stored)).answers) == ["unknown"]


def test_two_pages_cannot_share_a_key(tmp_path):
    for page in ("one", "two"):
        (tmp_path / f"{page}.toml").write_text('[same]\nask = "a"\nhint = "b"\nbecause = "c"')
    with pytest.raises(Refusal, match="'same' is in both"):
        read_questions(tmp_path)


@pytest.mark.parametrize("step", outline.STEPS, ids=lambda step: step.slug)
def test_a_page_holds_something_back_exactly_where_its_question_says_so(step):
    nodes = list(ast.walk(ast.parse(Path(step.file).read_text("utf-8"))))
    unused = [node.value for node in nodes if isinstance(node, ast.Expr)]
    calls = [node for node in nodes if isinstance(node, ast.Call) and node not in unused]
    used = {call.args[0].value for call in calls if getattr(call.func, "id", "") in ("ask", "ask_number", "ask_tree")}
    assert used == {question.key for question in on_page(step.slug) if question.holds_back}
