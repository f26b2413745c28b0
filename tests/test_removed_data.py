"""Data that a learner has removed or replaced is gone."""

import gc
import threading
import weakref
from contextlib import closing
from types import SimpleNamespace

import pytest

from benchmarks.visitor import Visitor
from tests.helpers import endless, eventually, quick, samplers
from tests.test_own_data import PRACTICE_RINGS, giants, reading, upload
from treegrowth.classroom.store import LearnerStore
from treegrowth.classroom.workspace import Workspace
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.own import Named, OwnSite
from treegrowth.data.reading.files import File
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import REAL_RINGS
from treegrowth.data.stand import REAL
from treegrowth.fitting.job import Stage
from treegrowth.lesson import outline
from treegrowth.rings.ring_arrays import arrays_of
from treegrowth.rings.state_space import RINGS_CENSUS

CENSUS, CORES = (File.at(PRACTICE_RINGS / name) for name in ("census.csv", "cores.rwl"))
WAYS = [Workspace.remove_stand, lambda workspace: upload(workspace, giants([2000, 2005]))]
either_way = pytest.mark.parametrize("get_rid", WAYS, ids=["removed", "replaced"])


@pytest.fixture
def workspace(tmp_path, fitter):
    with closing(LearnerStore(tmp_path / "learners.sqlite")) as store:
        workspace = Workspace("browser", store, fitter, SimpleNamespace(present=set()))
        upload(workspace, CENSUS)
        yield workspace
        workspace.erase()


def join_rings(workspace):
    workspace.keep_site(OwnSite(rings=(Named.of(CORES),), census=reading(CENSUS)), [CORES])


def own_site(workspace):
    return workspace.site(workspace.source(REAL_RINGS).name)


def own_trees(workspace):
    return clean(workspace.stand(workspace.source(REAL).name), Rules(min_visits=3)).trees


def is_stored(workspace, request):
    cache = workspace.fitter.cache
    return cache.get(request) is not None or any(cache.folder.glob(f"{request.key}*"))


@either_way
def test_a_joined_census_leaves_the_rings_the_database_and_the_memory(workspace, tmp_path, get_rid):
    join_rings(workspace)
    assert own_site(workspace).trees.in_census.any()
    records = RINGS_CENSUS.records(own_site(workspace), Scope())
    held = [weakref.ref(each) for each in (records, records.site, arrays_of(records), own_trees(workspace))]
    held.append(weakref.ref(reading(CENSUS).table(workspace.file)))
    del records
    get_rid(workspace)
    gc.collect()
    assert [each() for each in held] == [None] * 5
    assert not own_site(workspace).trees.in_census.any() and len(own_site(workspace).rings)
    a_row = CENSUS.content.splitlines()[1]
    assert not any(a_row in file.read_bytes() for file in tmp_path.iterdir())


@either_way
def test_its_fits_are_stopped_and_deleted(workspace, fitter, get_rid):
    trees = own_trees(workspace)
    finished = fitter.fit(quick(trees, 71)).request
    jobs = [fitter.start(endless(trees, seed), workspace.learner_id) for seed in (72, 73, 74)]
    eventually(lambda: samplers(72) or samplers(73) or samplers(74))
    assert is_stored(workspace, finished)
    get_rid(workspace)
    assert {job.stage for job in jobs} == {Stage.CANCELLED} and not is_stored(workspace, finished)
    # Or the same file, given again, would be said to have been stopped by the instructor.
    assert not any(fitter.queue.job(job.request) for job in jobs)
    eventually(lambda: not (samplers(72) or samplers(73) or samplers(74)), 10)


def test_a_fit_that_ends_at_the_moment_of_removal_is_not_kept(workspace, fitter, monkeypatch):
    about_to_store, put = threading.Event(), fitter.cache.put

    def put_late(fit):
        about_to_store.set()
        job.unwanted.wait(60)
        put(fit)

    monkeypatch.setattr(fitter.cache, "put", put_late)
    job = fitter.start(quick(own_trees(workspace), 75))
    assert about_to_store.wait(60)
    workspace.remove_stand()
    assert job.ended.wait(90) and not is_stored(workspace, job.request)


def test_the_fits_of_an_upload_that_stays_are_kept(workspace, fitter):
    request = fitter.fit(quick(own_trees(workspace), 76)).request
    join_rings(workspace)
    upload(workspace, CENSUS)
    assert workspace.choices().own_site.census
    workspace.remove_site()
    assert is_stored(workspace, request) and workspace.file(CENSUS.digest) == CENSUS.content


def test_rings_left_with_no_diameters_say_so_on_every_page_that_shows_them(home, server, fitter):
    ids = b"\n".join(
        b",".join([row.split(b",")[0], b"species"])
        for row in File.at(PRACTICE_RINGS / "trees.csv").content.splitlines()
    )
    table = File("trees.csv", ids)
    with closing(LearnerStore(home / "learners.sqlite")) as store, Visitor(server.url) as visitor:
        workspace = Workspace(visitor.token, store, fitter, None)
        upload(workspace, CENSUS)
        site = OwnSite(rings=(Named.of(CORES),), trees=reading(table, False), census=reading(CENSUS))
        workspace.keep_site(site, [CORES, table])
        assert "Your tree rings are joined to these censuses" in visitor.open("your-data").text
        visitor.press("Remove it from the server")
        for step in outline.STEPS:
            if step.data == REAL_RINGS and step.slug != "state-space":
                assert "No core belongs to a tree with a diameter" in visitor.open(step.path).text, step.slug
