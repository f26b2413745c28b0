from functools import reduce

import numpy as np
import streamlit as st

from treegrowth.data.ring_records import Scope
from treegrowth.data.species import species_name
from treegrowth.figures import ring_checks, ring_data, ring_fits, style
from treegrowth.fitting.fit import RingFit
from treegrowth.rings import ring_results, two_records
from treegrowth.rings.state_space import CENSUS, RINGS, RINGS_CENSUS
from treegrowth.ui import learner, ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.ring_panels import NAMES
from treegrowth.ui.widgets import remembered
from treegrowth.words import count, plain, sentence

Fits = dict[str, RingFit]


def the_chronology(fit: RingFit) -> None:
    part("Good years and bad years")
    records = fit.target.trees
    species = max(records.species_codes, key=records.species.count)
    own = ring_results.chronologies(fit.target, fit.estimates)[1, records.species_codes.index(species)]
    prose("""
        From the rings, a fit estimates the year effects, which all trees of a species share. We divide each year's
        growth by the growth in an average year. That series of good and bad years is called the **chronology** of the
        species.
        """)
    caption = (
        f"This is the species with the most cored trees: {plain(species_name(species))}. A value of 2 "
        f"means twice the growth of an average year. The worst year was **{records.years[own.argmin()]}**, with "
        f"{own.min():.0%} of the average growth."
    )
    chart(ring_fits.chronologies(fit, [species], 1), caption, "chronology")
    prose("""
        A chronology does not say why a year was bad. Drought and insects can both cause a sudden dip. A slow decline
        can have another cause: the trees are getting older and more crowded. Our model does not separate these causes.
        """)


def never_cored(fits: Fits) -> bool:
    part("A tree that was never cored")
    records = fits[RINGS_CENSUS.name].target.trees
    cored = records.table.species[records.rings.tree_id.unique()]
    prose(f"""
        The two records hold {count(len(records), "tree")}, and we have rings for {len(cored)} of them. For any other
        tree, we have only tape measurements that are several years apart.
        """)
    if not ask("uncored_years"):
        return False
    if not (uncored := two_records.uncored_trees(records)):
        say("Every tree that was measured twice here was also cored, so we have no example to show.")
        return True
    pick = remembered("uncored_tree", uncored[0], uncored)
    tree_id = st.selectbox("A tree with no core", uncored, format_func=records.labels.__getitem__, width=300, **pick)
    lives = ring_panels.lives_of(fits, tree_id)
    if not {CENSUS.name, RINGS_CENSUS.name} <= set(lives):
        say("This tree was not alive in the years shown. Please choose another.")
        return True
    species = records.table.species[tree_id]
    relatives, name = int((cored == species).sum()), plain(species_name(species))
    captions = {
        CENSUS.name: "**From censuses alone.** The line is the estimated increment, and the shading is its 90% band. "
        "The fit knows the total growth between two censuses, but not which years were good.",
        RINGS_CENSUS.name: "**From both records together.** This is the same tree, on the same axes. "
        + (
            f"Its good and bad years come from the rings of {count(relatives, 'other tree')} of its species ({name})."
            if relatives
            else f"No tree of its species ({name}) was cored. So this fit cannot find its good and bad years either."
        ),
    }
    plots = ring_fits.increments_apart({model: lives[model] for model in captions})
    for place, (model, caption) in zip(st.columns(2), captions.items(), strict=True):
        with place:
            chart(plots[model], caption, f"uncored_{model}")
    prose("""
        This is the main gain from joining the records. A tree's own tape measurements say how much it grew. The rings
        of its neighbours divide that growth among the years. The result is an estimate, not a measurement, because each
        tree also has process noise of its own.
        """)
    return True


def the_factor(fit: RingFit) -> None:
    part("The two records together measure the factor")
    prose("""
        On page 21, the ring-to-tape factor came only from its prior. A fit to both records sees rings and tapes for the
        same trees and years. So it can learn the factor from the data.
        """)
    factor = fit.summary.loc["tape_factor"]
    caption = (
        "The dashed pink curve is the prior, and the blue shape is the posterior. The average factor is about "
        f"**{factor['mean']:.2f}**, with a 90% interval from {factor.q05:.2f} to {factor.q95:.2f}. "
    )
    if factor.q05 <= 1 <= factor.q95:
        caption += "That interval includes 1, so these data show no clear difference between tapes and rings."
    else:
        more = "more" if factor["mean"] > 1 else "less"
        caption += f"So the tapes show about {abs(factor['mean'] - 1):.0%} {more} growth than the rings."
    caption += " This may differ a little from the simple comparison on page 21, because the fit uses every census."
    draws = fit.posterior.values()["tape_factor"][:, 0]
    chart(ring_checks.factor(fit.spec.prior_values, draws), caption, "factor_learned")


