"""What `treegrowth fit` prints."""

import math
from typing import Any, cast

import pandas as pd

from treegrowth.data.catalogue import DataSet
from treegrowth.engines.engine import with_version
from treegrowth.fitting.export import biomass_table
from treegrowth.fitting.fit import AnyFit, RingFit
from treegrowth.rings.ring_target import RingTarget
from treegrowth.words import count, listed


def _observations(fit: AnyFit) -> dict[str, int]:
    return {kind: len(table["year"]) for kind, table in fit.target.observed().items()}


def rows_of(table: pd.DataFrame) -> dict[str, dict[str, float | None]]:
    """A table of numbers as JSON can hold it."""
    return {
        str(name): {figure: value if math.isfinite(value) else None for figure, value in row.items()}
        for name, row in table.to_dict("index").items()
    }


def as_json(fit: AnyFit, source: DataSet, cached: bool) -> dict[str, Any]:
    """The object of `--json`, whose keys docs/commands.md lists."""
    trees, diagnosis = fit.target.trees, fit.diagnosis
    report = {
        "model": fit.spec.model_name,
        "data": source.name,
        "trees": len(trees),
        "observations": sum(_observations(fit).values()),
        "verdict": diagnosis.verdict,
        "divergences": diagnosis.divergences,
        "problem_trees": [trees.ids[suspect.tree] for suspect in diagnosis.suspects],
        "cached": cached,
        "engine": str(fit.request.engine),
        "parameters": rows_of(fit.summary[["mean", "sd", "ess_bulk", "r_hat"]]),
    }
    if isinstance(fit.target, RingTarget):
        report |= {
            "other_problems": list(diagnosis.other_suspects),
            "zero_rings": fit.target.trees.zero_rings,
            "biomass": rows_of(biomass_table(cast(RingFit, fit))),
        }
    return report


def _biomass_lines(table: pd.DataFrame) -> list[str]:
    shown = table[["mean", "q05", "q95", "sd_fit", "sd_equations", "sd_plots"]].dropna(axis="columns")
    return [
        "",
        "Above-ground biomass, Mg/ha:",
        shown.to_string(float_format="{:.1f}".format),
        "The interval covers the uncertainty of the fit (sd_fit) and of the biomass equations (sd_equations).",
        "It describes these plots. For the forest around them, the standard error between plots (sd_plots) counts too."
        if "sd_plots" in shown
        else "It describes this plot. One plot cannot show how much the forest around it varies.",
    ]


def as_text(fit: AnyFit, source: DataSet, findings: list[str]) -> str:
    """The main parameters, any further findings, the verdict, and the evidence against any problem tree."""
    target, diagnosis = fit.target, fit.diagnosis
    trees = target.trees
    shared = target.shared_columns
    slowest = fit.summary.drop(shared).nsmallest(4, "ess_bulk").index
    table = fit.summary.loc[[*shared, *slowest], ["mean", "sd", "q05", "q95", "ess_bulk", "r_hat"]]
    nouns = {"reading": "diameter measurement", "ring": "ring width"}
    if isinstance(target, RingTarget) and not target.trees.site.was_taped:
        nouns["reading"] = "ring-based diameter"
    counts = listed([count(number, nouns[kind]) for kind, number in _observations(fit).items()])
    lines = [
        f"The model {fit.spec.model_name} was fitted to {counts} of {count(len(trees), 'tree')} ({source.title}).",
        f"The fit was run by {with_version(fit.request.engine)}.",
        "",
        "The table shows the shared parameters, then up to four others with the lowest effective sample size (ESS).",
        "Each 90% interval runs from q05 to q95.",
        table.to_string(float_format="{:z.3f}".format, formatters={"ess_bulk": "{:.0f}".format}),
    ]
    if isinstance(target, RingTarget):
        decades = biomass_table(cast(RingFit, fit)).loc[lambda biomass: biomass.index % 10 == 0]
        if target.trees.zero_rings:
            lines += [target.trees.zero_rings_in_words]
        if len(decades):
            lines += _biomass_lines(decades)
    lines += [*findings, "", diagnosis.verdict.headline, diagnosis.explanation]
    suspects = {trees.label(suspect.tree): suspect for suspect in diagnosis.suspects[:10]} | diagnosis.other_suspects
    for name, suspect in suspects.items():
        lines += [f"The checks point to {name}.", *(f"  {point}" for point in suspect.evidence)]
    if diagnosis.reasons:
        lines += [diagnosis.reasons[0].remedy]
    return "\n".join(lines)
