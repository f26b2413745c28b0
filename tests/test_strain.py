"""A busy machine, a full disk, a killed worker and a large class."""

import errno
import subprocess
import sys
import tempfile
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from benchmarks.harness import serving
from benchmarks.visitor import Visitor
from tests.helpers import alive, eventually
from treegrowth.engines.processes import FitFailure, Limits, supervise

LOOP = "while True: pass"


def python(code):
    return [sys.executable, "-c", code]


def run(code, folder, limits):
    supervise(python(code), doing="The child", folder=folder, limits=limits)


def test_time_spent_waiting_for_the_processor_does_not_count(tmp_path):
    run("import time; time.sleep(1.5); open('finished', 'w')", tmp_path, Limits(seconds=1))
    assert (tmp_path / "finished").exists()


def test_the_processor_time_of_descendants_counts_even_after_they_have_ended(tmp_path):
    burst = python("import time\nwhile time.process_time() < 0.9: pass")
    with pytest.raises(FitFailure, match="time limit of 1 seconds of processor time"):
        run(f"import subprocess\nfor _ in range(10): subprocess.run({burst})", tmp_path, Limits(seconds=1))


def test_a_child_that_does_nothing_is_ended(tmp_path):
    with pytest.raises(FitFailure, match="without doing any work"):
        run("import time; time.sleep(600)", tmp_path, Limits(seconds=1, idle_seconds=0.5))


def test_a_silent_endless_loop_and_its_children_do_not_outlive_a_killed_supervisor(tmp_path):
    child = python(f"import subprocess; subprocess.Popen({python(LOOP)}); print('begun', flush=True)\n{LOOP}")
    code = f"""
import pathlib, threading
from treegrowth.engines.processes import Limits, supervise
begun = threading.Event()
supervise({child}, doing="", folder=pathlib.Path({str(tmp_path)!r}), limits=Limits(600),
          on_line=lambda line: begun.set(), on_tick=lambda child: begun.is_set() and print(flush=True))
"""
    with subprocess.Popen(python(code), stdout=subprocess.PIPE) as supervisor:
        supervisor.stdout.readline()
        family = psutil.Process(supervisor.pid).children(recursive=True)
        supervisor.kill()
    try:
        assert len(family) >= 2
        eventually(lambda: not alive(family))
    finally:
        for process in alive(family):
            with suppress(psutil.Error):
                process.kill()


def test_a_chain_that_cannot_write_its_draws_names_the_full_disk(tmp_path):
    # This is all that CmdStan 2.39 says when its disk fills.
    with pytest.raises(FitFailure, match="the disk is full"):
        run("raise SystemExit('basic_ios::clear: iostream error')", tmp_path, Limits(20))
    with pytest.raises(FitFailure, match="the log says why"):
        run("raise SystemExit('Initialization failed.')", tmp_path, Limits(20))


def test_a_task_that_cannot_write_its_input_names_the_full_disk(fitter):
    def task():
        from treegrowth.fitting.watching import watching

        with watching():
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(FitFailure, match="the disk is full"):
        fitter.client().submit(task).result()


def test_dask_still_tells_a_running_task_that_it_is_cancelled(fitter, tmp_path):
    def task():
        import time

        from treegrowth.fitting.watching import cancellation_check

        is_cancelled = cancellation_check()
        (tmp_path / ("too early" if is_cancelled() else "running")).touch()
        while not is_cancelled():
            time.sleep(0.01)
        (tmp_path / "cancelled").touch()

    future = fitter.client().submit(task)
    eventually((tmp_path / "running").exists)
    future.release()
    eventually((tmp_path / "cancelled").exists)


def test_a_server_started_with_few_open_files_allowed_serves_a_class(home):
    streamlit = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.headless", "true", "--server.port"]
    limited = ["sh", "-c", 'ulimit -S -n 48 && exec "$@"', "sh", *streamlit]
    with (
        tempfile.TemporaryDirectory() as folder,
        serving(limited, log=Path(folder, "log"), environment={"TREEGROWTH_HOME": folder}) as server,
        ExitStack() as room,
    ):
        learners = [room.enter_context(Visitor(server.url)) for _ in range(60)]
        assert learners[-1].open("glossary").text
        assert "Too many open files" not in server.log.read_text()
