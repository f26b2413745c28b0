"""`treegrowth worker`"""

import argparse
import logging
import re
import ssl
import time
from contextlib import closing, suppress
from pathlib import Path

from distributed import Client

from treegrowth.commands.prepare import compile_programs
from treegrowth.fitting import credentials
from treegrowth.fitting.cluster import ChildProcess, release, worker_count
from treegrowth.refusal import Refusal

PATIENCE_SECONDS = 5


class _Unreachable(Refusal):
    pass


def run(arguments: argparse.Namespace) -> None:
    """Lend this machine's cores to a server until interrupted."""
    if not re.fullmatch(r"(tls://)?[^\s/]+:\d{1,5}", arguments.address):
        raise Refusal(f"The address must look like tls://HOST:PORT, not {arguments.address!r}.")
    address = "tls://" + arguments.address.removeprefix("tls://")
    key_file = Path(arguments.credentials or credentials.file()).absolute()
    if not key_file.is_file():
        raise Refusal(f"There are no credentials at {key_file}: copy worker.pem from the server, or use --credentials.")
    # Dask logs a traceback for each lost connection, which is here an ordinary event.
    logging.disable(logging.ERROR)
    _connect(address, key_file).close()
    compile_programs()
    while True:
        # The server may be restarted during a class, and should find its workers again.
        with suppress(_Unreachable):
            _work(address, key_file)
        time.sleep(1)


def _connect(address: str, key_file: Path) -> Client:
    try:
        security = credentials.security(key_file.read_text())
        client = Client(address, security=security, timeout=PATIENCE_SECONDS, set_as_default=False)
    except Exception as error:
        if isinstance(error.__cause__, OSError) and not isinstance(error.__cause__, ssl.SSLError):
            raise _Unreachable(f"No scheduler answers at {address}: was it served with --worker-port?") from error
        raise Refusal(f"Refused: {key_file} does not hold the credentials of the scheduler at {address}.") from error
    if (theirs := client.get_metadata("release", release())) != release():
        client.close()
        raise Refusal(f"The server runs {theirs}, and this machine {release()}: they must be the same.")
    return client


def _work(address: str, key_file: Path) -> None:
    cores = max(worker_count(), 1)
    with _connect(address, key_file) as client, closing(ChildProcess("join", address, cores, key_file)) as workers:
        workers.greeting()
        print(f"Joined {address}, with cores: {cores}. Press Ctrl+C to leave.", flush=True)
        with suppress(OSError):
            scheduler = client.scheduler_info()["id"]
            while workers.is_alive() and client.status == "running" and client.scheduler_info()["id"] == scheduler:
                time.sleep(1)
    print("The server has gone. Waiting for it to come back.", flush=True)
