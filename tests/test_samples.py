"""The samples of today's formats hold the same work as those of release 0.2, from which they were made."""

import sqlite3
from contextlib import closing

from tests.helpers import SAMPLES
from treegrowth.classroom import transfer
from treegrowth.classroom.store import LearnerStore


def records(folder, version):
    file = folder / f"records_{version}"
    with closing(sqlite3.connect(file)) as database:
        database.executescript((SAMPLES / f"records_format_{version}.sql").read_text())
    with closing(LearnerStore(file)) as store:
        choices = store.read("sample")
        return (
            choices,
            store.code("sample"),
            {name: store.file(store.number("sample"), name) for name in choices.digests},
        )


def test_records_of_format_3_open_whole(tmp_path):
    today = records(tmp_path, 3)
    assert today == records(tmp_path, 2) and today[0].name == "Sample"


def test_saved_work_of_format_2_opens_whole():
    old, new = (transfer.read_work((SAMPLES / f"work_format_{version}.json").read_bytes()) for version in (1, 2))
    assert (new.choices, new.files) == (old.choices, old.files) and new.origin


def test_a_link_of_format_2_opens():
    old, new = (transfer.read_link((SAMPLES / f"link_format_{version}.txt").read_text().strip()) for version in (1, 2))
    assert new == old and new.focus == "SIM-1-003"
