"""Drivers that each tree has one value of: size, canopy class, crowding, or a column of the user's file."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from treegrowth.data.reading import cells
from treegrowth.data.reading.traits import Traits
from treegrowth.drivers.terms import Design, Term, classes, numeric
from treegrowth.refusal import Refusal

SIZE, CANOPY, CROWDING = BUILT_IN = ("size", "canopy", "crowding")
TYPICAL_DIAMETER = 20
CANOPY_CODES = {"suppressed": "S", "intermediate": "I", "co-dominant": "C", "dominant": "D"}
MOSTLY = 0.9


def log_size(diameter: pd.Series) -> np.ndarray:
    """The term for size."""
    return np.log(diameter.to_numpy(float) / TYPICAL_DIAMETER)


def _column(name: str, text: pd.Series) -> Design:
    """A column is numeric if nearly all of its values are numbers."""
    text = text.astype("str")
    values = cells.numbers(text.fillna(""), f"the column {name}")
    if not text.notna().any():
        raise Refusal(f"The column {name} is empty for these trees.")
    if values.count() > MOSTLY * text.count():
        values = values.mask(values.isin((-9999, -999, -99, 9999)))
        return numeric(name, values, f"an increase of {{}} in {name}")
    # “Ridge” and “ridge” are one class, under its commonest spelling.
    spelling = text.groupby(text.str.casefold()).agg(lambda each: each.mode().iloc[0])
    return classes(name, text.str.casefold().map(spelling))


def _built_in(name: str, facts: pd.DataFrame) -> Design:
    if name == SIZE:
        return Design((Term(SIZE, log_size(facts[SIZE]), "twice the diameter", float(np.log(2))),))
    if name == CROWDING:
        return numeric(CROWDING, facts[CROWDING], "{} m² more basal area of larger trees in the plot")
    if facts[CANOPY].isna().all():
        raise Refusal("These trees have no canopy class, so it cannot be a driver.")
    return classes(CANOPY, facts[CANOPY], "suppressed", CANOPY_CODES)


def tree_design(drivers: Sequence[str], facts: pd.DataFrame, traits: Traits | pd.DataFrame | None) -> Design:
    """The terms of the trees in `facts`. `traits` has the other columns of their file."""
    traits = pd.DataFrame() if traits is None else traits
    columns = list(traits.columns)
    spelled = {name.casefold(): name for name in (*columns, *BUILT_IN)} | {
        name: name for name in columns if name not in BUILT_IN
    }
    parts = []
    for driver in drivers:
        name = driver if driver in BUILT_IN else spelled.get(driver) or spelled.get(driver.casefold())
        if name is None:
            raise Refusal(f"There is no driver {driver[:40]!r}; choose from {', '.join([*BUILT_IN, *columns[:30]])}.")
        parts.append(_built_in(name, facts) if name in BUILT_IN else _column(name, traits[name].reindex(facts.index)))
    design = Design.joined(parts)
    if len(design.terms) > 1 and np.linalg.matrix_rank(design.matrix) < len(design.terms):
        note = "Some of these drivers say exactly the same about the trees, so their effects cannot be told apart."
        return Design(design.terms, (*design.notes, note))
    return design
