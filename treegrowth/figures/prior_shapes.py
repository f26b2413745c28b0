"""The shapes of the curves that a Gompertz model's priors allow."""

import numpy as np

from treegrowth.checks.jumps import is_jump, prior_draws
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.memo import memo
from treegrowth.models import curves
from treegrowth.models.curve_target import CurveTarget

CURVES = 30


@memo
def shapes(target: CurveTarget) -> Plot:
    """Gompertz curves from the prior, each scaled to run from its lower plateau to its upper one."""
    years, values = np.linspace(-50, 50, 200), prior_draws(target, CURVES)
    grown = 100 * curves.gompertz(years, 1, values["beta"] / values["delta_d"], values["delta_t_half"])
    calendar, jumps = years + target.trees.reference_year, is_jump(values, 0)
    traces = [style.lines(calendar, grown[~jumps], style.PRIOR, "Other curves" if jumps.any() else "Curves", 0.5)]
    if jumps.any():
        sudden = style.lines(calendar, grown[jumps], style.TROUBLE, "Sudden jumps", 1, "dash")
        traces.append(sudden | {"line": sudden["line"] | {"width": 2.5}})
    return style.figure(traces, style.YEAR, "Rise completed (%)", 280, showlegend=True)
