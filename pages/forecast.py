from typing import Any

import streamlit as st

from treegrowth.checks.recovery import usual_coverage
from treegrowth.data.export import safe_csv
from treegrowth.figures import forecasts as figures
from treegrowth.fitting.fit import GrowthFit
from treegrowth.growth.forecast import Score, forecast, score
from treegrowth.lesson import outline
from treegrowth.ui import driver_views, fit_views, learner
from treegrowth.ui.charts import chart
from treegrowth.ui.downloads import file_button
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.widgets import pick_tree, remembered
from treegrowth.words import count

YEARS_AHEAD, STEPS, FEWEST_TO_JUDGE = [10, 20, 30, 50], 11, 20
ENOUGH, PLENTY, CLEAR_BIAS = 0.85, 0.95, 0.1


def the_idea() -> bool:
    part("How the model looks ahead")
    if not ask("drift_and_bands"):
        return False
    prose("""
        We use the pooled growth model of page 24, with size as its driver. This time we include every tree that has two
        visits or more, because each living tree needs a forecast. The model follows three rules.

        - **Dead trees do not grow.** We forecast only the trees that were alive at the last census.
        - **Living trees do not shrink.** A growth rate can become very small, but it stays above zero.
        - **Growth rates change.** A tree may speed up or slow down as its neighbours grow and die. This slow, random
          change is called **drift**. The model looks at how much the rates changed in the past, and expects similar
          changes in the future. All the trees can also speed up or slow down together, for example during several dry
          years.
        """)
    return True


def how_it_did(found: Score) -> str:
    """Returns the verdict in a sentence."""
    trees = found.trees
    chart(
        figures.against_measured(found),
        "Each mark is one tree. A tree on the dashed line grew exactly as forecast, and one below it grew less. A "
        "measured gain can be below zero, because of tape error or lost bark. "
        "Orange crosses are outside their own 90% bands.",
        "forecast_test",
    )
    groups = {"All trees": trees} | {f"The {name} half of the trees": rows for name, rows in found.by_size.items()}
    table = {
        "Trees": list(groups),
        "Inside the 90% band": [
            f"{each.held.sum():,} of {len(each):,} ({each.held.mean():.0%})" for each in groups.values()
        ],
        "Average forecast gain": [f"{(each['mean'] - each['last']).mean():z.2f} cm" for each in groups.values()],
        "Average measured gain": [f"{(each.measured - each['last']).mean():z.2f} cm" for each in groups.values()],
    }
    st.table(table, border="horizontal")
    share, fewest = trees.held.mean(), min(usual_coverage(len(trees))[0], ENOUGH * len(trees))
    verdict = f"When we hid the last census, the 90% bands held {share:.0%} of its measurements. "
    if len(trees) < FEWEST_TO_JUDGE:
        verdict += "There are too few trees to judge that."
    elif trees.held.sum() < fewest:
        verdict += "We hoped for about 90%, so the forecast fails this test. Expect larger errors than its bands show."
    elif share > PLENTY:
        verdict += "We hoped for about 90%, so the bands are wider than they need to be."
    else:
        verdict += "That is close to the 90% that we hoped for."
    say(f"**{verdict}**")
    gain, measured = ((trees[column] - trees["last"]).mean() for column in ("mean", "measured"))
    missed = trees[~trees.held]
    below = int((missed.measured < missed["mean"]).sum())
    words = f"Of the {count(len(missed), 'tree')} outside their bands, {below:,} grew less than we forecast."
    if measured > 0 and abs(gain / measured - 1) > CLEAR_BIAS:
        size, speed = ("high", "more slowly") if gain > measured else ("low", "faster")
        words += (
            f" **The average forecast gain was {abs(gain / measured - 1):.0%} too {size}.** In the hidden years, the "
            f"whole stand grew {speed} than before. \n\nOn page 21, most misses were on one side, and the model was "
            "wrong. "
            "Is this model wrong too? There we tested many censuses, and here we have tested only one. All the trees "
            "had the same weather. If those years were unusual, even a good model would miss most trees on one side. "
            "So with one census, we cannot tell whether the model is wrong. Anyone who uses the forecast should be "
            "told "
            "about this result."
        )
        verdict += f" In that test, the forecast of the average gain was {abs(gain / measured - 1):.0%} too {size}."
    say(words)
    return verdict


