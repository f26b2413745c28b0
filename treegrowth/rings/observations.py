"""How ring widths scatter, given a draw of the state-space model's parameters. Arrays are draws by rings."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.ring_records import RingRecords
from treegrowth.posterior.parameters import Values
from treegrowth.posterior.priors import distribution


def _expected(records: RingRecords, values: Values) -> tuple[Floats, Floats]:
    """The mean and the standard deviation of the log increment behind each ring."""
    tree, year = records.rings.tree.to_numpy(), records.rings.year.to_numpy() - records.years[0]
    species = records.species_index[tree]
    mean = values["tree_effect"][:, tree] + values["year_effect"][:, species * len(records.years) + year]
    return mean, values["sigma_process"][:, species]


def new_widths(records: RingRecords, values: Values, rng: np.random.Generator) -> Floats:
    """Simulated widths in mm. The cores of one tree share each year's increment."""
    mean, process = _expected(records, values)
    tree_year = records.rings.groupby(["tree", "year"]).ngroup().to_numpy()
    shared = rng.standard_normal((len(mean), tree_year.max() + 1))[:, tree_year]
    return np.exp(mean + process * shared + values["sigma_ring"] * rng.standard_normal(mean.shape))


def ring_log_likelihood(records: RingRecords, values: Values) -> Floats:
    """The log density of each width given the tree's other cores in that year, as LOO needs. NaN if it is left out."""
    mean, process = _expected(records, values)
    rings, scatter = records.rings, values["sigma_ring"]
    logs = records.log_widths
    by_tree_year = logs.groupby([rings.tree, rings.year])
    others = np.maximum(by_tree_year.transform("count").to_numpy() - 1, 0)
    their_sum = (by_tree_year.transform("sum") - logs).to_numpy()
    variance = 1 / (1 / process**2 + others / scatter**2)
    centre = mean + variance * (their_sum - others * mean) / scatter**2
    sd = np.sqrt(variance + scatter**2)
    return distribution("norm").logpdf((logs.to_numpy() - centre) / sd) - np.log(sd) - logs.to_numpy()
