"""`treegrowth fit`"""

import argparse
import json
import math
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

from treegrowth.analysis.posterior import Problem
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.stand import PRACTICE, REAL, Stand, load_stand
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.jobs import Fitter, Job
from treegrowth.fitting.request import Request, default_settings
from treegrowth.models import MODELS
from treegrowth.models.noise import NOISES
from treegrowth.refusal import Refusal

T = TypeVar("T")


def run(arguments: argparse.Namespace) -> None:
    model, noise = _pick("model", arguments.model, MODELS), _pick("noise", arguments.noise, NOISES)
    asked = {name: getattr(arguments, name) for name in ("seed", "chains", "warmup", "draws")}
    settings = default_settings(model).but(**{name: value for name, value in asked.items() if value is not None})
    rules = Rules().but(first=arguments.first, dropped=tuple(arguments.drop))
    out = Path(arguments.out) if arguments.out else None
    if out and (out.is_dir() or not out.parent.is_dir()):
        raise Refusal(f"Cannot write {out}: it must name a file in a folder that exists.")
    stand = _stand(arguments.data)
    request = Request(Problem(model, clean(stand, rules).trees, noise), settings)
    with Fitter() as fitter:
        cached = None if arguments.no_cache else fitter.cache.get(request)
        fit = cached or _follow(fitter.start(request))
    if out:
        try:
            out.write_bytes(fit.to_netcdf())
        except OSError as error:
            raise Refusal(f"Cannot write {out}: {error.strerror}.") from error
    print(json.dumps(_as_json(fit, stand, cached is not None)) if arguments.json else _as_text(fit, stand))


def _pick(kind: str, name: str, known: Mapping[str, T]) -> T:
    if name not in known:
        raise Refusal(f"There is no {kind} {name!r}; choose from {', '.join(known)}.")
    return known[name]


def _stand(name: str | None) -> Stand:
    if name is None:
        try:
            CATALOGUE[REAL].fetch()
        except Refusal as refusal:
            print(f"{refusal} Using the simulated practice stand.", file=sys.stderr)
            return load_stand(PRACTICE)
    return load_stand(name or REAL)


def _follow(job: Job) -> Fit:
    while not job.ended.wait(0.2):
        if sys.stderr.isatty():
            print(f"\r{f'{job.stage}: {job.share_done:.0%}':<50}\r", end="", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        print(" " * 50, end="\r", file=sys.stderr)
    return job.result()


def _as_json(fit: Fit, stand: Stand, cached: bool) -> dict[str, Any]:
    trees, diagnosis = fit.problem.trees, fit.diagnosis
    rows = fit.summary[["mean", "sd", "ess_bulk", "r_hat"]].to_dict("index")
    return {
        "model": fit.problem.model.name,
        "data": stand.source.name,
        "trees": len(trees),
        "observations": len(trees.year),
        "verdict": diagnosis.verdict,
        "divergences": diagnosis.divergences,
        "problem_trees": [trees.ids[suspect.tree] for suspect in diagnosis.suspects],
        "cached": cached,
        "parameters": {
            name: {figure: value if math.isfinite(value) else None for figure, value in row.items()}
            for name, row in rows.items()
        },
    }


def _as_text(fit: Fit, stand: Stand) -> str:
    problem, diagnosis = fit.problem, fit.diagnosis
    trees = problem.trees
    shared = [column.name for column in problem.columns if column.parameter.per != "tree"]
    slowest = fit.summary.drop(shared).nsmallest(4, "ess_bulk").index
    table = fit.summary.loc[[*shared, *slowest], ["mean", "sd", "q05", "q95", "ess_bulk", "r_hat"]]
    lines = [
        f"{problem.model.name} on {stand.source.title}: {len(trees)} trees, {len(trees.year):,} diameters",
        "",
        "Shared parameters, then the four slowest of the rest:",
        table.to_string(float_format="{:.3f}".format, formatters={"ess_bulk": "{:.0f}".format}),
        "",
        f"The fit is {diagnosis.verdict}. {diagnosis.explanation}",
    ]
    for suspect in diagnosis.suspects[:10]:
        lines += [f"Problem: {trees.label(suspect.tree)}", *(f"  {point}" for point in suspect.evidence)]
    return "\n".join(lines)
