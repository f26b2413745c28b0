from typing import Any

import pandas as pd
import streamlit as st

from treegrowth.data import site as design
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.figures import ring_basics, ring_data
from treegrowth.rings import ring_facts
from treegrowth.ui import ring_panels, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.words import count


def primer() -> None:
    prose("""
        A **census** is a visit on which a crew uses a tape to measure the diameter of every tree in a plot, except the
        very small ones. Every
        measurement has a small error, so we never see the true growth directly.

        A **model** describes how the measurements were produced. For example, a simple model could say that a tree
        grows by the same amount every year, and that each measurement has a random error. The unknown numbers in a
        model, such as the growth rate, are its **parameters**.

        Before we measure a tree, we already know something about it. For example, we may expect it to grow between 0
        and 1 cm a year. This knowledge is the **prior**. After four measurements, we may find that 0.3 to 0.5 cm a year
        is most probable. This improved knowledge is the **posterior**. To **fit** a model means to go from the prior
        to the posterior, and we call the result a fit.

        We fit models with a program called **Stan**. It gives us thousands of possible answers, and each answer is
        called a **draw**. In our example, one draw is one starting diameter and one growth rate that suit the
        measurements. Probable growth rates appear in many draws, and improbable ones in few. When we need one growth
        rate, we take the median of the draws. We call it the estimate. The part of Stan that makes the draws is the
        **sampler**.
    """)
    chart(
        ring_basics.draws_of_a_line(),
        "The dots are four measurements of an invented tree. Each blue line is one draw. The lines agree near the "
        "dots, and spread out in the years when nobody measured the tree.",
        "primer",
    )
    prose("""
        The spread of the draws tells us how sure we can be. A **90% interval** is the range that holds 9 in 10 of the
        draws. Later graphs will shade this range instead of drawing the lines, and call it a **90% band**.

        Sometimes the sampler works badly, and misses some of the answers that suit the measurements. So this app checks
        every fit, and tells you whether it found a problem. The checks show whether Stan worked correctly. They do not
        show whether the model is right. We test that on page 21.
    """)


def a_core(tree_id: str, widths: pd.DataFrame) -> None:
    part("A core holds one measurement for every year")
    prose("""
        A tree adds one layer of wood under its bark every year. This layer is a **ring**. To see the rings, we push a
        hollow drill into the trunk and take out a thin rod of wood. This rod is called a **core**.
    """)
    if widths.empty:
        st.info("This tree was never cored, so we know it only from the censuses. Choose another tree to see a core.")
        return
    longest = widths[widths.count().idxmax()].dropna()
    chart(
        ring_basics.a_core(longest),
        f"This drawing shows a core from this tree, with its {count(len(longest), 'ring')}. Each dark line is the end "
        "of one year's growth. Where the lines are close together, the tree grew slowly.",
        "a_core",
    )
    ratio = ring_facts.disagreement(widths)
    sides = (
        "Each core comes from a different side of the trunk, and has its own letter, such as n for north. "
        f"In a typical year, the ring is {ratio:.1f} times as wide on the fastest side as on the slowest side. "
        "A trunk does not grow equally on all sides, so one core can mislead us."
        if ratio > 0
        else "With only one core, we cannot tell how the other sides of the trunk grew."
    )
    caption = f"Each line shows the ring widths of one core from this tree. {sides}"
    chart(ring_data.cores(widths), caption, "cores")


def dating(tree_id: str) -> None:
    part("How do we know the year of each ring?")
    prose("""
        We could count back from the bark. But in a very bad year, a tree may add no wood on one side of its trunk. A
        core from that side then has a **locally absent ring**, and every older ring would get the wrong year.

        So researchers compare the pattern of wide and narrow rings between trees. Neighbours share the same weather,
        so their narrow years should match. This matching is called **cross-dating**.
    """)
    if found := ring_facts.matching_trees(site, tree_id):
        chart(
            ring_basics.cross_dating(*found),
            f"Each line is a different tree of the same species. Look at the vertical line at {found[1]}. In that "
            "year, "
            "the rings are narrow compared with the years around it. Such years help to date a core.",
            "cross_dating",
        )
    say(f"""
        When cross-dating finds an absent ring, we record its width as zero. In all the plots together,
        {int((site.rings.width == 0).sum()):,} of the {count(len(site.rings), "ring")} are absent.
    """)
    prose("""
        Rings also often become narrower when a tree is old, because the same amount of wood must cover a larger
        trunk. This is called the **age trend**. So a narrow ring in an old tree does not always mean a bad year.
    """)


