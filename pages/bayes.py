import streamlit as st

from treegrowth.checks.predictive import prior_curves
from treegrowth.data.trees import Trees
from treegrowth.demos.one_tree import KNOWN_SIGMA, line_posterior
from treegrowth.figures import prior_check, teaching
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.shared_priors import DIAMETER, GROWTH_RATE
from treegrowth.posterior.priors import Containment
from treegrowth.ui import learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.widgets import pick_tree
from treegrowth.words import count


def add_visits(trees: Trees) -> None:
    with st.container(horizontal=True, gap="large"):
        rows = trees.readings(pick_tree(trees))
        years, diameters = trees.year[rows], trees.diameter[rows]
        seen = st.slider("Visits seen", 0, len(years), 2, width=420)
    prior_values = session.choices().all_prior_values
    stages = [line_posterior(years[:n] - years[0], diameters[:n], prior_values) for n in range(seen + 1)]
    low, high = stages[-1].rate_interval()
    remarks = (
        "With no readings, these lines come from the prior alone.",
        "One reading pins the size, but not the rate.",
    )
    left, right = st.columns(2)
    with left:
        remark = remarks[seen] if seen < 2 else "Only lines that pass near every reading seen stay plausible."
        chart(teaching.lines_so_far(years, diameters, seen, trees.year_grid, stages[-1]), remark, "lines")
    with right:
        chart(
            teaching.rate_so_far(stages),
            f"After {count(seen, 'visit')}, β is between **{low:z.2f} and {high:z.2f} cm/year** with 90% probability, "
            f"if growth is a straight line and σ is {KNOWN_SIGMA} cm.",
            "rate",
        )
    ask_number("upper_rate", line_posterior(years - years[0], diameters, prior_values).rate_interval()[1])


def state_bounds(trees: Trees) -> None:
    kinds = {"Straight lines": "heterogeneous-linear", "Gompertz curves": "gompertz"}
    stored = session.choices().all_prior_values
    left, right = st.columns([2, 3], gap="large")
    kind = right.segmented_control("Grow the forest with", list(kinds), default="Straight lines", required=True)
    model = MODELS[kinds[kind]]
    stated: dict[str, float] = {}
    with left:
        for prior, hyperparameter, steps in zip(
            (prior for prior in model.priors if prior.hyperparameters[0] in (DIAMETER, GROWTH_RATE)),
            (DIAMETER, GROWTH_RATE),
            ((5, 10, 25, 50, 100, 150, 250, 500, 1000), (0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 20)),
            strict=True,
        ):
            assert isinstance(prior, Containment)
            now = hyperparameter.value(stored)
            stated[hyperparameter.name] = st.select_slider(
                f"{hyperparameter.label} ({hyperparameter.unit})",
                sorted({*map(float, steps), now}),
                now,
                format_func="{:g}".format,
            )
            title = model.parameter(prior.parameter).axis_title
            chart(prior_check.density(prior, stated, title), f"{prior.describe(stated)}.", hyperparameter.name)
    with right:
        target = CurveTarget(model, trees, prior_values=stored | stated)
        curves = prior_curves(target, trees.year_grid, prior_check.FOREST_TREES)
        change = curves[:, -1] - curves[:, 0]
        chart(
            prior_check.forest(target, curves),
            f"Of {len(curves)} trees grown from your priors, the largest reaches {curves.max():.0f} cm and the fastest "
            f"gains {change.max():.0f} cm; {(change < 0).sum()} shrink. "
            f"Your own trees reach {trees.diameter.max():.0f} cm.",
            "prior_forest",
        )
        unchanged = all(
            hyperparameter.value(stated) == hyperparameter.value(stored) for hyperparameter in (DIAMETER, GROWTH_RATE)
        )
        if st.button("Use these bounds in my fits", disabled=unchanged):
            session.change(lambda old: old.with_prior_values(stated))
            st.rerun()


trees = learner.trees()
prose(
    "The **prior** says which growth rates are plausible before we look. Each reading then favours the rates "
    "that could have produced it. What remains is the **posterior**. Add visits one at a time."
)
ask("one_visit")
add_visits(trees)
with st.expander("Bayes' rule"):
    st.latex(r"p(\beta \mid \text{readings}) \;\propto\; p(\text{readings} \mid \beta)\;\times\; p(\beta)")
    st.markdown(
        "Posterior is proportional to **likelihood** times prior. The likelihood is how probable the readings would "
        "be if β were the true rate, and it comes straight from the curve and the tape. Yesterday's posterior is "
        "today's prior, so the order of the readings does not matter."
    )

st.header("Where does a prior come from?", anchor=False)
prose(
    "From what you already know. You need no best guess, only a **bound** beyond which a value would astonish "
    "you. Then check it by growing a forest from the prior alone: it should hold every tree that you could meet, "
    "and not too many absurd ones."
)
st.fragment(state_bounds)(trees)
ask("own_bound")
learned(
    "A posterior is a whole distribution of plausible values, and it narrows as evidence arrives.",
    "State a prior as a bound in units that you can judge, then simulate from it to see what you have claimed.",
)
