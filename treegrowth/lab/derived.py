"""Summaries of what a lab program derives from its parameters."""

import numpy as np
import pandas as pd

from treegrowth.lab.lab_target import LabTarget
from treegrowth.lab.program import CURVES
from treegrowth.memo import memo
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.estimators import quantiles
from treegrowth.posterior.target import Posterior

MOST_ROWS_EACH = 500


@memo
def derived_summary(posterior: Posterior[LabTarget]) -> pd.DataFrame:
    """A row for each transformed parameter and generated quantity, but for the curves that are plotted."""
    tables = []
    for name, draws in posterior.derived.items():
        if name != CURVES or not isinstance(posterior.target, CurveTarget):
            some = draws.reshape(posterior.size, -1)[:, :MOST_ROWS_EACH]
            with np.errstate(all="ignore"):
                figures = np.vstack([some.mean(axis=0), some.std(axis=0), quantiles(some, (0.05, 0.5, 0.95))]).T
            index = posterior.target.elements[name][:MOST_ROWS_EACH]
            tables.append(pd.DataFrame(figures, index, ["mean", "sd", "q05", "q50", "q95"], float))
    return pd.concat(tables) if tables else pd.DataFrame()
