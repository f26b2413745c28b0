"""Classes, shared uploads, and what passes between a class and its instructor."""

import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from tests.helpers import SAMPLES
from tests.test_own_data import giants, upload
from treegrowth.classroom import answering, classes, room, transfer
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace, offer_shared_uploads
from treegrowth.data import class_data
from treegrowth.data.stand import REAL
from treegrowth.lesson import grading
from treegrowth.lesson.questions import QUESTIONS
from treegrowth.refusal import Refusal


@pytest.fixture
def store(tmp_path, monkeypatch):
    monkeypatch.setattr(class_data, "shared", {})
    with closing(LearnerStore(tmp_path / "records")) as store:
        yield store


@pytest.fixture
def at(store, fitter):
    return lambda token: Workspace(token, store, fitter, SimpleNamespace(present=set(), best=lambda real: "practice"))


def named(store, *names):
    for name in names:
        store.change(name, lambda old, name=name: old.replace(name=name))


def names(store, class_id):
    return {choices.name for choices in room.the_class(store, None, class_id).values()}


@pytest.mark.parametrize("version", [1, 2, 3, 4])
def test_existing_records_become_the_first_class(tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "old")) as database:
        database.executescript((SAMPLES / f"records_format_{version}.sql").read_text())
    with closing(LearnerStore(tmp_path / "old")) as store:
        everyone = store.everyone()
        classes.start(store, "Spring")
        new, first = classes.all_classes(store)
        assert (
            everyone and room.the_class(store, None, first.id) == everyone and not room.the_class(store, None, new.id)
        )


def test_a_class_keeps_its_own_learners_until_it_is_erased(store, at, tmp_path):
    named(store, "teacher", "earlier-learner", "mover")
    upload(at("earlier-learner"), giants([2000, 2005]))
    classes.start(store, "Spring")
    named(store, "newcomer")
    spring, first = classes.all_classes(store)
    classes.move(store, store.number("mover"), spring)
    assert (names(store, first.id), names(store, spring.id)) == ({"teacher", "earlier-learner"}, {"newcomer", "mover"})
    for refused in (lambda: classes.start(store, " Spring "), lambda: at("teacher").erase_class(spring)):
        with pytest.raises(Refusal):
            refused()
    at("teacher").erase_class(first)
    assert classes.all_classes(store) == [spring] and names(store, spring.id) == {"teacher", "newcomer", "mover"}
    stored = b"".join(file.read_bytes() for file in tmp_path.glob("records*"))
    assert b"earlier-learner" not in stored and b"007,2005" not in stored


@pytest.mark.parametrize("ending", ["stopped", "removed", "replaced", "erased"])
def test_a_shared_upload_gives_everyone_one_fit_and_ends_with_the_upload(store, at, ending):
    teacher = at("teacher")
    upload(teacher, giants([2000, 2005]))
    assert at("a").source(REAL).simulated
    teacher.share(REAL, teacher.source(REAL).name)
    class_data.shared = {}
    offer_shared_uploads(store)
    name = at("a").source(REAL).name
    spec = Choices().step_fits(name).spec("heterogeneous-linear")
    assert at("a").request(spec).key == at("b").request(spec).key and len(at("a").request(spec).target.trees) == 4
    assert spec.prior_values["diameter"] > 400
    {
        "stopped": lambda: teacher.share(REAL, None),
        "removed": teacher.remove_stand,
        "replaced": lambda: upload(teacher, giants([2000, 2006])),
        "erased": teacher.erase,
    }[ending]()
    assert at("a").source(REAL).simulated
    with pytest.raises(Refusal, match="no longer shares"):
        at("a").request(spec)


def test_the_grid_names_the_commonest_wrong_answer():
    key = grading.for_choice(QUESTIONS["no_clear_effect"])
    given = ["Rain has no effect", "Rain has no effect", "Rain helps a little", "Her data cannot tell"]
    everyone = [answering.having_answered(Choices(), key, each) for each in given]
    everyone[0] = answering.having_answered(everyone[0], key, "Her data cannot tell")
    assert room.trouble(everyone, True).iloc[0, 2:].tolist() == [4, 0.75, "Rain has no effect (2)"]
    assert room.trouble(everyone, False).wrong.tolist() == [0.5]


def test_a_learner_who_has_moved_on_is_no_longer_stuck():
    stuck = Choices(signals={"tape": "stuck", "forest": "done"}, visited=("forest", "tape"))
    assert room.signals([stuck, stuck.having_visited("bayes")]) == {("tape", "stuck"): 1, ("forest", "done"): 2}


def test_the_way_back_outlasts_several_invitations():
    own, shown = (
        Choices(focus="mine", prior_values={"diameter": 300}, notes={"tape": "A note"}),
        Choices(focus="theirs"),
    )
    led = transfer.following(transfer.following(own, shown, "tape", "bayes"), shown, "bayes", "stan")
    assert (led.focus, led.prior_values, led.notes, led.way_back.page) == ("theirs", {}, own.notes, "tape")
    assert transfer.gone_back(led) == own
