import pandas as pd
import streamlit as st

from treegrowth.checks import stand_growth
from treegrowth.checks.stand_growth import FEWEST_FOR_A_CLAIM, Pooling
from treegrowth.data.species import species_name
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import comparison
from treegrowth.figures import whole_stand as figures
from treegrowth.fitting.fit import Fit
from treegrowth.fitting.spec import FitSpec
from treegrowth.lesson import outline
from treegrowth.lesson.step_fits import HIERARCHICAL
from treegrowth.posterior.parameters import Parameter
from treegrowth.ui import controls, diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.replay import watch_it_run
from treegrowth.ui.waiting import fit_or_progress
from treegrowth.ui.widgets import pick_tree, remembered, subset_filters
from treegrowth.ui.words import tree_name
from treegrowth.words import count, plain

SHORT_VISITS = 5
stand = learner.stand()


def the_model() -> FitSpec:
    """Explain the model, and return the fit that the learner has chosen."""
    prose("""
        So far, each tree has had to tell us its growth from its own few measurements. But a forester who meets a new
        tree already knows roughly how its species grows here. On this page we use the whole stand, and we let the
        model learn in the same way.
        """)
    part("A model in which the trees inform each other")
    prose("""
        With hundreds of trees, the Gompertz curve is slow to fit, and its four parameters are hard to learn from a few
        visits. So we give each tree a simpler curve: a line that may bend gently, called a **quadratic curve**. Three
        numbers describe it: the tree's average diameter, its growth rate β, and its bend κ ("kappa"). The **bend** is
        the change in the growth rate over ten years. A tree with κ = −0.05 might slow from 0.30 to 0.25 cm/year in a
        decade.

        A **hierarchical model** has two levels.

        1. Each *tree* has its own growth rate and its own bend.
        2. Each *species* has an average growth rate and an average bend, and its trees vary around those averages.

        The model learns both levels together. The other trees of a species show which values are usual. So the other
        trees act like a prior for each tree. You can leave the menus below as they are, or use them later to fit only a
        part of the stand.
        """)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        name = stand.source.name
        species, plots = subset_filters(
            stand,
            remembered(f"stand_species_{name}", [], stand.species),
            remembered(f"stand_plots_{name}", [], stand.plots),
        )
        with st.popover("Try another model"):
            model, noise = controls.pick_model("stand_model", HIERARCHICAL), controls.pick_noise("stand_noise")
    spec = learner.step_fits().whole_stand(model.name, noise.name, species=species, plots=plots)
    target = learner.target(spec)
    if target.trees.visits.max() < 4:
        st.info(
            "These trees have too few visits to show a bend, so this fit may fail. Page 24 has a model for such data."
        )
        st.page_link(outline.step("size-or-light").file, label="Go to page 24", icon=":material/alt_route:")
    is_slow = "delta_d" in target.spans and len(target.trees) > 150
    say(
        f"We fit the model “{spec.title}” to **{count(len(target.trees), 'tree')}** with "
        f"{count(len(target.trees.year), 'measurement')}. It has {count(len(target.columns), 'parameter')}."
        + (" With this many trees, a Gompertz model takes several minutes." if is_slow else "")
    )
    prose("""
        We use only trees that pass the rules of page 3. Trees that died before they had enough visits are missing, so
        our results mainly describe the survivors.
        """)
    return spec


def sampler_checks(fit: Fit) -> None:
    """The verdict, with the evidence one click away."""
    diagnostics.verdict(fit)
    watch_it_run(fit, "stand")
    if (more := st.expander("See the sampler's checks", key="stand_sampler", on_change="rerun")).open:
        with more:
            diagnostics.panel(fit, "stand")
    if fit.diagnosis.verdict is not Verdict.UNTRUSTWORTHY:
        say(f"We also check the model. {fit_views.share_in_words(fit)} The noise σ is {fit_views.sigma(fit)}.")


def few_trees(fit: Fit, result: Pooling, of: Parameter, word: str) -> bool:
    """Partial pooling on a handful of trees. Returns whether the page may go on."""
    trees = fit.target.trees
    which = stand_growth.examples(result, trees)
    part(f"Start with {count(len(which), 'tree')}")
    prose(f"""
        We begin with a small example from one species ({plain(species_name(trees.species[which[0]]))}). First we
        estimate each tree's {word} from its own measurements alone, with no help from other trees. We picked trees
        whose estimates are far from the average of the species, so that the effect will be easy to see.
        """)
    chart(
        figures.few_trees(result, trees, which, of, pooled=False),
        f"Each row is one tree. The dot is its {word}, estimated from that tree alone, and the bar is a 90% interval. "
        "The dotted line is the average of the species. A longer bar means that we know less about the tree.",
        "few_alone",
    )
    if not ask("who_borrows"):
        return False
    most, least = (int(pick(which, key=result.moved.__getitem__)) for pick in (max, min))
    moves = (
        f"The longest arrow belongs to tree {trees.numbers[most]}, with {trees.visits[most]} visits. The shortest "
        f"belongs to tree {trees.numbers[least]}, with {trees.visits[least]}."
    )
    chart(
        figures.few_trees(result, trees, which, of, pooled=True),
        "Grey dots are the same estimates as before. Each arrow leads to a blue diamond, which is the hierarchical "
        f"model's estimate. {moves if trees.visits[most] != trees.visits[least] else ''}",
        "few_pooled",
    )
    prose(f"""
        A tree with few measurements tells us little, and its extreme {word} may be only measurement error. So the
        model moves its estimate toward the average of its species. A tree with many measurements gives strong
        evidence, so its estimate stays near its own value.

        This is called **partial pooling**. To *pool* is to combine the information from several trees. With no pooling,
        each tree stands alone, as on page 10. With complete pooling, all trees share one value, as on page 9. Partial
        pooling lies between the two, and the data decide how far each tree moves.
        """)
    return True


