"""The biomass of fits, as tables that say which fit they come from."""

import re
from collections.abc import Sequence

import pandas as pd

from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.spec import one_of
from treegrowth.rings import ring_results

TABLES = {
    "stand": ring_results.stand_table,
    "species": ring_results.species_table,
    "trees": ring_results.tree_table,
    "draws": ring_results.draws_table,
}


def labelled_table(kind: str, fit: RingFit) -> pd.DataFrame:
    """One of the TABLES, with the fit, its data, its plots and its first year on every row."""
    records = fit.target.trees
    labels = {
        "model": fit.spec.model_name,
        "fit": fit.spec.label,
        "data": records.site.source.title,
        "plots": " + ".join(records.plots),
        "first_year": int(records.years[0]),
    }
    table = one_of("biomass table", kind, TABLES)(records, fit.results).reset_index(drop=True)
    return table.assign(**labels)[[*labels, *table.columns]]


def file_name(kind: str, fits: Sequence[RingFit]) -> str:
    """A name for the CSV file of one table, for fits of the same plots and years."""
    records, scope = fits[0].target.trees, fits[0].spec.selection.in_words()
    words = re.sub(r"[^A-Za-z0-9]+", "-", " ".join([records.site.source.name, *scope]))[:80].strip("-")
    return f"biomass-{kind}-{words}-{'_'.join(fit.spec.model_name for fit in fits)}-{fits[-1].spec.digest}.csv"
