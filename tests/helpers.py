import io
import os
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import openpyxl
import psutil
import pytest

from treegrowth import cli
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.questions import QUESTIONS

SAMPLES = Path(__file__).with_name("samples")


def thorough(*values):
    """A case for which CI has no time."""
    return pytest.param(*values, marks=pytest.mark.thorough)


SEEDS = [8438338, thorough(1), thorough(2)]
HASTY = SamplerSettings(chains=1, warmup=100, draws=100, max_depth=6)


def request_for(name, trees, noise="normal", prior_values=None, engine="auto", **settings):
    """For any trees, such as simulated or altered ones."""
    spec = FitSpec(model=name, data="test", noise=noise, prior_values=prior_values or {}, engine=engine)
    return Request.of(spec.sampling(**settings), trees)


def quick(trees, seed):
    return request_for("heterogeneous-linear", trees, seed=seed, warmup=150, draws=100)


def endless(trees, seed):
    return request_for("gompertz", trees, seed=seed, warmup=100, draws=20_000)


def right_option(key):
    """The words of a question's right option, where that does not depend on the data."""
    (found,) = (option for option, feedback in QUESTIONS[key].options.items() if not feedback)
    return found


def wrong_option(key):
    return next(option for option, feedback in QUESTIONS[key].options.items() if feedback)


def command(*words, **environment):
    return subprocess.run(
        [sys.executable, "-m", "treegrowth", *map(str, words)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
        timeout=600,
    )


def run_here(*words):
    """The command, in this process."""
    with mock.patch.object(sys, "argv", ["treegrowth", *map(str, words)]), mock.patch.object(cli.signal, "signal"):
        cli.main()


def workbook(*sheets):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(saved)
    return saved.getvalue()


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (outcome := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)
    return outcome


def alive(processes):
    def running(process):
        try:
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
        except psutil.Error:
            return False

    return [process for process in processes if running(process)]


def samplers(seed, pid=None):
    """The running samplers with this seed, among the descendants of a process."""

    def has_seed(process):
        try:
            return f"seed={seed}" in process.cmdline()
        except psutil.Error:
            return False

    return alive(filter(has_seed, psutil.Process(pid).children(recursive=True)))
