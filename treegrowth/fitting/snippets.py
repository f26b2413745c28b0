"""The few lines of Python or R that run a fit outside the app."""

from typing import Any

from treegrowth.data.class_data import CLASS
from treegrowth.data.cleaning import Rules
from treegrowth.data.own import OWN
from treegrowth.data.ring_records import Scope
from treegrowth.drivers.of_years import Weather
from treegrowth.fitting.options import options_of
from treegrowth.fitting.spec import FitSpec

LONGEST_LINE = 72


def _own_files(spec: FitSpec) -> dict[str, Any]:
    """Placeholders for an upload, and the choices that `tg.fit` would otherwise make to suit it."""
    weather = {"climate": "my_weather.csv"} if any(map(Weather.named, spec.drivers)) else {}
    match spec.selection:
        case Scope(since=since):
            return {
                "data": "my_censuses.csv",
                "rings": ["my_rings.rwl"],
                "trees": "my_trees.csv",
                "since": since,
            } | weather
        case Rules(min_visits=min_visits):
            return {"data": "my_trees.csv", "min_visits": min_visits, "lesson_priors": True}
    return {}


def python_lines(spec: FitSpec) -> str:
    """A script that runs this very fit with `import treegrowth as tg`."""
    keywords: dict[str, Any] = {"data": spec.data}
    notes = []
    if spec.code:
        keywords["starter"] = spec.model
        notes.append("# Save your Stan program as model.stan first.")
    if spec.data.startswith((OWN, CLASS)):
        keywords |= _own_files(spec)
        notes.append("# Put in the names of your own files, and leave out any that you do not have.")
    keywords |= options_of(spec)
    if spec.code or isinstance(spec.selection, Scope):
        # These have their own noise, whatever the spec says.
        keywords.pop("noise", None)
    arguments = [repr("model.stan" if spec.code else spec.model)]
    arguments += [f"{name}={value!r}" for name, value in keywords.items()]
    call = f"fit = tg.fit({', '.join(arguments)})"
    if len(call) > LONGEST_LINE:
        call = "\n".join(["fit = tg.fit(", *(f"    {argument}," for argument in arguments), ")"])
    return "\n".join(["import treegrowth as tg", "", *notes, call, "print(fit.verdict)", "print(fit.summary())"])


def r_lines(spec: FitSpec) -> str:
    """A script that runs this fit from its zip, with cmdstanr."""
    return "\n".join(
        [
            "# Download the zip first, into R's working folder. You need the package cmdstanr.",
            f'unzip("{spec.file_name}.zip", exdir = "my_fit")',
            'source("my_fit/reproduce.R", chdir = TRUE)',
            "fit$summary()",
        ]
    )
