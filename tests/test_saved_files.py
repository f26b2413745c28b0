"""Joining versions of work, opening one's own saved file, and forgetting passers-by."""

import time
from contextlib import closing

import pytest

from tests.helpers import SAMPLES
from treegrowth.classroom import transfer
from treegrowth.classroom.choices import Choices, Draft
from treegrowth.classroom.merging import combined, merged
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace
from treegrowth.refusal import Refusal


@pytest.fixture
def store(tmp_path):
    with closing(LearnerStore(tmp_path / "records")) as store:
        yield store


def learner(store, token, **choices):
    workspace = Workspace(token, store, None, None)
    workspace.change(lambda old: old.replace(**choices))
    return workspace


def file_of(workspace):
    return transfer.read_work(workspace.export().encode())


@pytest.mark.parametrize(
    "base, theirs, mine, both",
    [
        ("", "Theirs", "Mine", "Theirs\nMine"),
        ("a b c", "A b c", "a b c d", "A b c d"),
        ("a b c", "a x c", "a y c", "a x y c"),
        ("a b c", "a b new c", "", " new"),
        ("a b c", "a c", "a c", "a c"),
        ("x;\n  y;\n", "w;\nx;\n  y;\n", "x;\n  y;\n  z;\n", "w;\nx;\n  y;\n  z;\n"),
    ],
)
def test_a_merge_keeps_the_new_words_of_both_sides(base, theirs, mine, both):
    assert merged(base, theirs, mine) == both


def test_texts_that_differ_are_both_kept_and_only_once():
    older = Choices(notes={"tape": "old", "bayes": "only here"}, drafts={"a": Draft(code="x;\ny;")})
    both = combined(older, Choices(notes={"tape": "new"}, drafts={"a": Draft(code="z;")}))
    assert both.notes == {"tape": "old\n\nnew", "bayes": "only here"}
    assert both.drafts["a"].code == "z;\n// Your earlier version:\n// x;\n// y;"
    assert combined(older, both) == both


def test_ones_own_older_file_makes_no_second_learner_and_undoes_nothing(store):
    ann = learner(store, "laptop", name="Ann", notes={"tape": "One"}, focus="old")
    saved = file_of(ann)
    ann.change(lambda old: old.replace(notes={"tape": "One, two"}, focus="new"))
    assert ann.is_own(saved) and not learner(store, "other", name="Ann").is_own(saved)
    ann.add_own_file(saved)
    assert ann.choices() == Choices(name="Ann", notes={"tape": "One, two"}, focus="new")


def test_ones_own_file_of_release_0_2_is_recognised(store):
    saved = transfer.read_work((SAMPLES / "work_format_1.json").read_bytes())
    store.begin("laptop", saved.choices, saved.files)
    assert learner(store, "laptop").is_own(saved) and not learner(store, "newcomer").is_own(saved)


def test_a_file_opened_in_another_browser_counts_once_and_both_copies_are_erased(store, tmp_path):
    saved = file_of(learner(store, "laptop", name="Annabel"))
    assert store.code("laptop") not in repr(saved)
    store.begin("phone", saved.choices, saved.files, saved.origin)
    assert [choices.name for choices in store.everyone().values()] == ["Annabel"]
    store.erase("phone")
    assert not any(b"Annabel" in file.read_bytes() for file in tmp_path.iterdir())


@pytest.mark.parametrize("opened_first", [True, False])
def test_a_file_is_no_key_to_later_work(store, opened_first):
    ann, finder = learner(store, "laptop", name="Ann"), Workspace("finder", store, None, None)
    saved = file_of(ann)
    if opened_first:
        store.begin("finder", saved.choices, saved.files, saved.origin)
    ann.change(lambda old: old.replace(notes={"tape": "later"}))
    if not opened_first:
        assert finder.has_changed_here(saved)
        store.begin("finder", saved.choices, saved.files, saved.origin)
    assert finder.choices() == Choices(name="Ann") and store.code("finder") != store.code("laptop")
    store.erase("finder")
    assert list(store.everyone().values()) == [Choices(name="Ann", notes={"tape": "later"})]


def test_a_workspace_of_an_earlier_turn_neither_reads_nor_writes(store):
    ann = Workspace("shared", store, None, None, store.turn_of("shared"))
    store.sign_out("shared")
    learner(store, "shared", name="Bo")
    for act in (ann.report, ann.export, ann.erase, lambda: ann.change(lambda old: Choices())):
        with pytest.raises(Refusal, match="out of date"):
            act()
    assert store.read("shared").name == "Bo"


def test_someone_who_only_opened_one_step_is_forgotten_after_a_day(store, monkeypatch):
    for token in ("passer-by", "saw the code"):
        learner(store, token, visited=("tape",))
    store.code("saw the code")
    learner(store, "reader", visited=("tape", "bayes"))
    learner(store, "writer", notes={"tape": "x"})
    tomorrow = time.time() + 25 * 3600
    monkeypatch.setattr(time, "time", lambda: tomorrow)
    learner(store, "newcomer")
    assert store.number("passer-by") is None and list(store.everyone()) == [2, 3, 4, 5]
