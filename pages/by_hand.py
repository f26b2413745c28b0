import streamlit as st

from treegrowth.figures import ring_data
from treegrowth.rings import biomass, ring_facts
from treegrowth.rings.state_space import RINGS
from treegrowth.ui import ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, prose
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.weighing import can_weigh

site = ring_panels.site()
prose(
    "Start from the diameter at coring. Take off twice the last ring, and you have the diameter a year earlier; carry "
    "on to the pith. An **allometric equation** then turns each diameter into a mass. Do it core by core."
)
with st.container(horizontal=True):
    scope = ring_panels.pick_scope(with_years=False)
    cored = RINGS.records(site, scope)
    tree_id = ring_panels.pick_well_known_tree(cored)

sizes = ring_facts.subtracted(site, tree_id)
earliest = sizes.loc[sizes.count(axis=1).idxmax()].dropna()
left, right = st.columns(2)
with left:
    finding = (
        f"By {earliest.name} the cores are **{earliest.max() - earliest.min():.1f} cm** apart. Which is right?"
        if len(earliest) > 1
        else "One core gives one answer, and no hint of how wrong it is."
    )
    if (smallest := sizes.min().min()) < 0:
        finding += (
            f" One line falls to {smallest:.1f} cm, and no trunk can be thinner than zero. That core came from a side "
            "that grew faster than the rest, so subtracting it twice takes away more wood than the tree ever had."
        )
    chart(ring_data.subtracted(site, tree_id, sizes, ring_panels.truth()), finding, "subtracted")
with right:
    if equation := site.equation(site.trees.species[tree_id]):
        finding = (
            f"Mass goes with diameter to the power {equation.b1:.1f}, so a 10% error in one is "
            f"{1.1**equation.b1 - 1:.0%} in the other."
        )
        chart(ring_data.subtracted_mass(site, tree_id, sizes), finding, "subtracted_mass")
    else:
        st.info("This species has no biomass equation yet. Give it one below.")
with st.expander("The arithmetic"):
    st.latex(r"D_{t-1} = D_t - 2R_t/10, \qquad \text{kg} = \exp(b_0 + b_1 \ln D)")
    st.markdown("D is in cm and R in mm. Each species has its b₀ and b₁, from Chojnacky, Heath and Jenkins (2014).")
if equation:
    ask_number("mass_doubling", 2**equation.b1, power=equation.b1)

st.header("Add up the stand", anchor=False)
if can_weigh(site):
    totals, measured = ring_facts.subtracted_stand(cored), biomass.measured(ring_panels.everyone(scope))
    then = int(next((year for year in measured.index if year in totals.index), totals.index[0]))
    row = totals.loc[then]
    taped = f", and the census of that year says **{measured[then]:.0f}**" if then in measured else ""
    chart(
        ring_data.subtracted_stand(totals, measured),
        f"For {then} the cores give anything from {row.min():.0f} to {row.max():.0f} Mg/ha (tonnes a hectare){taped}.",
        "subtracted_stand",
    )
    ask("spread_is_no_interval")
learned(
    "Arithmetic gives one answer for each core, and no way to weigh them, or to use a census that disagrees.",
    "To say how sure we are, we need a story of how each measurement errs: a model.",
)