def the_tape(tree_id: str, widths: pd.DataFrame) -> None:
    part("A census measures the whole trunk, but only in some years")
    ring_panels.note_if_never_taped()
    visits = site.readings[site.readings.tree_id == tree_id]
    years = min([*widths.index, *visits.year, int(records.years[0])]), int(records.years[-1])
    chart(
        ring_data.readings(site, tree_id, years, ring_panels.truth()),
        f"The marks show your chosen tree's diameter. We have {count(len(visits), 'diameter')} for it, and nothing "
        "for any other year.",
        "readings",
    )
    prose("A core measures one side of the trunk. The tape measures all sides together.")
    ask_number("ring_to_diameter", 2 * CM_PER_MM_OF_RADIUS)


def who_gets_cored() -> bool:
    """Returns whether the learner has reached the end."""
    part("Which trees have a core?")
    if not ring_panels.has_censuses(scope):
        ring_panels.ask_for_censuses("we know nothing about the trees that were never cored")
        return True
    fading, fates = ring_facts.fading(records), ring_facts.fates(records)
    share = fading.cored / fading.trees
    facts: dict[str, Any] = {"cored": fading.cored, "trees": fading.trees, "year": fading.year, "share": share}
    if not ask("fading", (share >= 1 / 3) + (share > 2 / 3), **facts):
        return False
    chart(
        ring_data.who_was_there(records.readings, fates, site.census_names),
        "Each bar counts the living trees of the chosen plot at one census. The colours show what happened to those "
        "trees later. Only the "
        "brown part has a core. The grey part died before anyone came to take cores.",
        "who_was_there",
    )
    prose("""
        We can core only the trees that are still standing. Many trees of the old forest have died, so we have no rings
        from them. The further back we go, the more are missing. This is called the **fading record**. Rings alone make
        the past forest look emptier than it was.
    """)
    caption = "Each mark is one tree, at its last measured diameter. Click a tree to see its records on this page."
    if site.nested:
        prose(f"""
            Size also matters. There are many small trees, so the crew cored small trees only in the middle of the plot.
            In an inner circle, within {design.INNER_RADIUS_M} m of the plot's centre, they cored trees of
            {design.SMALLEST_CORED_CM} cm or more. Between {design.INNER_RADIUS_M} and {design.PLOT_RADIUS_M} m from the
            centre, they cored only trees with a diameter of {design.LARGE_TREE_CM} cm or more. This design is called a
            **nested plot**.
        """)
        caption += " The shaded area shows which trees were large enough to be cored. Not all of them have a core."
    chart(ring_data.who_was_cored(fates, site.nested), caption, "cored", True)
    return True


site = ring_panels.site()
prose(f"""
    On this page and the next five, we will find out how much wood a forest has gained over several decades. We will use
    two kinds of record: tree rings and tape measurements. You do not need the earlier pages for this.

    {site.source.about}
""")
if "bayes" in session.choices().visited:
    with st.expander("A reminder of the ideas that we need"):
        primer()
else:
    part("The ideas that we need")
    primer()
say("Each plot and tree has a code. Choose one of each to look at, or keep the ones that are already chosen.")
with st.container(horizontal=True):
    scope = ring_panels.pick_scope(with_years=False)
    records = ring_panels.everyone(scope)
    chosen = ring_panels.pick_well_known_tree(records)
a_core(chosen, ring_facts.cores(site, chosen))
dating(chosen)
the_tape(chosen, ring_facts.cores(site, chosen))
if who_gets_cored():
    learned(
        "Rings show every single year, which censuses cannot do.",
        "But a core shows only one side of a trunk, and we have cores only from larger trees that survived.",
        "Censuses include small trees and trees that later died. So we would like to use both records together.",
    )
st.expander("Where these data come from").markdown(site.source.credit)
