from typing import Any

import numpy as np
import streamlit as st

from treegrowth.checks.explanations import RIVALS, TINY_RISE_CM, Kind, explanations, is_flat
from treegrowth.checks.jumps import EXAMPLE_JUMP_YEARS, EXAMPLE_RISE_CM, JUMP_YEARS
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import sampler
from treegrowth.figures.comparison import bars
from treegrowth.figures.drawn_curves import YEARS_BEYOND, diameter_range, drawn_curves, some_of
from treegrowth.figures.jumps import ground, two_dates
from treegrowth.figures.labelled_curve import labelled_gompertz
from treegrowth.figures.pairs import pairs, rise_against_start
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import TROUBLE
from treegrowth.fitting.fit import Fit
from treegrowth.models.gompertz import Gompertz
from treegrowth.models.gompertz_timescale import TIME_SCALE
from treegrowth.ui import diagnostics, learner, session
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import downloads
from treegrowth.ui.prose import learned, long_route_part, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.scorecard import scorecard
from treegrowth.ui.waiting import experiment, finished, fit_or_progress, has_been_asked_for
from treegrowth.ui.widgets import field_record
from treegrowth.ui.words import tree_list, tree_name
from treegrowth.words import count, plain

CURVES_SHOWN = 25
KINDS = {
    Kind.LATER: "The measurements come before the steep part of the S.",
    Kind.OVER: "The measurements come after the steep part of the S.",
    Kind.TINY: f"The whole rise is less than {TINY_RISE_CM} cm, so we have enlarged the vertical axis.",
    Kind.DURING: "The middle of the rise comes during our visits.",
}


def is_gompertz(fit: Fit) -> bool:
    return isinstance(fit.spec.base, Gompertz) and not fit.spec.code


def has_rivals(fit: Fit, tree: int) -> bool:
    return is_gompertz(fit) and explanations(fit.posterior, tree).are_rivals


def curves_of(fit: Fit, tree: int, which: np.ndarray, height: int, **options: Any) -> Plot:
    truth = learner.truth(fit.target.trees)
    return drawn_curves(fit.posterior, tree, some_of(which, CURVES_SHOWN), truth, YEARS_BEYOND, height, **options)


def introduce(fit: Fit) -> int:
    trees, suspects = fit.target.trees, [suspect.tree for suspect in fit.diagnosis.suspects]
    in_focus = learner.focus(trees, fit.diagnosis.worst)
    tree = in_focus if in_focus in suspects else fit.diagnosis.worst
    name = f"**{tree_name(trees, tree)}**"
    which = "the Gompertz fit of page 11" if fit.spec == learner.spec("gompertz") else "this fit"
    if not suspects:
        say(f"""
            In {which}, the sampler's checks point to no problem tree. We will study {name}, because the sampler found
            it the hardest.
            """)
    elif len(suspects) == 1:
        say(f"The sampler had trouble with {which}, and its checks pointed to {name}.")
    else:
        say(f"In {which}, the sampler's checks pointed to {tree_list(trees, suspects)}. Here we study {name}.")
        with st.container(horizontal=True):
            for other in (other for other in suspects[:5] if other != tree):
                st.button(f"Study tree {trees.numbers[other]}", on_click=learner.focus_on, args=(trees.ids[other],))
    prose("We will start where you would start in the field: with the tree's record.")
    return tree


def the_record(fit: Fit, tree: int) -> bool:
    """Returns whether the record says that the tree died."""
    trees, rows = fit.target.trees, fit.target.trees.readings(tree)
    years, diameters = trees.year[rows], trees.diameter[rows]
    words = [
        f"We have {count(len(years), 'measurement')} of this tree. In {count(round(years[-1] - years[0]), 'year')}, "
        f"its diameter changed by {diameters[-1] - diameters[0]:+z.1f} cm."
    ]
    if is_flat(trees, tree):
        words.append("Its record is almost flat. The ups and downs may be measurement errors, or lost bark.")
    if fit.spec.data != learner.stand_name():
        part("The tree's record")
        table = {"Year": [f"{year:.0f}" for year in years], "Diameter (cm)": [f"{each:.1f}" for each in diameters]}
        st.table(table, border="horizontal")
        say(" ".join([*words, "We have no field notes for it."]))
        return False
    part("What the crew saw")
    field_record(learner.stand(), trees.ids[tree])
    record = learner.stand().record(trees.ids[tree])
    for visit in record[record.notes != ""].tail(1).itertuples():
        words.append(f"In {visit.year:.0f} the crew wrote “{plain(visit.notes)}”.")
        if "top out" in visit.notes.lower():
            words.append("“Top out” probably means that the top of the tree had broken off.")
    if died := learner.stand().found_dead(trees.ids[tree]):
        words.append(f"By {died:.0f} the tree was dead.")
    say(" ".join(words))
    return died is not None


