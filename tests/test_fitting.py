"""Keys, the cache, and jobs that are shared, cancelled or broken."""

import os
import shlex
import ssl
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from unittest import mock

import numpy as np
import psutil
import pytest

from tests.helpers import alive, endless, eventually, quick, request_for, samplers
from treegrowth.data.cleaning import Rules, clean
from treegrowth.engines import programs
from treegrowth.engines.processes import FitFailure
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Stage
from treegrowth.refusal import Refusal


def test_a_fit_too_large_to_keep_is_refused_at_once(practice):
    with pytest.raises(Refusal, match="the limit is"):
        request_for("gompertz", clean(practice, Rules(first=None)).trees, draws=20_000)


def test_equal_requests_share_one_run_and_a_seed_repeats_it(fitter, trees):
    requests = [request_for("heterogeneous-linear", trees, seed=11) for _ in range(100)]
    # Held back until all have asked, or the run might end before the last of them.
    with mock.patch.object(fitter.queue, "admit", return_value=False), ThreadPoolExecutor(8) as pool:
        jobs = set(pool.map(fitter.start, requests))
    (job,) = jobs
    first = job.result().posterior.draws
    assert np.array_equal(fitter.start(job.request, resample=True).result().posterior.draws, first)
    assert not np.array_equal(first[0], first[1])


@pytest.mark.quick
def test_the_cache_survives_a_restart_and_answers_under_the_askers_names(fitter, trees):
    fit = fitter.fit(quick(trees, 12))
    again = FitCache().get(quick(trees, 12))
    assert np.array_equal(again.posterior.draws, fit.posterior.draws) and again.summary.equals(fit.summary)
    renamed = replace(trees, ids=tuple(f"oak {n}" for n in trees.numbers))
    assert fitter.cache.get(quick(renamed, 12)).summary.index[0] == "d0[oak 1]"


