import streamlit as st

from treegrowth import places
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.overview import gains, overview
from treegrowth.data.species import species_name
from treegrowth.figures import forest
from treegrowth.ui import charts, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.widgets import field_record, page_of, saved, subset_filters
from treegrowth.words import plain

stand = learner.stand()
facts, truth = overview(stand), learner.truth()

left, right = st.columns([3, 2], gap="large")
with left:
    prose(f"""
{stand.source.about} The record holds **{facts.diameters:,} diameters** of **{facts.trees:,} trees**, from
{facts.first_year} to {facts.last_year}.

At each visit, or *census*, someone finds the tag, wraps a tape round the trunk just there, and reads off the
**diameter at breast height**. They may also judge the tree's **vigor** from its crown, and note anything odd.
{(f"Trees die, too: {facts.deaths:,} of these records say so." if facts.deaths else "")}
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
        forest.record_grid(stand, {i: numbers.get(i) for i in ids[page]}, charts.marks(), truth),
        f"{len(ids[page])} of {len(ids):,} trees, each on its own scale. A bold number marks a tree that you "
        "will model. Click a tree to read its record below.",
        "record_grid",
        focuses=True,
    )

    labels = {i: f"Tree {numbers[i]} · {i}" if numbers.get(i) else i for i in ids}
    ask_tree("most_grown", {i: labels[i] for i in ids[page]}, gains(stand).loc[ids[page]].to_numpy())

    st.header("One tree's record", anchor=False)
    focus = session.choices().focus
    tree_id = focus if focus in ids else next((i for i in ids[page] if numbers.get(i)), ids[page][0])
    st.selectbox(
        "Tree in focus",
        ids,
        format_func=labels.__getitem__,
        width=300,
        **saved("focus", tree_id, learner.focus_on),
    )
    first = stand.record(tree_id).iloc[0]
    left, right = st.columns(2)
    with left:
        where = f", in plot {first['plot']}" if first["plot"] else ""
        about = f"{species_name(first.species)}{where}. Its change over the record is {gains(stand)[tree_id]:+.1f} cm."
        chart(forest.one_record(stand, tree_id, truth), plain(about), "one_record")
    with right:
        field_record(stand, tree_id)
else:
    st.info("No tree of those species stands in those plots.")

share = facts.shrinking_steps / max(facts.steps, 1)
ask(
    "shrinking",
    (share > 0) + (share >= 0.01) + (share > 0.1),
    shrinking=facts.shrinking_steps,
    steps=facts.steps,
    share=share,
)

learned(
    "Each number comes from two processes: a tree growing, and a person measuring. A model needs both.",
    "Records differ in length, because trees die and new ones grow large enough to be tagged.",
)
