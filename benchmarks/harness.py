"""What benchmarks and tests share: a home with no fits in it, and a real server."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from treegrowth import places
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.refusal import Refusal


def use_fresh_home(home: Path) -> None:
    """Keep the user's CmdStan and compiled programs, and none of their fits or records."""
    os.environ |= {"TREEGROWTH_TOOLS": str(places.tools()), "TREEGROWTH_HOME": str(home)}


def prepare() -> None:
    """As before a class. Fits that the user's own `treegrowth prepare` has made are not made again."""
    if (made := places.tools() / "fits" / "lesson").is_dir():
        shutil.copytree(made, places.home() / "fits" / "lesson", dirs_exist_ok=True)
    subprocess.run([sys.executable, "-m", "treegrowth", "prepare"], check=True, stdout=subprocess.DEVNULL)


def default_stand() -> Stand:
    try:
        return load_stand(REAL)
    except Refusal:
        return load_stand(PRACTICE)


def default_site() -> Site:
    try:
        return load_site(REAL_RINGS)
    except Refusal:
        return load_site(PRACTICE_RINGS)


def simulated_census(trees: int, visits: int) -> pd.DataFrame:
    rng, tree = np.random.default_rng(0), np.repeat(np.arange(trees), visits)
    year = np.tile(1990 + 5 * np.arange(visits), trees)
    size = rng.uniform(8, 70, trees)[tree] + rng.gamma(2, 0.1, trees)[tree] * (year - 1990)
    return pd.DataFrame(
        {
            "Plot": tree // 100,
            "Tag": tree % 100,
            "Species": rng.choice(["QURU", "ACRU", "TSCA"], trees)[tree],
            "Date": [f"{each}-07-{day:02d}" for each, day in zip(year, rng.integers(1, 29, len(tree)), strict=True)],
            "DBH (cm)": rng.normal(size, 0.2).round(1),
            "Status": np.where(rng.random(len(tree)) < 0.005, "dead", "alive"),
        }
    )


def peak_megabytes(process: psutil.Process) -> int:
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) // 1024


@dataclass(frozen=True)
class Server:
    url: str
    port: int
    process: subprocess.Popen[bytes]
    log: Path | None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextmanager
def serving(
    command: Sequence[str] = (sys.executable, "-m", "treegrowth", "serve", "--no-browser", "--port"),
    folder: Path = places.ROOT,
    log: Path | None = None,
    environment: Mapping[str, str] = {},
    port: int | None = None,
) -> Iterator[Server]:
    """Run `command`, which takes a port as its last argument, until the block ends."""
    port = port or free_port()
    with open(log or os.devnull, "wb") as output:
        process = subprocess.Popen(
            [*command, str(port)],
            cwd=folder,
            env={**os.environ, "TREEGROWTH_FIT_AHEAD": "0", **environment},
            stdout=output,
            stderr=output,
        )
    try:
        server = Server(f"http://127.0.0.1:{port}", port, process, log)
        deadline = time.monotonic() + 90
        while not _is_healthy(server):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"The server did not start. {log.read_text() if log else ''}")
            time.sleep(0.05)
        yield server
    finally:
        process.terminate()
        try:
            process.wait(20)
        finally:
            process.kill()


def _is_healthy(server: Server) -> bool:
    try:
        with urllib.request.urlopen(f"{server.url}/_stcore/health", timeout=5):
            return True
    except OSError:
        return False
