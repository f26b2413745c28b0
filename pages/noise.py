import pandas as pd
import streamlit as st

from treegrowth.checks import comparison, outliers, predictive
from treegrowth.checks.mean_growth import mean_growth
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import fits, priors, residuals
from treegrowth.figures.noise_kinds import ERRORS, SD_CM, simulated_errors
from treegrowth.fitting.fit import Fit
from treegrowth.lesson.step_fits import TIMESCALE
from treegrowth.models.noise import LOG_NORMAL, NOISES, NORMAL, STUDENT_T
from treegrowth.models.shared_priors import TAPE_ERROR
from treegrowth.ui import controls, diagnostics, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_tree
from treegrowth.ui.replay import watch_it_run
from treegrowth.ui.waiting import experiment, fit_or_progress, fits_or_progress
from treegrowth.ui.widgets import pick_tree
from treegrowth.ui.words import tree_list
from treegrowth.words import count, plain

MOST_MARKED, CURVE_PARAMETERS = 5, 4
CAREFUL, SURPRISING = 0.1, TAPE_ERROR.default
PICTURES = {
    NORMAL.name: "Small errors are common. Errors beyond three standard deviations are very rare.",
    STUDENT_T.name: "Most errors are closer to zero. But look at the top and bottom: a few are much further away.",
    LOG_NORMAL.name: "The errors spread out toward the right, where the trees are larger.",
}


def sigma_of(fit: Fit) -> float:
    return float(fit.summary.loc["sigma", "mean"])


def can_learn_sigma(fit: Fit) -> bool:
    return bool(fit.target.trees.visits.max() > CURVE_PARAMETERS)


def has_failed(fit: Fit) -> bool:
    return fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY


def how_large(fit: Fit) -> None:
    part("How large is the noise?")
    prose(f"""
        On page 5 we judged that a careful measurement has a typical error (σ) of about {CAREFUL} cm. That includes a
        tilted tape, lumpy bark and misreading. We said that a σ above {SURPRISING} cm would surprise us. Before we read
        σ, we look at the sampler's checks.
        """)
    diagnostics.verdict(fit)
    chart(
        priors.sigma_against_prior(fit.posterior, 280),
        "The dashed curve is the prior for σ, and the blue shape is its posterior. The dotted line is the largest "
        "value that the prior finds plausible. Look at which side of that line the posterior lies on.",
        "noise_sigma",
    )
    row, missed = fit.summary.loc["sigma"], predictive.retrodict(fit.posterior).missed_trees
    words = f"In this fit σ is **{row['mean']:.2f} cm** (90% interval {row['q05']:.2f} to {row['q95']:.2f} cm)."
    if not can_learn_sigma(fit):
        words += (
            " But no tree has more measurements than its curve has parameters. The curves can then pass very near "
            "every measurement, so σ depends heavily on its prior."
        )
    elif row["mean"] <= SURPRISING:
        words += " That does not surprise us."
    else:
        words += f" That is {'a little' if row['mean'] < 1.5 * SURPRISING else 'well'} above {SURPRISING} cm."
    say(words)
    prose("Remember that σ includes everything that the curves do not follow, and not only the errors of the tape.")
    if missed:
        prose(f"""
            The typical distance between the measurements and the curve is over {predictive.MISS_CM} cm for
            {tree_list(fit.target.trees, missed)}. If those residuals show a pattern over time, suspect the curve first.
            """)


def field_notes(fit: Fit, worst: pd.DataFrame) -> None:
    trees = fit.target.trees
    table = {
        "Tree": [plain(trees.label(tree)) for tree in worst.tree],
        "Year": [str(year) for year in worst.year],
        "Residual (cm)": [f"{value:+z.2f}" for value in worst.residual],
    }
    if any(worst.notes):
        prose("""
            The table lists the orange measurements, with the crew's own notes. Look for damage that could explain one.
            """)
        table["Field notes on this tree"] = [plain(notes) or ":gray[none]" for notes in worst.notes]
    st.table(table, border="horizontal")
    if (shrinkage := outliers.largest_shrinkage(trees)) > 3 * SURPRISING:
        prose(f"""
            One tree even seems to shrink by {shrinkage:.1f} cm between two visits. That is too much for careful work
            with a tape. Perhaps some bark fell off, or someone wrote down a wrong digit.
            """)