def the_curve(fit: Fit) -> None:
    part("What we asked the model")
    year = fit.target.trees.reference_year
    prose(f"""
        We asked for an S-shaped Gompertz curve. Here is a reminder of its four parameters.

        - **d₀** is the diameter before the rise.
        - **δd** ("delta d") is how much the diameter rises in total.
        - **β** ("beta") is the growth rate in the middle of the rise.
        - **Δτ** ("delta tau") is when half of the rise is complete, in years before or after {year}.
        """)
    caption = "The blue line is an example of the curve, not our tree. The arrows and labels show its four parameters."
    chart(labelled_gompertz(year), caption, "labelled")


def kinds_of_curve(fit: Fit, tree: int, key: str) -> None:
    found = explanations(fit.posterior, tree)
    shown = RIVALS if found.are_rivals else found.common
    drawn = np.concatenate([some_of(found.draws[kind], CURVES_SHOWN) for kind in shown])
    diameters = diameter_range(fit.posterior, tree, drawn)
    for column, kind in zip(st.columns(len(shown)), shown, strict=True):
        with column:
            st.markdown(f"**{kind}**  \n{found.percent[kind]}% of the draws")
            figure = curves_of(fit, tree, found.draws[kind], 290, diameters=None if kind is Kind.TINY else diameters)
            chart(figure, KINDS[kind], f"{key}_{kind.name.lower()}")
    if rest := 100 - sum(found.percent[kind] for kind in shown):
        what = "the middle of the rise comes during our visits" if found.are_rivals else "the curve is of another kind"
        say(f"In the remaining {rest}% of the draws, {what}.")


def the_explanations(fit: Fit, tree: int, died: bool) -> None:
    found = explanations(fit.posterior, tree)
    part("Three kinds of curve fit the same measurements" if found.are_rivals else "Which curves fit the measurements")
    prose("""
        Each blue line below is one draw: one curve that the model finds plausible for this tree. We have sorted the
        draws by the kind of curve that they make. The black dots are the measurements.
        """)
    kinds_of_curve(fit, tree, "kind")
    if found.are_rivals:
        prose("All three kinds pass close to the dots. They differ mainly in years when nobody measured the tree.")
    else:
        prose("""
            A completely flat record would fit three kinds of curve: the rise comes later, is already over, or is very
            small. For this tree, the measurements and the priors rule out at least one of the three.
            """)
    if died and Kind.LATER in found.common:
        prose("We know that this tree died. But we gave the model only years and diameters, so it does not know this.")


@st.fragment
def dots_and_their_curves(fit: Fit, tree: int) -> None:
    caption = "Each blue dot is one draw. To keep the plot clear, we show only some of them."
    if fit.diagnosis.divergences:
        caption += (
            " Orange crosses are divergences. We show a larger share of them than of the other draws. Where many "
            "crosses lie on top of each other, they look like one."
        )
    caption += " Drag a box around some dots to see their curves."
    boxed = np.unique(chart(rise_against_start(fit.posterior, tree, 380), caption, f"arms_{tree}", selects=True))
    if len(boxed):
        caption = "These are the curves of draws that you selected. Double-click the plot above to clear the box."
        chart(curves_of(fit, tree, boxed.astype(int), 320), caption, "drawn_curves")


def where_moves_fail(fit: Fit, tree: int) -> None:
    found, divergences = explanations(fit.posterior, tree), fit.diagnosis.divergences
    part("Where does the sampler have trouble?")
    if fit.diagnosis.evidence.ess[tree] < fit.diagnosis.enough_ess:
        prose("""
            The three kinds of curve explain the low effective sample size (ESS). A chain stays with one kind for many
            moves before it changes to another, so its draws are very similar to each other.
            """)
    if not divergences:
        say("No move failed in this fit, so there are no divergences to explain.")
        return
    prose(
        "But why do moves fail? For each kind of curve, we count how often a move failed while the sampler was trying "
        "that kind."
    )
    chart(
        bars(
            {str(kind): 100 * share for kind, share in found.failed_share.items()},
            "Moves that failed (%)",
            "{:.1f}%",
            TROUBLE,
        ),
        "Each bar belongs to one kind of curve. A longer bar means that a larger share of the moves failed.",
        "failed_by_kind",
    )
    tiny = len(found.tiny_and_divergent)
    if found.divergences_gather:
        say(f"""
            Moves fail most often when there is almost no rise. That kind of curve has only {found.percent[Kind.TINY]}%
            of the draws, but it has **{tiny:,} of the {divergences:,} divergences**.
            """)
    else:
        say(f"""
            This fit has {count(divergences, "divergence")}, of which {tiny:,} happened when there was almost no rise.
            That is not enough to show that they gather there.
            """)
    if found.tiny_rise_years < JUMP_YEARS:
        why_moves_fail(fit, tree)


