"""The fits that the lesson opens on, in lesson order, and the work of making them ahead of the learner."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from treegrowth.analysis.posterior import Problem
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.data.trees import Trees
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.jobs import Fitter, Job
from treegrowth.fitting.request import Request, default_settings
from treegrowth.fitting.variants import TIMESCALE, remedies, with_knob_scaled, with_problem, without_last_visits
from treegrowth.models import MODELS, REGRESSION
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.model import Model
from treegrowth.models.noise import LOG_NORMAL, STUDENT_T
from treegrowth.models.simulation import Recipe, from_recipe
from treegrowth.refusal import Refusal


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
    defaults = {name: _default(model, trees) for name, model in MODELS.items()}
    gompertz, timescale = defaults["gompertz"], defaults[TIMESCALE.name]
    noisy = {f"{noise.title} noise": with_problem(timescale, noise=noise) for noise in (STUDENT_T, LOG_NORMAL)}

    def fixed(title: str, request: Request) -> Step:
        return Step(title, lambda fit: request)

    def plain(*names: str) -> list[Step]:
        return [fixed(MODELS[name].title, defaults[name]) for name in names]

    def remedy(name: str, title: str) -> Step:
        return Step(
            title, lambda fit: remedies(gompertz, fit(gompertz).diagnosis.worst, timescale.settings)[name].request
        )

    return [
        fixed(REGRESSION.title, _default(REGRESSION, trees.only([0]))),
        *plain("homogeneous-linear", "heterogeneous-linear", "gompertz"),
        remedy("drop", "Gompertz without its worst tree"),
        *plain(TIMESCALE.name),
        remedy("acceptance", "Gompertz with smaller steps"),
        remedy("iterations", "Gompertz with more draws"),
        *(fixed(title, request) for title, request in noisy.items()),
        *plain("square-root", "hierarchical"),
        *(fixed(f"Forecast: {name}", without_last_visits(request)) for name, request in (defaults | noisy).items()),
        *(
            fixed(f"Time scale of {value:g} years", request)
            for value, request in with_knob_scaled(timescale, TIME_SCALE.median).items()
            if request.key != timescale.key
        ),
        fixed("A simulated stand", _default(TIMESCALE, from_recipe(TIMESCALE, Recipe()).trees)),
        fixed("The whole stand", _default(MODELS["hierarchical"], clean(stand, Rules(first=None)).trees)),
    ]


def _default(model: Model, trees: Trees) -> Request:
    return Request(Problem(model, trees), default_settings(model))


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