def the_test(subset: dict[str, Any]) -> str | None:
    """Returns the verdict, or None while the fit is on its way."""
    part("Test it before you trust it")
    years, verdict = learner.stand().census_years, "These data are too short to test the forecast."
    if len(years) < 3:
        say("""
            A test needs three censuses: two to fit and one to hide. Your data have only two. They also cannot show how
            much the rates drift, so the model takes that from its prior, which is based on a slow-growing old forest.
            """)
    else:
        prose(f"""
            We hide the last census ({years[-1] // 1:.0f}), and fit the model to the earlier ones. Then we compare its
            forecast with what the crew really measured.
            """)
        spec = learner.step_fits().for_forecasts(until=years[-2], **subset)
        if not (fit := driver_views.checked_fit(spec, "Without the last census", "hidden_census")):
            return None
        if found := score(fit.posterior):
            verdict = how_it_did(found)
        else:
            say("The last census measured none of these trees again, so we have nothing to compare.")
    say(
        "You can upload your own forest's measurements on the page *Your data*. Each time that you add a census, this "
        "test will hide the newest one and try to predict it."
    )
    st.page_link(outline.PAGES["your-data"].file, label="Go to Your data", icon=":material/upload_file:")
    return verdict


def the_future(fit: GrowthFit) -> str:
    """Returns the finding for the stand."""
    trees = fit.target.trees
    kept = remembered("years_ahead", YEARS_AHEAD[2], YEARS_AHEAD)
    ahead = st.segmented_control("Years after the last census", YEARS_AHEAD, required=True, **kept)
    year = int(trees.year.max()) + ahead
    future = forecast(fit.posterior, year, STEPS)
    living, table = trees.only(future.which.tolist()), future.by_tree()
    left_out = f" We leave out {len(trees) - len(living):,} that were dead or missing at the last census."
    say(f"We forecast {count(len(living), 'living tree')}.{left_out if len(living) < len(trees) else ''}")
    position = pick_tree(living)
    row = table.iloc[position]
    chart(
        figures.one_tree(future, position),
        f"The dots are this tree's measurements. For {year}, we forecast **{row['mean']:.1f} cm**. There is a 90% "
        "chance "
        f"that a tape will show between {row.q05:.1f} and {row.q95:.1f} cm, if the tree is still alive and the model "
        "is right.",
        "tree_forecast",
    )
    prose("""
        Foresters describe a whole stand by its **basal area**. Imagine cutting every trunk at the height of the tape.
        The basal area is the total area of the cut surfaces. Here we add it up over all the plots, and do not divide it
        by the area of the ground. Each draw gives one future for every tree, so it also gives one future basal area.
        """)
    now, then = future.stand("basal_area_m2").iloc[[0, -1]].itertuples()
    chart(
        figures.stand(future),
        "The line is the basal area of the trees that were alive at the last census, and the band is its 90% "
        "interval. ",
        "stand_forecast",
    )
    finding = (
        f"If they all survive, the basal area of these trees will grow from {now.mean:.3g} m² to {then.mean:.3g} m² by "
        f"{year} (90% interval {then.q05:.3g} to {then.q95:.3g})."
    )
    prose(finding)
    columns = {"mean": "mean_cm", "q05": "q05_cm", "q95": "q95_cm"}
    rows = table.rename(columns=columns).round(2).assign(year=year).reset_index()
    file_button("Every tree's forecast (CSV)", lambda: safe_csv(rows), f"forecast-{year}.csv", "forecast_csv")
    ask("forecast_of_the_stand")
    return finding


def page() -> None:
    prose("""
        On page 15, different curves gave very different forecasts, and some of them let trees shrink. On this page we
        make a more realistic forecast. We test it first, and then we look into the future.
        """)
    if not the_idea():
        return
    subset = driver_views.part_of_the_stand()
    if not (verdict := the_test(subset)):
        return
    part("The forecast")
    prose(
        "Now we fit the model again with every census, and continue each living tree into the future. Our test looked "
        "only one census ahead, so trust the distant years less than the near ones."
    )
    if fit := driver_views.checked_fit(
        learner.step_fits().for_forecasts(**subset), "With every census", "every_census"
    ):
        finding = the_future(fit)
        fit_views.for_a_paper(fit, f"{finding} {verdict}", "forecast")
        learned(
            "Growth rates drift, so a forecast becomes less certain the further it looks ahead.",
            f"Test a forecast on a census that the model has not seen. {verdict}",
            finding,
        )


page()
