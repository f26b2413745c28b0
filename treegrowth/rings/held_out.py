"""A check of a fit to rings alone: does it predict the census measurements that it never saw?"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data.ring_records import RingRecords
from treegrowth.memo import memo
from treegrowth.posterior.target import Posterior
from treegrowth.rings import biomass
from treegrowth.rings.latents import draw_tree
from treegrowth.rings.ring_simulation import tape_errors
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import FIXED_SIGMA_DIAMETER

DRAWS = 800


@dataclass(frozen=True)
class HeldOut:
    """Measurements beside their 90% predictive intervals, which include the tape's error.

    Both tables have the columns `measured`, `q05`, `median`, `q95` and `held`.
    """

    measurements: pd.DataFrame
    """Diameters in cm, with a row for each, and its `tree_id` and `year`."""
    stand: pd.DataFrame
    """The biomass in Mg/ha of just the trees measured, with a row for each `year`, and their number in `trees`.

    Both sides use the same equations, so their error is left out. It is empty if the site cannot be weighed.
    """

    @property
    def share_held(self) -> float:
        """The share of the measurements that lie within their intervals. It should be near 0.9."""
        return float(self.measurements.held.mean())

    def of_tree(self, tree_id: str) -> pd.DataFrame:
        """The rows of `measurements` that belong to one tree."""
        return self.measurements[self.measurements.tree_id == tree_id]


def unseen(records: RingRecords) -> pd.DataFrame:
    """The census measurements of these trees, within the fit's years, that the fit is not given."""
    taken = records.site.readings
    taken = taken[taken.tree_id.isin(records.ids) & taken.year.isin(records.years)]
    return taken.drop(records.readings.index, errors="ignore")[["tree_id", "year", "diameter"]].reset_index(drop=True)


def _compared(measured: Floats, predicted: Floats) -> dict[str, Floats]:
    low, median, high = np.quantile(predicted, [0.05, 0.5, 0.95], axis=0)
    held = (low <= measured) & (measured <= high)
    return {"measured": measured, "q05": low, "median": median, "q95": high, "held": held}


@memo
def held_out(posterior: Posterior[RingTarget]) -> HeldOut:
    """The check, for the default model or the published one. A fit that saw the censuses gives empty tables."""
    records, rng = posterior.target.trees, np.random.default_rng(0)
    taken, values = unseen(records), posterior.values(posterior.spaced(DRAWS))
    # The first row is what was measured, and the others are what the fit would expect a tape to read.
    diameters = np.tile(taken.diameter.to_numpy(), (1 + len(values["beta_0"]), 1))
    masses = np.zeros_like(diameters)
    for tree_id, rows in taken.groupby("tree_id").indices.items():
        tree = records.ids.index(tree_id)
        true = draw_tree(records, values, tree, rng)[1][:, taken.year.to_numpy()[rows] - records.years[0]]
        errors = FIXED_SIGMA_DIAMETER * tape_errors(true.shape, rng, posterior.target.model.published)
        diameters[1:, rows] = np.maximum(true, 0) * np.exp(errors)
        masses[:, rows] = biomass.per_hectare(records, tree, diameters[:, rows])
    years, counts = np.unique(taken.year, return_counts=True)
    totals = masses @ (taken.year.to_numpy()[:, None] == years)
    return HeldOut(
        taken[["tree_id", "year"]].assign(**_compared(diameters[0], diameters[1:])),
        pd.DataFrame({"year": years, "trees": counts, **_compared(totals[0], totals[1:])}).dropna(),
    )
