"""The fits that the lesson opens on, in lesson order, and the work of making them ahead of the learner."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace

from treegrowth.analysis.posterior import Problem
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.jobs import Fitter, Job
from treegrowth.fitting.request import Request, default_settings
from treegrowth.models import MODELS, REGRESSION
from treegrowth.refusal import Refusal


def without_tree(request: Request, tree: int) -> Request:
    trees = request.problem.trees
    return replace(request, problem=replace(request.problem, trees=trees.without([trees.ids[tree]])))


@dataclass(eq=False)
class Step:
    """One default fit. Its request may depend on another fit, which it gets from the function it is given."""

    title: str
    request: Callable[[Callable[[Request], Fit]], Request]
    job: Job | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    failure: Refusal | None = None


def lesson_steps(stand: Stand) -> list[Step]:
    trees = clean(stand, Rules()).trees
    defaults = {name: Request(Problem(model, trees), default_settings(model)) for name, model in MODELS.items()}
    gompertz = defaults["gompertz"]

    def fixed(title: str, request: Request) -> Step:
        return Step(title, lambda fit: request)

    return [
        fixed(REGRESSION.title, Request(Problem(REGRESSION, trees.only([0])), default_settings(REGRESSION))),
        *(fixed(MODELS[name].title, request) for name, request in defaults.items()),
        Step(
            "Gompertz without its worst tree",
            lambda fit: without_tree(gompertz, fit(gompertz).diagnosis.worst),
        ),
    ]


class Preparation:
    """Fetches the real stand, then runs the lesson's fits on it, or on the practice stand if it is not to be had."""

    def __init__(self, fitter: Fitter, stand_name: str | None = None) -> None:
        self._fitter, self._stand_name = fitter, stand_name
        self.has_real_stand = CATALOGUE[REAL].is_intact()
        self.download_failure: Refusal | None = None
        self.steps: list[Step] = []
        self.ended = threading.Event()

    @property
    def default_stand(self) -> str:
        return REAL if self.has_real_stand else PRACTICE

    @property
    def current(self) -> Step | None:
        return next((step for step in self.steps if not step.ended.is_set()), None)

    @property
    def share_done(self) -> float:
        done = sum(1 if step.ended.is_set() else step.job.share_done if step.job else 0 for step in self.steps)
        return done / max(len(self.steps), 1)

    def start(self) -> None:
        threading.Thread(target=self._run, daemon=True).start()

    def fetch_real_stand(self) -> None:
        try:
            CATALOGUE[REAL].fetch()
            self.has_real_stand, self.download_failure = True, None
        except Refusal as refusal:
            self.download_failure = refusal

    def plan(self) -> None:
        if self._stand_name != PRACTICE:
            self.fetch_real_stand()
        self.steps = lesson_steps(load_stand(self._stand_name or self.default_stand))

    def _run(self) -> None:
        try:
            if not self.steps:
                self.plan()
            # Two at a time, so that one program compiles while another samples.
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(self._take, self.steps))
        finally:
            self.ended.set()

    def _take(self, step: Step) -> None:
        cache = self._fitter.cache

        def job(request: Request) -> Job:
            # A fit that a learner has cancelled stays cancelled.
            return self._fitter.job(request) or self._fitter.start(request, background=True)

        try:
            request = step.request(lambda earlier: cache.get(earlier) or job(earlier).result())
            if cache.get(request) is None:
                step.job = job(request)
                step.job.result()
            cache.keep_for_good(request)
        except Refusal as refusal:
            step.failure = refusal
        finally:
            step.job = None
            step.ended.set()
