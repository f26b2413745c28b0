"""`treegrowth fit`"""

import argparse
import json
from dataclasses import replace

from treegrowth.api.fitting import fit
from treegrowth.api.saving import check_destination
from treegrowth.commands import fit_report, growth_report
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS


def run(arguments: argparse.Namespace) -> None:
    """Fit, save if asked to, and print the report."""
    options = {name: value for name, value in vars(arguments).items() if name not in ("command", "json", "out")}
    if out := getattr(arguments, "out", None):
        check_destination(out)
    for files in (options.get(name, []) for name in ("data", "rings")):
        # These options take every word after them, and the model may be the last of those.
        if "model" not in options and len(files) > 1 and (files[-1] in ALL_MODELS or files[-1].endswith(".stan")):
            options["model"] = files.pop()
    names = options.get("data", [])
    # Files add up, but a named data set replaces an earlier one.
    names = names[-1:] if set(names) <= set(CATALOGUE) else names
    options["data"] = names[0] if len(names) == 1 else names or None
    options["prior"] = dict(map(_name_and_value, options.get("prior", [])))
    result = fit(**options)
    if out:
        result.save(out)
    source = replace(result.source, name=" ".join(names) or result.source.name)
    if "json" in arguments:
        print(json.dumps(fit_report.as_json(result.fit, source, result.cached) | growth_report.as_json(result)))
    else:
        print(fit_report.as_text(result.fit, source, growth_report.as_lines(result)))


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"--prior takes NAME=VALUE, such as growth_rate=3; not {text!r}.")
    return name.strip(), value
