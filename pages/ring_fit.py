from collections.abc import Callable

import numpy as np
import streamlit as st

from treegrowth.data.ring_records import Scope
from treegrowth.figures import comparison, ring_checks, ring_fits
from treegrowth.fitting.fit import RingFit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson.step_fits import as_published, with_factor
from treegrowth.rings import ring_results, two_records
from treegrowth.rings.held_out import held_out, unseen
from treegrowth.rings.ring_results import Life
from treegrowth.rings.state_space import RINGS, TAPE_FACTOR
from treegrowth.rings.two_records import LEAST_HELD, Tally, tally
from treegrowth.ui import charts, learner, ring_panels, session
from treegrowth.ui.charts import chart
from treegrowth.ui.fit_views import folded
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import ask_for, experiment, fit_or_progress
from treegrowth.ui.widgets import pick_tree, remembered, tabs
from treegrowth.words import count, plain

SPECIES_SHOWN = 6
CLEAR_DIFFERENCE, MORE_THAN_NEEDED = 0.03, 0.94


def tree_to_show(fit: RingFit) -> str:
    records, hidden = fit.target.trees, held_out(fit.posterior).measurements
    focus = session.choices().focus
    if focus in records.site.trees.index and focus not in records.site.rings.tree_id.unique():
        st.info("Your tree in focus was never cored, so this page shows another tree.")
    if hidden.empty:
        return ring_panels.pick_well_known_tree(records)
    return records.ids[pick_tree(records, records.ids.index(two_records.clearest_case(hidden)))]


def the_published_fit(spec: FitSpec) -> RingFit | None:
    part("Fit the published model to the rings")
    records = learner.target(spec).trees
    prose(f"""
        The model of page 20 comes from published research, so we call it the **published model**. We give it
        {count(len(records.rings), "ring")} from {count(len(records), "cored tree")}. We also give it the latest
        diameter of each tree, which was usually measured on the day of coring. From that diameter, the model works
        backwards through the rings to every earlier year.
        """)
    ring_panels.note_if_never_taped()
    if fit := fit_or_progress(spec, "The published model"):
        ring_panels.sampler_checks([fit], "published")
    else:
        ring_panels.offer_settings(spec)
    return fit


def check_one_tree(fit: RingFit, tree_id: str, key: str, lead: str, before: Life | None = None) -> None:
    rows, life = held_out(fit.posterior).of_tree(tree_id), ring_panels.life_of(fit, tree_id)
    if rows.empty or life is None:
        say("No census measured this tree in these years. Choose another tree in focus above to see its test.")
        return
    counts = tally(rows)
    caption = f"{lead} This tree has **{counts.inside} of {count(counts.total, 'measurement')}** inside the bars."
    if counts.below > max(1, 2 * counts.above):
        caption += " The crosses are below the bars, so the model's diameters are too large."
    elif counts.above > max(1, 2 * counts.below):
        caption += " The crosses are above the bars, so the model's diameters are too small."
    chart(ring_checks.one_tree(fit, life, rows, ring_panels.truth(), before), caption, key)


def check_all_trees(fit: RingFit, name: str, key: str, caption: str) -> Tally:
    hidden = held_out(fit.posterior).measurements
    counts = tally(hidden)
    chart(ring_checks.all_trees(hidden), caption, key)
    found = (
        f"The intervals hold {counts.inside} of the {count(counts.total, 'measurement')} "
        f"({counts.inside / counts.total:.0%}). We hoped for about 90%, with about 5% outside on each side. "
        f"Here {counts.below / counts.total:.0%} are below their interval, and {counts.above / counts.total:.0%} are "
        "above it."
    )
    if not counts.can_judge:
        st.info(f"**There are too few measurements to judge the {name} model.** {found}", icon=":material/help:")
    elif counts.passes:
        if counts.inside > MORE_THAN_NEEDED * counts.total:
            found += (
                " More than 90% are inside, so the intervals are a little too wide. That is safer than intervals "
                "that are too narrow."
            )
        st.success(f"**The {name} model passes the held-out check.** {found}", icon=":material/check_circle:")
    else:
        why = f"Luck alone would rarely leave fewer than {LEAST_HELD:.0%} inside."
        if counts.is_lopsided:
            size = "large" if counts.below > counts.above else "small"
            why = f"Far too many are on the same side, so the model tends to make the trees too {size}."
        st.error(f"**The {name} model fails the held-out check.** {found} {why}", icon=":material/dangerous:")
    return counts


