"""The local Dask cluster. It lives in a process of its own, which ends when its parent does.

Whoever can reach a scheduler can run code on its workers, so it listens on loopback only, and demands a
TLS key that exists in memory alone and that other users of the machine cannot read.
"""

import json
import logging
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

import psutil

from treegrowth.fitting.processes import FitFailure, kill_tree
from treegrowth.refusal import positive_setting

if TYPE_CHECKING:
    pass

_CONFIG = {
    "distributed.admin.low-level-log-length": 20,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.tick.limit": "1h",
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
    # These imports make a worker's first fit as quick as its next.
    "distributed.worker.preload": ["treegrowth.fitting.tasks"],
}

# `streamlit run app.py` works in a checkout that was never installed, so say where the package is.
_BOOT = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve(int(sys.argv[2]))"


def worker_count() -> int:
    from dask.system import CPU_COUNT

    return int(positive_setting("TREEGROWTH_WORKERS", CPU_COUNT, smallest=1))


class Cluster:
    def __init__(self) -> None:
        workers = worker_count()
        self._scratch = tempfile.TemporaryDirectory(prefix="treegrowth-", ignore_cleanup_errors=True)
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-c", _BOOT, str(Path(__file__).parents[2]), str(workers)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": self._scratch.name, "OPENBLAS_NUM_THREADS": "1"},
            start_new_session=True,
        )
        import dask
        from distributed import Client, Security

        # Draws are meant to travel with their tasks, since workers may share no disk with the app.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1GB"})

        greeting = self.process.stdout.readline() if self.process.stdout else ""
        if not greeting:
            raise FitFailure("The workers that run fits could not be started; the terminal says why.")
        address, certificate, key = json.loads(greeting)
        security = Security(
            require_encryption=True, tls_ca_file=certificate, tls_client_cert=certificate, tls_client_key=key
        )
        self.client: Client = Client(address, security=security, set_as_default=False)

    def is_alive(self) -> bool:
        return self.process.poll() is None

    def close(self) -> None:
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        self.client.close(timeout=2)
        kill_tree(self.process.pid)
        self.process.communicate()
        self._scratch.cleanup()


def serve(workers: int) -> None:
    import dask
    from distributed import LocalCluster, Security

    # Pages come first when the cores are busy. Workers and CmdStan inherit this.
    psutil.Process().nice(getattr(psutil, "BELOW_NORMAL_PRIORITY_CLASS", max(10, psutil.Process().nice())))
    dask.config.set(_CONFIG)
    security = Security.temporary()
    cluster = LocalCluster(
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        protocol="tls://",
        security=security,
        dashboard_address=None,
        scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
        memory_limit=None,
        silence_logs=logging.CRITICAL,
    )
    try:
        print(json.dumps([cluster.scheduler_address, security.tls_ca_file, security.tls_client_key]), flush=True)
        sys.stdin.read()
    finally:
        kill_tree(os.getpid())
