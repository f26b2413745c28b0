"""Workers with homes of their own, which join over TLS."""

import os
import shutil
import subprocess
import sys

import psutil
import pytest

from benchmarks.harness import free_port
from tests.helpers import alive, command, endless, eventually, quick, samplers
from treegrowth.fitting import credentials
from treegrowth.fitting.cluster import Invitation
from treegrowth.fitting.fitter import Fitter


@pytest.fixture(scope="module")
def host(home):
    """A server's fitter, with no workers of its own."""
    with Fitter() as fitter, pytest.MonkeyPatch.context() as patch:
        patch.setenv("TREEGROWTH_WORKERS", "0")
        fitter.invitation = Invitation("127.0.0.1", free_port())
        fitter.client()
        patch.undo()
        yield fitter


def address(host):
    return f"tls://127.0.0.1:{host.invitation.port}"


def test_a_worker_without_the_credentials_is_refused(host, tmp_path):
    assert "no credentials" in command("worker", address(host), TREEGROWTH_HOME=str(tmp_path)).stderr
    (tmp_path / "worker.pem").write_text(credentials.new())
    refused = command("worker", address(host), TREEGROWTH_HOME=str(tmp_path))
    assert refused.returncode and "Refused" in refused.stderr and len(refused.stderr.splitlines()) == 1
    assert host.cores() == 0 and credentials.file().stat().st_mode & 0o077 == 0


def test_two_machines_share_a_fit_with_live_progress_and_cancel(host, trees, tmp_path):
    workers = []
    try:
        for name in ("one", "two"):
            (tmp_path / name).mkdir()
            shutil.copy(credentials.file(), tmp_path / name)
            environment = os.environ | {"TREEGROWTH_HOME": str(tmp_path / name), "TREEGROWTH_WORKERS": "1"}
            workers.append(
                subprocess.Popen([sys.executable, "-m", "treegrowth", "worker", address(host)], env=environment)
            )
        # Each machine starts four Pythons at low priority, which takes minutes when the cores are busy.
        eventually(lambda: host.cores() == 2 or any(worker.poll() for worker in workers), 600)
        assert host.cores() == 2, "a worker gave up"
        job = host.start(endless(trees, 51), "learner")
        eventually(lambda: all(samplers(51, worker.pid) for worker in workers), 300)
        eventually(lambda: any(progress.traces for progress in list(job.progress_by_chain.values())), 300)
        job.cancel("learner")
        eventually(lambda: not samplers(51), 5)
        family = [process for worker in workers for process in psutil.Process(worker.pid).children(recursive=True)]
        workers[0].kill()
        assert host.fit(quick(trees, 52)).posterior.size == 400
        assert [path.name for path in (tmp_path / "two").iterdir()] == ["worker.pem"]
    finally:
        for worker in workers:
            worker.terminate()
            worker.wait(15)
    eventually(lambda: not alive(family), 10)
