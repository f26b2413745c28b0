"""`treegrowth fit`"""

import argparse
import json
from dataclasses import replace

from treegrowth.api.fitting import fit
from treegrowth.api.saving import check_destination
from treegrowth.commands import fit_report, growth_report
from treegrowth.refusal import Refusal


def run(arguments: argparse.Namespace) -> None:
    """Fit, save if asked to, and print the report."""
    options = {name: value for name, value in vars(arguments).items() if name not in ("command", "json", "out")}
    if out := getattr(arguments, "out", None):
        check_destination(out)
    options["prior"] = dict(map(_name_and_value, options.get("prior", [])))
    result = fit(**options)
    if out:
        result.save(out)
    source = replace(result.source, name=options.get("data", result.source.name))
    if "json" in arguments:
        print(json.dumps(fit_report.as_json(result.fit, source, result.cached) | growth_report.as_json(result)))
    else:
        print(fit_report.as_text(result.fit, source, growth_report.as_lines(result)))


def _name_and_value(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise Refusal(f"--prior takes NAME=VALUE, such as growth_rate=3; not {text!r}.")
    return name.strip(), value