def all_trees(fit: Fit, result: Pooling, of: Parameter, word: str) -> None:
    """Partial pooling on every tree, and on any one."""
    trees = fit.target.trees
    part("The same idea in the whole stand")
    prose("The model does this for every tree at once. The next plot compares the two estimates for each tree.")
    short = trees.visits <= SHORT_VISITS
    groups = {f"trees with up to {SHORT_VISITS} visits": short, f"trees with more than {SHORT_VISITS} visits": ~short}
    narrowing = " ".join(
        f"For {name}, pooling typically makes the interval {abs(share):.0%} {'narrower' if share >= 0 else 'wider'}."
        for name, rows in groups.items()
        if (rows & result.known).any()
        for share in [result.narrowing(rows & result.known)]
    )
    chart(
        figures.pooled_against_alone(result, short, trees.ids, of),
        f"Each mark is one tree. Its {word} estimated alone is on the horizontal axis, and its pooled {word} is on the "
        "vertical axis. A tree on the dashed line has not moved. Marks far from that line moved most, "
        "toward the average of their species.",
        "pooling",
        focuses=True,
    )
    say(f"Pooling also changes how certain we are. {narrowing}")
    say("Click a mark to see that tree's curves. You can also type a tree's number or id into this menu.")
    tree = pick_tree(trees, otherwise=int(result.moved.argmax()))
    if trees.visits[tree] <= 2:
        st.info("This tree has two visits, which cannot show a bend. The model gives it the bend of its species.")
        return
    chart(
        figures.one_tree_pooled(fit.posterior, tree, learner.truth()),
        f"The dots are the {trees.visits[tree]} measurements of {tree_name(trees, tree)}. The grey curve uses this "
        "tree alone, so it treats any bend in the dots as real. The blue curve also uses the other trees. Look at "
        "the years after the last visit, where a false bend would give a poor forecast. "
        "The bands are for the true diameter. Neither curve knows whether the tree later died.",
        "pooled_tree",
    )


def pooling(fit: Fit) -> bool:
    """The two parts on partial pooling. Returns whether the page may go on."""
    if "curvature" not in fit.target.spans:
        st.info("Only the hierarchical model pools information in this way. Choose it above to see how that works.")
        return True
    if (total := len(fit.target.trees)) < FEWEST_FOR_A_CLAIM:
        st.info(f"This fit has only {count(total, 'tree')}. We need {FEWEST_FOR_A_CLAIM} to show how pooling works.")
        return True
    name, word = ("curvature", "bend") if fit.target.trees.visits.max() > 2 else ("beta", "growth rate")
    shown = fit, stand_growth.pooling(fit.posterior, name), fit.target.model.parameter(name), word
    if goes_on := few_trees(*shown):
        all_trees(*shown)
    return goes_on


def fastest_and_slowest(groups: dict[str, pd.DataFrame], kind: str) -> str:
    """Compare the groups' growth, or give the true reason why they cannot be compared."""
    known = [name for name in groups if name != "unknown"]
    if len(known) == 1:
        return f"There is only one {kind} here ({plain(known[0])}), so we have nothing to compare it with."
    means = stand_growth.class_means(groups)
    if len(means) < 2:
        enough = f"only one {kind} has" if means else f"no {kind} has"
        return f"We need at least {FEWEST_FOR_A_CLAIM} trees in a group to compare it, and {enough} that many."
    slow, fast = (
        f"“{plain(name)}” ({means[name]:z.2f} cm/year)"
        for name in (f(means, key=means.__getitem__) for f in (min, max))
    )
    small = f" Groups with fewer than {FEWEST_FOR_A_CLAIM} trees are too small to rank." if known[len(means) :] else ""
    return f"The highest average belongs to the group {fast}, and the lowest to the group {slow}.{small}"


