import calendar

import numpy as np
import pandas as pd
import streamlit as st

from treegrowth.data.climate import HEAT, RAIN, Climate
from treegrowth.data.site import REAL_RINGS
from treegrowth.data.species import species_name
from treegrowth.drivers.of_years import Weather
from treegrowth.figures import comparison, style
from treegrowth.figures import drivers as figures
from treegrowth.fitting.effects import effects, percent_draws
from treegrowth.fitting.fit import RingFit
from treegrowth.lesson import outline
from treegrowth.lesson.step_fits import PLANTED_PERCENT, first_scope, first_weather, with_planted, with_weather
from treegrowth.refusal import Refusal
from treegrowth.rings.ring_results import chronology, well_cored_species
from treegrowth.rings.state_space import RINGS
from treegrowth.ui import driver_views, fit_views, learner, ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask
from treegrowth.ui.waiting import experiment, finished, has_been_asked_for
from treegrowth.ui.widgets import remembered
from treegrowth.words import count, plain, sentence

PLANTED, GROWTH, MOTH_YEAR = [0, 2, 5, PLANTED_PERCENT, 20], "Growth (1 is a usual year)", 1981
CLEAR_TREND = 0.15
"""A correlation with the year that a reader can see in the plot."""
site = ring_panels.site()


def term(fit: RingFit, species: str) -> str:
    return f"{fit.spec.drivers[0]},{species}"


def is_clear(fit: RingFit, species: str) -> bool:
    row = effects(fit).loc[term(fit, species)]
    return not row.q05 < 0 < row.q95


def axis_title(weather: Weather, climate: Climate) -> str:
    unit = climate.units.get(weather.variable)
    return sentence(weather.in_words) + (f" ({unit})" if unit else "")


def noun(fit: RingFit) -> str:
    """What the fit's weather is called in a sentence, such as “rainfall”."""
    weather = Weather.named(fit.spec.drivers[0])
    variable = weather.variable if weather else ""
    return {RAIN: "rainfall", HEAT: "temperature"}.get(variable, f"value of {plain(variable)}")


def weather_alone(fit: RingFit, species: str, values: pd.Series, title: str) -> None:
    name, unit = (
        plain(species_name(species)),
        plain(site.climate.units.get(fit.spec.drivers[0].partition(":")[0], "units")),
    )
    chart(
        figures.year_against_weather(values, chronology(fit.target, fit.estimates, species), title, GROWTH),
        f"Each mark is one year, for {name}. Look at whether the marks on the right are higher than those on the left. "
        "The two colours show the earlier and the later years.",
        "year_against_weather",
    )
    prose(f"""
        In a typical year, the {noun(fit)} is above or below its average by about {float(f"{values.std():.2g}"):g}
        {unit}. On this page, an *effect* is the change in growth when the {noun(fit)} rises by that amount.
        """)
    driver_views.effects_in_words(fit, [term(fit, species)])
    if is_clear(fit, species):
        say(f"That interval does not include zero, so the {noun(fit)} *seems* to matter.")


def the_doubt(fit: RingFit, species: str, values: pd.Series, title: str) -> None:
    part("Could something else explain that?")
    growth, name = chronology(fit.target, fit.estimates, species), plain(species_name(species))
    prose(
        f"Before we believe that result, let us plot the {noun(fit)} and the growth over the years. A slow change over "
        "decades is called a "
        "**trend**."
    )
    left, right = st.columns(2)
    with left:
        chart(
            figures.over_years(values, title, style.READING),
            f"This is the {noun(fit)}. The dashed line is its trend.",
            "weather_trend",
        )
    with right:
        caption = f"This is the growth of {name}. Compare the two dashed lines."
        chart(figures.over_years(growth, GROWTH, style.MODEL), caption, "growth_trend")
    prose(f"""
        Our first model had no parameter for a trend in growth. It also assumed that the years are unrelated. But for a
        tree, a good year usually follows a good year. This likeness between neighbouring years is called
        **autocorrelation**.

        We now add a trend and autocorrelation to the model. The trend describes change over decades. Autocorrelation
        describes several good years, or several bad years, in a row. The model then asks a more exact question. When
        the {noun(fit)} of one year is higher than in the years around it, is that year's ring different too?
        """)


def why_it_changed(fit: RingFit, species: str, values: pd.Series) -> None:
    growth = chronology(fit.target, fit.estimates, species)
    slopes = [each.corr(each.index.to_series()) for each in (values, growth)]
    if min(map(abs, slopes)) > CLEAR_TREND and not is_clear(fit, species):
        say(f"""
            **Over these decades, the {noun(fit)} became {"higher" if slopes[0] > 0 else "lower"}, and
            {plain(species_name(species))} grew {"faster" if slopes[1] > 0 else "more slowly"}. Both changed over the
            same decades, so the first fit linked them.** But trees also change as they age, and as the forest changes
            around them. If the {noun(fit)} were the cause, the rings would also follow it from year to year. We find no
            clear sign of that.
            """)


