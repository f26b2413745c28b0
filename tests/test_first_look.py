"""A crowd's fits: provisional results, estimates of the wait, and work that nobody waits for."""

import numpy as np
import pytest

from tests.helpers import endless, eventually, quick, request_for
from treegrowth.diagnostics.so_far import ChainProgress, RunSoFar
from treegrowth.fitting import fitter as fitter_module
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Stage
from treegrowth.fitting.queue import Queue
from treegrowth.words import roughly


@pytest.fixture(scope="module")
def one_core(home):
    with Fitter() as fitter:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TREEGROWTH_WORKERS", "1")
            patch.setenv("TREEGROWTH_TURN_SECONDS", "1000")
            fitter.client()
        yield fitter


def waiting(line, request, learner):
    job = line.enter(request, learner, False)[0]
    line.admit(job)
    job.reached = Stage.WAITING
    return job


def test_the_estimate_adds_up_the_work_ahead_at_the_pace_seen_and_is_withheld_until_then(trees):
    line = Queue()
    first, second, third = (waiting(line, request_for("gompertz", trees, seed=n, draws=1000), str(n)) for n in range(3))
    assert line.outlook(third) is None
    # A quarter of a chain in 2 seconds makes 32 seconds a fit.
    first.progress_by_chain[0] = ChainProgress(iteration=500, seconds=2)
    line.pace.note(first, 0, first.progress_by_chain[0])
    assert line.outlook(third) == pytest.approx((30 + 32, 32)) and line.place(third) == 2
    second.watched_until = 0
    assert line.outlook(third) == pytest.approx((30, 32)) and (line.place(third), line.place(second)) == (1, 2)
    assert line.outlook(waiting(line, quick(trees, 1), "another kind")) is None
    assert list(map(roughly, (3, 44, 100))) == ["a few seconds", "about 40 seconds", "about 2 minutes"]


def test_the_fits_that_a_learner_has_left_do_not_hold_back_the_one_on_their_screen(trees):
    line = Queue()
    for seed in (1, 2):
        waiting(line, quick(trees, seed), "learner").watched_until = 0
    assert waiting(line, endless(trees, 3), "learner").admitted


def test_a_first_look_accuses_no_tree(trees):
    target = quick(trees, 1).target
    ess = np.r_[2, np.full(target.width - 1, 90.0)]
    chains = {0: ChainProgress(300, 100, [5], ess)}
    assert RunSoFar(target, chains).suspects and not RunSoFar(target, chains, is_rough=True).suspects


def test_a_fit_that_nobody_watches_any_more_lets_later_ones_pass(one_core, trees):
    blocker = one_core.start(request_for("gompertz", trees, seed=61, chains=1, warmup=100, draws=20_000))
    eventually(lambda: blocker.progress_by_chain)
    left, watched = (one_core.start(quick(trees, seed), str(seed)) for seed in (62, 63))
    eventually(lambda: left.stage is watched.stage is Stage.WAITING)
    left.watched_until = 0

    def handed_in_again():
        priorities = one_core.client().run_on_scheduler(
            lambda dask_scheduler: [task.priority[0] for task in dask_scheduler.tasks.values() if task.who_wants]
        )
        return sum(priority > 100 for priority in priorities) == 4

    eventually(handed_in_again)
    blocker.stop()
    eventually(lambda: left.progress_by_chain)
    assert len(watched.progress_by_chain) == 4
    assert np.array_equal(
        left.result().posterior.draws, one_core.start(left.asked, resample=True).result().posterior.draws
    )


def test_a_first_look_passes_the_queue_and_leaves_the_full_fit_as_it_would_have_been(one_core, trees, monkeypatch):
    monkeypatch.setattr(fitter_module, "LONG_FIT_SECONDS", 0)
    monkeypatch.setattr(fitter_module, "LONG_WAIT_SECONDS", 1e-9)
    monkeypatch.setattr("treegrowth.fitting.job.UNWATCHED_SECONDS", np.inf)
    few = trees.only(range(3))
    ahead = one_core.start(request_for("gompertz", few, seed=64, chains=8), "first")
    eventually(lambda: one_core.seconds_left(ahead))
    one_core.look_ahead(ahead)
    assert ahead.first_look is None
    job = one_core.start(request_for("gompertz", few, seed=65, chains=2), "last")
    look = eventually(lambda: one_core.look_ahead(job) or job.first_look).result()
    assert look.posterior.draws.shape[:2] == (4, 100) and not job.progress_by_chain
    assert one_core.cache.get(job.asked) is None and one_core.cache.get(look.request) is None
    ahead.stop()
    full = job.result()
    assert abs(look.summary["mean"]["sigma"] - full.summary["mean"]["sigma"]) < full.summary.sd["sigma"]
    assert np.array_equal(one_core.start(job.asked, resample=True).result().posterior.draws, full.posterior.draws)
