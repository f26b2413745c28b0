import streamlit as st

from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.overview import gains
from treegrowth.data.stand import REAL
from treegrowth.figures import forest
from treegrowth.lesson import outline
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.prose import prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.workshop import workshop
from treegrowth.words import plain

SHOWN_TREES = 60
stand = learner.stand()
gained = gains(stand).iloc[:SHOWN_TREES]

if last := next((slug for slug in session.choices().visited[::-1] if slug != "start" and slug in outline.PAGES), None):
    label = f"**Carry on where you left off: {outline.PAGES[last].name}**"
    st.page_link(outline.PAGES[last].file, label=label, icon=":material/resume:")

left, right = st.columns([1, 1], gap="large")
with left:
    prose("""
**Welcome to the Tree Growth Workshop.** A tree grows as light, water and weather allow. Measure the same
trunks for forty years and you have a record of a changing environment, written in millimetres and blurred
by a tape measure.

To read it, you will tell the story of how those numbers came to be, and make that story precise enough
for a computer to check. That is Bayesian modelling. You will learn to:

- turn what you know about trees and tapes into a **model**;
- fit it with **Stan**, and judge whether the result can be trusted;
- let each model's **failure** show you a better one;
- track a fit's trouble down to **the tree** that causes it;
- join tree rings to censuses, and weigh a forest's **carbon**.

You need to know what a tree is, and what a standard deviation is. The rest is explained on the way.
""")
with right:
    chart(
        forest.all_records(stand, SHOWN_TREES),
        f"The first {len(gained)} trees of {plain(stand.source.title)}, one line each. Half of them gain less than "
        f"{gained.median():.1f} cm in all.",
        "all_records",
    )

ask_number("largest_gain", gained.max(), middle=gained.median())
ask("why_a_model")

if REAL not in workshop().preparation.present and stand.source.simulated:
    with st.container(border=True):
        missing_data(REAL, "start")

st.header("The way through", anchor=False)
whole, short = (sum(getattr(step, kind) for step in outline.STEPS) for kind in ("minutes", "short_route_minutes"))
prose(
    f"Everything takes about **{whole / 60:.0f} hours**. If you have only **{short} minutes**, follow the stars ★. "
    "Your choices are saved as you go, so you can stop anywhere and come back."
)
with st.grid(min_column_width=235, border=True):
    for part in dict.fromkeys(step.part for step in outline.STEPS):
        with st.container(gap="xsmall"):
            st.markdown(f"**{part}**")
            for step in (step for step in outline.STEPS if step.part == part):
                star = f" · ★ {step.short_route_minutes}" if step.short_route_minutes else ""
                st.page_link(step.file, label=f"{step.number}\\. {step.name} :gray[{step.minutes} min{star}]")

with st.expander("Credits"):
    st.markdown("""
The lesson follows Michael Betancourt (2024),
[*Modeling Tree Diameter Growth*](https://betanalpha.github.io/assets/chapters_html/tree_diameter_growth_analysis.html),
and draws on Andria Dawson and Kelly Heilman (2025), *Forest growth and carbon with uncertainty from tree-rings
and census data*, World Dendro workshop. The words and programs here are our own, and so are any mistakes.
""")
    for source in CATALOGUE.values():
        st.markdown(f"**{source.title}.** {source.credit}")
