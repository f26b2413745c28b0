"""What a learner's own site lacks before it can be weighed, taken as input."""

import math
from contextlib import suppress
from itertools import chain

import streamlit as st

from treegrowth.data.own import OWN
from treegrowth.data.plot_design import LARGEST_HA, MOST_NESTS, SMALLEST_HA, circle_hectares, circle_radius
from treegrowth.data.site import Site
from treegrowth.data.species import EQUATIONS, GROUP_NAMES, Equation, match_species, published_equation, species_name
from treegrowth.refusal import Refusal
from treegrowth.ui import session
from treegrowth.words import first_few, listed, plain

OWN_NUMBERS = "My own b₀ and b₁"
AREA, RADIUS = "Areas in hectares", "Radii of circles, in metres"
NESTED_CENSUS = {False: "No, they measured trees of all sizes in the whole plot", True: "Yes, they used the same areas"}


def _number(label: str, low: float, high: float, saved: float | None, key: str, width: int = 220) -> float | None:
    """A number, None for an empty box, or NaN for a mistake. Streamlit's number box cannot be emptied once filled."""
    shown = "" if saved is None else str(saved).removesuffix(".0")
    with st.container(width=width):
        text = st.text_input(label, shown, max_chars=30, key=f"{key}_{shown}" if shown else key).strip()
        if not text:
            return None
        with suppress(ValueError):
            if low <= (number := float(text.replace(",", ".").replace("−", "-"))) <= high:
                return number
        st.error(f"Please type a number from {low:g} to {high:g}.")
    return math.nan


def _size(of: str, hectares: float | None, as_radius: bool, key: str) -> float | None:
    """An area in hectares, typed as an area or as a radius."""
    label, shown = (f"Radius {of} (m)", circle_radius) if as_radius else (f"Area {of} (ha)", float)
    low, high, value = (float(f"{shown(size):.5g}") for size in (SMALLEST_HA, LARGEST_HA, hectares or 0))
    typed = _number(label, low, high, value or None, f"{key}_{as_radius}")
    if typed is None or typed == value:
        return typed and hectares
    return circle_hectares(typed) if as_radius else typed


def _plot_areas(site: Site, as_radius: bool) -> tuple[tuple[str, float], ...]:
    if len(site.plots) < 2:
        return ()
    known = dict(site.design.plot_areas)
    with st.expander("My plots have different sizes", expanded=bool(known)):
        st.markdown("Give the size of each plot that differs. A plot that you leave empty has the size above.")
        with st.container(horizontal=True):
            sizes = {
                plot: _size(f"of plot {plain(plot)}", known.get(plot), as_radius, f"area_{plot}") for plot in site.plots
            }
    return tuple((plot, size) for plot, size in sizes.items() if size)


def _nests(site: Site, as_radius: bool) -> tuple[list[tuple[float | None, float | None]], bool | None]:
    """The rows that have anything typed in them, and whether the censuses were nested too."""
    design, rows = site.design, []
    with st.expander("Small trees were taken from only a part of each plot", expanded=bool(design.nests)):
        st.markdown(
            "Small trees are common, so many crews take them only near the centre. This is called a **nested plot**. "
            "For example, trees under 20 cm may be cored within 13 m of the centre, and larger trees within 20 m. "
            "Each small tree then stands for more trees in a hectare. Fill in one row for each class of small trees."
        )
        for n in range(MOST_NESTS):
            under, hectares = design.nests[n] if n < len(design.nests) else (None, None)
            with st.container(horizontal=True):
                label = f"Class {n + 1}: trees under (cm)"
                under = _number(label, 0.1, 2000.0, under, f"under_{n}")
                rows.append((under, _size(f"for class {n + 1}", hectares, as_radius, f"nest_{n}")))
        nested_census = None
        if any(site.censuses.values()):
            nested_census = st.radio(
                "Were the censuses nested in the same way as the coring?",
                list(NESTED_CENSUS),
                None if design.nested_census is None else int(design.nested_census),
                format_func=NESTED_CENSUS.__getitem__,
            )
    return [row for row in rows if any(row)], nested_census


