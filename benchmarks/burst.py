"""A class that experiments: 30 learners each refit `gompertz`, then each run a lab program, while 70 turn pages."""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from typing import Any

import numpy as np
import psutil

from benchmarks.classroom import PAUSE_SECONDS, Learner, Tally
from benchmarks.harness import prepare, serving
from benchmarks.visitor import Answer, Visitor
from treegrowth import places
from treegrowth.classroom.choices import Draft
from treegrowth.classroom.store import LearnerStore
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.lab.starters import STARTERS
from treegrowth.posterior import stan_code
from treegrowth.ui.access import LAB_SWITCH

EXPERIMENTING, READING, WITHIN_SECONDS, PATIENCE_SECONDS = 30, 70, 10, 300
EXERCISES = [starter for starter in STARTERS.values() if starter.solution]


def _has_draws(answer: Answer) -> bool:
    return not answer.is_waiting or any("so far" in chart.spec for chart in answer.of_kind("plotly_chart"))


def _has_result(answer: Answer) -> bool:
    return not answer.is_waiting or any(alert.title == "Provisional result" for alert in answer.of_kind("alert"))


class Experimenter:
    """Their choices are written straight to the records, which is all that the pages' forms do."""

    def __init__(self, visitor: Visitor, number: int, records: LearnerStore, tally: Tally) -> None:
        self.visitor, self.number, self.records, self.tally = visitor, number, records, tally
        self.answer, self.began = Answer(), 0.0
        self.seconds: dict[str, float] = {}

    def watch(self, until: Callable[[Answer], bool]) -> float:
        """Keep the live panel going as a browser does, and return the time since the fit was asked for."""
        while not until(self.answer):
            if time.monotonic() > self.began + PATIENCE_SECONDS:
                raise TimeoutError(f"Learner {self.number} is still waiting on the page {self.visitor.page}.")
            fragment, seconds = min(self.visitor.polls.items(), key=lambda poll: poll[1])
            time.sleep(seconds)
            self.answer = self.tally.add("refresh", self.visitor.rerun(fragment))
        return time.monotonic() - self.began

    def refit(self, room: list["Experimenter"]) -> None:
        time.sleep(WITHIN_SECONDS * self.number / EXPERIMENTING)
        settings = {"gompertz": SamplerSettings(seed=self.number + 1)}
        self.records.change(self.visitor.token, lambda old: old.replace(settings=settings))
        self.began = time.monotonic()
        self.answer = self.tally.add("fit", self.visitor.open("gompertz"))
        self.seconds["first_draws"] = self.watch(lambda answer: _has_draws(answer) or _has_result(answer))
        self.seconds["provisional"] = self.watch(_has_result)
        was_provisional = self.answer.is_waiting

        def is_time_for_the_lab(answer: Answer) -> bool:
            everyone = all("provisional" in each.seconds for each in room)
            return not answer.is_waiting or (everyone and any("improved" in each.seconds for each in room))

        seconds = self.watch(is_time_for_the_lab)
        if was_provisional and not self.answer.is_waiting:
            self.seconds["improved"] = seconds

    def run_program(self) -> None:
        time.sleep(WITHIN_SECONDS * self.number / EXPERIMENTING)
        starter = EXERCISES[self.number % len(EXERCISES)]
        own_prior = f"normal(0, {1 + self.number / 100} * sigma_scale)"
        code = stan_code.source(starter.solution).replace("normal(0, sigma_scale)", own_prior)
        self.records.change(self.visitor.token, lambda old: old.replace(drafts={starter.key: Draft(code=code)}))
        self.tally.add("page", self.visitor.open("lab"))
        self.tally.add("page", self.visitor.set({"lab_starter": starter.title}))
        self.began = time.monotonic()
        self.answer = self.tally.add("fit", self.visitor.press("Fit my program"))
        self.seconds["lab_first_draws"] = self.watch(_has_draws)
        self.seconds["lab"] = self.watch(lambda answer: not answer.is_waiting)


def _read(learner: Learner, stop: threading.Event) -> None:
    stop.wait(PAUSE_SECONDS * learner.number / READING)
    while not stop.is_set():
        learner.tally.add("page", learner.next_page())
        stop.wait(learner.rng.uniform(0.5, 1.5) * PAUSE_SECONDS)


def _percentile(tally: Tally) -> float:
    actions = [each for what, seconds in tally.seconds.items() if what != "refresh" for each in seconds]
    return round(float(np.percentile(actions, 95)), 3)


def run() -> dict[str, Any]:
    prepare()
    tally, stop, load = Tally(), threading.Event(), os.getloadavg()[0]
    with ExitStack() as stack:
        server = stack.enter_context(serving(environment={"TREEGROWTH_FIT_AHEAD": "1"}))
        records = stack.enter_context(closing(LearnerStore(places.records() / "learners.sqlite")))
        records.turn(LAB_SWITCH, True)
        visitors = [stack.enter_context(Visitor(server.url)) for _ in range(EXPERIMENTING + READING)]
        while visitors[0].open("").of_kind("progress"):
            time.sleep(0.5)
        room = [Experimenter(visitor, n, records, tally) for n, visitor in enumerate(visitors[:EXPERIMENTING])]
        for each in room:
            each.visitor.open("gompertz")
        # One learner tries exercise 1 while the room is quiet. Opening the lab starts the workers.
        alone = Experimenter(stack.enter_context(Visitor(server.url)), EXPERIMENTING, records, Tally())
        alone.visitor.open("lab")
        alone.run_program()

        pool = stack.enter_context(ThreadPoolExecutor(len(visitors)))
        stack.callback(stop.set)
        process, start = psutil.Process(server.process.pid), time.monotonic()
        before = sum(process.cpu_times()[:2])
        readers = [pool.submit(_read, Learner(v, n, tally), stop) for n, v in enumerate(visitors[EXPERIMENTING:])]
        list(pool.map(lambda each: each.refit(room), room))
        lab_start = time.monotonic()
        list(pool.map(Experimenter.run_program, room))
        end, busy = time.monotonic(), sum(process.cpu_times()[:2]) - before
        stop.set()
        for reader in readers:
            reader.result()
    for what, seconds in tally.seconds.items():
        print(f"{what}: {len(seconds)} times; median and 95th percentile", np.percentile(seconds, [50, 95]).round(3))
    return {
        "first_draws_s": round(max(each.seconds["first_draws"] for each in room), 1),
        "provisional_s": round(max(each.seconds["provisional"] for each in room), 1),
        "lab_all_done_s": round(end - lab_start, 1),
        "lab_alone_first_draws_s": round(alone.seconds["lab_first_draws"], 1),
        "lab_alone_s": round(alone.seconds["lab"], 1),
        "p95_seconds": _percentile(tally),
        "errors": len(tally.errors),
        "server_cores_busy": round(busy / (end - start), 2),
        "load_before": round(load, 1),
    }
