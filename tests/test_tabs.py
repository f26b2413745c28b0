"""A tab belongs to one learner, and never overwrites newer work."""

import re
import sqlite3
from contextlib import ExitStack, closing

import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import eventually
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.engines.sampler_input import SamplerSettings

CODE = re.compile(r"(\w{4}-){2}\w{4}")


@pytest.fixture
def visit(server):
    with ExitStack() as stack:
        yield lambda token=None: stack.enter_context(Visitor(server.url, token))


@pytest.fixture
def store(server, home):
    with closing(LearnerStore(home / "learners.sqlite")) as store:
        yield store


def my_work(tab, view):
    tab.open("my-work")
    return tab.set({"desk_view": view})


def sign_out(tab):
    my_work(tab, "Sign out or erase")
    code = CODE.search(tab.press("Sign out of this browser").text)[0]
    assert "You are signed out" in tab.press("I have my code: sign out").text
    return code


def test_tabs_of_a_learner_who_signed_out_clear_themselves_and_do_nothing(visit, store):
    first = visit()
    typing, erasing = visit(first.token), visit(first.token)
    typing.open("tape")
    typing.set({"notes_tape": "Ann's note"})
    my_work(erasing, "Sign out or erase")
    code = sign_out(first)
    first.open("tape")
    first.set({"notes_tape": "Bo's note"})
    for answer in (typing.set({"notes_tape": "Ann's note, and more"}), erasing.press("Yes, erase everything")):
        assert "out of date" in answer.text and not answer.of_kind("text_area")
    assert store.read(first.token).notes == {"tape": "Bo's note"}
    assert "out of date" in typing.open("tape").text
    typing.press("Continue in this tab")
    assert typing.find("notes_tape").proto.value == "Bo's note"

    my_work(first, "Another computer")
    welcome = first.set({"Continue from a code": code, "Continue": None}).text
    assert "Welcome back" in welcome and not CODE.search(welcome)
    assert store.read(first.token).notes == {"tape": "Ann's note"}


@pytest.mark.parametrize(
    "page, box", [("tape", "notes_tape"), ("bayes", "answer_surprising_growth"), ("lab", "Your Stan program")]
)
def test_what_two_tabs_add_to_one_text_is_all_kept(visit, page, box):
    first = visit()
    first.whole_page(first.open(page))
    first.set({box: "// one"})
    second = visit(first.token)
    second.open(page)
    second.set({box: "// one two"})
    first.set({box: "// one thr"})
    assert first.find(box).proto.value == "// one two thr"
    # A box that is being typed in does not take the merged text.
    first.set({box: "// one three"})
    assert first.find(box).proto.value == "// one two three"
    first.set({box: "// one three"})
    second.open(page)
    assert second.find(box).proto.value == "// one three"


def test_the_next_person_does_not_see_the_last_ones_fit_but_its_owner_does_elsewhere(visit, store):
    shared = visit()
    store.change(shared.token, lambda old: old.replace(settings={"gompertz": SamplerSettings(seed=71, draws=20_000)}))
    assert shared.open("gompertz").is_waiting
    code = sign_out(shared)
    assert "Still running" not in shared.open("tape").text
    my_work(laptop := visit(), "Another computer")
    assert "Still running" in laptop.set({"Continue from a code": code, "Continue": None}).text
    laptop.press("Stop")


def test_erasing_takes_the_key_out_of_the_browser(visit, key):
    instructor = visit()
    assert instructor.open("instructor", f"key={key}").tabs
    my_work(instructor, "Sign out or erase")
    instructor.press("Yes, erase everything")
    assert not instructor.open("instructor").tabs


def test_a_learner_with_two_tabs_is_counted_once_until_both_are_closed(visit, server, key):
    def connected():
        return int(re.search(r"(\d+) learners? connected", instructor.rerun().text)[1])

    instructor, learner = visit(), visit()
    instructor.open("instructor", f"key={key}")
    learner.open("tape")
    with Visitor(server.url, learner.token) as second:
        second.open("sampler")
        eventually(lambda: connected() == 1)
    eventually(lambda: "The sampler" not in instructor.rerun().text)
    assert connected() == 1


def test_a_note_that_cannot_be_saved_stays_in_its_box_and_is_saved_later(visit, store, home, key):
    learner = visit()
    learner.open("tape")
    with closing(sqlite3.connect(home / "learners.sqlite", isolation_level=None)) as database:
        refuse = "BEGIN SELECT RAISE(ABORT, 'database or disk is full'); END"
        database.execute(f"CREATE TRIGGER no_notes BEFORE UPDATE ON learners {refuse}")
        database.execute(f"CREATE TRIGGER no_keys BEFORE UPDATE ON browsers {refuse}")
        try:
            assert "disk is full" in learner.set({"notes_tape": "Worth keeping"}).text
            assert not learner.find("notes_tape").proto.set_value
            assert "disk is full" in visit().open("instructor", f"key={key}").text
        finally:
            database.executescript("DROP TRIGGER no_notes; DROP TRIGGER no_keys")
    learner.rerun()
    assert store.read(learner.token).notes == {"tape": "Worth keeping"}


def test_a_damaged_page_is_named_and_everyone_else_is_served(home, tmp_path):
    file, tokens = tmp_path / "learners.sqlite", [f"{number:032x}" for number in range(12)]
    with closing(LearnerStore(file)) as store:
        for number, token in enumerate(tokens):
            store.begin(token, Choices(notes={"tape": f"note {number}." + "x" * 3000}))
    content = bytearray(file.read_bytes())
    start = content.index(b"note 11.") // 4096 * 4096
    content[start : start + 4096] = bytes(4096)
    file.write_bytes(content)
    with serving(environment={"TREEGROWTH_HOME": str(tmp_path), "TREEGROWTH_WORKERS": "1"}) as server:
        with Visitor(server.url, tokens[11]) as unlucky:
            assert "learners.sqlite, is damaged" in unlucky.open("tape").text
            unlucky.press("Start again")
            assert "damaged" not in unlucky.set({"notes_tape": "Afresh"}).text
        with Visitor(server.url, tokens[0]) as other:
            other.open("tape")
            assert other.find("notes_tape").proto.value.startswith("note 0.")
            other.open("instructor", "key=" + (tmp_path / "instructor.key").read_text().strip())
            assert "work of 1 learner cannot be read" in other.set({"instructor_view": "Answers"}).text
