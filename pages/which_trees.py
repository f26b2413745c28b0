from typing import Any

import streamlit as st

from treegrowth.data.cleaning import clean
from treegrowth.data.overview import removals
from treegrowth.figures import forest
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import saved, subset_filters
from treegrowth.words import count

ROWS_SHOWN = 30
stand, rules, cleaning = learner.stand(), learner.rules(), learner.cleaning()
considered = cleaning.considered


def rule(name: str, value: Any) -> dict[str, Any]:
    return saved(f"rule_{name}", value, lambda new: learner.change_rules(**{name: new}))


def removed(name: str) -> str:
    visits, trees = removals(cleaning.visits, name)
    return f"**Removes {count(visits, 'visit')} of {count(trees, 'tree')}.**" if visits else "**Removes nothing here.**"


prose(
    "Every rule for cleaning data is an assumption, so make each one in the open. "
    "What you choose here is what **every later fit** will use."
)
left, right = st.columns([2, 3], gap="large")
with left:
    total = len(stand.tree_ids)
    sizes = sorted(
        {
            *(
                n
                for n in (
                    1,
                    rules.first,
                    5,
                    10,
                    15,
                    session.choices().first_rules(stand.source.name).first,
                    30,
                    50,
                    100,
                    200,
                    400,
                )
                if n and n < total
            ),
            total,
        }
    )
    st.select_slider(
        "Start from the first … trees, in order of id",
        sizes,
        **saved(
            "rule_first",
            rules.first if rules.first in sizes else total,
            lambda n: learner.change_rules(first=None if n == total else n),
        ),
    )
    st.caption("A few trees fit in seconds, and you can look at every one. Scale up once the model works.")
    st.toggle("Drop visits to dead or missing trees", **rule("drop_dead", rules.drop_dead))
    st.caption(f"{removed('dead')} A dead trunk does not grow, and any diameter given for it is an estimate.")
    st.toggle("Drop visits with no diameter", value=True, disabled=True)
    st.caption(f"{removed('unmeasured')} There is nothing in them to fit, so this rule always holds.")
    st.slider("Fewest visits that a tree must have", 2, 8, **rule("min_visits", rules.min_visits))
    st.caption(
        f"{removed('short')} Our richest curve has four parameters, so four readings are the least that it needs."
    )
    with st.expander("Species, plots and single trees", expanded=bool(rules.species or rules.plots or rules.dropped)):
        subset_filters(stand, rule("species", list(rules.species)), rule("plots", list(rules.plots)))
        st.multiselect(
            "Drop these trees",
            list(dict.fromkeys([*(i for i, number in considered.items() if number), *rules.dropped])),
            format_func=lambda i: f"{considered.get(i) or '–'} · {i}",
            placeholder="None",
            **rule("dropped", list(rules.dropped)),
        )
with right:
    kept = cleaning.kept
    if kept:
        st.subheader(f"{count(len(kept), 'tree')} and {count(len(kept.year), 'diameter')} remain", anchor=False)
    else:
        st.warning("No tree passes these rules. Take more trees, or ask for fewer visits.")
    labels = {i: f"{number} · {i}" if number else i for i, number in list(considered.items())[:ROWS_SHOWN]}
    if labels:
        chart(
            forest.fates(cleaning.visits, labels),
            f"Every visit to {len(labels)} of the {len(considered):,} trees considered. Those that pass are "
            "numbered in order, and keep these numbers on every later page.",
            "fates",
            focuses=True,
        )

ask("survivors")
ask_number("six_visits", len(clean(stand, rules.replace(min_visits=6)).kept or ()))
learned(
    "Cleaning decides which trees your conclusions are about.",
    "Starting small lets you see every tree while the model is still wrong.",
)
