import streamlit as st

from treegrowth import places
from treegrowth.data.cleaning import Rules, clean
from treegrowth.data.overview import largest_falls, overview
from treegrowth.data.species import species_name
from treegrowth.figures import forest
from treegrowth.ui import charts, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.widgets import field_record, page_of, pick_tree, subset_filters
from treegrowth.words import count, plain

stand = learner.stand()
facts, truth = overview(stand), learner.truth()


def show_record(tree_id: str, key: str) -> None:
    left, right = st.columns(2)
    with left:
        record = stand.record(tree_id)
        caption = "The line joins this tree's measurements. The shape of each mark shows the vigor, if it was recorded."
        if (record.vigor == "dead").any():
            caption += " The cross shows when the tree was found dead."
        if code := record.species.iloc[0]:
            caption += f" The species is {plain(species_name(code))}."
        chart(forest.one_record(stand, tree_id, truth), caption, key)
    with right:
        field_record(stand, tree_id)


def how_trees_are_measured() -> None:
    part("How a tree is measured")
    left, right = st.columns([3, 2], gap="large")
    with left:
        prose(f"""
            Our data come from one **stand**, which is one patch of forest. {stand.source.about}

            Each round of measuring is a **census**. The crew wraps a tape around each trunk, about 1.4 m above the
            ground. The distance around the trunk (its girth), divided by π, is the **diameter at breast height**. The
            crew may also judge the tree's health, which they call its **vigor**.
        """)
    drawing = str(places.WORKSHOP_DATA / "art" / "measuring.svg")
    right.image(drawing, width=360, alt="A tape around a trunk, about 1.4 m above the ground")


def one_tree() -> None:
    part("The record of one tree")
    prose("""
        Each row of the table is one **visit**, which means one tree at one census. The crew's notes are often
        abbreviated, and you can ignore them for now. Choose any tree from the menu. It becomes the **tree in focus**,
        and later pages will show it too.
    """)
    trees = learner.trees()
    show_record(trees.ids[pick_tree(trees)], "one_record")


def our_trees() -> None:
    part("The trees that we will model")
    trees, rules, considered = learner.trees(), learner.rules(), len(learner.cleaning().considered)
    if considered < facts.trees:
        start = (
            f"The stand has {facts.trees:,} trees. To keep the fits quick, we start with the first {considered:,} in "
            "the records. This is not a random sample, so our results will not describe the whole stand."
        )
    else:
        start = f"We start with the whole stand, which has {count(facts.trees, 'tree')}."
    prose(f"""
        {start} From that short list, we keep the trees that have at least {rules.min_visits} measurements.
        {"We leave out those that you dropped on page 3. " if rules.dropped else ""}That leaves
        **{count(len(trees), "tree")}**. Each has a short number, which stays the same on every page.
    """)
    page = page_of(len(trees), "modelled_page")
    chart(
        forest.record_grid(stand, dict(zip(trees.ids[page], trees.numbers[page], strict=True)), charts.marks(), truth),
        "Each panel shows one tree, with its number in bold. A steeper line means faster growth. Look for fast trees, "
        "slow trees, and trees whose growth changes. Click a dot to see that tree's record above.",
        "record_grid",
        focuses=True,
    )


def shrinking_trees() -> bool:
    part("Can a tree shrink?")
    if not ask("shrinking"):
        return False
    trees = learner.trees()
    falls = largest_falls(trees)
    if falls.max() > 0:
        number = trees.numbers[falls.argmax()]
        found = f"Tree {number} once measured {falls.max():.2g} cm less than before. Choose it above to see this."
    else:
        found = "This never happens in the trees that we model."
    prose(f"""
        In the whole stand, we compared each measurement with the one before it. It was smaller in
        {facts.shrinking_steps:,} of {count(facts.steps, "case")}. {found}

        A healthy trunk hardly ever shrinks, so most of these decreases are errors. For example, the tape may have
        slipped. The difference between a measurement and the true diameter is the **measurement error**. Every
        measurement has some error, even when we cannot see it.
    """)
    return True


def the_other_trees() -> None:
    prose("Here are the trees that we will not model yet. You can choose a species, or a plot (a part of the stand).")
    modelled = learner.trees().labels
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = stand.source.name
        species, plots = subset_filters(stand, {"key": f"species_{name}"}, {"key": f"plots_{name}"})
        chosen = clean(stand, Rules(first=None, species=tuple(species), plots=tuple(plots))).considered
        ids = [tree_id for tree_id in chosen if tree_id not in modelled]
        shown = ids[page_of(len(ids), "forest_page")]
    if shown:
        chart(
            forest.record_grid(stand, dict.fromkeys(shown), charts.marks(), truth),
            f"These are {len(shown)} of the other {count(len(ids), 'tree')}, each under its id. Compare how long their "
            "records are. A cross marks the census at which a tree was found dead. Click a dot to read the record.",
            "other_trees",
            focuses=True,
        )
    else:
        st.info("There are no other trees to show. If you chose a species or a plot, try another.")
    if (focus := session.choices().focus) in shown:
        say(f"This is the record of the tree {plain(focus)}.")
        show_record(focus, "other_record")
    ask("late_records")


prose("To build a model, we must know how the measurements were produced. So we begin in the forest.")
how_trees_are_measured()
one_tree()
our_trees()
if shrinking_trees():
    if long_route_part("The rest of the stand"):
        the_other_trees()
    learned(
        "Each number comes from two things: a tree that grows, and a person who measures it.",
        "So our model will have two halves. Page 4 describes the growth, and page 5 describes the measuring.",
    )
