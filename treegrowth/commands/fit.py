"""`treegrowth fit`"""

import argparse
import json
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from treegrowth.commands import fit_report
from treegrowth.commands.files import Files
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import LESSON_RULES
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, REAL_RINGS, Site, load_site
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.fit import AnyFit
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Job
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec, one_of
from treegrowth.lesson import baseline
from treegrowth.models.model import Model
from treegrowth.models.noise import NORMAL
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS, prior_values_in_words
from treegrowth.rings.state_space import StateSpace


def run(arguments: argparse.Namespace) -> None:
    model = one_of("model", arguments.model, ALL_MODELS)
    asked = {name: getattr(arguments, name) for name in ("seed", "chains", "warmup", "draws")}
    settings = SamplerSettings(**model.sampler).replace(**{name: n for name, n in asked.items() if n is not None})
    out = Path(arguments.out) if arguments.out else None
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise Refusal(f"Cannot write {out}: it must name a file in a folder that exists.")
    data, choices = _site(model, arguments) if isinstance(model, StateSpace) else _stand(model, arguments)
    spec = FitSpec(model=model.name, data=data.source.name, sampler=settings, **choices)
    request, source = request_for(spec, lambda name: data), replace(data.source, name=arguments.data or spec.data)
    with Fitter() as fitter:
        cached = None if arguments.no_cache else fitter.cache.get(request)
        fit = cached or _follow(fitter.start(request, resample=arguments.no_cache))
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


def _stand(model: Model, arguments: argparse.Namespace) -> tuple[Stand | Site, dict[str, Any]]:
    if arguments.plot or arguments.since is not None or arguments.cored_only or arguments.rings:
        raise Refusal(
            f"--rings, --plot, --since and --cored-only are for the ring and census models, not {model.name}."
        )
    name, rules, prior_values = arguments.data or _default_data(REAL, PRACTICE), LESSON_RULES, {}
    if name not in CATALOGUE and Path(name).is_file():
        files = Files(arguments)
        stand = files.table(files.open(name)).stand(files.contents)
        rules, prior_values = baseline.propose_rules(stand), baseline.propose_prior_values(stand)
        notes = (
            [f"Trees need {rules.min_visits} visits, since few have more."]
            if rules.min_visits < LESSON_RULES.min_visits
            else []
        )
        notes += [f"To suit these trees, the priors put the {words}." for words in prior_values_in_words(prior_values)]
        _tell(*files.notes, *stand.findings, *notes)
    else:
        stand = load_stand(name)
    rules = rules.replace(first=arguments.first, dropped=tuple(arguments.drop))
    return stand, {"selection": rules, "noise": arguments.noise or NORMAL.name, "prior_values": prior_values}


def _site(model: StateSpace, arguments: argparse.Namespace) -> tuple[Stand | Site, dict[str, Any]]:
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
    return site, {"selection": scope}


def _tell(*notes: object) -> None:
    print(*notes, sep="\n", file=sys.stderr)


def _default_data(real: str, simulated: str) -> str:
    try:
        CATALOGUE[real].fetch()
    except Refusal as refusal:
        print(f"{refusal} Using the simulated data {simulated}.", file=sys.stderr)
        return simulated
    return real


def _follow(job: Job) -> AnyFit:
    while not job.ended.wait(0.2):
        if sys.stderr.isatty():
            print(f"\r{f'{job.stage}: {job.share_done:.0%}':<50}\r", end="", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        print(" " * 50, end="\r", file=sys.stderr)
    return job.result()
