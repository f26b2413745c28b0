import numpy as np
import streamlit as st

from treegrowth.data.ring_records import Scope
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.figures import comparison, ring_checks, ring_data, ring_fits, style
from treegrowth.fitting.fit import RingFit
from treegrowth.lesson.paper import methods
from treegrowth.rings import biomass, ring_results, totals, two_records
from treegrowth.rings.biomass import CARBON_SHARE, EQUATION_SD, Total
from treegrowth.rings.state_space import RINGS, RINGS_CENSUS
from treegrowth.ui import charts, ring_panels
from treegrowth.ui.biomass_views import biomass_downloads, headline_fit
from treegrowth.ui.charts import chart
from treegrowth.ui.fit_views import at_home, folded
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.weighing import can_weigh
from treegrowth.ui.widgets import tabs
from treegrowth.words import count

Fits = dict[str, RingFit]
SPECIES_SHOWN = 6
CLOSE_TO_THE_TAPES = 0.05
COVERED = "Each colour is one fit, with a 90% band that includes the error of the equations."


def interval(total: Total[float]) -> str:
    return f"90% interval {total.q05:z.0f} to {total.q95:z.0f}"


def the_stand(fit: RingFit, its_name: str) -> None:
    part("From diameters to biomass")
    records = fit.target.trees
    prose(f"""
        Each draw of the fit holds a diameter for every tree in every year. We turn these diameters into masses with the
        allometric equations of page 19, and add up the living trees. Foresters call all the trees of a plot a
        **stand**. So each draw gives one possible history of the stand's biomass. We repeat this for many draws, and
        the histories form a band.

        The equations are not exact either. Published equations for one species differ by about {EQUATION_SD:.0%}. We do
        not know whether an equation is too high or too low. So one draw may make all the oaks 10% heavier, and another
        may make them 15% lighter.
        """)
    taped = biomass.measured(records) if records.with_census else None
    taped = None if taped is None else taped[taped.index.isin(records.reported_years)]
    marks = []
    caption = (
        "The line is the biomass, in tonnes per hectare (Mg/ha). The inner, dark band shows that we do not know the "
        "exact diameters, or the exact years in which trees died. The wide, pale band adds the error of the "
        "equations."
    )
    if taped is not None and len(taped):
        marks.append(ring_data.measured_marks(taped))
        apart = max(abs(ring_results.biomass_in(records, fit.results, year) / mass - 1) for year, mass in taped.items())
        caption += f" The dots come straight from the census tapes. The line differs from them by at most {apart:.1%}"
        caption += (
            ", so it agrees well." if apart < CLOSE_TO_THE_TAPES else ". That is a poor match, so use it with care."
        )
    if (truth := ring_panels.truth()) is not None:
        true = ring_results.true_biomass(records, truth)
        marks.append(style.line(true.index.to_numpy(), true.to_numpy(), style.TRUTH, "Truth", 2, "longdash"))
    chart(ring_checks.stand(fit, marks), caption, "stand")
    then, now = two_records.period(records)
    first, last = (totals.in_year(records, fit.results, year) for year in (then, now))
    say(f"""
        The biomass was **{first.mean:.0f} Mg/ha in {then}** and **{last.mean:.0f} Mg/ha in {now}**. For {now}, the 90%
        interval runs from {last.q05:z.0f} to {last.q95:z.0f} Mg/ha. These numbers come from {its_name}.
        """)
    if records.with_census:
        prose("""
            The fit has seen the censuses, so agreeing with them is expected. The fit gives us two new things: the
            biomass between the censuses, and an interval. When a tree dies between two censuses, we do not know the
            year. So each draw picks one of those years. That is why the dark band can widen between censuses.
            """)
    if then > records.years[0]:
        prose(f"We start counting at the census of {then}, because no record shows the trees that died before it.")