def _equation(site: Site, species: str) -> tuple[Equation | None, Equation | None]:
    """The equation of the group that is chosen for a species, and any numbers that were typed for it."""
    match, current = match_species(species), site.equation(species)
    shown = current or (match.equation if match else None)
    group = next((group for group, equation in EQUATIONS.items() if equation == shown), OWN_NUMBERS)
    own = current if group == OWN_NUMBERS else None
    label = f"Equation for {plain(species)}"
    if match and species not in site.own_equations:
        label += f" ({match.taken_for})" if current else f" ({match.taken_for}; a suggestion from its {match.by})"
    options = [OWN_NUMBERS, *EQUATIONS]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        group = st.selectbox(
            label,
            options,
            options.index(group),
            format_func=lambda group: GROUP_NAMES.get(group, group),
            width=430,
            key=f"like_{species}",
        )
        b0 = _number("b₀", -8.0, 3.0, own.b0 if own else None, f"b0_{species}", 150)
        b1 = _number("b₁", 1.0, 4.0, own.b1 if own else None, f"b1_{species}", 150)
    typed = Equation(*(math.nan if number is None else number for number in (b0, b1)))
    return EQUATIONS.get(group), None if b0 is None and b1 is None else typed


def _equations(site: Site) -> dict[str, Equation]:
    """The equations that the learner has given or accepted."""
    st.markdown(
        "**Second, which equation suits each species?** An equation turns a diameter D, in cm, into kilograms above "
        "ground: kg = exp(b₀ + b₁ ln D). Choose the group of trees whose wood is most like that of your species. "
        "Or type b₀ and b₁ from another source. Numbers that you type are used instead of the group."
    )
    recognised = [code for code in site.species if code not in site.own_equations and site.equation(code)]
    chosen = {code: _equation(site, code) for code in site.species if code not in recognised}
    accepted = bool(site.suggestions) and st.checkbox(
        "I have checked the suggested equations, and I accept them.",
        help="We have no equation for these exact names. We suggest the one for their closest relatives.",
    )
    if recognised:
        with st.expander(f"Check the {len(recognised)} species that we recognised"):
            chosen |= {code: _equation(site, code) for code in recognised}
    unconfirmed = {} if accepted else {code: match.equation for code, match in site.suggestions.items()}
    return {
        code: equation
        for code, (of_group, typed) in chosen.items()
        if (equation := typed or of_group) and equation not in (published_equation(code), unconfirmed.get(code))
    }


def _form(site: Site) -> None:
    st.markdown(
        "**First, how large are your plots?** Biomass is given for one hectare, which is 10,000 m². "
        "We assume that your files hold all the trees of each plot, unless you describe a nested plot below."
    )
    as_radius = st.radio("I will give the sizes as", [AREA, RADIUS], horizontal=True) == RADIUS
    with st.form("weighing", border=False):
        area = _size("of each plot", site.design.hectares, as_radius, "every_plot")
        plot_areas, (nests, nested_census) = _plot_areas(site, as_radius), _nests(site, as_radius)
        equations = tuple(_equations(site).items())
        if not (st.form_submit_button("Weigh with these", type="primary") and (own := session.choices().own_site)):
            return
        try:
            numbers = chain([area], dict(plot_areas).values(), *nests, *dict(equations).values())
            if any(number and math.isnan(number) for number in numbers):
                raise Refusal("One of the numbers cannot be used, or an equation has only one of its two numbers.")
            if not all(map(all, nests)):
                raise Refusal("Each class of small trees needs both a diameter and a size.")
            if nests and nested_census is None and any(site.censuses.values()):
                raise Refusal("Please say whether the censuses were nested in the same way as the coring.")
            own = own.replace(plot_hectares=area, plot_areas=plot_areas, equations=equations)
            session.workspace().keep_site(own.replace(nests=nests, nested_census=nested_census))
        except Refusal as refusal:
            st.error(f"{plain(str(refusal))} Nothing was changed.")
        else:
            st.rerun()


def can_weigh(site: Site) -> bool:
    """Whether the site's biomass can be worked out. If not, the page says what is missing and asks for it."""
    if site.can_be_weighed:
        if site.source.name.startswith(OWN):
            with st.expander("Check or change the sizes of your plots and the equations for your species"):
                _form(site)
        return True
    plots = f"plot {plain(first_few(site.without_area))}" if site.design.plot_areas else "a plot"
    lacks = [f"the area of {plots}"] if site.without_area else []
    names = [plain(species_name(code)) for code in site.without_equation]
    lacks += [f"a biomass equation for {first_few(names, 8)}"] if names else []
    lacks += ["an answer on whether the censuses were nested"] if site.census_nesting_unknown else []
    st.info(f"Biomass needs **{listed(lacks)}**, which the files do not give.", icon=":material/help:")
    if site.source.name.startswith(OWN):
        _form(site)
    else:
        st.markdown("Please ask your instructor to add that to the class's data.")
    return False