def the_test(fit: RingFit, tree_id: str) -> Tally | None:
    part("Test it on measurements that it never saw")
    prose("""
        The sampler's checks test only the calculation. They cannot tell us whether the model describes real trees.
        For that we need another test.

        The census crews measured many of these trees with a tape, long before the coring. We did not give those
        measurements to the fit, so we say that they are **held out**. Now we ask the fit what the tape should have
        shown in each census. It answers with a 90% interval, which also allows for tape error. Then we compare. This is
        called a **held-out check**.
        """)
    if not ask("expected_inside"):
        return None
    lead = (
        "The diamond is the diameter that the fit was given, and the line is its estimate for earlier years. "
        "Each blue bar is the 90% interval that it predicts for one census. "
        "A dot is a held-out measurement inside its bar, and an orange cross is one outside it."
    )
    check_one_tree(fit, tree_id, "published_tree", lead)
    prose("""
        One tree cannot decide the test, and we chose our first example because it has many crosses. So we now look at
        every cored tree that a census measured. A good model has about 90% of the measurements inside their intervals.
        The others should lie on both sides, some too low and some too high.
        """)
    caption = (
        "Each mark is one held-out measurement, moved sideways so that you can see it. A mark below the dotted "
        "line means that the tree was smaller than predicted. Each measurement has its own interval, which is not "
        "drawn here. An orange cross is outside its interval. "
        "Look at which side of the line has more crosses."
    )
    return check_all_trees(fit, "published", "published_all", caption)


def the_cause(fit: RingFit, counts: Tally) -> bool:
    part("Do rings and tapes show the same growth?")
    if counts.can_judge and not counts.passes:
        prose(
            "A failed check is useful, and you did nothing wrong. The side on which the crosses lie can help us to "
            "find the cause."
        )
    else:
        prose("The check did not fail for these trees. But it can miss a small error, so we will look more closely.")
    if not ask("smaller_in_the_past"):
        return False
    gained = two_records.gains(fit.target.trees)
    if gained.empty:
        say("No tree here has rings for the years between two tape measurements, so we cannot compare the two.")
        return True
    prose("""
        We can look at this without any model. For each tree, we subtract an early tape measurement from a late one.
        Then we add up the rings of the same years. We double that sum, because a ring adds wood on both sides of the
        trunk. The published model assumes that these two gains are equal.
        """)
    caption = (
        "Each dot is one tree. A dot above the dashed line is a tree that gained more by the tape than by its rings. "
        f"That is true of **{(gained.tape > gained.rings).sum()} of {count(len(gained), 'tree')}**."
    )
    chart(ring_checks.gains(gained), caption, "gains")
    extra = two_records.typical_ratio(gained) - 1
    if abs(extra) < CLEAR_DIFFERENCE:
        say("For a typical tree here, the two gains are almost equal. For single trees they can still differ.")
    else:
        say(f"""
            For a typical tree here, **the tape shows {abs(extra):.0%} {"more" if extra > 0 else "less"} growth than
            the rings**. The published model has no parameter for such a difference.
            """)
    return True


