"""`treegrowth fit`"""

import argparse
import json
import sys
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from treegrowth.commands import fit_report
from treegrowth.commands.files import Files
from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, load_site
from treegrowth.data.stand import PRACTICE, REAL, load_stand
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import Request, default_settings
from treegrowth.models import ALL_MODELS, baseline
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL
from treegrowth.posterior.target import CurveTarget, Target
from treegrowth.refusal import Refusal
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import StateSpace

T = TypeVar("T")


def run(arguments: argparse.Namespace) -> None:
    model = _pick("model", arguments.model, ALL_MODELS)
    asked = {name: getattr(arguments, name) for name in ("seed", "chains", "warmup", "draws")}
    settings = default_settings(model).replace(**{name: value for name, value in asked.items() if value is not None})
    out = Path(arguments.out) if arguments.out else None
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise Refusal(f"Cannot write {out}: it must name a file in a folder that exists.")
    source, target = _ring_problem(model, arguments) if isinstance(model, StateSpace) else _problem(model, arguments)
    request = Request(target, settings)
    with Fitter() as fitter:
        cached = None if arguments.no_cache else fitter.cache.get(request)
        fit = cached or _follow(fitter.start(request))
    if out:
        try:
            out.write_bytes(fit.to_netcdf())
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}.") from error
    print(
        json.dumps(fit_report.as_json(fit, source, cached is not None))
        if arguments.json
        else fit_report.as_text(fit, source)
    )


def _problem(model: Model, arguments: argparse.Namespace) -> tuple[DataSet, Target]:
    if arguments.plot or arguments.since is not None or arguments.cored_only or arguments.rings:
        raise Refusal(
            f"--rings, --plot, --since and --cored-only are for the ring and census models, not {model.name}."
        )
    noise = _pick("noise", arguments.noise or NORMAL.name, NOISES)
    name, rules, prior_values = arguments.data or _default_data(REAL, PRACTICE), Rules(), {}
    if name not in CATALOGUE and Path(name).is_file():
        files = Files(arguments)
        stand = files.table(files.open(name)).stand(files.contents)
        rules, prior_values = baseline.propose_rules(stand), baseline.propose_prior_values(stand)
        notes = (
            [f"Trees need {rules.min_visits} visits, since few have more."]
            if rules.min_visits < Rules().min_visits
            else []
        )
        notes += [f"To suit these trees, the priors put the {words}." for words in baseline.in_words(prior_values)]
        _tell(*files.notes, *stand.findings, *notes)
    else:
        stand = load_stand(name)
    trees = clean(stand, rules.replace(first=arguments.first, dropped=tuple(arguments.drop))).trees
    return replace(stand.source, name=name), CurveTarget(model, trees, noise, prior_values)


def _ring_problem(model: StateSpace, arguments: argparse.Namespace) -> tuple[DataSet, Target]:
    if arguments.noise:
        raise Refusal(f"--noise is for the growth curves; {model.name} has its own observation errors.")
    if arguments.rings:
        files = Files(arguments)
        site = files.site().site(files.contents)
        lacks = (["--area"] if not site.plot_hectares else []) + [
            f"--equation for {code}" for code in site.without_equation
        ]
        _tell(*files.notes, *site.findings, *([f"Biomass is left out: it needs {', '.join(lacks)}."] if lacks else []))
    else:
        site = load_site(arguments.data or _default_data(REAL_RINGS, PRACTICE_RINGS))
    scope = Scope().replace(
        plot=arguments.plot,
        since=site.first_years[-1] if arguments.since is None else arguments.since,
        cored_only=arguments.cored_only,
        first=arguments.first,
        dropped=tuple(arguments.drop),
    )
    return site.source, RingTarget(model, model.records(site, scope))


def _tell(*notes: object) -> None:
    print(*notes, sep="\n", file=sys.stderr)


def _pick(kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise Refusal(f"There is no {kind} {name!r}; choose from {', '.join(known)}.")
    return known[name]


def _default_data(real: str, simulated: str) -> str:
    try:
        CATALOGUE[real].fetch()
    except Refusal as refusal:
        print(f"{refusal} Using the simulated data {simulated}.", file=sys.stderr)
        return simulated
    return real


def _follow(job: Job) -> Fit[Any]:
    while not job.ended.wait(0.2):
        if sys.stderr.isatty():
            print(f"\r{f'{job.stage}: {job.share_done:.0%}':<50}\r", end="", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        print(" " * 50, end="\r", file=sys.stderr)
    return job.result()
