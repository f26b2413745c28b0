from typing import Any

import streamlit as st

from treegrowth.data.overview import growth_by_choice, growth_by_fate, removals
from treegrowth.figures import forest
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.widgets import saved, subset_filters
from treegrowth.words import count

ROWS_SHOWN = 30
SIZES = (1, 5, 10, 15, 30, 50, 100, 200, 400)
stand, rules, cleaning = learner.stand(), learner.rules(), learner.cleaning()


def rule(name: str, value: Any) -> dict[str, Any]:
    return saved(f"rule_{name}", value, lambda new: learner.change_rules(**{name: new}))


def removed(name: str) -> str:
    visits, trees = removals(cleaning.visits, name)
    if not visits:
        return "Here this rule removes nothing."
    return f"Here this rule removes {count(visits, 'visit')}, from {count(trees, 'tree')}."


def start_small() -> None:
    part("Start with a few trees")
    prose("""
        Our first models will have faults. With a few trees, a fit takes only seconds, and we can check every tree by
        eye. So we take the first trees in the records, in order of their ids. We can add more when the model works.
    """)
    total, usual = len(stand.tree_ids), session.choices().first_rules(stand.source.name).first
    sizes = sorted({size for size in (*SIZES, rules.first, usual) if size and size < total} | {total})
    if len(sizes) > 1:
        st.select_slider(
            "Number of trees to start with",
            sizes,
            width=500,
            **saved(
                "rule_first",
                rules.first if rules.first in sizes else total,
                lambda size: learner.change_rules(first=None if size == total else size),
            ),
        )


def three_rules() -> None:
    say(f"**Rule 1. A visit needs a living tree.** A dead trunk does not grow. {removed('dead')}")
    st.toggle("Remove visits to dead or missing trees", **rule("drop_dead", rules.drop_dead))
    say(f"""
        **Rule 2. A visit needs a diameter.** Without one there is nothing to fit, so this rule is always on.
        {removed("unmeasured")}
    """)
    say(f"""
        **Rule 3. A tree needs enough measurements.** One of our models will have four unknown numbers for each tree. We
        want at least one measurement for each number, so we usually ask for four. {removed("short")}
    """)
    st.slider("Smallest number of measurements for a tree", 2, 8, **rule("min_visits", rules.min_visits))
    with st.expander("Choose species, plots or trees", expanded=bool(rules.species or rules.plots or rules.dropped)):
        subset_filters(stand, rule("species", list(rules.species)), rule("plots", list(rules.plots)))
        st.multiselect(
            "Drop these trees",
            list(dict.fromkeys([*(i for i, number in cleaning.considered.items() if number), *rules.dropped])),
            format_func=lambda i: f"{cleaning.considered.get(i) or '–'} · {i}",
            placeholder="None",
            **rule("dropped", list(rules.dropped)),
        )


def what_remains() -> None:
    if kept := cleaning.kept:
        say(f"**The rules keep {count(len(kept), 'tree')} and {count(len(kept.year), 'measurement')}.**")
    else:
        st.warning("No tree passes these rules. Start with more trees, or ask for fewer measurements.")
    labels = {i: f"{number} · {i}" if number else i for i, number in list(cleaning.considered.items())[:ROWS_SHOWN]}
    if labels:
        only = f" Only the first {ROWS_SHOWN} trees are shown." if len(cleaning.considered) > ROWS_SHOWN else ""
        chart(
            forest.fates(cleaning.visits, labels),
            "Each row is one tree, and each mark is one visit. We keep the black dots. Any other mark shows which "
            f"rule removed that visit. A row with no number before its id is a tree with too few measurements.{only}",
            "fates",
            focuses=True,
        )


def survivor_bias() -> bool:
    part("What do the rules hide?")
    prose("Rule 3 only counts measurements. It never looks at how fast a tree grows.")
    if not ask("survivors"):
        return False
    prose("""
        A tree that dies early has too few measurements, so we lose it. (One that dies later is kept.) Losing such trees
        can make a forest seem to grow faster than it does. This is called **survivor bias**. To see whether it could
        matter, we compare the trees that died with those that lived.
    """)
    if (rates := growth_by_fate(stand)) is None:
        say("These records do not have enough measurements of both kinds of tree, so we cannot compare them here.")
        return True
    died, lived = (round(rate, 2) for rate in rates)
    if died < lived:
        verdict = "The trees that died grew more slowly. Leaving them out makes this stand seem to grow faster."
    else:
        verdict = "Here the trees that died were not slower, so we see no sign of this bias in these records."
    say(f"""
        In the whole stand, a typical tree that later died grew by **{died:z.2f} cm a year**. A typical tree that
        lived grew by **{lived:z.2f} cm a year**. {verdict}
    """)
    return True


def how_typical() -> None:
    if not cleaning.kept or (rates := growth_by_choice(stand, cleaning.kept.ids)) is None:
        return
    part("Are our trees typical of the stand?")
    say(f"""
        We did not pick our trees at random, so they may differ from the others. A typical tree that we kept grew by
        **{rates[0]:z.2f} cm a year**. A typical tree in the rest of the stand grew by **{rates[1]:z.2f} cm a year**.
        Our results will describe only the trees that we kept. Page 17 models the whole stand.
    """)


def review() -> None:
    part("Review")
    prose("""
        These questions review pages 1 to 3 with a new, invented example. A colleague measured four oaks at five
        censuses. The table gives their diameters in cm.
    """)
    say("""
        | Oak | 2000 | 2005 | 2010 | 2015 | 2020 |
        |---|---|---|---|---|---|
        | A | 31.0 | 33.1 | 35.0 | 37.2 | 39.1 |
        | B | 44.2 | 44.6 | 44.4 | 45.1 | 45.5 |
        | C | 18.3 | 18.5 | 18.6 | dead | dead |
        | D | 25.0 | 26.9 | not measured | 30.8 | 32.6 |
    """)
    ask("oaks_kept")
    ask("oak_shrinks")
    ask("oak_claim")


prose("""
    On page 2 we chose some of the stand's trees to model. Here we look at that choice more closely, because it decides
    what our results can mean. You do not need to change anything. If you do, every later fit will use your choice, and
    a button will appear at the top of the page to undo it.
""")
start_small()
part("Remove what we cannot use")
prose("Not every visit tells us about growth. **Cleaning rules** say which visits we keep. We use three.")
left, right = st.columns([2, 3], gap="large")
with left:
    three_rules()
with right:
    what_remains()
if survivor_bias():
    how_typical()
    review()
    learned(
        "Cleaning rules decide which trees our results describe, so we should always report the rules.",
        "A rule that only counts measurements can still remove the slow trees. That is survivor bias.",
        "We can learn from trees that were measured several times while alive. Our results describe only those trees.",
    )
