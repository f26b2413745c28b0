import streamlit as st

from treegrowth import places
from treegrowth.analysis.records import overview
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.species import species_name
from treegrowth.figures import forest
from treegrowth.ui import learner
from treegrowth.ui.widgets import chart, field_record, guess, learned, page_of, saved, subset_filters
from treegrowth.ui.words import plain

stand = learner.stand()
facts, truth = overview(stand), learner.truth()

left, right = st.columns([3, 2], gap="large")
left.markdown(f"""
{stand.source.about} The record holds **{facts.diameters:,} diameters** of **{facts.trees:,} trees**, from
{facts.first_year} to {facts.last_year}.

At each visit, or *census*, someone finds the tag, wraps a tape round the trunk just there, and reads off the
**diameter at breast height**. They also judge the tree's **vigor** from its crown, and note anything odd.
Trees die, too: {facts.deaths:,} of these records end that way.
""")
right.image(str(places.WORKSHOP_DATA / "art" / "measuring.svg"), width=400, alt="A tape round a trunk, 1.37 m up")

with st.container(horizontal=True, vertical_alignment="bottom"):
    name = stand.source.name
    species, plots = subset_filters(stand, {"key": f"species_{name}"}, {"key": f"plots_{name}"})
    ids = list(clean(stand, Rules(first=None, species=tuple(species), plots=tuple(plots))).considered)
    page = page_of(len(ids), "forest_page")

if ids:
    numbers = learner.cleaning().considered
    chart(
        forest.record_grid(stand, {i: numbers.get(i) for i in ids[page]}, learner.marks(), truth),
        f"{len(ids[page])} of {len(ids):,} trees, each on its own scale. A bold number marks a tree that you "
        "will model. Click a tree to read its record below.",
        "record_grid",
        focuses=True,
    )

    st.header("One tree's record", anchor=False)
    focus = learner.choices().focus
    tree_id = focus if focus in ids else ids[page][0]
    st.selectbox(
        "Tree in focus",
        ids,
        format_func=lambda i: f"Tree {numbers[i]} · {i}" if numbers.get(i) else i,
        width=300,
        **saved("focus", tree_id, learner.focus_on),
    )
    first = stand.record(tree_id).iloc[0]
    left, right = st.columns(2)
    with left:
        about = f"{species_name(first.species)}, in plot {first['plot']}."
        chart(forest.one_record(stand, tree_id, truth), plain(about), "one_record")
    with right:
        field_record(stand, tree_id)
else:
    st.info("No tree of those species stands in those plots.")

share = facts.shrinking_steps / facts.steps
options = ("Never", "Less than 1 time in 100", "A few times in 100", "More than 1 time in 10")
guess(
    "shrinking",
    "Wood does not un-grow. How often is a tree *smaller* than at its previous visit?",
    options,
    options[(share > 0) + (share >= 0.01) + (share > 0.1)],
    f"It happens in {facts.shrinking_steps:,} of {facts.steps:,} steps between visits ({share:.1%}). A reading is "
    "not the diameter: it is the diameter plus whatever went wrong that day.",
)

learned(
    "Each number comes from two processes: a tree growing, and a person measuring. A model needs both.",
    "Records differ in length, because trees die and new ones grow large enough to be tagged.",
)