def rings_alone(fits: Fits) -> bool:
    part("What would rings alone have told us?")
    prose(
        "Many studies have cores but no censuses, so they cannot learn the ring-to-tape factor or repair their model "
        "as we did. We have both records, so we can see what such a study would get wrong."
    )
    if not ask("fading_gain"):
        return False
    if RINGS.name not in fits:
        say("The comparison will appear when the fit to rings alone has finished.")
        return True
    alone, joined = fits[RINGS.name], fits[RINGS_CENSUS.name]
    records, cored = joined.target.trees, alone.target.trees
    then, now = two_records.period(records)
    masses = two_records.biomass_by_fate(records, joined.results)
    dead = float(masses["Died uncored"][then]) if "Died uncored" in masses else 0
    caption = (
        "This is the fit to both records again. Each colour is one group of trees, named in the legend. Trees that "
        f"later died without being cored held **{dead:.0f} Mg/ha** in {then}."
        + (" They are the grey layer, which a study of cores cannot see." if dead else "")
    )
    chart(ring_checks.by_fate(masses), caption, "by_fate")
    by_rings, by_both = (ring_results.biomass_in(fit.target.trees, fit.results, then) for fit in (alone, joined))
    sizes = two_records.size_difference(cored, alone.results, records, joined.results, then)
    steps = [round(each) for each in (by_both, -dead, sizes)]
    ends = [ring_results.biomass_in(fit.target.trees, fit.results, now) for fit in (joined, alone)]
    both = {
        "Fit to": ["Both records together", "Rings alone"],
        f"Biomass in {then} (Mg/ha)": [f"{mass:.1f}" for mass in (by_both, by_rings)],
        f"Biomass in {now} (Mg/ha)": [f"{mass:.1f}" for mass in ends],
        "Gain (Mg/ha)": [
            f"{round(end, 1) - round(start, 1):+z.1f}" for start, end in zip((by_both, by_rings), ends, strict=True)
        ],
    }
    st.table(both, border="horizontal", width=620)
    early, late = round(by_rings, 1) - round(by_both, 1), round(ends[1], 1) - round(ends[0], 1)
    say(f"""
        With rings alone, the biomass is {abs(early):.1f} Mg/ha too {"low" if early < 0 else "high"} in {then}, and
        {abs(late):.1f} too {"low" if late < 0 else "high"} in {now}. **So the gain is {abs(late - early):.1f} Mg/ha too
        {"large" if late > early else "small"}.**

        The error in {then} has three causes. A minus sign means that a cause makes the estimate too low. These numbers
        are rounded.

        - **The fading record: {steps[1]:+d} Mg/ha.** The trees that died are missing. They are the grey layer in the
          graph above.
        - **The ring-to-tape difference: {steps[2]:+d} Mg/ha.** If rings show less growth than tapes, we subtract too
          little. So our estimates of past diameters are too large.
        - **The sample of trees: {round(by_rings) - sum(steps):+d} Mg/ha.** With rings alone, we must guess the mass of
          the living trees that have no core. We assume that they are like the cored trees, which is never exactly true.
        """)
    if min(sizes, dead) > 0:
        prose(
            "In this forest, the first two errors partly cancel each other. We cannot rely on that in another forest."
        )
    say("""
        We use the fit to both records from here on, because it has the trees that died.
        """)
    return True


def between_plots(fit: RingFit, scope: Scope, stock: Total[float]) -> tuple[float, str]:
    """The uncertainty from the choice of plots, if it can be known, and a sentence on where it comes from."""
    if np.isfinite(stock.sd_plots):
        return stock.sd_plots, f"We estimate it from the differences between our {len(fit.target.trees.plots)} plots."
    taped = two_records.taped_plots(ring_panels.site(), scope)
    if len(taped) < 2:
        return np.nan, "One plot cannot show how large this is, so it has no bar below. That does not make it zero."
    return float(taped.std()), (
        "One plot cannot show this. To see how much plots differ, we compare the censuses of "
        f"{count(len(taped), 'plot')}. In "
        f"{taped.name} "
        f"they ranged from {taped.min():.0f} to {taped.max():.0f} Mg/ha."
    )