def species(fit: Fit, table: pd.DataFrame) -> str:
    """How the species differ. Returns a finding for a paper."""
    part("How fast does each species grow?")
    prose("""
        Now that every tree has an estimate, we can ask about the forest. We start by comparing the species. These rates
        can be quite different from the mean growth on page 13, which described only the trees that we chose there. A
        few chosen trees need not be typical of their stand.
        """)
    groups = stand_growth.by_class(table, "species")
    chart(
        figures.by_class(groups, "Species"),
        "Each blue dot is one tree's growth rate between its first and last visits. The black diamond is the average "
        f"of the species. {fastest_and_slowest(groups, 'species')}",
        "species",
        focuses=True,
    )
    if "species_beta" not in fit.target.spans:
        return f"The trees grew by {table.rate.mean():z.2f} cm/year on average."
    draws = fit.posterior.values()["species_beta"].T
    means = dict(zip(map(species_name, fit.target.trees.species_codes), draws, strict=True))
    spread = fit.summary.loc["beta_sd", "mean"]
    chart(
        comparison.intervals({name: means[name] for name in groups}, "Average growth rate of the species (cm/year)"),
        "Here are the averages of the species again, now with their uncertainty. Each bar is a 90% "
        "interval. A species with few trees has a long bar. Single trees vary around their species' average with a "
        f"standard deviation of {spread:.2f} cm/year.",
        "species_means",
    )
    commonest = next(iter(groups))
    row = fit.summary.iloc[fit.target.spans["species_beta"]].iloc[list(means).index(commonest)]
    return (
        f"The mean growth rate of {plain(commonest)} was {row['mean']:z.2f} cm/year (90% interval {row.q05:z.2f} to "
        f"{row.q95:z.2f}). Within a species, growth rates had a standard deviation of {spread:.2f} cm/year."
    )


def size_and_health(table: pd.DataFrame) -> None:
    """What else goes with fast growth."""
    part("Which trees grow fastest?")
    if len(table) < FEWEST_FOR_A_CLAIM:
        st.info(f"We need at least {FEWEST_FOR_A_CLAIM} trees to look for patterns. This fit has {len(table)}.")
    else:
        prose("Trees can grow at very different rates. Is that related to their size? Here we mix all species.")
        correlation = stand_growth.rank_correlation(table)
        trend = "faster than" if correlation > 0.2 else "more slowly than" if correlation < -0.2 else "about as fast as"
        chart(
            figures.against_size(table),
            "Each blue dot is one tree. We sorted the trees into five size groups, and the black diamonds mark the "
            "middle of each group. The horizontal axis gives more room to small trees, because there are many of "
            f"them. Over all the dots, large trees tend to grow {trend} small trees. "
            "Follow the diamonds to see whether that is true at every size.",
            "size",
            focuses=True,
        )
        prose("""
            Crews may also record each tree's vigor and its **canopy class**, which says how much light its crown gets.
            A dominant tree stands above its neighbours, and a suppressed tree grows in their shade. We did not give
            these classes to the model. We only use them to sort its results.
            """)
        for place, column, kind in zip(
            st.columns(2), ("vigor", "canopy"), ("vigor class", "canopy class"), strict=True
        ):
            with place:
                by_field_class(table, column, kind)
    ask("association")


def by_field_class(table: pd.DataFrame, column: str, kind: str) -> None:
    """Growth in each class that the crews recorded, if they recorded any."""
    groups = stand_growth.by_class(table, column)
    if not stand_growth.is_recorded(stand, column):
        st.info(f"These data do not record a {kind} for any living tree, so we cannot make this comparison.")
    elif list(groups) == ["unknown"]:
        st.info(f"None of the chosen trees has a recorded {kind}, so we cannot make this comparison.")
    else:
        finding = f"Each tree is in the {kind} that it was given most often. {fastest_and_slowest(groups, kind)}"
        chart(figures.by_class(groups, kind.capitalize()), finding, column, focuses=True)


def review() -> None:
    """Pages 14 to 17, on a case that the learner has not seen."""
    part("Review: a colleague's oaks")
    say("""
        Here is an invented study. A colleague has measured 100 oaks and fitted three models. The sampler's checks found
        no problem in any of them. Your colleague hid each oak's last measurement and made this table.
        """)
    results = {
        "Model": ["A", "B", "C"],
        "Typical distance from the measurements that it saw": ["0.1 cm", "0.3 cm", "0.9 cm"],
        "Typical distance of its forecasts": ["1.4 cm", "0.6 cm", "1.3 cm"],
        "90% intervals that contain the hidden measurement": ["58 of 100", "88 of 100", "93 of 100"],
    }
    st.table(results, border="horizontal")
    ask("review_oak_model")
    ask("review_oak_pooling")
    ask("review_oak_simulation")


def page() -> None:
    """The parts in order."""
    spec = the_model()
    if fit := fit_or_progress(spec):
        sampler_checks(fit)
    fit_views.more_about(spec, "stand")
    if not fit or not pooling(fit):
        return
    table = stand_growth.tree_table(fit.posterior, stand)
    fit_views.for_a_paper(fit, species(fit, table), "stand")
    size_and_health(table)
    if (more := st.expander("See every tree's curve, or find one tree", key="every_tree", on_change="rerun")).open:
        with more:
            fit_views.ribbons(fit, "stand")
    review()
    learned(
        "A hierarchical model describes each tree, and also how the trees of a species vary.",
        "Partial pooling moves each tree's estimate toward the average of its species. Trees with few visits move "
        "the most.",
        "So hundreds of trees tell us two things: how each species grows, and what to expect of a tree that we have "
        "measured only a few times.",
        "A pattern across trees, such as faster growth in larger trees, does not show what causes it.",
    )


page()
