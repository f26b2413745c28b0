"""Summaries of what a lab program derives from its parameters."""

import numpy as np
import pandas as pd

from treegrowth.analysis.lab_problem import LabProblem
from treegrowth.analysis.posterior import Posterior
from treegrowth.analysis.predictive import quantiles
from treegrowth.memo import memo
from treegrowth.models.lab import CURVES

MOST_ROWS_EACH = 500


@memo
def derived_summary(posterior: Posterior[LabProblem]) -> pd.DataFrame:
    tables = []
    for name, draws in posterior.derived.items():
        if name != CURVES or not posterior.problem.has_curves:
            some = draws.reshape(posterior.size, -1)[:, :MOST_ROWS_EACH]
            with np.errstate(all="ignore"):
                figures = np.vstack([some.mean(axis=0), some.std(axis=0), quantiles(some, (0.05, 0.5, 0.95))]).T
            index = posterior.problem.elements[name][:MOST_ROWS_EACH]
            tables.append(pd.DataFrame(figures, index, ["mean", "sd", "q05", "q50", "q95"], float))
    return pd.concat(tables) if tables else pd.DataFrame()
