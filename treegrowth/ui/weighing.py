"""What a learner's own site lacks before it can be weighed, taken as input."""

import streamlit as st

from treegrowth.data.site import Site
from treegrowth.data.species import ALLOMETRY, Equation, published_equation, species_name
from treegrowth.ui import session
from treegrowth.words import listed, plain

OWN_NUMBERS = "My own b₀ and b₁"


def _equation(site: Site, species: str) -> Equation | None:
    known = site.own_equations.get(species)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        options = [OWN_NUMBERS, *ALLOMETRY.index]
        like = st.selectbox(
            f"Weigh {plain(species_name(species))} by",
            options,
            format_func=species_name,
            width=260,
            key=f"like_{species}",
        )
        b0 = st.number_input("b₀", -8.0, 3.0, known and known.b0, format="%g", width=130, key=f"b0_{species}")
        b1 = st.number_input("b₁", 1.0, 4.0, known and known.b1, format="%g", width=130, key=f"b1_{species}")
    return published_equation(like) or (Equation(b0, b1) if b0 is not None and b1 is not None else None)


def _form(site: Site) -> None:
    with st.form("weighing", border=False):
        area = st.number_input("Area of each plot (ha)", 0.0001, 10_000.0, site.design.hectares, format="%g", width=260)
        if species := [*site.own_equations, *site.without_equation]:
            st.caption(
                "Kilograms above ground are exp(b₀ + b₁ ln D), with D in cm. Give a published equation, or borrow that "
                "of a species with similar wood."
            )
        equations = tuple((code, equation) for code in species if (equation := _equation(site, code)))
        if st.form_submit_button("Weigh with these", type="primary") and (own := session.choices().own_site):
            session.workspace().keep_site(own.replace(plot_hectares=area, equations=equations))
            st.rerun()


def can_weigh(site: Site) -> bool:
    """Whether the site's biomass can be worked out. If not, the page says what is missing and asks for it."""
    if site.can_be_weighed:
        if site.source.owner:
            with st.expander(f"Plots of {site.design.hectares:g} ha, whose trees are all taken to be in your files"):
                _form(site)
        return True
    lacks = ["the area of a plot"] if not site.design.hectares else []
    names = [plain(species_name(code)) for code in site.without_equation[:8]]
    lacks += [f"a biomass equation for {listed(names)}"] if names else []
    st.info(f"Biomass needs **{listed(lacks)}**, which your files do not give.", icon=":material/help:")
    _form(site)
    return False
