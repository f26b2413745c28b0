import functools
import hashlib
import http.server
import threading
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from treegrowth.data.catalogue import DataSet
from treegrowth.data.cleaning import LESSON_RULES, Rules, clean
from treegrowth.data.overview import overview
from treegrowth.models.practice import write_stand
from treegrowth.refusal import Refusal


def test_av06_reads_to_its_published_counts(av06):
    facts = overview(av06)
    assert (len(av06.visits), facts.trees, facts.diameters) == (5577, 900, 5355)
    assert (facts.shrinking_steps, facts.steps) == (175, 4455)
    assert av06.visits.diameter.sum() == pytest.approx(133_719.8)
    assert av06.reference_year == 2000


def test_the_lesson_has_18_trees_and_the_stand_707(av06):
    lesson, whole = clean(av06, LESSON_RULES).trees, clean(av06, Rules(first=None)).trees
    assert (len(lesson), len(lesson.year), len(whole), len(whole.year)) == (18, 131, 707, 4911)
    assert (lesson.label(17), lesson.ids[10]) == ("Tree 18 · AV06000100022", "AV06000100014")
    assert (lesson.year_grid[0], lesson.year_grid[-1]) == (1975, 2020)


def test_a_tree_keeps_its_number_when_another_is_dropped(practice, trees):
    rest = clean(practice, LESSON_RULES.replace(dropped=(trees.ids[2],))).trees
    assert rest.numbers == (1, 2, *range(4, 19))
    assert np.array_equal(rest.diameter, trees.diameter[trees.tree != 2])


@given(st.integers(1, 80), st.integers(2, 8), st.booleans())
def test_cleaning_agrees_with_a_plain_loop(practice, first, min_visits, drop_dead):
    expected = {}
    for row in practice.visits.itertuples():
        if row.tree_id in practice.tree_ids[:first] and row.diameter > 0 and not (drop_dead and row.vigor == "dead"):
            expected.setdefault(row.tree_id, []).append(row.diameter)
    expected = {tree: values for tree, values in expected.items() if len(values) >= min_visits}
    kept = clean(practice, Rules(first=first, min_visits=min_visits, drop_dead=drop_dead)).kept
    assert {i: kept.diameter[kept.readings(n)].tolist() for n, i in enumerate(kept.ids if kept else ())} == expected


def test_cleaning_refuses_an_unknown_tree_and_an_empty_result(practice):
    with pytest.raises(Refusal, match="no such tree"):
        clean(practice, Rules(dropped=("nobody",)))
    with pytest.raises(Refusal, match="No tree is left"):
        _ = clean(practice, Rules(first=1, dropped=practice.tree_ids[:1])).trees


def test_the_shipped_practice_stand_is_what_the_simulator_makes(practice, tmp_path):
    write_stand(tmp_path)
    for name in ("visits.csv", "truth.csv"):
        assert (tmp_path / name).read_text() == (practice.source.folder / name).read_text()


def test_the_practice_stand_has_the_real_ones_awkwardness(practice, trees):
    facts = overview(practice)
    assert "simulated" in practice.source.title
    assert facts.trees >= 300 and facts.deaths > 30 and facts.shrinking_steps > 30
    assert len(trees) == 18 and trees.visits[17] == 4
    assert np.ptp(trees.diameter[trees.readings(17)]) < 1


@pytest.fixture
def published(tmp_path, monkeypatch):
    """A data set on a loopback server, and the list of requests that the server has had."""
    (tmp_path / "trees.csv").write_bytes(b"trees")
    monkeypatch.delenv("TREEGROWTH_DATA", raising=False)
    monkeypatch.setenv("TREEGROWTH_HOME", str(tmp_path / "home"))
    asked = []

    class Handler(http.server.SimpleHTTPRequestHandler):
        def log_request(self, *arguments):
            asked.append(self.path)

    with http.server.HTTPServer(("127.0.0.1", 0), functools.partial(Handler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        checksums = {"trees.csv": hashlib.sha256(b"trees").hexdigest()}
        yield (
            DataSet("test", "", "", "", base_url=f"http://127.0.0.1:{server.server_port}/", sha256=checksums),
            asked,
        )
        server.shutdown()


def test_data_is_downloaded_once_and_again_if_damaged(published):
    source, asked = published
    source.fetch()
    source.fetch()
    assert source.is_intact() and len(asked) == 1
    (source.folder / "trees.csv").write_bytes(b"tres")
    source.fetch()
    assert source.is_intact() and len(asked) == 2


def test_a_wrong_or_missing_download_is_refused_and_not_kept(published):
    source, _ = published
    with pytest.raises(Refusal, match="checksum"):
        replace(source, sha256={"trees.csv": "0" * 64}).fetch()
    with pytest.raises(Refusal, match="Could not download"):
        replace(source, sha256={"gone.csv": "0" * 64}).fetch()
    assert not list(source.folder.iterdir())


def test_nothing_is_downloaded_when_a_data_folder_is_named(published, tmp_path, monkeypatch):
    source, asked = published
    monkeypatch.setenv("TREEGROWTH_DATA", str(tmp_path / "empty"))
    with pytest.raises(Refusal, match="is missing"):
        source.fetch()
    assert not asked