def with_trend(alone: RingFit, species: str) -> RingFit | None:
    spec = alone.spec.replace(trend=True)
    ready = finished(spec) if has_been_asked_for(spec) else None
    clear = bool(ready and is_clear(ready, species))
    if not (
        ask("rain_with_trend", int(not clear), not ready) and experiment("Add the trend and autocorrelation", spec)
    ):
        return None
    part("The effect, with a trend and autocorrelation")
    if fit := driver_views.checked_fit(spec, "With the trend", "with_trend"):
        draws = {
            f"{sentence(species_name(code))}, {words}": percent_draws(each, term(each, code))
            for code in dict.fromkeys([species, *well_cored_species(fit.target.trees)[:2]])
            for words, each in (("no trend", alone), ("with the trend", fit))
        }
        chart(
            comparison.intervals(draws, f"Effect of more {noun(fit)} on growth (%)", (0, "")),
            "Each species has two rows, one for each fit. The dot is the effect, and the bar is its 90% interval. A "
            "bar "
            "that crosses the dotted line means that we find no clear effect.",
            "weather_before_and_after",
        )
        driver_views.effects_in_words(fit, [term(fit, species)])
        prose("""
            Compare the two rows of each species. The first fit can mislead in either direction, because one species may
            have sped up while another slowed down. In the second fit, less noise remains, so its bars are often
            shorter.
            """)
    return fit


def the_worst_year(fit: RingFit, values: pd.Series, title: str) -> None:
    part("A bad year can have other causes")
    species = well_cored_species(fit.target.trees)[0]
    growth = chronology(fit.target, fit.estimates, species)
    year = int(growth.idxmin())
    prose("A very narrow ring is often blamed on the weather. Let us check that for the worst year of one species.")
    left, right = st.columns(2)
    with left:
        caption = (
            f"This is {plain(species_name(species))}, which has the most cored trees. Its worst year was **{year}**."
        )
        chart(figures.over_years(growth, GROWTH, style.MODEL, year), caption, "worst_year")
    with right:
        caption = f"We have no weather for {year}."
        if year in values:
            caption = (
                f"The diamond marks {year}. Of these {len(values)} years, {(values < values[year]).sum()} had a lower "
                f"{noun(fit)} than {year}, and {(values > values[year]).sum()} had a higher one."
            )
        chart(figures.over_years(values, title, style.READING, year), caption, "worst_weather")
    if site.source.name == REAL_RINGS and year == MOTH_YEAR:
        prose(f"""
            Drought was not the cause. In {year}, caterpillars of the spongy moth ate the leaves of oaks across this
            part of North America. No weather record could have told us that.
            """)
    else:
        prose(
            "If the weather of that year was ordinary, look for another cause. Insects, storms and frost can all make "
            "a narrow ring."
        )


def planted_effect(real: RingFit, species: str) -> bool:
    part("Could we have found an effect, if there was one?")
    prose("""
        Finding no effect can mean two things. Perhaps there is none, or perhaps our data are too few to show it. A
        simulation shows how large an effect must be before our model can find it. The computer invents new rings for
        the same trees and years, with as much noise as the real rings have. We choose how much the weather affects
        them, and then see whether the model finds it.
        """)
    kept = remembered("planted_percent", PLANTED_PERCENT, PLANTED)
    percent = st.segmented_control(
        "The effect that we put into the simulation", PLANTED, format_func="{}%".format, required=True, **kept
    )
    if not experiment("Simulate and fit", spec := with_planted(real, percent)):
        return False
    if fit := driver_views.checked_fit(spec, "The simulated rings", "planted"):
        codes = list(dict.fromkeys([species, *well_cored_species(fit.target.trees)[:2]]))
        draws = {sentence(species_name(code)): percent_draws(fit, term(fit, code)) for code in codes}
        chart(
            comparison.intervals(
                draws,
                f"Effect of more {noun(fit)} on simulated growth (%)",
                (percent, " Simulated effect"),
                style.TRUTH,
                with_zero=True,
            ),
            "The solid line means no effect, and the green line is the effect that you chose. Each bar is a 90% "
            "interval from the fit. If a whole bar lies to the right of the solid line, the model has found an "
            "effect.",
            "planted_effects",
        )
        found = sum(np.quantile(each, 0.05) > 0 for each in draws.values())
        conclusion = ""
        if found == len(codes) and not is_clear(real, species):
            conclusion = (
                f"**If the forest had an effect of {percent}%, we would probably have found it in the real rings.**"
            )
        held = sum(np.quantile(each, 0.05) <= percent <= np.quantile(each, 0.95) for each in draws.values())
        say(f"""
            The model finds a positive effect for {found} of these {len(codes)} species, and {held} of the intervals
            contain the simulated effect. About one interval in ten misses the true value by chance. {conclusion} Try a
            smaller effect, to see where the model stops finding it.
            """)
        ask("no_clear_effect")
    return bool(fit)


