import streamlit as st

from treegrowth.figures import ring_data
from treegrowth.rings import biomass, ring_facts
from treegrowth.rings.state_space import RINGS
from treegrowth.ui import ring_panels
from treegrowth.ui.charts import chart
from treegrowth.ui.prose import learned, part, prose, say
from treegrowth.ui.questions import ask, ask_number
from treegrowth.ui.weighing import can_weigh


def diameters(tree_id: str) -> None:
    part("From rings to diameters")
    prose("""
        We know the tree's diameter in the year when it was cored. Its last ring was added on both sides of the trunk.
        So if we subtract that ring twice, we get the diameter one year earlier. We can repeat this for every ring.
    """)
    ring_panels.note_if_never_taped()
    sizes = ring_facts.subtracted(site, tree_id)
    earliest = sizes.loc[sizes.count(axis=1).idxmax()].dropna()
    caption = "Each line is the diameter that we calculate from one core. "
    caption += "The marks are tape measurements. " if site.was_taped else ""
    if len(earliest) > 1:
        caption += (
            f"Follow the lines back in time, from right to left. In {earliest.name} they are "
            f"**{earliest.max() - earliest.min():.1f} cm** apart, and the rings alone cannot tell us which is right."
        )
    else:
        caption += "This tree has only one core, so we get one answer and no idea of how wrong it may be."
    chart(ring_data.subtracted(site, tree_id, sizes, ring_panels.truth()), caption, "subtracted")
    if (smallest := sizes.min().min()) <= -0.05:
        say(f"""
            One line falls to {smallest:.1f} cm, but a trunk cannot be thinner than zero. Twice the length of that core
            is more than the whole diameter. This happens when a core comes from the side that grew fastest.
        """)


def masses(tree_id: str) -> None:
    part("From diameters to mass")
    prose("""
        We want to know the tree's **biomass**: the dry mass of its trunk, branches and leaves. We cannot weigh a living
        tree. But other researchers have cut down trees of many sizes and weighed them. From their results they made an
        **allometric equation** for each kind of tree. It turns a diameter into a mass.
    """)
    if not (equation := site.equation(site.trees.species[tree_id])):
        st.info("We have no equation for this species yet. You can give one in the next part.")
        return
    sizes, (left, right) = ring_facts.subtracted(site, tree_id), st.columns(2)
    with left:
        chart(ring_data.subtracted(site, tree_id, sizes, None), "These are the diameters again.", "subtracted_again")
    with right:
        caption = "These are the same lines and marks, turned into kilograms by the equation."
        chart(ring_data.subtracted_mass(site, tree_id, sizes), caption, "subtracted_mass")
    ask_number("mass_doubling", 2**equation.b1, power=equation.b1)
    with st.expander("The two formulas"):
        st.latex(r"D_{t-1} = D_t - 2R_t/10, \qquad \text{kg} = \exp(b_0 + b_1 \ln D)")
        st.markdown(
            "D is the diameter in cm, and R is the ring width in mm. The numbers b₀ and b₁ depend on the species. Ours "
            "come from Chojnacky, Heath and Jenkins (2014)."
        )


def the_stand() -> bool:
    """Returns whether the learner has reached the end."""
    part("From trees to a hectare of forest")
    prose("""
        Now we add up the masses of the cored trees, and divide by the area of the ground on which they stand. The
        result is in **Mg/ha**, which means tonnes for each hectare. One Mg is 1,000 kg, and one hectare is 100 m by 100
        m.

        Which core should we use for each tree? We try three choices: always the core with the narrowest rings, always
        the core with the widest rings, and the average. With narrow rings we subtract little, so that choice gives the
        heaviest forest in the past.
    """)
    if site.nested:
        prose(
            "Small trees were cored only in the inner circle, so we divide their mass by that smaller area. When a "
            "tree becomes large, we start to divide by the whole plot's area. It then counts for less, so the total "
            "can dip."
        )
    if not can_weigh(site):
        return True
    if not ask("spread_is_no_interval"):
        return False
    totals, measured = ring_facts.subtracted_stand(cored), biomass.measured(ring_panels.everyone(scope))
    then = int(next((year for year in measured.index if year in totals.index), totals.index[0]))
    low, high = totals.loc[then].min(), totals.loc[then].max()
    dots = " The black dots come from the censuses, which measured every tree." if len(measured) else ""
    caption = f"Each line is the forest's biomass under one choice of cores.{dots} Look at the year {then}."
    chart(ring_data.subtracted_stand(totals, measured), caption, "subtracted_stand")
    words = f"For {then}, the three choices give from {low:.0f} to {high:.0f} Mg/ha."
    if then in measured:
        words += f" The census of that year gives **{measured[then]:.0f} Mg/ha**."
        if measured[then] > high:
            words += " So all three lines are too low in that year. They leave out the trees that died later."
        elif measured[then] < low:
            words += " So all three lines are too high. The cored trees do not represent the whole plot exactly."
        else:
            words += " That lies between the lines, but without the census we could not have known it."
    say(words)
    return True


site = ring_panels.site()
prose("""
    We want to know how heavy the forest was in each past year. Before we build a model, let us try simple arithmetic.
    The places where it fails will show us what the model has to do.
""")
with st.container(horizontal=True):
    scope = ring_panels.pick_scope(with_years=False)
    cored = RINGS.records(site, scope)
    chosen = ring_panels.pick_well_known_tree(cored)
diameters(chosen)
masses(chosen)
if the_stand():
    learned(
        "We can subtract the rings, but each core gives a different answer.",
        "Subtracting gives no 90% interval. It also cannot use the censuses to correct the rings.",
        "So subtracting is not enough. We need a model that describes the errors of both records.",
    )
