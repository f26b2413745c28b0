import streamlit as st

from treegrowth.data import site as design
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.species import species_name
from treegrowth.figures import ring_data
from treegrowth.rings import ring_facts
from treegrowth.ui import ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.words import count, plain


def who_gets_cored() -> None:
    fading, fates = ring_facts.fading(records), ring_facts.fates(records)
    share, sizes = fading.cored / fading.trees, ring_facts.middle_sizes(fates)
    ask(
        "fading",
        (share >= 1 / 3) + (share > 2 / 3),
        cored=fading.cored,
        trees=fading.trees,
        year=fading.year,
        share=share,
    )
    if site.nested:
        finding = (
            f"A **nested plot**. Small trees are many, so those from {design.SMALLEST_CORED_CM} cm were cored only "
            f"within {design.INNER_RADIUS_M} m, and those from {design.LARGE_TREE_CM} cm out to "
            f"{design.PLOT_RADIUS_M} m."
        )
    else:
        others = f", and the middle uncored one {sizes[False]:.0f} cm" if False in sizes else ""
        finding = f"The middle cored tree is {sizes[True]:.0f} cm thick{others}."
    left, right = st.columns(2)
    with left:
        chart(ring_data.who_was_cored(fates, site.nested), f"{finding} Click a tree to see its records.", "cored", True)
    with right:
        chart(
            ring_data.who_was_there(records.readings, fates, site.census_names),
            f"Each census, by what became of its trees. **{(fates.fate == 'Died uncored').sum()} of {len(fates)}** "
            "died before anyone came with a corer.",
            "who_was_there",
        )


site = ring_panels.site()
prose(
    f"A second kind of record. {site.source.about} A **core** is a pencil of wood bored from the "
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
        finding = f"{plain(species_name(site.trees.species[tree_id]))}, {count(widths.shape[1], 'core')}. " + (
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
if ring_panels.has_censuses(scope):
    who_gets_cored()
else:
    ring_panels.ask_for_censuses("nothing tells us of the trees that were never cored")
st.caption(site.source.credit)
learned(
    "Rings are yearly, but see one side of one trunk, and only the trees that lasted and grew large.",
    "Censuses see every tree, but only now and then. Each record is strong where the other is weak.",
)
