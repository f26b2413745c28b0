"""The Dask cluster. It lives in a process of its own, which ends when its parent does.

Whoever can reach a scheduler can run code on its workers, so it demands a TLS key. Unless other machines are
invited, it listens on loopback only, and the key exists in memory alone.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import psutil

import treegrowth
from treegrowth.engines.engine import with_version
from treegrowth.engines.processes import FitFailure, give_way, naming_a_full_disk
from treegrowth.engines.reaper import kill_tree
from treegrowth.engines.sampler_input import Engine
from treegrowth.fitting import credentials
from treegrowth.refusal import positive_setting

_CONFIG = {
    "distributed.admin.low-level-log-length": 20,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.limit": "1h",
    # No task waits on a worker, where it would start ahead of a more urgent one that came later.
    "distributed.scheduler.worker-saturation": 1.0,
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # These imports make a worker's first fit as quick as its next.
    "distributed.worker.preload": ["treegrowth.fitting.tasks", "arviz_stats.base"],
}

# `streamlit run app.py` works in a checkout that was never installed, so say where the package is.
_BOOT = f"import sys; sys.path.append(sys.argv[1]); import {__name__} as c; getattr(c, sys.argv[2])(*sys.argv[3:])"


@dataclass(frozen=True)
class Invitation:
    """Where workers on other machines may join."""

    host: str
    port: int


def worker_count() -> int:
    """How many workers this machine runs: TREEGROWTH_WORKERS, or one for each core."""
    from dask.system import CPU_COUNT

    return int(positive_setting("TREEGROWTH_WORKERS", CPU_COUNT, smallest=0))


def release() -> str:
    """The versions of the workshop and its engines, on which machines that share fits must agree."""
    return f"treegrowth {treegrowth.__version__} with {' and '.join(map(with_version, Engine))}"


class ChildProcess:
    """A function of this module, run at low priority in a child process that cannot outlive this one."""

    def __init__(self, function: str, *arguments: object) -> None:
        with naming_a_full_disk():
            self._scratch = tempfile.TemporaryDirectory(prefix="treegrowth-", ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(Path(__file__).parents[2]), function, *map(str, arguments)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": self._scratch.name, "OPENBLAS_NUM_THREADS": "1"},
            # Its own group, which Ctrl+C does not reach; but not its own session, which Linux would give an equal
            # share of the processor, however low its priority.
            process_group=0 if os.name == "posix" else None,
        )

    def greeting(self) -> Any:
        """Wait until the child is running, and return what it then reports."""
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            raise FitFailure("The workers that run fits could not be started; the terminal says why.")
        return json.loads(line)

    def is_alive(self) -> bool:
        """Whether the child is still running."""
        return self.process.poll() is None

    def close(self) -> None:
        """End the child and all that it started, and delete their temporary files."""
        kill_tree(self.process.pid)
        self.process.communicate()
        self._scratch.cleanup()


class Cluster(ChildProcess):
    """A Dask scheduler and its local workers in a child process, and a client that is connected to them."""

    def __init__(self, invitation: Invitation | None = None) -> None:
        if not (invitation or worker_count()):
            raise FitFailure("TREEGROWTH_WORKERS is 0, and no other machine may join: nothing could run a fit.")
        invited = (invitation.host, invitation.port, credentials.ensure()) if invitation else ()
        super().__init__("serve", worker_count(), *invited)
        import dask
        from distributed import Client

        # Draws are meant to travel with their tasks, since workers may share no disk with the app.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})
        address, pem = self.greeting()
        self.client = Client(address, security=credentials.security(pem), set_as_default=False)
        self.client.set_metadata("release", release())

    def close(self) -> None:
        """Disconnect the client and end the cluster."""
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.client.close(timeout=2)
        super().close()


def _settle() -> None:
    import dask

    # Pages come first when the cores are busy. Workers and samplers inherit this.
    give_way(psutil.Process(), 10)
    dask.config.set(_CONFIG)


def _greet_and_stay(greeting: object) -> None:
    try:
        # On Windows, loading SciPy hangs while another thread waits on standard input, so the pipe is moved from there.
        from_parent = os.dup(0)
        with open(os.devnull, "rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        print(json.dumps(greeting), flush=True)
        os.read(from_parent, 1)
    finally:
        kill_tree(os.getpid())


def serve(workers: str, host: str = "127.0.0.1", port: str = "0", key_file: str = "") -> None:
    """In the child process: run the scheduler and the local workers until the parent ends."""
    from distributed import LocalCluster

    _settle()
    pem = Path(key_file).read_text() if key_file else credentials.new()
    cluster = LocalCluster(
        n_workers=int(workers),
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tls://",
        security=credentials.security(pem),
        dashboard_address=None,
        scheduler_kwargs={"host": host, "port": int(port), "dashboard_address": "127.0.0.1:0", "dashboard": False},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )
    _greet_and_stay([cluster.scheduler_address, pem])


def join(address: str, workers: str, key_file: str) -> None:
    """Lend this machine's cores to the scheduler at `address`."""
    import asyncio

    from distributed import Nanny

    async def work() -> None:
        security = credentials.security(Path(key_file).read_text())
        options = {"nthreads": 1, "memory_limit": None, "dashboard_address": "127.0.0.1:0", "death_timeout": 60}
        await asyncio.gather(
            *(Nanny(address, security=security, silence_logs=logging.CRITICAL, **options) for _ in range(int(workers)))
        )
        await asyncio.to_thread(_greet_and_stay, "joined")

    _settle()
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    asyncio.run(work())
