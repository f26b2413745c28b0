"""A fit of simulated trees, set against the truth."""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Flags
from treegrowth.checks.intervals import Intervals
from treegrowth.data.trees import Trees
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.model import Model
from treegrowth.models.simulation import Simulation
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import distribution


def covered(simulation: Simulation, estimates: Estimates) -> Flags:
    """Whether each column's central 90% interval holds its true value."""
    truth = simulation.true_columns()
    return np.asarray((estimates.q05 <= truth) & (truth <= estimates.q95))


@dataclass(frozen=True)
class Recovery(Intervals):
    """The 5%, 50% and 95% of one parameter of each tree, measured from its true value."""

    trees: Trees
    parameter: Parameter

    @property
    def reach(self) -> float:
        """How far from the truth any interval goes."""
        return float(max(-self.low.min(), self.high.max()))


def recover(simulation: Simulation, target: CurveTarget, estimates: Estimates, parameter: str) -> Recovery:
    """Set a fit's intervals for a parameter of each tree against the values that were simulated."""
    span = target.spans[parameter]
    low, median, high = (each - simulation.true_columns()[span] for each in estimates.interval(span))
    return Recovery(low, median, high, target.trees, target.model.parameter(parameter))


def usual_coverage(intervals: int) -> tuple[int, int]:
    """The fewest and the most of so many independent 90% intervals that hold their value, 19 times in 20."""
    low, high = distribution("binom", intervals, 0.9).interval(0.95)
    return int(low), int(high)


def free_parameters(model: Model) -> int:
    """How many numbers each tree's own readings must settle, with no help from other trees."""
    return len({prior.parameter for prior in model.priors if model.parameter(prior.parameter).per == "tree"})