def change_the_prior(spec: FitSpec) -> None:
    median, width = TAPE_FACTOR.hyperparameters
    with st.form(f"factor_prior_{spec.digest}", border=False):
        st.markdown(
            "Change the prior only if you have evidence from other trees. If you set it from the held-out "
            "measurements, they are no longer a fair test. Your prior will also be used on the next two pages."
        )
        labels = {median: "The factor that you expect", width: "How unsure you are (0.1 is about 10%)"}
        values = {
            each.name: st.number_input(
                label, float(each.low), float(each.high), each.value(spec.prior_values), 0.01, "%g", width=300
            )
            for each, label in labels.items()
        }
        chosen = st.form_submit_button("Fit with this prior", type="primary")
        if st.form_submit_button("Go back to the lesson's prior", type="tertiary"):
            chosen, values = True, {each.name: each.default for each in labels}
        if chosen:
            session.change(lambda old: old.with_prior_values(values))
            ask_for(spec.replace(prior_values=spec.prior_values | values))
            st.rerun()


def fit_with(spec: FitSpec, label: str, key: str) -> RingFit | None:
    if not experiment(label, spec):
        return None
    if fit := fit_or_progress(spec, "The repaired model"):
        ring_panels.sampler_checks([fit], key)
    else:
        ring_panels.offer_settings(spec)
    return fit


def the_factor() -> None:
    part("Repair the model")
    prose("""
        Tape and rings can differ for several reasons. The tape goes around the bark, which grows too. A core shrinks as
        it dries. And a core samples only one side of the trunk. That side can grow more slowly or faster than the rest
        for decades. Such a difference is small in one year. But it comes again every year, so over 50 years it becomes
        large. The published model expects a ring to be too wide in some years and too narrow in others. It does not
        expect the rings to be too narrow every year.

        We repair the model by adding the **ring-to-tape factor**. We multiply the growth in the rings by this factor to
        get the growth that a tape would show. Suppose that the rings show a gain of 10 cm. If the factor is 1.1, the
        tape shows 11 cm. The plot has an average factor, and each tree can differ from that average. We call the model
        with this factor the **repaired model**.

        Rings say nothing about the factor. We will again give the fit no censuses, so we must tell the model which
        factor to expect. We do that with a prior.
        """)


def prior_from_other_plots(spec: FitSpec, trees: int, median: float, width: float) -> RingFit | None:
    prose(f"""
        We must not use our own plot's censuses to choose that prior. The test would be unfair, because the model would
        have seen the answers. So we look at the *other* plots of this site. They have {count(trees, "tree")} with both
        rings and censuses, and their typical factor is {median:g}. It may match what we saw in our own plot, because
        the plots are in the same forest. But we did not use our own plot to find this number, so the test is fair. We
        give the model a prior that expects {median:g}.
        """)
    return fit_with(with_factor(spec, median, width), "Fit the repaired model", "informed")


def prior_without_evidence(spec: FitSpec) -> RingFit | None:
    expected = TAPE_FACTOR.median.value(spec.prior_values)
    prose("""
        Many studies have cores but no censuses at all. Their researchers know that tape and rings may differ, but not
        by how much. They need a prior that allows many values of the factor.
        """)
    caption = (
        "The pink curve shows this prior. Where it is higher, the factor is more probable. A factor of 1 means no "
        f"difference. This prior gives an equal chance to values below {expected:g} and values above {expected:g}."
    )
    chart(ring_checks.factor(spec.prior_values), caption, "factor_prior")
    with st.expander("Change this prior"):
        change_the_prior(spec)
    return fit_with(spec, "Fit with the pink prior", "repaired")


