"""A class on one prepared server, each acting about every ten seconds, ten of them with fits of their own.

`./run bench class [LEARNERS [SECONDS]]`
"""

import random
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import psutil

from benchmarks.harness import peak_megabytes, prepare, serving
from benchmarks.visitor import Answer, Visitor
from treegrowth.lesson import outline

WITH_OWN_FITS, PAUSE_SECONDS = 10, 10
FITTING_PAGES = {"gompertz": "gompertz", "own-rates": "heterogeneous-linear"}
"""With the key of their model."""


@dataclass
class Tally:
    seconds: dict[str, list[float]] = field(default_factory=dict)
    errors: list[str] = field(default_factory=list)
    fit_seconds: list[float] = field(default_factory=list)

    def add(self, what: str, answer: Answer) -> Answer:
        self.seconds.setdefault(what, []).append(answer.seconds)
        self.errors += [alert.body for alert in answer.of_kind("alert") if alert.title.startswith("The fit failed")]
        return answer


class Learner:
    def __init__(self, visitor: Visitor, number: int, tally: Tally) -> None:
        self.visitor, self.number, self.tally = visitor, number, tally
        self.rng = random.Random(number)
        self.step = self.rng.randrange(len(outline.STEPS))
        self.fit_started: float | None = None

    def next_page(self) -> Answer:
        self.step = (self.step + 1) % len(outline.STEPS)
        return self.visitor.open(outline.STEPS[self.step].path)

    def act(self) -> None:
        """Turn the page four times in ten, and otherwise use one of its controls."""
        visitor, rng = self.visitor, self.rng
        # The choice of trees and the simulator's recipe start fits, which is the part of the other ten.
        controls: list[tuple[str, str, Any]] = [("tab", key, label) for key, label in visitor.tabs]
        for widget in visitor.widgets:
            if widget.key.startswith("answer_") and widget.kind == "button_group":
                controls.append(("answer", widget.key, rng.choice(widget.proto.options).content))
            elif widget.key.startswith("skip_"):
                controls.append(("skip", widget.key, None))
            elif widget.is_folded:
                controls.append(("unfold", widget.key, True))
            elif widget.key.startswith("notes_"):
                controls.append(("note", widget.key, f"A thought at {time.monotonic():.0f}"))
            elif widget.key == "focus":
                controls.append(("tree", widget.key, rng.choice(widget.proto.options)))
        if not controls or rng.random() < 0.4:
            self.tally.add("page", self.next_page())
        else:
            what, key, value = rng.choice(controls)
            self.tally.add(what, visitor.set({key: value}))

    def start_own_fit(self) -> None:
        page, model = list(FITTING_PAGES.items())[self.number % len(FITTING_PAGES)]
        self.tally.add("page", self.visitor.open(page))
        self.tally.add("tab", self.visitor.open_settings(model))
        self.tally.add("fit", self.visitor.set({"Seed": self.number + 1, "Fit with these": None}))
        self.fit_started = time.monotonic()

    def idle(self, until: float) -> None:
        """As a browser does, keep the live panels going."""
        while (left := until - time.monotonic()) > 0:
            time.sleep(min([left, *self.visitor.polls.values()]))
            for fragment in list(self.visitor.polls)[:1]:
                self.tally.add("refresh", self.visitor.rerun(fragment))
            if self.fit_started and not self.visitor.polls:
                self.tally.fit_seconds.append(time.monotonic() - self.fit_started)
                self.fit_started = None

    def attend(self, end: float) -> None:
        self.tally.add("page", self.next_page())
        own_fit_at = time.monotonic() + self.rng.uniform(0, 60) if self.number < WITH_OWN_FITS else np.inf
        while (then := time.monotonic() + self.rng.uniform(0.5, 1.5) * PAUSE_SECONDS) < end:
            self.idle(then)
            if then > own_fit_at:
                self.start_own_fit()
                own_fit_at = np.inf
            elif self.fit_started:
                self.tally.add("note", self.visitor.set({f"notes_{self.visitor.page}": f"Waiting at {then:.0f}"}))
            else:
                self.act()


def _attend(url: str, number: int, delay: float, end: float, tally: Tally) -> None:
    time.sleep(delay)
    try:
        with Visitor(url) as visitor:
            Learner(visitor, number, tally).attend(end)
    except Exception as error:
        tally.errors.append(repr(error))


def _megabytes_with_workers(server: psutil.Process) -> int:
    total = 0
    for process in (server, *server.children(recursive=True)):
        with suppress(psutil.Error):
            total += process.memory_info().rss
    return total // 2**20


def run(learners: int = 200, duration: int = 180) -> dict[str, Any]:
    prepare()
    tally, everything = Tally(), 0
    with serving(environment={"TREEGROWTH_FIT_AHEAD": "1"}) as server, ThreadPoolExecutor(learners) as pool:
        with Visitor(server.url) as instructor:
            # The class is let in when the bar that says "Getting ready" has gone.
            while instructor.open("").of_kind("progress"):
                time.sleep(0.5)
        process, start = psutil.Process(server.process.pid), time.monotonic()
        before = sum(process.cpu_times()[:2])
        attending = [
            pool.submit(_attend, server.url, number, PAUSE_SECONDS * number / learners, start + duration, tally)
            for number in range(learners)
        ]
        while not all(learner.done() for learner in attending):
            everything = max(everything, _megabytes_with_workers(process))
            time.sleep(2)
        peak, used = peak_megabytes(process), sum(process.cpu_times()[:2]) - before
        busy = used / (time.monotonic() - start)
    for error in set(tally.errors):
        print("Error:", error)
    for what, seconds in tally.seconds.items():
        print(f"{what}: {len(seconds)} times; median and 95th percentile", np.percentile(seconds, [50, 95]).round(3))
    actions = [each for what, seconds in tally.seconds.items() if what != "refresh" for each in seconds]
    return {
        "learners": learners,
        "actions": len(actions),
        "errors": len(tally.errors),
        "p50_seconds": round(float(np.percentile(actions, 50)), 3),
        "p95_seconds": round(float(np.percentile(actions, 95)), 3),
        "slowest_seconds": round(max(actions), 3),
        "peak_mb": peak,
        "peak_mb_with_workers": everything,
        "server_cores_busy": round(busy, 2),
        "processor_seconds_an_action": round(used / len(actions), 3),
        "own_fits_finished": len(tally.fit_seconds),
        "own_fit_seconds": sorted(round(seconds) for seconds in tally.fit_seconds),
    }
