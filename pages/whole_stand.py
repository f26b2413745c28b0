from collections.abc import Callable

import pandas as pd
import streamlit as st

from treegrowth.checks import stand_growth
from treegrowth.checks.stand_growth import FEWEST_FOR_A_CLAIM
from treegrowth.data.species import species_name
from treegrowth.figures import comparison
from treegrowth.figures import whole_stand as figures
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import HIERARCHICAL
from treegrowth.ui import controls, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask
from treegrowth.ui.widgets import pick_tree, remembered, subset_filters
from treegrowth.words import count, plain

SHORT_VISITS = 5
stand = learner.stand()


def extremes(groups: dict[str, pd.DataFrame]) -> str:
    means = stand_growth.class_means(groups)
    if len(means) < 2:
        return "There are too few trees in each class to compare them."
    ranked = sorted(means, key=means.__getitem__)
    slow, fast = (f"{plain(name)} ({means[name]:.2f} cm/year)" for name in (ranked[0], ranked[-1]))
    return f"Of classes with {FEWEST_FOR_A_CLAIM} trees or more, the fastest is **{fast}** and the slowest **{slow}**."


def species(fit: Fit) -> None:
    groups = stand_growth.by_class(stand_growth.tree_table(fit.posterior, stand), "species")
    left, right = st.columns([3, 2])
    with left:
        chart(figures.by_class(groups, "Species (trees)"), f"One dot a tree. {extremes(groups)}", "species", True)
    if "species_beta" in fit.target.spans:
        draws = fit.posterior.values()["species_beta"].T
        means = dict(zip(map(species_name, fit.target.trees.species_codes), draws, strict=True))
        with right:
            chart(
                comparison.intervals({name: means[name] for name in groups}, "B, a species' mean rate (cm/year)"),
                "What the model says of each species, with 90% intervals: the fewer its trees, the wider. Trees of one "
                f"species differ by {fit.summary.loc['beta_sd', 'mean']:.2f} cm/year (standard deviation).",
                "species_means",
            )


def circumstances(fit: Fit) -> None:
    table = stand_growth.tree_table(fit.posterior, stand)
    correlation = stand_growth.rank_correlation(table)
    trend = "grow faster" if correlation > 0.2 else "grow more slowly" if correlation < -0.2 else "grow much alike"
    chart(figures.against_size(table), f"Larger trees {trend} (rank correlation {correlation:.2f}).", "size", True)
    for place, column, title in zip(st.columns(2), ("vigor", "canopy"), ("Vigor", "Canopy class"), strict=True):
        groups = stand_growth.by_class(table, column)
        with place:
            chart(figures.by_class(groups, f"{title} most often recorded (trees)"), extremes(groups), column, True)
    st.markdown(
        "The model was told none of this, so these patterns come from the tapes. They are associations, and tangled "
        "ones: large trees are also the ones that reach the light."
    )


def pooling(fit: Fit) -> None:
    trees, model = fit.target.trees, fit.target.model
    if "curvature" not in fit.target.spans:
        st.info("Only the hierarchical model pools. Choose it above.")
        return
    st.markdown(
        "**Partial pooling:** each tree's estimate is a compromise between its own readings and its species, weighted "
        "by how much each has to say. Here it is set against fitting every tree alone."
    )
    short = trees.visits <= SHORT_VISITS
    curvature = stand_growth.pooling(fit.posterior, "curvature")
    left, right = st.columns(2)
    with left:
        titles = {"curvature": "Change in growth rate κ", "beta": "Growth rate β"}
        name = st.segmented_control(
            "Parameter", list(titles), format_func=titles.__getitem__, default="curvature", required=True
        )
        result = stand_growth.pooling(fit.posterior, name)
        known = result.known
        findings = [
            f"{result.narrowing(rows & known):.0%} for {words}"
            for rows, words in ((short, f"records of up to {SHORT_VISITS} visits"), (~short, "longer ones"))
            if (rows & known).any()
        ]
        if findings:
            chart(
                figures.pooled_against_alone(result, short, trees.ids, model.parameter(name)),
                f"Off the line, a tree was pulled toward its species. Intervals narrow by {' and '.join(findings)}.",
                "pooling",
                focuses=True,
            )
    with right:
        tree = pick_tree(trees, otherwise=curvature.most_moved)
        if trees.visits[tree] > 2:
            finding = f"A record of {trees.visits[tree]} visits. Alone, any wobble in it is taken for a real bend."
            chart(figures.one_tree_pooled(fit.posterior, tree, learner.truth()), finding, "pooled_tree")
        else:
            st.info("Alone, two visits cannot show a bend at all. Pooled, this tree borrows its species'.")


prose(
    "Now use them all. A **hierarchical** model gives each tree a level, a growth rate and a gentle bend, and also "
    "learns how these vary within each species, so that every tree informs the others."
)
with st.container(horizontal=True, vertical_alignment="bottom"):
    model = controls.pick_model("stand_model", HIERARCHICAL)
    noise = controls.pick_noise("stand_noise")
    name = stand.source.name
    chosen_species, plots = subset_filters(
        stand,
        remembered(f"stand_species_{name}", [], stand.species),
        remembered(f"stand_plots_{name}", [], stand.plots),
    )
spec = learner.step_fits().whole_stand(model.name, noise.name, species=chosen_species, plots=plots)
target = learner.target(spec)
trees = target.trees
st.caption(
    f"{count(len(trees), 'tree')}, {count(len(trees.year), 'diameter')} and "
    f"{count(len(target.columns), 'parameter')}."
    + (" On this many trees a Gompertz model takes minutes." if "delta_d" in target.spans and len(trees) > 150 else "")
)
views: dict[str, Callable[[Fit], None]] = {
    "Species": species,
    "Size, vigor and canopy": circumstances,
    "Pooling": pooling,
    "Every tree": lambda fit: fit_views.ribbons(fit, "stand"),
}
fit_views.with_diagnostics(spec, views, "stand_view")

ask("who_borrows")
ask("association")
learned(
    "A hierarchy learns a prior for each tree from all the others, and leans on it as far as the record is weak.",
    "With hundreds of trees, sort by trouble or by misfit, and look at the worst.",
)
