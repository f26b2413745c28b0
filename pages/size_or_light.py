from typing import Any

import streamlit as st

from treegrowth import places
from treegrowth.drivers.of_trees import BUILT_IN, CANOPY, CANOPY_CODES, SIZE
from treegrowth.drivers.terms import MISSING
from treegrowth.figures import comparison
from treegrowth.figures import drivers as figures
from treegrowth.fitting.effects import effects, percent_draws
from treegrowth.fitting.fit import GrowthFit
from treegrowth.fitting.spec import MOST_DRIVERS
from treegrowth.lesson.step_fits import second_driver
from treegrowth.refusal import Refusal
from treegrowth.ui import driver_views, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import experiment, finished, has_been_asked_for
from treegrowth.ui.widgets import remembered
from treegrowth.words import count, plain

FEWEST_TREES = 10
NAMES = {SIZE: "size", CANOPY: "canopy class", "crowding": "crowding"}


def size_effect(fit: GrowthFit) -> float:
    return float(effects(fit).percent[SIZE])


def has_size_effect(fit: GrowthFit) -> bool:
    return bool(effects(fit).q05[SIZE] > 0)


def the_model() -> None:
    part("A model that can explain growth")
    prose("""
        Something that may affect growth, such as a tree's size, is called a **driver**. To study drivers, we use a new
        model, called **pooled growth**. It needs only two visits to a tree.

        - Each tree has its own average growth rate, which is always above zero.
        - Each species has a typical rate. If a species has few trees, the model moves its estimate towards the average
          of all species. This is partial pooling, as on page 17, and it gives the model its name.
        - The model compares trees that differ in one driver. It estimates by what percentage their growth differs. We
          call that percentage the driver's **effect on growth**.
        """)


def size_alone(subset: dict[str, Any]) -> GrowthFit | None:
    part("First, size alone")
    spec = learner.step_fits().pooled(SIZE, **subset)
    prose(f"""
        We fit this model to {count(len(learner.target(spec).trees), "tree")}, with size as the only driver. For size we
        use the diameter at a tree's *first* visit. A later diameter would already include the growth that we want to
        explain.
        """)
    percent = size_effect(ready) if (ready := finished(spec)) else 0
    if not ask("twice_the_size", (percent >= 10) + (percent > 50), not ready):
        return None
    if fit := driver_views.checked_fit(spec, "Size alone", "size_alone"):
        chart(
            figures.growth_against_size(fit),
            "Each grey dot is one tree, and the blue line shows a typical tree of each size. Both axes are "
            "logarithmic, so the distance from 5 to 10 cm is the same as that from 40 to 80 cm. Look at the slope of "
            "the line, and at how widely the "
            "trees "
            "vary around it.",
            "growth_against_size",
        )
        driver_views.effects_in_words(fit)
        prose("We say “goes with”, and not “causes”. So far, we know only how large and small trees differ.")
    return fit


def what_else_differs(fit: GrowthFit, light: str) -> None:
    part("Large trees differ in another way too")
    facts = fit.target.trees.facts
    if light == CANOPY and not set(facts.canopy.dropna()) <= set(CANOPY_CODES):
        prose("The crews also recorded each tree's canopy class, which says how much light its crown gets.")
        caption = (
            "Each bar is a group of trees of similar size, and each colour is a class. Compare the first bar with the "
            "last."
        )
        chart(figures.canopy_by_size(facts), caption, "light_by_size")
    elif light == CANOPY:
        prose("""
            The crews also recorded each tree's canopy class, which says how much light its crown gets. A *suppressed*
            tree is in full shade, and an *intermediate* tree gets a little light from above. A *co-dominant* tree is as
            tall as its neighbours, and a *dominant* tree stands above them.
            """)
        caption = (
            "Each bar is a group of trees of similar size. Lighter colours mean more light. Compare the first bar "
            "with the last."
        )
        chart(figures.canopy_by_size(facts), caption, "light_by_size")
    else:
        prose("""
            These data have no canopy classes that we can compare, so we estimate shade in another way. For each tree,
            we add up the cross-sections of all the larger trunks in its plot. This sum is the tree's **crowding**.
            """)
        caption = "Each dot is one tree. A higher dot means that the tree has more large neighbours, and so less light."
        chart(figures.crowding_by_size(facts), caption, "light_by_size")


