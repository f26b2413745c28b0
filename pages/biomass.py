import streamlit as st

from treegrowth.figures import ring_data, ring_fits, style
from treegrowth.fitting.fit import RingFit
from treegrowth.rings import biomass, ring_results, totals
from treegrowth.rings.state_space import RINGS, RINGS_CENSUS
from treegrowth.ui import charts, ring_panels
from treegrowth.ui.biomass_views import biomass_downloads, headline_fit
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.weighing import can_weigh
from treegrowth.ui.widgets import tabs

SPECIES_SHOWN = 6
COVERED = "The 90% bands include the error of the biomass equations."

prose("Turn every draw of every diameter into a mass and add them up. The uncertainty comes along for free.")
with st.container(horizontal=True, vertical_alignment="bottom"):
    scope = ring_panels.pick_scope()
    what = st.segmented_control("Weigh", ["Biomass", "Carbon"], default="Biomass", required=True)
factor = biomass.CARBON_SHARE if what == "Carbon" else 1
everyone, fits = ring_panels.everyone(scope), ring_panels.all_three(scope) if can_weigh(ring_panels.site()) else {}


def mean_in(fit: RingFit, year: int) -> float:
    return factor * ring_results.biomass_in(fit.target.trees, fit.results, year)


def stand() -> None:
    then, now = biomass.first_complete_year(everyone), everyone.site.last_year
    fullest, its_name = headline_fit(fits)
    extra = [ring_data.measured_marks(biomass.measured(everyone), factor)]
    if (truth := ring_panels.truth()) is not None:
        true = ring_results.true_biomass(everyone, truth)
        extra.append(style.line(true.index.to_numpy(), factor * true.to_numpy(), style.TRUTH, "Truth", 2, "longdash"))
    chart(
        ring_fits.stands_overlaid(fits, "biomass", f"{what} above ground (Mg/ha)", factor, extra),
        f"In {now} the stand holds **{mean_in(fullest, now):.0f} Mg/ha**, according to {its_name}. A Mg is a tonne. "
        f"Before the first census, no fit knows who had already died. {COVERED}",
        "stand",
    )
    if not everyone.with_census:
        ring_panels.ask_for_censuses("this is only the past of the cored trees, without any that died")
    elif RINGS.name in fits and RINGS_CENSUS.name in fits and everyone.years[0] <= then < now:
        (rings_then, rings_now), (both_then, both_now) = (
            (mean_in(fits[model.name], then), mean_in(fits[model.name], now)) for model in (RINGS, RINGS_CENSUS)
        )
        st.markdown(
            f"**The fading record.** Rings alone find **{rings_then / both_then:.0%}** of the forest of {then}, and "
            f"{rings_now / both_now:.0%} of that of {now}. "
            f"They would have it change by **{rings_now - rings_then:+.0f} Mg/ha** in between. "
            f"With the censuses, which count the dead, the change is **{both_now - both_then:+.0f}**."
            + (
                " Rings can find over 100% where they count trees that the censuses do not."
                if rings_now > both_now
                else ""
            )
        )


def flows() -> None:
    unit = f"{what.lower()} (Mg/ha a year)"
    left, right = st.columns(2)
    with left:
        finding = f"The yearly **increment**: what living trees added. Only rings can see single years. {COVERED}"
        chart(ring_fits.stands_overlaid(fits, "growth", f"Growth of {unit}", factor), finding, "growth")
    with right:
        finding = "Nobody saw the year of a death, so it is spread evenly between censuses. Rings see almost none."
        chart(ring_fits.stands_overlaid(fits, "mortality", f"Deaths, in {unit}", factor), finding, "mortality")


def species() -> None:
    fullest = list(fits.values())[-1]
    heaviest = ring_results.heaviest_species(fullest.target.trees, fullest.results)[:SPECIES_SHOWN]
    chart(
        ring_fits.species_overlaid(fits, heaviest, f"{what} (Mg/ha)", factor, charts.marks().columns // 2),
        f"The heaviest species, each on its own scale. Rings fade most where many trees have died. {COVERED}",
        "species",
    )


def tree() -> None:
    tree_id = ring_panels.pick_well_known_tree(everyone)
    found = {name: ring_results.life(fit.target.trees, fit.results, tree_id) for name, fit in fits.items()}
    if lives := {name: life.weighed(factor) for name, life in found.items() if life}:
        fullest = list(lives.values())[-1]
        first, last = fullest.kilograms[2, [0, -1]]
        finding = f"From about {first:,.0f} kg in {fullest.years[0]} to {last:,.0f} in {fullest.years[-1]}. {COVERED}"
        chart(ring_fits.lives_overlaid(lives, "kilograms", f"{what} above ground (kg)", []), finding, "tree")


if fits:
    views = {"The stand": stand, "Growth and deaths": flows, "Species": species, "One tree": tree}
    tabs(views, "biomass_view")
    biomass_downloads(fits)
    fullest, _ = headline_fit(fits)
    carbon = totals.in_year(fullest.target.trees, fullest.results, everyone.site.last_year, biomass.CARBON_SHARE)
    ask_number("carbon_now", carbon.mean, low=carbon.q05, high=carbon.q95)
ask("fading_gain")
ask("what_is_left_out")
learned(
    "Anything that you can compute from one draw, you can compute from all, and so give it an interval.",
    "An interval covers only the errors that the model knows of. Here the largest is that of the equations.",
    "The story of how data came to be, including who was never measured, decides what it can tell you.",
)