def the_test_again(published: RingFit, fit: RingFit, tree_id: str) -> Tally:
    part("Test it again")
    lead = (
        "These are the same held-out measurements. The dashed line is the old estimate, and the solid line is new. "
        "The early bars are also longer now, because we do not know this tree's own factor exactly."
    )
    check_one_tree(fit, tree_id, "repaired_tree", lead, ring_panels.life_of(published, tree_id))
    caption = "These are all the trees again. Compare the marks and the orange crosses with those in part 2."
    counts = check_all_trees(fit, "repaired", "repaired_all", caption)
    before, after = (held_out(each.posterior).measurements for each in (published, fit))
    old, new = (float((each.measured - each["median"]).mean()) for each in (before, after))
    if abs(new) < abs(old) / 2:
        say(f"""
            The repair made the intervals wider. It also moved the predictions closer to the measurements. Before the
            repair, the measurements were on average {abs(old):.1f} cm {"below" if old < 0 else "above"} the
            predictions. **Now the misses on the two sides nearly balance, and the average difference is {abs(new):.1f}
            cm.**
            """)
    if counts.can_judge and not counts.passes:
        say("The repair is not enough for these trees. The next page gives the censuses to the model.")
    return counts


def side_by_side(fits: dict[str, RingFit]) -> None:
    tests = [held_out(fit.posterior).measurements for fit in fits.values()]
    table = {
        "Model": list(fits),
        "Inside their intervals": [f"{each.held.mean():.0%}" for each in tests],
        "Measured minus predicted": [f"{(each.measured - each['median']).mean():+z.1f} cm" for each in tests],
        "Width of an interval": [f"{(each.q95 - each.q05).mean():.1f} cm" for each in tests],
    }
    st.table(table, border="horizontal")
    prose("""
        The table gives averages for all the held-out measurements. The last row uses the pink prior. That prior does
        not say whether tapes or rings show more growth, so the average error does not improve. But the predictions get
        wider intervals, which show how little we know.
        """)


def without_other_plots(spec: FitSpec, fits: dict[str, RingFit]) -> None:
    if (fit := prior_without_evidence(spec)) and TAPE_FACTOR.median.value(spec.prior_values) == 1:
        side_by_side(fits | {"Repaired, with the pink prior": fit})


def the_repair(spec: FitSpec, scope: Scope, published: RingFit, tree_id: str, is_tested: bool) -> Tally | bool:
    """Returns the new test's result if there is one, and otherwise whether the page may go on."""
    the_factor()
    elsewhere = two_records.factor_elsewhere(ring_panels.site(), scope) if is_tested else None
    if not (fit := prior_from_other_plots(spec, *elsewhere) if elsewhere else prior_without_evidence(spec)):
        return False
    if not is_tested:
        return True
    counts, fits = the_test_again(published, fit, tree_id), {"Published, with no factor": published}
    if elsewhere:
        fits["Repaired, with the factor of other plots"] = fit
        title = "What if there are no other plots? See a prior that needs no such evidence"
        folded(title, lambda: without_other_plots(spec, fits), "usual_prior")
    elif TAPE_FACTOR.median.value(spec.prior_values) == 1:
        side_by_side(fits | {"Repaired, with the pink prior": fit})
    ask("factor_without_censuses")
    return counts


def one_tree(fit: RingFit, key: str = "any") -> None:
    tree_id = fit.target.trees.ids[learner.focus(fit.target.trees)]
    if (life := ring_panels.life_of(fit, tree_id)) is None:
        st.info("This tree was not alive in the years shown.")
        return
    name = plain(fit.target.trees.labels[tree_id])
    caption = (
        f"The line and band show the true increments of tree {name}, as this fit estimates them. Single rings also "
        "have ring error, so many dots lie outside the band."
    )
    chart(ring_fits.increments(fit.target, tree_id, life), caption, f"{key}_increments")
    caption = (
        "The line and band show its true diameter. The band has no tape error, so measurements may lie outside it."
    )
    chart(ring_fits.diameters(fit.target, tree_id, life, ring_panels.truth()), caption, f"diameters_{key}")