def outliers_to_blame(fit: Fit) -> float | None:
    """Returns the share of the scatter that is left without the worst measurements, once the learner has guessed it."""
    part("Are a few bad measurements the cause?")
    trees, total = fit.target.trees, len(fit.target.trees.year)
    marked = max(1, min(MOST_MARKED, total // 10))
    worst = outliers.worst_readings(fit.posterior, learner.stand(), marked)
    prose("""
        An **outlier** is a measurement that lies unusually far from its curve. A few outliers can make σ much larger,
        so we look for them among the residuals.
        """)
    chart(
        residuals.against_size(fit.posterior, worst.reading.to_numpy()),
        "Each mark is one residual: a measurement minus its fitted curve. "
        "The model expects 9 in 10 residuals to lie in the shaded range. "
        f"Orange diamonds mark the {count(marked, 'residual')} furthest from zero.",
        "residuals",
    )
    ask_tree("worst_reading", trees.labels, outliers.largest_residuals(fit.posterior))
    share = float(worst.share.sum())
    left = outliers.scatter_left(share, total, marked)
    if not ask("without_outliers", 0 if left > 0.75 else 1 if left > 0.5 else 2, fall=1 - left):
        return None
    without = left * sigma_of(fit)
    compared = (
        f"That is still far more than the {CAREFUL} cm of a careful measurement. So outliers are not the whole cause."
        if without > 1.5 * CAREFUL
        else f"That is no more than we expect from a careful measurement, which is about {CAREFUL} cm."
    )
    say(f"""
        Without these measurements, σ would be about {without:.2f} cm instead of {sigma_of(fit):.2f} cm. {compared}
        """)
    if (notes := st.expander("See the orange measurements in a table", key="worst_table", on_change="rerun")).open:
        with notes:
            field_notes(fit, worst)
    return left


def three_kinds() -> None:
    part("Three ways to describe noise")
    prose(f"""
        We should not delete a measurement only because it is far from a curve. We can change what the model assumes
        about the errors instead.

        - **Normal** noise is what we have used so far. With it, large errors are very rare. So the fit bends the curve
          toward an outlier, to make that error smaller.
        - **Student-t** noise has **heavy tails**. The tails are the two far ends of a distribution. Heavy tails mean
          that a large error happens now and then, so an outlier pulls less on the curve.
        - **Log-normal** noise is multiplicative, like the tilted tape of page 5. Larger trunks get larger errors. Its σ
          is a share of the diameter, such as 1%.

        Each plot below shows {ERRORS} simulated errors, one for each dot. All three kinds have the same overall
        standard deviation, {SD_CM} cm.
        """)
    for column, noise in zip(st.columns(len(NOISES)), NOISES.values(), strict=True):
        with column:
            st.markdown(f"**{noise.title}**")
            chart(simulated_errors(noise.name), PICTURES[noise.name], f"errors_{noise.name}")
    prose("Compare these plots with our residuals in part 2. With few trees, it is often hard to choose by eye.")


def does_it_matter(normal: Fit) -> bool:
    """Returns whether all three fits are on the page."""
    part("Does the choice change our results?")
    prose("""
        We now fit the same curves to the same measurements, with each of the other two kinds of noise. Each kind has a
        parameter called σ, which sets the width of its distribution.
        """)
    if not ask("student_scale", factor=STUDENT_T.standard.std()):
        return False
    specs = {noise.title: learner.spec(TIMESCALE, noise=noise.name) for noise in (STUDENT_T, LOG_NORMAL)}
    if not experiment("Fit with the other kinds of noise", specs[STUDENT_T.title]):
        return False
    if len(found := {NORMAL.title: normal} | fits_or_progress(specs)) < len(NOISES):
        return False
    growth = [mean_growth(fit.posterior) for fit in found.values()]
    st.table(
        {
            "Noise": [f"**{title}**" for title in found],
            "The sampler's checks found": [fit.diagnosis.verdict.in_words for fit in found.values()],
            "σ": [
                f"{sigma_of(fit):.2%} of the diameter" if fit.target.noise.multiplicative else f"{sigma_of(fit):.2f} cm"
                for fit in found.values()
            ],
            "Standard deviation of the noise": [
                f"{comparison.reading_sd(fit.posterior).mean():.2f} cm" for fit in found.values()
            ],
            "Mean growth in cm a year (90% interval)": [
                f"{mid:z.3f} ({low:z.3f} to {high:z.3f})" for low, mid, high in growth
            ],
        },
        border="horizontal",
    )
    low, _, high = growth[0]
    matters = not all(low <= middle <= high for _, middle, _ in growth)
    prose("""
        The symbol σ means something different in each row. So a smaller σ in the Student-t row does not show that the
        scatter is smaller. To compare the scatter, read the column of standard deviations instead.
        """)
    if any(map(has_failed, found.values())):
        say("Do not rely on a row whose checks found a serious problem. You can look at its checks below.")
    elif matters:
        say("Look at the last column. The kind of noise changes the mean growth rate, so a paper should report that.")
    else:
        say("Look at the last column. The mean growth hardly changes, so for this result we can keep normal noise.")
    return True


def one_fit() -> None:
    part("Look at one of the fits")
    prose("Choose a kind of noise to see its checks, its curves, and how you could report it.")
    noise = controls.pick_noise("noise")
    spec = learner.spec(TIMESCALE, noise=noise.name)
    if fit := fit_or_progress(spec):
        diagnostics.panel(fit, "noise")
        watch_it_run(fit, "noise")
        furthest = outliers.largest_residuals(fit.posterior)
        tree = pick_tree(fit.target.trees, otherwise=int(furthest.argmax()))
        chart(
            fits.one_tree(fit.posterior, tree, learner.truth()),
            "The dots are this tree's measurements, and the model expects 9 in 10 inside the wider band. The furthest "
            f"is {furthest[tree]:.2f} cm from the curve. Change the kind of noise, and see whether the curve moves.",
            "noise_tree",
        )
        low, middle, high = mean_growth(fit.posterior)
        finding = f"""
            The noise had a standard deviation of {comparison.reading_sd(fit.posterior).mean():.2f} cm. The mean growth
            of these trees was {middle:z.3f} cm a year (90% interval {low:z.3f} to {high:z.3f}).
            """
        fit_views.for_a_paper(fit, finding, "noise")
    fit_views.more_about(spec, "noise")


def the_answer(fit: Fit, left: float) -> str:
    sigma = f"σ is {sigma_of(fit):.2f} cm"
    if has_failed(fit):
        return "This fit failed the sampler's checks, so we cannot yet say whether the noise is only measurement error."
    if not can_learn_sigma(fit):
        return "These trees have too few visits to show whether the noise is only measurement error."
    if sigma_of(fit) <= SURPRISING:
        return f"Here the noise could be measurement error alone, because {sigma}, which does not surprise us."
    worst = "only a small part" if left > 0.75 else "a large part"
    return (
        f"The noise is probably more than the error of the tape. Here {sigma}, and the worst measurements explain "
        f"{worst} of it. Real trunks also lose bark, swell and shrink with water, and grow unevenly from year to year. "
        "These data cannot tell those causes apart."
    )


def the_argument(fit: Fit) -> None:
    how_large(fit)
    if (left := outliers_to_blame(fit)) is None:
        return
    three_kinds()
    if not does_it_matter(fit):
        return
    one_fit()
    learned(
        "Student-t noise lets a model accept a few outliers, so you do not have to delete them.",
        "Try another kind of noise, and check whether your conclusion changes. "
        "Do not compare σ between different kinds of noise.",
        the_answer(fit, left),
    )


prose("""
    So far we have worked on the growth curves. Now we look at the noise, which is the scatter of the measurements
    around those curves. We use the model of page 13: a Gompertz curve for every tree, with the prior that prevents
    sudden jumps.
    """)
first = learner.spec(TIMESCALE)
if fit := fit_or_progress(first):
    the_argument(fit)
else:
    fit_views.more_about(first, "noise")