def uncertainty(fit: RingFit, scope: Scope) -> None:
    part("How sure are we?")
    records = fit.target.trees
    now = two_records.period(records)[1]
    stock = totals.in_year(records, fit.results, now)
    plots, source = between_plots(fit, scope, stock)
    prose(f"""
        The uncertainty has three sources, and each answers a different question.

        - **The fit.** How well do we know the diameters of these trees? With both records, some estimates are a little
          too large and others a little too small. So these errors mostly cancel in the total.
        - **The equations.** How much do trees of those diameters really weigh? If an equation gives too much mass, it
          does so for every tree of that kind. So these errors do not cancel.
        - **The choice of plots.** Is the measured area typical of the forest around it? {source}
        """)
    sizes = {"The fit": stock.sd_fit, "The equations": stock.sd_equations, "The choice of plots": plots}
    sizes = {name: size for name, size in sizes.items() if np.isfinite(size)}
    caption = (
        f"Each bar shows one source of uncertainty in the {stock.mean:.0f} Mg/ha of {now}. "
        "Its length is a standard deviation, which is the typical size of the error from that source."
    )
    chart(comparison.bars(sizes, "Uncertainty, as a standard deviation (Mg/ha)"), caption, "uncertainties")
    prose("""
        Our 90% intervals include the first two sources. So they describe only the ground that was measured. A claim
        about the whole forest needs the third source too.
        """)
    ask("best_improvement", int(stock.sd_equations > stock.sd_fit), fit=stock.sd_fit, equations=stock.sd_equations)


def carbon(fit: RingFit, its_name: str) -> bool:
    part("From biomass to carbon")
    records = fit.target.trees
    then, now = two_records.period(records)
    dry, gain = (totals.gain(records, fit.results, then, now, share) for share in (1, CARBON_SHARE))
    say(f"""
        About half of dry wood is carbon. The biomass changed by {dry.mean:+z.1f} Mg/ha
        from {then} to {now}.
        """)
    if not ask_number("carbon_gain", gain.mean, mistake=dry.mean, low=gain.q05, high=gain.q95, fit=its_name):
        return False
    prose("""
        The carbon that is stored at one time is called the **carbon stock**. We have estimated the change in the stock
        of the living trees, above ground. That is not the same as the forest's **carbon uptake**, which is the carbon
        that the whole forest takes from the air, minus the carbon that it gives back.

        When a tree dies, we immediately stop counting its carbon. But its carbon stays in the forest for years, as dead
        wood. Roots and soil also gain and lose carbon, and we measured none of these.
        """)
    finding = f"""
        The model was a state-space model of yearly growth, with a ring-to-tape factor for each tree.
        Carbon above ground in the {"living" if records.with_census else "surviving cored"} trees of
        {count(len(records.plots), "plot")} changed by {gain.mean:+z.0f} Mg/ha from {then} to {now} ({interval(gain)}).
        The interval includes the error of the allometric equations, but not the variation between plots.
        """
    with st.container(border=True):
        if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
            say("**The results of this fit must not be reported,** because it failed the sampler's checks.")
        else:
            say(f"**In a paper, you could write:**\n\n{' '.join(finding.split())}")
    folded("The technical details that a paper also needs", lambda: paper_details(fit), "biomass_paper")
    return True


def paper_details(fit: RingFit) -> None:
    say(f"A paper should also report the sampler's settings and checks, which page 8 explains.\n\n> {methods(fit)}")
    at_home(fit, "biomass_paper")