def other_weather(real: RingFit, climate: Climate, usual: Weather) -> None:
    say("""
        Choose other weather. If the first month comes after the last, the period begins in the previous year. Be
        careful: if you try ten choices that have no effect, about one will still seem clear by chance.
        """)
    variables, months, own = list(climate.values), range(1, 13), site.source.name
    with st.container(horizontal=True, vertical_alignment="bottom"):
        variable = st.selectbox(
            "Weather", variables, width=160, **remembered(f"weather_{own}", usual.variable, variables)
        )
        first, last = (
            st.selectbox(
                label, months, format_func=calendar.month_name.__getitem__, width=150, **remembered(key, month, months)
            )
            if climate.is_monthly
            else month
            for label, key, month in (("From", "first_month", usual.first), ("To", "last_month", usual.last))
        )
        previous = st.toggle("Of the year before the ring", **remembered("previous_year", False))
    spec = with_weather(real.spec, Weather(variable, first, last, previous))
    try:
        learner.target(spec)
    except Refusal as refusal:
        st.info(plain(str(refusal)), icon=":material/help:")
        return
    if (spec == real.spec or experiment("Fit with this weather", spec)) and (
        fit := driver_views.checked_fit(spec, "Your weather", "other_weather")
    ):
        driver_views.effects_in_words(fit, [term(fit, code) for code in well_cored_species(fit.target.trees)])


def the_answer(fit: RingFit, species: str, weather: Weather) -> str:
    row, name = effects(fit).loc[term(fit, species)], plain(species_name(species))
    if is_clear(fit, species):
        return (
            f"Here the {plain(weather.in_words)} still matters for {name} when we allow for the trend. "
            f"{plain(row.words)}"
        )
    return (
        f"For {name}, we find no clear effect of the {plain(weather.in_words)}. {plain(sentence(row.change))} probably "
        f"changes its growth by less than {max(-row.q05, row.q95):.0f}%. Other kinds of weather may "
        "still matter, and trees in a drier place may respond more."
    )


def page(climate: Climate) -> None:
    weather = first_weather(climate)
    spec = with_weather(ring_panels.spec(RINGS.name, first_scope(site)), weather, trend=False)
    prose(f"""
        On page 22 we saw that the trees of a species share good and bad years. An obvious cause would be the weather.
        So we return to the tree rings, and to the repaired model of page 21. We give it one
        new driver: the {plain(weather.in_words)}. Each species can respond to it differently. We use the cored trees of
        all the plots.
        """)
    part("A first fit")
    if not (alone := driver_views.checked_fit(spec, "The weather alone", "weather_alone")):
        return
    records, title = alone.target.trees, axis_title(weather, climate)
    species = max(well_cored_species(records), key=lambda code: effects(alone).percent[term(alone, code)])
    values = weather.series(climate).reindex(records.reported_years).dropna()
    cored = count(records.species.count(species), "cored tree")
    prose(
        f"We follow {plain(species_name(species))}, which has {cored}. We chose it because it seems to respond most to "
        f"the {noun(alone)}."
    )
    weather_alone(alone, species, values, title)
    the_doubt(alone, species, values, title)
    if not (fit := with_trend(alone, species)):
        return
    why_it_changed(fit, species, values)
    the_worst_year(fit, values, title)
    if not planted_effect(fit, species):
        return
    finding = (
        "The model had a trend for each species, and its year effects had autocorrelation. "
        f"{plain(effects(fit).words[term(fit, species)].replace(' goes ', ' went '))}"
    )
    fit_views.for_a_paper(fit, finding, "rain")
    fit_views.folded(
        "Try other months, temperature, or the year before",
        lambda: other_weather(fit, climate, weather),
        "more_weather",
    )
    learned(
        "Two things that both change over decades can seem to be linked. When you compare growth with weather, "
        "include a trend in the model.",
        "Simulate a known effect, to find the smallest effect that your data can show.",
        the_answer(fit, species, weather),
    )
    st.caption(climate.credit)


try:
    found = site.climate
except Refusal as lack:
    st.info(f"This page needs a record of the weather. {plain(str(lack))}", icon=":material/help:")
    say("You can also choose the practice plot at the top of this page, which has simulated weather.")
    st.page_link(outline.PAGES["your-data"].file, label="Go to Your data", icon=":material/upload_file:")
else:
    page(found)
