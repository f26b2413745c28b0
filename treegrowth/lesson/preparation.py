"""The fits that the lesson opens on, in lesson order, and the work of making them ahead of the learner."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.data.trees import Trees
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import Request, default_settings
from treegrowth.lesson.variants import TIMESCALE, remedies, with_prior_scaled, with_target, without_last_visits
from treegrowth.models import MODELS, REGRESSION
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.model import Model
from treegrowth.models.noise import LOG_NORMAL, STUDENT_T
from treegrowth.models.simulation import Recipe, from_recipe
from treegrowth.posterior.target import CurveTarget
from treegrowth.refusal import Refusal
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import RING_MODELS, StateSpace

STAND_IN = {REAL: PRACTICE, REAL_RINGS: PRACTICE_RINGS}


@dataclass(eq=False)
class PlannedFit:
    """One default fit. Its request may depend on another fit, which it gets from the function it is given."""

    title: str
    request: Callable[[Callable[[Request[Any]], Fit[Any]]], Request[Any]]
    job: Job | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    failure: Refusal | None = None


def lesson_steps(stand: Stand) -> list[PlannedFit]:
    trees = clean(stand, Rules()).trees
    defaults = {name: _default(model, trees) for name, model in MODELS.items()}
    gompertz, timescale = defaults["gompertz"], defaults[TIMESCALE.name]
    noisy = {f"{noise.title} noise": with_target(timescale, noise=noise) for noise in (STUDENT_T, LOG_NORMAL)}

    def fixed(title: str, request: Request[Any]) -> PlannedFit:
        return PlannedFit(title, lambda fit: request)

    def plain(*names: str) -> list[PlannedFit]:
        return [fixed(MODELS[name].title, defaults[name]) for name in names]

    def remedy(name: str, title: str) -> PlannedFit:
        return PlannedFit(
            title, lambda fit: remedies(gompertz, fit(gompertz).diagnosis.worst, timescale.settings)[name].request
        )

    first = ("homogeneous-linear", "heterogeneous-linear", "gompertz")
    return [
        fixed(REGRESSION.title, _default(REGRESSION, trees.only([0]))),
        *plain(*first),
        remedy("drop", "Gompertz without its worst tree"),
        *plain(TIMESCALE.name),
        remedy("acceptance", "Gompertz with smaller steps"),
        remedy("iterations", "Gompertz with more draws"),
        *(fixed(title, request) for title, request in noisy.items()),
        *plain(*(name for name in MODELS if name not in (*first, TIMESCALE.name))),
        *(fixed(f"Forecast: {name}", without_last_visits(request)) for name, request in (defaults | noisy).items()),
        *(
            fixed(f"Time scale of {value:g} years", request)
            for value, request in with_prior_scaled(timescale, TIME_SCALE.median).items()
            if request.key != timescale.key
        ),
        fixed("A simulated stand", _default(TIMESCALE, from_recipe(TIMESCALE, Recipe()).trees)),
        fixed("The whole stand", _default(MODELS["hierarchical"], clean(stand, Rules(first=None)).trees)),
    ]


def ring_steps(site: Site, plot: str | None) -> list[PlannedFit]:
    def step(model: StateSpace) -> PlannedFit:
        target = RingTarget(model, model.records(site, Scope(plot=plot)))
        return PlannedFit(f"{model.title}, {plot or 'all plots'}", lambda fit: Request(target, default_settings(model)))

    return [step(model) for model in RING_MODELS.values()]


def _default(model: Model, trees: Trees) -> Request[Any]:
    return Request(CurveTarget(model, trees), default_settings(model))


class Preparation:
    """Fetches the real data, then runs the lesson's fits on it, or on the simulated data if it is not to be had."""

    def __init__(
        self,
        fitter: Fitter,
        simulated: bool = False,
        all_plots: bool = False,
        when_ready: Callable[[Fit[Any]], None] = lambda fit: None,
    ) -> None:
        self._when_ready = when_ready
        self._fitter, self._simulated, self._all_plots = fitter, simulated, all_plots
        self.present = {name for name in STAND_IN if CATALOGUE[name].is_intact()}
        self.download_failures: dict[str, Refusal] = {}
        self.steps: list[PlannedFit] = []
        self.ended = threading.Event()

    def best(self, real: str) -> str:
        """The real data set if it is here, and otherwise its stand-in."""
        return real if real in self.present and not self._simulated else STAND_IN[real]

    @property
    def current(self) -> PlannedFit | None:
        return next((step for step in self.steps if not step.ended.is_set()), None)

    @property
    def share_done(self) -> float:
        done = sum(1 if step.ended.is_set() else step.job.share_done if step.job else 0 for step in self.steps)
        return done / max(len(self.steps), 1)

    def start(self, with_fits: bool = True) -> None:
        threading.Thread(target=self._run, args=(with_fits,), daemon=True).start()

    def fetch(self, real: str) -> None:
        try:
            CATALOGUE[real].fetch()
            self.present.add(real)
            self.download_failures.pop(real, None)
        except Refusal as refusal:
            self.download_failures[real] = refusal

    def plan(self) -> None:
        for real in () if self._simulated else STAND_IN:
            self.fetch(real)
        site = load_site(self.best(REAL_RINGS))
        steps = lesson_steps(load_stand(self.best(REAL))) + ring_steps(site, site.plots[0])
        self.steps = steps + (ring_steps(site, None) if self._all_plots and len(site.plots) > 1 else [])

    def _run(self, with_fits: bool) -> None:
        try:
            if not self.steps:
                self.plan()
            # Two at a time, so that one program compiles while another samples.
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(self._take, self.steps if with_fits else []))
        finally:
            self.ended.set()

    def _take(self, step: PlannedFit) -> None:
        cache = self._fitter.cache

        def job(request: Request[Any]) -> Job:
            # A fit that a learner has cancelled stays cancelled.
            return self._fitter.queue.job(request) or self._fitter.start(request, background=True)

        try:
            request = step.request(lambda earlier: cache.get(earlier) or job(earlier).result())
            if (fit := cache.get(request)) is None:
                step.job = job(request)
                fit = step.job.result()
            cache.keep_for_good(request)
            self._when_ready(fit)
        except Refusal as refusal:
            step.failure = refusal
        finally:
            step.job = None
            step.ended.set()