def explore(fits: Fits) -> None:
    what = st.segmented_control("Show", ["Biomass", "Carbon"], default="Biomass", required=True)
    share, fullest = CARBON_SHARE if what == "Carbon" else 1, headline_fit(fits)[0]
    records = fullest.target.trees

    def stand() -> None:
        chart(ring_fits.stands_overlaid(fits, "biomass", f"{what} above ground (Mg/ha)", share), COVERED, "stands")

    def flows() -> None:
        unit = f"{what.lower()} (Mg/ha a year)"
        caption = f"This is what the living trees added in each year. Only rings can show single years. {COVERED}"
        chart(ring_fits.stands_overlaid(fits, "growth", f"Growth of {unit}", share), caption, "growth")
        caption = (
            "This is what the stand lost as trees died. Nobody saw the year of a death, so the fit spreads it evenly "
            "between two censuses. Rings alone show almost no deaths."
        )
        chart(ring_fits.stands_overlaid(fits, "mortality", f"Loss of {unit}", share), caption, "mortality")

    def species() -> None:
        heaviest = ring_results.heaviest_species(records, fullest.results)[:SPECIES_SHOWN]
        plot = ring_fits.species_overlaid(fits, heaviest, f"{what} (Mg/ha)", share, charts.marks().columns // 2)
        chart(plot, f"Each panel shows one of the heaviest species, on its own scale. {COVERED}", "species")

    def tree() -> None:
        found = ring_panels.lives_of(fits, ring_panels.pick_well_known_tree(records))
        if lives := {name: life.weighed(share) for name, life in found.items()}:
            plot = ring_fits.lives_overlaid(lives, "kilograms", f"{what} above ground (kg)", [])
            chart(plot, f"This is the mass of the tree in focus. {COVERED}", "tree")
        else:
            st.info("This tree was not alive in the years shown.")

    tabs({"The stand": stand, "Growth and deaths": flows, "Species": species, "One tree": tree}, "biomass_view")


def review() -> None:
    part("Review")
    prose("""
        Here is a new case. A colleague cored every living tree in one plot of an old spruce forest, where a storm had
        killed many trees 20 years earlier. She has no censuses. Her fit shows that biomass rose steadily for 50 years,
        and the sampler's checks found no problem.
        """)
    ask("review_storm")
    ask("review_whole_forest")


def the_answer(fit: RingFit, its_name: str) -> None:
    part("The answer")
    records = fit.target.trees
    then, now = two_records.period(records)
    gain = totals.gain(records, fit.results, then, now, CARBON_SHARE)
    answer = f"""
        **From {then} to {now}, the living trees {"gained" if gain.mean >= 0 else "lost"} about {abs(gain.mean):.0f}
        tonnes of carbon per hectare above ground.** That is {abs(gain.mean) / (now - then):.1f} tonnes per hectare in
        an average year. This change is the carbon in new wood, minus the carbon in the trees that died. The 90%
        interval for the whole change runs from {gain.q05:z.0f} to {gain.q95:z.0f} tonnes per hectare. These numbers
        come from {its_name}.
        """
    if fit.diagnosis.verdict is Verdict.UNTRUSTWORTHY:
        st.error("The sampler's checks found a serious problem with this fit. Do not report the numbers below.")
    say(answer)
    if not records.with_census:
        say("They describe only the cored trees. Trees that died are missing, so the true gain may be smaller.")
    say("To know how much carbon the whole forest took up, we would also need dead wood, roots, soil and more plots.")
    learned(
        "Each draw gives one value of the biomass. The middle 90% of those values is its 90% interval.",
        "An interval includes only the errors that we put into it. Always say which those are.",
        "Ask which trees were never measured. A model of survivors cannot tell you about the trees that died.",
    )


def page() -> None:
    prose("""
        We now have an estimate of every tree's diameter in every year. On this page, we turn those
        diameters into biomass and then into carbon. We also ask how far we can trust the result.
        """)
    with st.container(horizontal=True):
        scope = ring_panels.pick_scope()
    if not can_weigh(ring_panels.site()):
        return
    fits, has_censuses = ring_panels.all_three(scope), ring_panels.has_censuses(scope)
    if (wanted := RINGS_CENSUS.name if has_censuses else RINGS.name) not in fits:
        say(f"The results will appear when the fit to {ring_panels.NAMES[wanted]} has finished.")
        return
    ring_panels.sampler_checks(fits.values(), "weighed")
    fit, its_name = headline_fit(fits)
    the_stand(fit, its_name)
    folded("Explore further: growth and deaths, species and single trees", lambda: explore(fits), "biomass_explore")
    with st.expander("Download the tables of biomass and carbon"):
        biomass_downloads(fits)
    if not has_censuses:
        ring_panels.ask_for_censuses("this is only the past of the cored trees, without any trees that died")
    elif not rings_alone(fits):
        return
    uncertainty(fit, scope)
    if carbon(fit, its_name):
        review()
        the_answer(fit, its_name)


page()
