"""The benchmarks measure what they say. None is timed here."""

import importlib

import numpy as np
import pytest

from benchmarks import pages, suspects
from benchmarks.__main__ import NAMES
from benchmarks.tour import Timing


@pytest.mark.parametrize("name", NAMES)
def test_every_benchmark_can_be_imported(name):
    assert callable(importlib.import_module(f"benchmarks.{name.replace('class', 'classroom')}").run)


def test_an_unreached_control_counts_as_never_drawn():
    timings = [Timing("tape", "slider", 0.1, 100, seconds) for seconds in (0.2, 0.4, 2)]
    found = pages.summary(timings, ["tape: toggle", "tape: list"])
    assert (found["interactions"], found["median_drawn_seconds"], found["drawn_late"]) == (5, 2, 3)


def test_the_planted_tree_is_not_the_only_short_record():
    trees, planted, short = suspects.stand(101, stalled=True)
    assert set(np.flatnonzero(trees.visits == trees.visits[planted])) == {planted, *short} and planted not in short
    healthy, nobody, same = suspects.stand(101, stalled=False)
    assert (nobody, same) == (None, short) and set(np.flatnonzero(healthy.visits == 4)) == set(short)
