"""Every tree's increment and diameter in every year, drawn given the parameters that Stan has sampled."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords
from treegrowth.posterior.parameters import Values
from treegrowth.rings.ring_arrays import arrays_of


def cm_per_mm(values: Values, tree: int) -> Floats:
    """Draws, as a column, of the cm of diameter that a tree gains for each mm of ring."""
    log_factor = values["log_factor"][:, [tree]] if "log_factor" in values else np.zeros_like(values["beta_0"])
    return CM_PER_MM_OF_RADIUS * np.exp(log_factor)


def draw_tree(records: RingRecords, values: Values, tree: int, rng: np.random.Generator) -> tuple[Floats, Floats]:
    """Draws by years of the increment (mm) and the year-end diameter (cm), negative before the tree's birth."""
    arrays, species, years = arrays_of(records), records.species_index[tree], len(records.years)
    expected = values["tree_effect"][:, [tree]] + values["year_effect"][:, species * years : (species + 1) * years]
    process, width = values["sigma_process"][:, [species]] ** 2, arrays.log_width[tree].astype(np.float32)
    # The normal conditional: the more cores a year has, the less it trusts the model.
    trust = 1 / (1 + arrays.cores[tree].astype(np.float32) * process / values.get("sigma_ring", 1) ** 2)
    variance = trust * process
    noise = rng.standard_normal(expected.shape, np.float32)
    increment = np.exp(width + trust * (expected - width) + np.sqrt(variance) * noise)

    gain = cm_per_mm(values, tree)
    visits = np.flatnonzero(arrays.visit_tree == tree)
    when, diameters = arrays.visit_year[visits], values["visit_diameter"][:, visits]
    for gap, total in enumerate(np.diff(diameters).T):
        span = slice(when[gap] + 1, when[gap + 1] + 1)
        increment[:, span] = _fit_to_total(increment[:, span], variance[:, span], total[:, None] / gain)
    grown = np.cumsum(gain * increment, axis=1)
    return increment, diameters[:, :1] + grown - grown[:, [when[0]]]


def _fit_to_total(increment: Floats, variance: Floats, total: Floats) -> Floats:
    """Stretch a gap's years to the growth that Stan drew for it. The least certain years give way the most."""
    total, before = np.maximum(total, 1e-6), increment.sum(axis=1, keepdims=True)
    give = (variance + 1e-9) * before / ((variance + 1e-9) * increment).sum(axis=1, keepdims=True)
    stretched = increment * np.exp(np.clip(give * np.log(total / before), -10, 10))
    return stretched * total / stretched.sum(axis=1, keepdims=True)