def cored_tree(fits: Fits, scope: Scope) -> None:
    part("A tree that has both records")
    everyone, cored = fits[RINGS_CENSUS.name].target.trees, fits[RINGS.name].target.trees
    if everyone.ids[learner.focus(everyone, everyone.ids.index(cored.ids[0]))] not in cored.ids:
        st.info("Your tree in focus is not in the rings, so this part shows a cored tree.")
    tree_id = ring_panels.pick_well_known_tree(cored)
    lives = ring_panels.lives_of(fits, tree_id)
    if not (lives and len(years := reduce(np.intersect1d, [life.years for life in lives.values()]))):
        say("The fits share no year of this tree's life. Please choose another tree.")
        return
    marks = [
        *ring_data.true_diameter(ring_panels.truth(), tree_id, scope.since),
        *ring_data.reading_marks(ring_panels.site(), tree_id),
    ]
    caption = (
        "Each colour shows one fit's estimate of this tree's diameter, with its 90% band. The marks are tape "
        "measurements. Look at the earliest years. The fit to rings alone does not know the factor. So its line can "
        "miss the early measurements, and its band is wider the further back it goes. The censuses measured those "
        "early "
        "diameters directly, "
        "so the other two bands are narrow."
    )
    chart(ring_fits.lives_overlaid(lives, "diameter", style.DIAMETER, marks), caption, "overlaid_diameter")
    say("The table gives the average width of this tree's 90% bands. A narrower band means that the fit is more sure.")
    widths = {
        quantity: {name: life.width(quantity, years) for name, life in lives.items()}
        for quantity in ("increment", "diameter")
    }
    table = {
        "Fit to": [sentence(NAMES[name]) for name in lives],
        "Band for one year's increment": [f"{width:.2f} mm" for width in widths["increment"].values()],
        "Band for the diameter": [f"{width:.2f} cm" for width in widths["diameter"].values()],
    }
    st.table(table, border="horizontal")
    if CENSUS.name not in lives:
        say("No census measured this tree, so the fit to censuses alone does not include it.")
    elif RINGS.name in lives:
        rings_win = [each[RINGS.name] <= each[CENSUS.name] for each in widths.values()]
        ask("surer_record", [[True, False], [False, True], [True, True], [False, False]].index(rings_win))


def how_they_differ(fits: Fits) -> None:
    part("Which fit should we use?")
    prose(
        "The three fits use the same model of growth. But each has different trees. Each also lacks some information, "
        "and must use its priors instead."
    )
    rings, census, both = (len(fits[model.name].target.trees) for model in (RINGS, CENSUS, RINGS_CENSUS))
    table = {
        "Fit to": [sentence(name) for name in NAMES.values()],
        "Trees": [
            f"{rings:,} cored trees",
            f"{census:,} census trees, also those that died",
            f"{both:,} trees, from either record",
        ],
        "What it cannot learn from its data": [
            "The ring-to-tape factor, and the size of the tape error.",
            "The size of the difference between good years and bad years.",
            "The good and bad years of a species that has no cores.",
        ],
    }
    st.table(table, border="horizontal")
    learned(
        "Rings tell us the growth in each year. They show the good and bad years, even for trees that were never "
        "cored.",
        "Censuses tell us the diameters of the past. They also include the trees that died or were never cored.",
        "Only the fit to both records has all of this, and can learn the ring-to-tape factor. We will use this fit to "
        "weigh the forest on the next page.",
    )


def page() -> None:
    prose("""
        So far we have fitted the rings alone. Now we fit the model with the ring-to-tape factor in three ways: to rings
        alone, to censuses alone, and to both records together. Comparing the fits shows what each record adds.

        Imagine a researcher who has cores, but no censuses from any plot. She cannot borrow the factor from other
        plots, as we did on page 21. From now on, “rings alone” means her fit. To compare fairly, all three fits get the
        same prior. It allows any realistic factor, above or below 1.
        """)
    with st.container(horizontal=True):
        scope = ring_panels.pick_scope()
    if not ring_panels.has_censuses(scope):
        ring_panels.ask_for_censuses("there is only one fit, and we have nothing to compare it with")
        say("Censuses would add past diameters, the trees that died, and an estimate of the ring-to-tape factor.")
        return
    fits = ring_panels.all_three(scope)
    if len(fits) < len(NAMES):
        say("The comparison will appear when all three fits have finished.")
        return
    ring_panels.sampler_checks(fits.values(), "three")
    if never_cored(fits):
        the_chronology(fits[RINGS.name])
        the_factor(fits[RINGS_CENSUS.name])
        cored_tree(fits, scope)
        how_they_differ(fits)


page()
