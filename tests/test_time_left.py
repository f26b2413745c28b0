"""What `prepare` says of the time that is left."""

import pytest

from treegrowth.diagnostics.so_far import ChainProgress
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import AUTOMATIC, FitSpec
from treegrowth.lesson.preparation import PlannedFit
from treegrowth.lesson.time_left import TimeLeft, in_words


def test_the_time_left_follows_the_pace_of_the_fits_already_made(tmp_path):
    spec = FitSpec(model="gompertz", data="practice").sampling(chains=4, warmup=500, draws=500)
    steps = [PlannedFit("first", lambda fit: spec), PlannedFit("a remedy", lambda fit: fit(spec).spec)]
    fitter = Fitter(FitCache(tmp_path))
    left = TimeLeft(steps, fitter, AUTOMATIC)
    assert left.seconds() == 0
    fitter.queue.pace.note(Job(request_for(spec), True), 0, ChainProgress(iteration=1000, seconds=7))
    steps[0].ended.set()
    assert left.seconds() == pytest.approx(4 * 7)
    steps[1].ended.set()
    assert left.seconds() == 0


def test_a_tiny_first_fit_is_not_enough_to_go_by(tmp_path):
    tiny = FitSpec(model="regression", data="practice", selection={"only": "SIM-1-003"})
    steps = [
        PlannedFit("tiny", lambda fit: tiny),
        PlannedFit("large", lambda fit: FitSpec(model="gompertz", data="practice")),
    ]
    fitter = Fitter(FitCache(tmp_path))
    left = TimeLeft(steps, fitter, AUTOMATIC)
    fitter.queue.pace.note(Job(request_for(tiny), True), 0, ChainProgress(iteration=1000, seconds=7))
    steps[0].ended.set()
    assert left.seconds() == 0


def test_the_time_is_given_in_round_numbers():
    assert [in_words(seconds, "fitting") for seconds in (2, 23, 58, 200)] == [
        "",
        ". About 25 seconds of fitting left.",
        ". About 1 minute of fitting left.",
        ". About 3 minutes of fitting left.",
    ]
