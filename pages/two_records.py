import streamlit as st

from treegrowth.analysis import ring_facts
from treegrowth.data import site as design
from treegrowth.data.species import species_name
from treegrowth.figures import ring_data
from treegrowth.models.ring_layout import CM_PER_MM_OF_RADIUS
from treegrowth.ui import ring_panels
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import chart, learned, prose
from treegrowth.ui.words import count

site = ring_panels.site()
prose(
    f"A new forest, and a second kind of record. {site.source.about} A **core** is a pencil of wood bored from the "
    "trunk, and each ring in it is one year's growth in radius."
)
with st.container(horizontal=True):
    scope = ring_panels.pick_scope(with_years=False)
    records = ring_panels.everyone(scope)
    tree_id = ring_panels.pick_well_known_tree(records)

widths, visits = ring_facts.cores(site, tree_id), site.readings[site.readings.tree_id == tree_id]
left, right = st.columns(2)
with left:
    if widths.empty:
        st.info("This tree was never cored, so it has no rings to show. The censuses are all that we know of it.")
    else:
        ratio = ring_facts.disagreement(widths)
        finding = f"{species_name(site.trees.species[tree_id])}, {count(widths.shape[1], 'core')}. " + (
            f"In a typical year the widest is **{ratio:.1f} times** the narrowest: a trunk grows unevenly."
            if ratio > 0
            else "With one core, there is no telling how the other sides grew."
        )
        chart(ring_data.cores(widths), finding, "cores")
with right:
    years = min([*widths.index, *visits.year, int(records.years[0])]), int(records.years[-1])
    chart(
        ring_data.readings(site, tree_id, years, ring_panels.truth()),
        f"The same tree by tape: {count(len(visits), 'reading')} of the whole trunk, and nothing of the years between.",
        "readings",
    )

ask_number("ring_to_diameter", 2 * CM_PER_MM_OF_RADIUS)

st.header("Who gets cored?", anchor=False)
fading, fates = ring_facts.fading(records), ring_facts.fates(records)
share = fading.cored / fading.trees
ask("fading", (share >= 1 / 3) + (share > 2 / 3), cored=fading.cored, trees=fading.trees, year=fading.year, share=share)
left, right = st.columns(2)
with left:
    chart(
        ring_data.who_was_cored(fates),
        f"A **nested plot**. Small trees are many, so those from {design.SMALLEST_CORED_CM} cm were cored only within "
        f"{design.INNER_RADIUS_M} m, and those from {design.LARGE_TREE_CM} cm out to {design.PLOT_RADIUS_M} m. "
        "Click a tree to see its records.",
        "who_was_cored",
        focuses=True,
    )
with right:
    chart(
        ring_data.who_was_there(records.readings, fates, site.census_names),
        f"Each census, by what became of its trees. **{(fates.fate == 'Died uncored').sum()} of {len(fates)}** died "
        "before anyone came with a corer.",
        "who_was_there",
    )
st.caption(site.source.credit)
learned(
    "Rings are yearly, but see one side of one trunk, and only the trees that lasted and grew large.",
    "Censuses see every tree, but only now and then. Each record is strong where the other is weak.",
)