def with_light(alone: GrowthFit, light: str) -> GrowthFit | None:
    spec = alone.spec.replace(drivers=(SIZE, light))
    prose(f"""
        So a large tree may grow faster because it is large, or because it has more light. To separate the two, we add
        {NAMES[light]} as a second driver. The model then compares large and small trees *with the same {NAMES[light]}*.
        """)
    ready = finished(spec) if has_been_asked_for(spec) else None
    before, after = size_effect(alone), size_effect(ready) if ready else 0
    outcome = 0 if abs(after) < abs(before) / 2 else 1 if abs(after) < 1.25 * abs(before) else 2
    if not (
        ask("size_given_light", outcome, not ready, before=before, after=after)
        and experiment(f"Add {NAMES[light]}", spec)
    ):
        return None
    part("Size and light together")
    if fit := driver_views.checked_fit(spec, "Size and light", "size_and_light"):
        draws = {"Size alone": percent_draws(alone, SIZE), f"With {NAMES[light]}": percent_draws(fit, SIZE)}
        chart(
            comparison.intervals(draws, "Extra growth of a tree with twice the diameter (%)", (0, "")),
            "Each row is one fit. The dot is the effect of size, and the bar is its 90% interval. The dotted line "
            "means "
            "no effect. Look at how the dot moves from the first row to the second.",
            "size_before_and_after",
        )
        say(
            "The list below gives the effects in the new fit. The effect of size compares trees with similar light. "
            "The other effects compare trees of the same size."
        )
        driver_views.effects_in_words(fit, [name for name in fit.target.design.names if not name.endswith(MISSING)])
        if light == CANOPY:
            prose("""
                The clearest difference is usually between trees in full shade and trees that get any direct light.
                A class with more light does not always show faster growth than the class below it. Once a crown has
                some direct light, more light may add little, and the crews' classes are only rough.
                """)
    return fit


def the_reason(alone: GrowthFit, both: GrowthFit) -> str:
    """Returns the answer to the page's question."""
    part("Why can the effect of size change?")
    prose("A **causal diagram** shows what we believe about causes. Each arrow leads from a cause to its result.")
    st.image(str(places.WORKSHOP_DATA / "art" / "size_and_light.svg"), width=540, alt="Two paths from size to growth")
    prose("""
        There are two paths from size to growth. The first fit did not know about light, so its effect of size included
        both paths. The second fit compares trees with similar light, so its effect of size is mostly the direct path.
        The direct path means all the other advantages of being large, such as deeper roots.

        Neither number is wrong. They answer different questions. Use the first fit to predict growth from a diameter
        alone. Use the second fit to compare a large tree and a small tree that get the same light.
        """)
    before, after = size_effect(alone), size_effect(both)
    if not has_size_effect(alone):
        answer = "In these data, we find no clear sign that large trees grow faster than small ones."
    elif after < before / 2:
        answer = (
            "Here, large trees do grow faster, but mostly because being large brings them more light. The effect of "
            "size falls from "
            f"{before:.0f}% to {after:z.0f}% when we compare trees with similar light."
        )
    else:
        answer = (
            f"Here, light does not explain most of the effect of size. It is {before:.0f}% alone, and {after:.0f}% "
            "among trees with similar light."
        )
    say(f"**{answer}**")
    prose("""
        This conclusion depends on our diagram being right. For example, good soil could make a tree tall and also make
        it grow fast. We would then blame the light, when the cause was really the soil. Only an experiment, such as
        removing a tree's neighbours, could prove the cause.
        """)
    ask("what_a_driver_shows")
    return answer


def own_drivers(subset: dict[str, Any]) -> None:
    traits = learner.stand().traits
    offered = list(dict.fromkeys([*BUILT_IN, *(traits.columns if traits else [])]))
    say("""
        Choose any drivers, including other columns of the data file. **Crowding** is the sum of the cross-sections of
        the larger trunks in a tree's plot. A column of numbers gets one effect. A column of words gets one effect for
        each class. We use the first value that each tree has in a column.
        """)
    kept = remembered(f"drivers_{learner.stand_name()}", [SIZE, "crowding"], offered)
    spec = learner.step_fits().pooled(
        *st.multiselect("Drivers", offered, max_selections=MOST_DRIVERS, **kept), **subset
    )
    try:
        learner.target(spec)
    except Refusal as refusal:
        st.info(plain(str(refusal)), icon=":material/help:")
        return
    if experiment("Fit with these drivers", spec) and (
        fit := driver_views.checked_fit(spec, "Your drivers", "own_drivers")
    ):
        driver_views.effects_in_words(fit)


def page() -> None:
    prose("""
        So far we have described how trees grow. Now we ask *why* some grow faster than others. We return to the whole
        stand of page 17, where size was not yet a part of the model.
        """)
    the_model()
    subset = driver_views.part_of_the_stand()
    if (total := len(learner.target(learner.step_fits().pooled(**subset)).trees)) < FEWEST_TREES:
        st.info(f"To compare trees, we need at least {FEWEST_TREES} with two visits. You have {count(total, 'tree')}.")
        return
    if not (alone := size_alone(subset)):
        return
    what_else_differs(alone, light := second_driver(alone.target.trees))
    if not (both := with_light(alone, light)):
        return
    answer = the_reason(alone, both)
    finding = f"The drivers were size and {NAMES[light]}. {effects(both).words[SIZE].replace(' goes ', ' went ')}"
    fit_views.for_a_paper(both, finding, "drivers")
    fit_views.folded("Try other drivers", lambda: own_drivers(subset), "other_drivers")
    learned(
        "The effect of a driver depends on which other drivers are in the model.",
        "Draw a causal diagram first. It helps you to choose the drivers that answer your question.",
        answer,
    )


page()
