import streamlit as st

from treegrowth.course.course import Course, taught
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.stand import REAL
from treegrowth.figures import forest
from treegrowth.lesson import outline
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.missing_data import missing_data
from treegrowth.ui.prose import part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.words import plain

SHOWN_TREES = 10
stand = learner.stand()

course = taught()


def introduction() -> None:
    prose("""
        **Welcome to the Tree Growth Workshop.** Field crews measure the same trunks with a tape every few years. We
        will use their measurements to learn how trees grow. You need only basic statistics, and you do not have to
        follow every formula.
    """)
    with st.container(width=864):
        chart(
            forest.all_records(stand, SHOWN_TREES),
            "Each dot is one measurement. A line joins the dots of one tree. A steeper line means faster growth. "
            "A line ends when its tree dies or is no longer measured.",
            "all_records",
        )

    if ask("why_a_model"):
        part("Why we need a model")
        prose("""
            A **model** describes how the measurements were produced. Ours says that a tree grew, and then someone
            measured it with a small error. Statisticians call these two steps, growing and measuring, the
            **data-generating process**.

            A model contains unknown numbers, such as the tree's growth rate. To **fit** a model is to estimate those
            numbers from the data. The result is called **a fit**.
        """)

        part("Why be Bayesian?")
        prose("""
            You may have fitted a line with `lm()` in R. It gives one best growth rate, and a range around it called a
            confidence interval. A **Bayesian** fit instead tells us how probable each possible growth rate is. This
            helps in three ways.

            - **We get direct answers.** We can say, “There is a 90% probability that this tree grows faster than that
              one.” A confidence interval cannot say that, and page 6 explains why.
            - **We can use what we already know.** No trunk widens by a metre a year. Such knowledge matters when a tree
              has few measurements.
            - **The same method answers many kinds of question.** It also works when the growth rate changes over time,
              and when we predict future sizes.

            A program called **Stan** will do the calculations. With a model, simple tape measurements can tell us how
            trees grow, and how uncertain that answer is.
        """)


def choose_a_route() -> None:
    st.header("Choose your route", anchor=False)
    say("You can change your route later. Your work is saved as you go.")
    short = sum(step.short_route_minutes for step in outline.SHORT_ROUTE)
    rings = sum(step.short_route_minutes for step in outline.RING_ROUTE)
    hours = sum(step.minutes for step in outline.STEPS) / 60
    routes = {
        "short": (
            f"Take the {short}-minute route",
            "Learn the main ideas, fit some models, and repair a fit that fails.",
        ),
        "whole": (
            "Take the whole workshop",
            f"Also compare models, and study tree rings. Allow about {hours:.0f} hours.",
        ),
        "rings": ("Go straight to tree rings", f"Estimate a forest's carbon. Allow about {rings} minutes."),
    }
    for column, (name, (label, about)) in zip(st.columns(3, border=True, width=864), routes.items(), strict=True):
        if column.button(label, key=f"route_{name}", type="primary", width="stretch"):
            session.choose(short_route=name != "whole")
            st.switch_page(outline.RING_ROUTE[0].file if name == "rings" else outline.STEPS[1].file)
        column.markdown(about)

    with st.expander("All the pages"):
        st.markdown(
            "Beside each page are its minutes in the whole workshop. A star ★ marks a page of a shorter route, "
            "and the number after the star is its minutes on that route."
        )
        with st.grid(min_column_width=270, border=True):
            for heading in dict.fromkeys(step.part for step in outline.STEPS):
                with st.container(gap="xsmall"):
                    st.markdown(f"**{heading}**")
                    for step in (step for step in outline.STEPS if step.part == heading):
                        star = f" · ★ {step.short_route_minutes}" if step.short_route_minutes else ""
                        st.page_link(step.file, label=f"{step.number}\\. {step.name} :gray[{step.minutes} min{star}]")


if last := next((slug for slug in session.choices().visited[::-1] if slug != "start" and slug in outline.PAGES), None):
    label = f"**Carry on where you stopped: {outline.PAGES[last].name}**"
    st.page_link(outline.PAGES[last].file, label=label, icon=":material/resume:")

if (course.title, course.welcome) != (Course.title, ""):
    with st.container(border=True):
        st.header(plain(course.title), anchor=False)
        st.markdown(plain(course.welcome))
if outline.STEPS[0] in course.steps:
    introduction()
if not course.has_own_route:
    choose_a_route()
if REAL not in session.workspace().sources(REAL) and stand.source.simulated:
    with st.container(border=True):
        missing_data(REAL, "start")

with st.expander("Credits"):
    st.markdown("""
The lesson follows Michael Betancourt (2024),
[*Modeling Tree Diameter Growth*](https://betanalpha.github.io/assets/chapters_html/tree_diameter_growth_analysis.html),
and also uses Andria Dawson and Kelly Heilman (2025), *Forest growth and carbon with uncertainty from tree-rings
and census data*, World Dendro workshop. The words and programs here are our own, and so are any mistakes.
""")
    for source in CATALOGUE.values():
        st.markdown(f"**{source.title}.** {source.credit}")
    for each in course.data.values():
        st.markdown(f"**{plain(each.data.source.title)}.** {each.data.source.credit}")
