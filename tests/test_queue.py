"""One learner cannot starve the rest."""

import psutil
import pytest

from tests.helpers import endless, eventually, quick, request_for, samplers
from treegrowth.fitting import queue
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Stage
from treegrowth.fitting.queue import Queue, QueueFull


def test_a_learner_runs_two_fits_at_a_time_unless_another_wants_them_too(trees):
    line = Queue()
    jobs = [line.enter(quick(trees, seed), "greedy", False)[0] for seed in range(4)]
    assert [line.admit(job) for job in jobs] == [False, False, True, True]
    line.enter(quick(trees, 0), "modest", False)
    assert line.admit(jobs[0]) and not line.admit(jobs[1])
    for job in (jobs[0], jobs[2]):
        job.ended.set()
    assert line.admit(jobs[1])


def test_the_queue_has_a_cap_for_each_and_for_all_but_a_fit_under_way_can_be_joined(trees, monkeypatch):
    monkeypatch.setattr(queue, "QUEUED_IN_ALL", 13)
    line = Queue()
    for seed in range(12):
        line.enter(quick(trees, seed), "greedy", False)
    with pytest.raises(QueueFull, match="You have 12"):
        line.enter(quick(trees, 12), "greedy", False)
    line.enter(quick(trees, 12), "modest", False)
    with pytest.raises(QueueFull, match="queue is full"):
        line.enter(quick(trees, 13), "late", False)
    assert not line.enter(quick(trees, 12), "late", False)[1]


def test_short_fits_stand_ahead_of_long_ones_and_equals_keep_their_order(trees):
    line = Queue()
    asked = [(quick(trees, 1), "", True), (endless(trees, 1), "a", False), (quick(trees, 2), "b", False)]
    jobs = [line.enter(*each)[0] for each in [*asked, (quick(trees, 3), "c", False)]]
    for job in jobs:
        line.admit(job)
        job.reached = Stage.WAITING
    assert [line.place(job) for job in jobs] == [4, 3, 1, 2]


def test_an_endless_fit_on_the_only_core_steps_aside_for_a_short_one(home, trees, monkeypatch):
    monkeypatch.setenv("TREEGROWTH_WORKERS", "1")
    monkeypatch.setenv("TREEGROWTH_TURN_SECONDS", "1")
    with Fitter() as fitter:
        hog = fitter.start(request_for("gompertz", trees, seed=41, warmup=100, draws=20_000, chains=2), "greedy")
        (sampler,) = eventually(lambda: samplers(41))
        assert sampler.nice() > psutil.Process().nice()
        assert fitter.start(quick(trees, 41 + 100), "modest").result().posterior.size == 400
        assert not hog.ended.is_set() and sampler.nice() == 19
        hog.stop()
        eventually(lambda: not samplers(41), 5)
