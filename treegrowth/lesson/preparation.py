"""The fits that the lesson opens on, in lesson order, and the work of making them ahead of the learner."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any, NoReturn

from treegrowth.data import class_data
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import clean
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.drivers.of_trees import SIZE
from treegrowth.engines import programs
from treegrowth.engines.processes import give_way
from treegrowth.fitting.fit import AnyFit, Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import AUTOMATIC, FitSpec
from treegrowth.lesson.step_fits import (
    CAREFUL_CREW,
    CARELESS_CREW,
    FEWER_VISITS,
    PLANTED_PERCENT,
    TIMESCALE,
    StepFits,
    as_published,
    first_scope,
    first_weather,
    forecasting,
    second_driver,
    with_factor,
    with_planted,
    with_prior_scaled,
    with_weather,
)
from treegrowth.models import MODELS
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.models.noise import NOISES
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS
from treegrowth.rings.state_space import RING_MODELS, RINGS
from treegrowth.rings.two_records import factor_elsewhere

STAND_IN = {REAL: PRACTICE, REAL_RINGS: PRACTICE_RINGS}
PROGRAMS = list(dict.fromkeys(model.program for model in ALL_MODELS.values()))


@dataclass(eq=False)
class PlannedFit:
    """One of the lesson's fits. Its spec may depend on another fit, which it gets from the given function."""

    title: str
    spec: Callable[[Callable[[FitSpec], Any]], FitSpec]
    job: Job | None = None
    ended: threading.Event = field(default_factory=threading.Event)
    failure: Refusal | None = None


def _planned(*specs: FitSpec) -> list[PlannedFit]:
    def planned(spec: FitSpec) -> PlannedFit:
        return PlannedFit(spec.label, lambda fit: spec)

    return list(map(planned, dict.fromkeys(specs)))


def curve_fits(stand: Stand) -> list[PlannedFit]:
    """What the pages on repeat diameters open on or offer at a button, in the order in which they are met."""
    fits = StepFits.as_taught(stand.source.name)
    gompertz, timescale = fits.spec("gompertz"), fits.spec(TIMESCALE)
    compared = [*(fits.spec(TIMESCALE, noise=noise) for noise in NOISES), *map(fits.spec, MODELS)]

    def remedy(name: str, title: str) -> PlannedFit:
        return PlannedFit(title, lambda fit: fits.remedies(fit(gompertz)).get(name, gompertz))

    first_tree = fits.one_tree(clean(stand, fits.rules).trees.ids[0])
    return [
        *_planned(first_tree, fits.spec("homogeneous-linear"), fits.spec("heterogeneous-linear"), gompertz),
        remedy("drop", "Gompertz without its worst tree"),
        *_planned(timescale),
        remedy("acceptance", "Gompertz with smaller steps"),
        remedy("iterations", "Gompertz with more draws"),
        *_planned(
            fits.review_stand(),
            *compared,
            *map(forecasting, compared),
            *with_prior_scaled(timescale, TIME_SCALE.median).values(),
            *(fits.simulated(recipe=recipe) for recipe in (CAREFUL_CREW, FEWER_VISITS, CARELESS_CREW)),
            fits.whole_stand(),
        ),
    ]


def ring_fits(site: Site, scope: Scope) -> list[PlannedFit]:
    """The fits that the pages on rings show: rings alone under three assumptions, and the fits with censuses."""
    specs = {name: FitSpec(model=name, data=site.source.name, selection=scope) for name in RING_MODELS}
    informed = [with_factor(specs[RINGS.name], *found[1:])] if (found := factor_elsewhere(site, scope)) else []
    return _planned(as_published(specs[RINGS.name]), specs[RINGS.name], *informed, *specs.values())


def driver_fits(stand: Stand, site: Site) -> list[PlannedFit]:
    """The fits of the pages on drivers. Those with weather are left out if it is not to be had."""
    fits = StepFits.as_taught(stand.source.name)
    light = second_driver(clean(stand, fits.rules.replace(first=None)).trees)
    forecasts = fits.for_forecasts(until=stand.census_years[-2]), fits.for_forecasts()
    planned = _planned(fits.pooled(SIZE), fits.pooled(SIZE, light), *forecasts)
    try:
        weather = first_weather(site.climate)
    except Refusal as refusal:
        logging.getLogger(__name__).warning("The page on rain has no weather for %s. %s", site.source.name, refusal)
        return planned
    plain = FitSpec(model=RINGS.name, data=site.source.name, selection=first_scope(site))
    real = with_weather(plain, weather)
    simulated = PlannedFit("Rings with a planted effect", lambda fit: with_planted(fit(real), PLANTED_PERCENT))
    return [*planned, *_planned(with_weather(plain, weather, trend=False), real), simulated]