def chronologies(fit: RingFit) -> None:
    records = fit.target.trees
    commonest = sorted(records.species_codes, key=records.species.count, reverse=True)[:SPECIES_SHOWN]
    caption = (
        "Each panel shows the good and bad years of one species, on its own scale. Where the fit has no rings of a "
        "species, it "
        "cannot tell one year from the next, and the band is wide."
    )
    chart(ring_fits.chronologies(fit, commonest, charts.marks().columns // 2), caption, "chronologies")


def tree_effects(fit: RingFit) -> None:
    times = ring_results.fast_over_slow(fit.summary.loc["tree_sd", "mean"])
    caption = (
        "Each mark is one tree's typical increment, with its 90% interval. Among 100 trees, the fifth fastest grows "
        f"about **{times:.0f} times** as fast as the fifth slowest."
    )
    chart(ring_fits.tree_effects(fit), caption, "tree_effects", focuses=True)


def variation(fit: RingFit) -> None:
    shares = ring_results.variance_shares(fit.posterior)
    largest = list(shares)[int(np.argmax([draws.mean() for draws in shares.values()]))]
    caption = (
        "Each row is one reason why growth varies, with its share of the variation and a 90% interval. "
        f"The largest share is “{largest}”, at **{shares[largest].mean():.0f}%**."
    )
    chart(comparison.intervals(shares, "Share of the variance of log growth (%)", (0, "")), caption, "variance")
    st.dataframe(fit.summary.loc[fit.target.shared_columns[::-1]].rename_axis("parameter").round(3))


def explore(scope: Scope) -> None:
    models = ring_panels.models(scope)
    name = st.segmented_control(
        "Fit the repaired model to",
        list(models),
        format_func=lambda name: models[name].title,
        required=True,
        **remembered("ring_model", RINGS.name, models),
    )
    if fit := fit_or_progress(ring_panels.spec(name, scope)):
        if name != RINGS.name:
            ring_panels.sampler_checks([fit], "explored")
        views: dict[str, Callable[[], None]] = {
            "One tree": lambda: one_tree(fit),
            "Chronologies": lambda: chronologies(fit),
            "Tree effects": lambda: tree_effects(fit),
            "Why growth varies": lambda: variation(fit),
        }
        tabs(views, "ring_view")


def summary(before: Tally | None, after: Tally | None) -> None:
    tested = "These trees have no held-out measurements, so we could not test the fit. Treat its results with care."
    if before and after:
        tested = (
            f"The published model's intervals held {before.inside / before.total:.0%} of the held-out measurements"
            f"{', and missed mostly on one side' if before.is_lopsided else ''}. "
            f"With the ring-to-tape factor they hold {after.inside / after.total:.0%}. We want about 90% or a little "
            "more."
        )
    learned(
        "A fit can pass the sampler's checks and still describe the trees badly. A held-out check can reveal that.",
        tested,
        "Rings show a tree's good and bad years well. To get its past diameters right, we also need to know how its "
        "rings relate to the tape.",
    )


def page() -> None:
    prose("""
        On page 20 we chose the parameters, and the computer invented rings and diameters. Now we go the other way. We
        give the model real measurements, and Stan finds the parameters that could have produced them. Then we test
        whether we can believe the result. The two menus choose the plot, and the first year whose rings we use.
        """)
    with st.container(horizontal=True):
        scope = ring_panels.pick_scope()
    spec = ring_panels.spec(RINGS.name, scope)
    if not (published := the_published_fit(as_published(spec))):
        return
    tree_id, before = tree_to_show(published), None
    if len(unseen(published.target.trees)):
        if not ((before := the_test(published, tree_id)) and the_cause(published, before)):
            return
    else:
        one_tree(published, "untested")
        if not ring_panels.has_censuses(scope):
            ring_panels.ask_for_censuses("we cannot test the fit against earlier tape measurements")
        prose("""
            The published model assumes that rings and tapes show the same growth. We cannot test that for these trees.
            At Harvard Forest it is not true, so we will allow for a difference here too.
            """)
    if not (after := the_repair(spec, scope, published, tree_id, before is not None)):
        return
    folded("Explore further: other species, tree effects and other fits", lambda: explore(scope), "ring_explore")
    summary(before, after if isinstance(after, Tally) else None)


page()