@pytest.mark.parametrize(
    "damage", [lambda b: b[: len(b) // 2], lambda b: b[:5000] + b"12345678" + b[5008:], lambda b: b""]
)
def test_a_damaged_entry_is_refitted(fitter, trees, tmp_path, monkeypatch, damage):
    fit = fitter.fit(quick(trees, 12))
    FitCache(tmp_path).put(fit)
    file = tmp_path / f"{fit.request.draws_key}.npz"
    file.write_bytes(damage(file.read_bytes()))
    monkeypatch.setattr(fitter, "cache", FitCache(tmp_path))
    assert fitter.cache.get(fit.request) is None
    assert np.array_equal(fitter.fit(fit.request).posterior.draws, fit.posterior.draws)
    assert FitCache(tmp_path).get(fit.request) is not None


def test_the_cache_is_bounded_but_keeps_the_lessons_fits(fitter, trees, tmp_path):
    fits = [fitter.fit(quick(trees, seed)) for seed in range(20, 25)]
    cache = FitCache(tmp_path, disk_bytes=int(3.5 * fits[0].posterior.draws.nbytes))
    for fit in fits:
        cache.put(fit)
        cache.keep_for_good(fits[0].request)
    assert sum(file.stat().st_size for file in tmp_path.glob("*.npz")) <= cache.disk_bytes
    kept = [FitCache(tmp_path).get(fit.request) is not None for fit in fits]
    assert kept[0] and not kept[1] and kept[-1]


def test_an_unwritable_cache_still_gives_the_fit(fitter, trees, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setattr(fitter, "cache", FitCache(tmp_path / "file" / "fits"))
    assert fitter.fit(quick(trees, 13)).posterior.draws is fitter.cache.get(quick(trees, 13)).posterior.draws


@pytest.mark.quick
def test_a_running_fit_reports_progress_and_ends_when_its_last_learner_cancels(fitter, trees):
    job = fitter.start(endless(trees, 31), "one learner")
    assert fitter.start(endless(trees, 31), "another") is job
    progress = eventually(lambda: next((g for g in list(job.progress_by_chain.values()) if g.traces), None))
    assert job.stage is Stage.SAMPLING and progress.iteration > 100 and 0 < job.share_done < 1
    running = samplers(31)
    job.cancel("one learner")
    assert not job.ended.wait(0.5) and alive(running)
    job.cancel("another")
    assert job.ended.wait(2) and job.stage is Stage.CANCELLED
    eventually(lambda: not alive(running), 5)
    fitter.fit(quick(trees, 31))
    assert not samplers(31)


def test_the_time_limit_ends_the_samplers(fitter, trees, monkeypatch):
    monkeypatch.setattr(fitter, "chain_seconds", 0.5)
    with pytest.raises(FitFailure, match="time limit") as failure:
        fitter.fit(endless(trees, 32))
    assert "Iteration" in failure.value.log
    eventually(lambda: not samplers(32), 5)


def test_a_killed_sampler_gives_a_plain_message(fitter, trees):
    job = fitter.start(endless(trees, 33))
    eventually(lambda: samplers(33))[0].kill()
    with pytest.raises(FitFailure, match="ended abruptly"):
        job.result()
    eventually(lambda: not samplers(33), 5)


def test_a_killed_worker_leaves_no_sampler_and_the_fit_still_arrives(fitter, trees):
    job = fitter.start(request_for("gompertz", trees, seed=34, chains=1, warmup=200, draws=200))
    (sampler,) = eventually(lambda: samplers(34))
    sampler.parent().kill()
    assert job.result().posterior.size == 200
    eventually(lambda: not alive([sampler]), 5)


def test_a_program_that_does_not_compile_gives_the_compilers_words(home):
    with pytest.raises(FitFailure, match="Compiling") as failure:
        programs.build("model { x ~ normal(0, 1); }")
    assert "not in scope" in failure.value.log


def test_the_cluster_is_closed_to_others(fitter):
    from distributed import Client, Security

    address = fitter.client().scheduler.address
    with pytest.raises((OSError, ssl.SSLError)):
        Client(address, security=Security.temporary(), timeout=1, set_as_default=False)
    listening = []
    for process in psutil.Process().children(recursive=True):
        # Compilers come and go beside the tests.
        with suppress(psutil.NoSuchProcess):
            listening += [each.laddr.ip for each in process.net_connections() if each.status == psutil.CONN_LISTEN]
    assert address.startswith("tls://") and set(listening) == {"127.0.0.1"}


def test_a_dead_cluster_is_reported_and_then_replaced(home, trees, monkeypatch):
    monkeypatch.setenv("TREEGROWTH_WORKERS", "1")
    with Fitter() as fitter:
        job = fitter.start(endless(trees, 35))
        (sampler,) = eventually(lambda: samplers(35))
        worker = sampler.parent()
        worker.parent().kill()
        with pytest.raises(FitFailure):
            job.result()
        assert fitter.fit(quick(trees, 35)).posterior.size == 400
        eventually(lambda: not alive([sampler, worker]), 10)


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_ending_the_command_leaves_no_process_behind(home, ending):
    words = shlex.split("-m treegrowth fit gompertz --data practice --first 22 --draws 20000 --seed 36")
    process = subprocess.Popen([sys.executable, *words], env=os.environ | {"TREEGROWTH_WORKERS": "1"})
    eventually(lambda: samplers(36, process.pid))
    family = psutil.Process(process.pid).children(recursive=True)
    getattr(process, ending)()
    process.wait(15)
    eventually(lambda: not alive(family), 10)


def test_a_passing_read_error_does_not_cost_the_fit(fitter, trees, tmp_path, monkeypatch):
    FitCache(tmp_path).put(fit := fitter.fit(quick(trees, 12)))
    with monkeypatch.context() as patch:
        patch.setattr(np, "load", mock.Mock(side_effect=OSError(24, "Too many open files")))
        assert FitCache(tmp_path).get(fit.request) is None
    assert FitCache(tmp_path).get(fit.request).summary.equals(fit.summary)