class _Needs(Exception):
    def __init__(self, spec: FitSpec) -> None:
        self.spec = spec


def like(step: PlannedFit) -> FitSpec:
    """A step's spec; or, if that depends on another fit, the spec of that fit, which it varies."""

    def needs(spec: FitSpec) -> NoReturn:
        raise _Needs(spec)

    try:
        return step.spec(needs)
    except _Needs as other:
        return other.spec


def _is_possible(step: PlannedFit) -> bool:
    """A class's own data may lack what a fit needs, such as censuses or a third visit. Its page says so."""
    if not class_data.is_class_name((spec := like(step)).data):
        return True
    try:
        return bool(request_for(spec).key)
    except Refusal:
        return False


def _get_cmdstan_ready() -> None:
    """Install and compile behind all other work. Until each program is ready, or if that fails, stanli runs it."""
    try:
        for file in PROGRAMS:
            programs.build(stan_code.source(file), watch=lambda compiler: give_way(compiler, 19))
    except (Refusal, OSError) as error:
        logging.getLogger(__name__).warning("The lesson will go on running on stanli. %s", error)


class Preparation:
    """Fetches the real data, then runs the lesson's fits on it, or on the simulated data if it is not to be had."""

    def __init__(
        self,
        fitter: Fitter,
        simulated: bool = False,
        all_plots: bool = False,
        when_ready: Callable[[AnyFit], None] = lambda fit: None,
        engine: str = AUTOMATIC,
    ) -> None:
        self._when_ready, self._engine = when_ready, engine
        self._fitter, self._simulated, self._all_plots = fitter, simulated, all_plots
        self.present = {name for name in STAND_IN if CATALOGUE[name].is_intact()}
        self.download_failures: dict[str, Refusal] = {}
        self.steps: list[PlannedFit] = []
        self.ended = threading.Event()

    def best(self, real: str) -> str:
        """The class's own data; or else the real data set if it is here, and otherwise its stand-in."""
        if (own := class_data.in_place_of(real)) and not self._simulated:
            return own.name
        return real if real in self.present and not self._simulated else STAND_IN[real]

    @property
    def current(self) -> PlannedFit | None:
        """The first planned fit that has not ended."""
        return next((step for step in self.steps if not step.ended.is_set()), None)

    @property
    def share_done(self) -> float:
        """How much of the planned sampling is done, from 0 to 1."""
        done = sum(1 if step.ended.is_set() else step.job.share_done if step.job else 0 for step in self.steps)
        return done / max(len(self.steps), 1)

    def start(self, with_fits: bool = True, then_cmdstan: bool = True) -> None:
        """In the background: fetch the data; and if asked, run the fits, and then get CmdStan ready for later ones."""
        threading.Thread(target=self._run, args=(with_fits, then_cmdstan), daemon=True).start()

    def fetch(self, real: str) -> None:
        """Download a real data set, or note why that failed."""
        try:
            CATALOGUE[real].fetch()
            self.present.add(real)
            self.download_failures.pop(real, None)
        except Refusal as refusal:
            self.download_failures[real] = refusal

    def plan(self) -> None:
        """Fetch the data and list the lesson's fits, without running them."""
        for real in () if self._simulated else STAND_IN:
            if real not in class_data.of_course:
                self.fetch(real)
        site = load_site(self.best(REAL_RINGS))
        scopes = [first_scope(site)]
        if self._all_plots and len(site.plots) > 1:
            scopes.append(scopes[0].replace(plot=None))
        stand, of_rings = load_stand(self.best(REAL)), [each for scope in scopes for each in ring_fits(site, scope)]
        planned = (*curve_fits(stand), *of_rings, *driver_fits(stand, site))
        self.steps = [step for step in planned if _is_possible(step)]

    def _run(self, with_fits: bool, then_cmdstan: bool) -> None:
        try:
            if not self.steps:
                self.plan()
            # Two at a time, so that one program compiles while another samples.
            with ThreadPoolExecutor(2) as pool:
                list(pool.map(self._take, self.steps if with_fits else []))
        finally:
            self.ended.set()
        if with_fits and then_cmdstan:
            _get_cmdstan_ready()

    def _take(self, step: PlannedFit) -> None:
        def fitted(spec: FitSpec) -> Fit:
            fitter, request = self._fitter, request_for(spec.replace(engine=self._engine))
            if fit := fitter.cache.get(request):
                return fit
            # A fit that a learner has cancelled stays cancelled.
            step.job = fitter.queue.job(request) or fitter.start(request, background=True)
            return step.job.result()

        try:
            fit = fitted(step.spec(fitted))
            self._fitter.cache.keep_for_good(fit.request)
            self._when_ready(fit)
        except Refusal as refusal:
            step.failure = refusal
        finally:
            step.job = None
            step.ended.set()
