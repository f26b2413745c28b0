from collections.abc import Callable

import numpy as np
import streamlit as st

from treegrowth.data.species import species_name
from treegrowth.figures import comparison, ring_fits
from treegrowth.fitting.fit import RingFit
from treegrowth.rings import ring_results
from treegrowth.rings.state_space import RINGS
from treegrowth.ui import charts, fit_views, learner, ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.widgets import remembered
from treegrowth.words import count, plain

SPECIES_SHOWN = 6


def one_tree(fit: RingFit) -> None:
    target, records = fit.target, fit.target.trees
    tree_id = ring_panels.pick_well_known_tree(records)
    if (life := ring_results.life(records, fit.results, tree_id)) is None:
        st.info("This tree was not alive in the years shown.")
        return
    readings = records.site.readings
    taped = readings[(readings.tree_id == tree_id) & ~readings.at_coring & readings.year.isin(life.years)]
    left, right = st.columns(2)
    with left:
        ringed = (records.rings.tree_id == tree_id).any()
        finding = (
            "The estimate follows the cores, steadied by the rest of the species."
            if ringed
            else "The fit has no rings of this tree: it has its total growth, and its species' good and bad years."
        )
        chart(ring_fits.increments(target, tree_id, life), finding, "increments")
    with right:
        held = f"{life.holds(taped)} of {count(len(taped), 'census reading')}"
        unseen = not target.model.with_census and records.readings.at_coring[records.readings.tree_id == tree_id].all()
        finding = "The ribbon is for the trunk itself, without tape error."
        finding += f" It holds {held}{', none of which this fit has seen' if unseen else ''}." if len(taped) else ""
        chart(ring_fits.diameters(target, tree_id, life, ring_panels.truth()), finding, "diameters")


def chronologies(fit: RingFit) -> None:
    records = fit.target.trees
    commonest = sorted(records.species_codes, key=records.species.count, reverse=True)[:SPECIES_SHOWN]
    finding = "A **chronology** is a species' good and bad years; the number of its trees is in brackets. "
    if fit.target.model.with_rings:
        own = ring_results.chronologies(fit.target, fit.estimates)[1, records.species_codes.index(commonest[0])]
        finding += (
            f"The worst year for {plain(species_name(commonest[0]))} was **{records.years[own.argmin()]}**, at "
            f"{own.min():.0%} of an average one. A species with no cores has no single years."
        )
    else:
        finding += "Censuses see only whole periods, so these move in steps, within wide bands."
    chart(ring_fits.chronologies(fit, commonest, charts.marks().columns // 2), finding, "chronologies")


def tree_effects(fit: RingFit) -> None:
    factor = ring_results.fast_over_slow(fit.summary.loc["tree_sd", "mean"])
    finding = (
        f"Medians and 90% intervals. A tree in the fastest 5% outgrows one in the slowest **{factor:.0f} times** over."
    )
    finding += " A tree seen only once gets the whole stand's range." if fit.target.model.with_census else ""
    chart(ring_fits.tree_effects(fit), finding, "tree_effects", focuses=True)


def variance(fit: RingFit) -> None:
    shares = ring_results.variance_shares(fit.posterior)
    largest = max(shares, key=lambda name: shares[name].mean())
    chart(
        comparison.intervals(shares, "Share of the variance of log growth (%)", (0, "")),
        f"“{largest}” matters most, at **{shares[largest].mean():.0f}%**.",
        "variance",
    )
    st.dataframe(fit.summary.loc[fit.target.shared_columns[::-1]].rename_axis("parameter").round(3))


with st.container(horizontal=True, vertical_alignment="bottom"):
    first = st.container(width="content")
    scope = ring_panels.pick_scope()
    models = ring_panels.models(scope)
    name = first.segmented_control(
        "Fit the model to",
        list(models),
        format_func=lambda name: models[name].title,
        required=True,
        **remembered("ring_model", RINGS.name, models),
    )
spec = ring_panels.spec(name, scope)
records = learner.target(spec).trees
prose(
    f"{count(len(records), 'tree')}, with {count(len(records.rings), 'ring')} and "
    f"{count(len(records.readings), 'diameter')}. "
    "The fit estimates every tree in every year of its life, measured or not. " + records.zero_rings_in_words
)
views: dict[str, Callable[[RingFit], None]] = {
    "One tree": one_tree,
    "Chronologies": chronologies,
    "Tree effects": tree_effects,
    "Where the variance lies": variance,
}
if fit := fit_views.with_diagnostics(spec, views, "ring_view"):
    shares = [float(draws.mean()) for draws in ring_results.variance_shares(fit.posterior).values()]
    ask("largest_variance", int(np.argmax(shares)), share=max(shares))
ask("ribbon_width")
learned(
    "A state-space fit fills in what was never measured, and says how unsure it is there.",
    "Trees share their good and bad years, so each one's rings inform all the others.",
)