def the_map(fit: Fit, tree: int) -> None:
    trees = fit.target.trees
    prose("On page 8 we drew a posterior as a map. Here is the map for two of this tree's parameters, d₀ and δd.")
    dots_and_their_curves(fit, tree)
    if not has_rivals(fit, tree):
        prose("""
            A round cloud of dots is easy for the sampler. Thin arms and sharp corners are hard, like the neck of the
            funnel on page 8. If there are orange crosses, look at whether they gather in such a place.
            """)
        return
    level = round(trees.diameter[trees.readings(tree)].mean())
    rise = max(level // 4, 1)
    prose(f"""
        Every curve must pass through the diameter that we measured, about {level} cm. So most of the dots form a V, and
        each part of the V is one of our three kinds of curve.

        - **The upright arm:** the tree started at {level} cm, and its rise comes later.
        - **The sloping arm:** the tree started smaller, and its rise is over. For example, it started at {level - rise}
          cm and rose by {rise} cm.
        - **The bottom of the V:** there is almost no rise. To get from one arm to the other, a chain usually passes
          through this corner.

        The few dots between the arms are very slow rises that began long ago and have not yet ended.
        """)


def why_moves_fail(fit: Fit, tree: int) -> None:
    trees = fit.target.trees
    part("Why is a tiny rise so difficult?")
    prose(f"""
        A tiny rise can end very quickly. At 1 cm a year, a rise of 1 cm takes only about a year. The curve then looks
        like a stair, and we call it a **sudden jump**.

        As the sampler moves, it keeps changing the date of the rise (Δτ). Suppose that it makes the rise one year
        earlier. The two plots show what that does to a gradual curve and to a sudden jump. Each curve rises by
        {EXAMPLE_RISE_CM} cm in total. The black dot is our tree's measurement in {trees.first_year[tree]:.0f}.
        """)
    examples = {
        "A gradual curve": (
            TIME_SCALE.median.default,
            (
                "This rise takes decades, so we see only a small part of it. "
                "The two lines almost cover each other, and both fit the measurement well."
            ),
        ),
        "A sudden jump": (
            EXAMPLE_JUMP_YEARS,
            "The blue curve jumps just after the visit, and passes through the dot. The dashed curve jumps just "
            "before the visit, and passes far above the dot.",
        ),
    }
    for column, (title, (time_scale, caption)) in zip(st.columns(2), examples.items(), strict=True):
        with column:
            st.markdown(f"**{title}**")
            chart(two_dates(trees, tree, time_scale), caption, f"two_dates_{title.split()[1]}")
    prose(f"""
        After this small change, the gradual curve still fits the measurement. But the sudden jump now misses it by
        almost {EXAMPLE_RISE_CM} cm.

        Now think of the ball on page 8. On the sampler's map, a curve that badly misses a measurement is high ground.
        """)
    with st.container(width=700):
        chart(
            ground(trees, tree, {title: scale for title, (scale, _) in examples.items()}),
            "This is the sampler's ground, seen from the side. For a gradual curve it is almost flat. For a sudden "
            "jump it "
            "has a steep wall, like the neck of the funnel. One ordinary step hits that wall, and the move fails.",
            "jump_ground",
        )


def another_model(fit: Fit, tree: int) -> None:
    part("Which curves fit the measurements")
    chart(
        curves_of(fit, tree, fit.posterior.spaced(CURVES_SHOWN), 360),
        "Each blue line is one draw: one curve that the model finds plausible for this tree. The black dots are the "
        "measurements. Look for curves that fall into separate groups, or that pass through different dots.",
        "drawn_curves",
    )
    part("What the sampler had to explore")
    every_pair(fit, tree)


def every_pair(fit: Fit, tree: int) -> None:
    prose("""
        A **pairs plot** has one panel for each pair of parameters. A round cloud of dots is easy for the sampler. Thin
        arms, sharp corners and separate clouds are hard.
        """)
    caption = "Each dot is one draw. We show only some of the draws. Orange crosses mark any divergences."
    chart(pairs(fit.posterior, tree), caption, "pairs")
    column = int(fit.diagnosis.evidence.slowest_column[tree])
    chart(
        sampler.column_traces(fit.posterior, column),
        f"This trace plot shows {plain(fit.target.describe(column))}, with one line for each chain. A line that stays "
        "at one level for a long time belongs to a chain that is slow to leave one kind of curve.",
        "slowest_trace",
    )


@st.fragment
def compare_with_another(fit: Fit, tree: int) -> None:
    trees, ess = fit.target.trees, fit.diagnosis.evidence.ess
    others = [other for other in range(len(trees)) if other != tree]
    easiest = others.index(max(others, key=ess.__getitem__))
    other = st.selectbox("Tree to compare", others, easiest, trees.label, key=f"other_{fit.spec.digest}", width=300)
    left, right = st.columns([3, 2])
    with left:
        chart(
            rise_against_start(fit.posterior, other) if is_gompertz(fit) else pairs(fit.posterior, other),
            f"Each dot is one draw for tree {trees.numbers[other]}. Every move changes all the trees, so the same "
            "divergences appear in every tree's plot. Crosses that are spread like the dots do not point to this tree.",
            "other_dots",
        )
    with right:
        chart(
            curves_of(fit, other, fit.posterior.spaced(CURVES_SHOWN), 420),
            f"Each line is one draw. This tree's lowest ESS is {ess[other]:,.0f}, and that of tree "
            f"{trees.numbers[tree]} is {ess[tree]:,.0f}.",
            "other_curves",
        )


def more_to_see(fit: Fit, tree: int) -> None:
    views = {"Compare with another tree": compare_with_another} if len(fit.target.trees) > 1 else {}
    if is_gompertz(fit):
        views["See every pair of parameters, and the chains"] = every_pair
    for label, view in views.items():
        if (box := st.expander(label, key=view.__name__, on_change="rerun")).open:
            with box:
                view(fit, tree)


def the_test(fit: Fit, tree: int) -> bool:
    """Returns whether the test is over."""
    trees, before = fit.target.trees, fit.diagnosis.divergences
    part("Is this tree really the cause?")
    if len(trees) == 1:
        say("We would now fit the model again without this tree. But it is the only tree, so we cannot do that test.")
        return True
    number, spec = trees.numbers[tree], fit.spec.without_tree(trees.ids[tree])
    prose(f"To test whether tree {number} matters, we leave it out and fit the same model to the rest.")
    result = finished(spec) if has_been_asked_for(spec) else None
    left = result.diagnosis.divergences if result else 0
    outcome = 0 if left < before / 4 else 1 if left < 3 * before / 4 else 2
    if before and not ask("drop_prediction", outcome, result is None, before=before, after=left):
        return False
    if not experiment(f"Fit again without tree {number}", spec):
        return False
    if not (after := fit_or_progress(spec, f"Without tree {number}")):
        return False
    scorecard({f"All {len(trees)} trees": fit, f"Without tree {number}": after})
    if not before:
        say("There were no divergences to remove, so compare the lowest ESS in the two rows.")
    elif after.diagnosis.divergences < before / 4:
        say(f"""
            So the divergences came mainly from tree {number}. Each move changes all the trees together. If it fails for
            one tree, the whole move fails.
            """)
    else:
        say(f"Divergences remain, so tree {number} was not their only cause. Other trees may have similar records.")
    if after.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        diagnostics.verdict(after)
    prose("""
        This is a test, not a repair. If we always removed slow or dying trees, we would overestimate how fast the
        forest grows.
        """)
    downloads({f"Without tree {number}": after}, "after")
    return True


def the_argument(fit: Fit) -> None:
    tree = introduce(fit)
    died = the_record(fit, tree)
    if is_gompertz(fit):
        the_curve(fit)
        if not ask("flat_part"):
            return
        the_explanations(fit, tree, died)
        if has_rivals(fit, tree):
            where_moves_fail(fit, tree)
        else:
            part("What the sampler had to explore")
            the_map(fit, tree)
    else:
        another_model(fit, tree)
    if has_rivals(fit, tree) and long_route_part("The three kinds of curve on one map"):
        the_map(fit, tree)
    if not session.choices().short_route or not is_gompertz(fit):
        more_to_see(fit, tree)
    if not session.choices().short_route:
        ask("what_to_measure")
    if not the_test(fit, tree):
        return
    if has_rivals(fit, tree) and explanations(fit.posterior, tree).divergences_gather:
        last = (
            f"Tree {fit.target.trees.numbers[tree]} belongs in our data. Most divergences arise because our model "
            "allows sudden jumps. On the next page we repair the model."
        )
    else:
        last = "A tree that troubles the sampler still belongs in our data. On the next page we try to keep it."
    learned(
        "Flat measurements cannot tell us when an S-shaped curve rises, or by how much.",
        "The sampler travels slowly between very different curves, which lowers the ESS.",
        last,
    )


if other := session.choices().investigated_fit(learner.stand_name()):
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(f"You are looking at the fit that sent you here: *{plain(other.label)}*.", width="stretch")
        st.button("Back to the lesson's Gompertz fit", on_click=session.choose, kwargs={"investigated": None})
if fit := fit_or_progress(other or learner.spec("gompertz")):
    the_argument(fit)
