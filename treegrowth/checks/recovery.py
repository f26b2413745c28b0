"""A fit of simulated trees, set against the truth."""

import numpy as np

from treegrowth.arrays import Flags
from treegrowth.models.simulation import Simulation
from treegrowth.posterior.estimators import Estimates


def covered(simulation: Simulation, estimates: Estimates) -> Flags:
    """Whether each column's central 90% interval holds its true value."""
    truth = simulation.true_columns()
    return np.asarray((estimates.q05 <= truth) & (truth <= estimates.q95))
