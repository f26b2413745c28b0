"""What a fit's zip needs so that R can draw the main plot, with no model written a second time in R."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.lab.lab_target import LabCurveTarget
from treegrowth.lab.program import CURVES, grid_years
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior import stan_code
from treegrowth.posterior.target import Target
from treegrowth.rings.ring_target import RingTarget

_DIAMETER = "Diameter (cm)"
_LIKELIHOOD = re.compile(r"\bdiameter ~ (?:readings|normal)\(([^;]*),\s+sigma(?:,\s+noise)?\);")
_NEW_READINGS = {
    "normal": "normal_rng(expected, sigma)",
    "student-t": "student_t_rng(4, expected, sigma)",
    "log-normal": "lognormal_rng(log(expected), sigma)",
}


@dataclass(frozen=True)
class BundlePlot:
    """Panels of a 90% band over the years."""

    rows: pd.DataFrame
    """Each Stan variable's panel and year, and any reading of that year."""
    title: str
    axis: str
    program: str = ""
    """Generates the variables from the draws, if the fit lacks them."""


def _prediction_program(target: CurveTarget) -> str:
    """The program with its model block turned into one that simulates the readings; empty if that cannot be done."""
    blocks = stan_code.blocks(target.code)
    model = stan_code.without_comments(blocks.pop("model")).removeprefix("model ")
    blocks.pop("generated quantities", None)
    if not _LIKELIHOOD.search(model) or target.noise.name not in _NEW_READINGS:
        return ""
    simulate = rf"vector[N] expected = \1;\n  predicted = {_NEW_READINGS[target.noise.name]};"
    body = re.sub(r"[^;{}]*(~|\btarget \+=)[^;]*;", "", _LIKELIHOOD.sub(simulate, model)).replace("\n", "\n  ")
    return "\n".join([*blocks.values(), "generated quantities {", "  array[N] real predicted;", f"  {body}", "}\n"])


def _numbered(variable: str, **columns: object) -> pd.DataFrame:
    rows = pd.DataFrame(columns)
    return rows.assign(variable=[f"{variable}[{n + 1}]" for n in rows.index])


def _by_tree(variable: str, trees: Trees, tree: Ints, year: Floats) -> pd.DataFrame:
    panels = np.array([f"Tree {number}: {tree_id}" for number, tree_id in zip(trees.numbers, trees.ids, strict=True)])
    readings = pd.DataFrame({"panel": panels[trees.tree], "year": trees.year, "reading": trees.diameter})
    rows = _numbered(variable, panel=panels[tree], year=year)
    return rows.merge(readings.drop_duplicates(["panel", "year"]), how="left")


def bundle_plot(target: Target) -> BundlePlot | None:
    """None for a program of which nothing is known but its parameters."""
    if isinstance(target, LabCurveTarget):
        trees, years = target.trees, grid_years(target.trees)
        rows = _by_tree(CURVES, trees, np.repeat(np.arange(len(trees)), len(years)), np.tile(years, len(trees)))
        rows = rows[rows.year.between(trees.year.min(), trees.year.max())]
        return BundlePlot(rows, "Readings, and the median and 90% interval of the fitted curve", _DIAMETER)
    if isinstance(target, CurveTarget) and (program := _prediction_program(target)):
        rows = _by_tree("predicted", target.trees, target.trees.tree, target.trees.year)
        return BundlePlot(rows, "Readings, and the median and 90% interval of predicted readings", _DIAMETER, program)
    if isinstance(target, RingTarget):
        records = target.trees
        panels = np.repeat([f"Species {code}" for code in records.species_codes], len(records.years))
        rows = _numbered("year_effect", panel=panels, year=np.resize(records.years, len(panels)), reading=np.nan)
        rows = rows[rows.year.isin(records.reported_years)]
        return BundlePlot(rows, "Good and bad years: the median and 90% interval", "Year effect (log of growth)")
    return None
