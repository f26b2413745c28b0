import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from tests.helpers import SAMPLES
from treegrowth.classroom.choices import Choices
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.cleaning import Rules
from treegrowth.refusal import Refusal


def test_choices_survive_a_restart_and_belong_to_one_learner(tmp_path):
    with closing(LearnerStore(tmp_path / "records")) as store:
        store.change("first token", lambda old: old.with_prior_values({"diameter": 80}))
        store.change("first token", lambda old: old.replace(focus="007"))
    with closing(LearnerStore(tmp_path / "records")) as store:
        assert store.read("first token") == Choices(prior_values={"diameter": 80}, focus="007")
        assert store.read("second token") == Choices()
    assert b"first token" not in (tmp_path / "records").read_bytes()


def test_records_of_format_1_open_whole(tmp_path):
    with closing(sqlite3.connect(tmp_path / "records")) as database:
        database.executescript((SAMPLES / "records_format_1.sql").read_text())
    with closing(LearnerStore(tmp_path / "records")) as store:
        choices = store.read("sample")
    assert (choices.stand, choices.focus, choices.show_truth) == ("practice", "SIM-1-022", True)
    assert choices.rules_for("practice") == Rules(first=30, plots=("1",), min_visits=5, dropped=("SIM-1-003",))
    assert choices.step_fits("practice").spec("gompertz").sampler.draws == 250
    assert choices.prior_values == {"tape_error": 0.5}
    assert {key: (each.first, each.given) for key, each in choices.answers.items()} == {"clean_sampler": ("No", "No")}


def test_records_from_a_newer_release_are_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "records")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(Refusal, match="newer release"):
        LearnerStore(tmp_path / "records")


def test_departures_are_named_and_reset_keeps_the_rest():
    choices = Choices(rules={"practice": Rules(first=30)}, focus="x").with_prior_values(
        {"diameter": 80, "growth_rate": 2}
    )
    assert choices.departures("practice") == [
        "your own choice of trees",
        "the largest plausible diameter at 80 cm",
    ]
    assert choices.reset("practice").departures("practice") == [] and choices.reset("practice").focus == "x"


def test_an_upgrade_that_fails_leaves_the_old_records(tmp_path):
    with closing(sqlite3.connect(tmp_path / "records")) as database:
        database.executescript((SAMPLES / "records_format_1.sql").read_text() + "CREATE TABLE switches (in_the_way);")
        with pytest.raises(Refusal):
            LearnerStore(tmp_path / "records")
        assert "guesses" in database.execute("SELECT choices FROM learners").fetchone()[0]


def test_a_code_moves_work_and_sets_the_browsers_own_aside(tmp_path):
    with closing(LearnerStore(tmp_path / "records")) as store:
        for browser in ("laptop", "lab"):
            store.change(browser, lambda old, name=browser: old.replace(name=name))
        mine, theirs = store.code("laptop"), store.code("lab")
        assert not store.resume("lab", "NOSUCHCODE") and store.resume("lab", mine)
        store.change("lab", lambda old: old.replace(focus="007"))
        assert store.read("laptop") == Choices(name="laptop", focus="007")
        assert store.resume("third", theirs) and store.read("third") == Choices(name="lab")


def test_a_new_key_signs_instructors_out(tmp_path):
    with closing(LearnerStore(tmp_path / "records")) as store:
        store.hand_key("projector", "old key")
        assert store.holds_key("projector", "old key")
        assert not store.holds_key("projector", "new key") and not store.holds_key("other", "old key")


@pytest.mark.parametrize("page", range(2, 24))
def test_whichever_page_is_damaged_the_rest_is_kept_and_newcomers_can_save(tmp_path, page):
    file, notes = tmp_path / "records", {f"learner {n}": {"tape": f"{n}" + "x" * 3000} for n in range(12)}
    with closing(LearnerStore(file)) as store:
        codes = {}
        for token, note in notes.items():
            store.begin(token, Choices(notes=note))
            codes[token] = store.code(token)
    content = bytearray(file.read_bytes())
    content[(page - 1) * 4096 : page * 4096] = bytes(4096)
    file.write_bytes(content)
    with closing(LearnerStore(file)) as store:
        kept = [
            token for token in notes if store.resume(token, codes[token]) and store.read(token).notes == notes[token]
        ]
        # The page at the root of the table leads to all its rows.
        assert len(kept) >= 11 or page == 2
        store.change("newcomer", lambda old: old.replace(name="New"))
        assert len(store.everyone()) == len(kept) + 1 and len(store.unreadable) == 12 - len(kept)
    assert [copy.read_bytes() for copy in tmp_path.glob("records.damaged-*")] == [content]


def test_damage_while_the_server_runs_hides_only_the_learner_concerned(tmp_path):
    file = tmp_path / "records"
    with closing(LearnerStore(file)) as store, closing(sqlite3.connect(file, isolation_level=None)) as other:
        for n in range(6):
            store.begin(f"learner {n}", Choices(notes={"tape": f"note {n}" + "x" * 3000}))
        store.scrub()
        with file.open("r+b") as disk:
            disk.seek(file.read_bytes().index(b"note 3") // 4096 * 4096)
            disk.write(bytes(4096))
        # A write from elsewhere makes the store read the disk again.
        other.execute("INSERT INTO switches VALUES ('any', 1)")
        assert list(store.everyone()) == [1, 2, 3, 5, 6] and store.unreadable == {4}
        with pytest.raises(Refusal, match="is damaged"):
            store.read("learner 3")


def test_a_thread_that_remembers_its_reads_sees_every_write_and_none_that_was_undone(tmp_path):
    store = LearnerStore(tmp_path / "learners.sqlite")
    store.remember_reads()

    def refuse(old):
        raise Refusal("No.")

    with pytest.raises(Refusal):
        store.change("a", refuse)
    assert store.number("a") is None
    store.change("a", lambda old: old.replace(name="First"))
    store.hand_key("a", "key")
    assert (store.read("a").name, store.turn_of("a"), store.holds_key("a", "key")) == ("First", 0, True)
    with ThreadPoolExecutor(1) as other_tab:
        other_tab.submit(store.sign_out, "a").result()
    assert (store.read("a").name, store.turn_of("a"), store.holds_key("a", "key")) == ("", 1, False)
