"""The options that biomass needs, and what is said about them."""

import re
from collections.abc import Iterable
from typing import Any

from treegrowth.data.plot_design import circle_hectares
from treegrowth.data.ring_records import RingRecords
from treegrowth.data.site import Site
from treegrowth.data.species import EQUATIONS, GROUP_NAMES, match_species
from treegrowth.refusal import Refusal
from treegrowth.words import first_few, listed


def _hectares(text: str) -> float:
    if not (size := re.fullmatch(r"\s*((?:\d+\.?\d*|\.\d+)(?:e-?\d{1,2})?)\s*(m|ha|)\s*", text)):
        raise Refusal(f"A plot's size is an area in hectares, such as 0.1, or a radius, such as 20m; not {text!r}.")
    return circle_hectares(float(size[1][:40])) if size[2] == "m" else float(size[1])


def areas(options: Iterable[object]) -> dict[str, Any]:
    """The values of --area, as fields of an `OwnSite`."""
    given = [(plot, _hectares(size)) for plot, _, size in (str(option).rpartition("=") for option in options)]
    if len(dict(given)) < len(given):
        raise Refusal("--area gives one plot two areas. For plots of different sizes, write --area PLOT=SIZE for each.")
    return {"plot_hectares": dict(given).get(""), "plot_areas": tuple(each for each in given if each[0])}


def nest(option: object) -> tuple[str, float]:
    """A value of --nest, as a diameter and an area."""
    under, _, size = str(option).rpartition("=")
    if not under:
        raise Refusal(f"--nest takes CM=SIZE, such as 20=13m for trees under 20 cm within 13 m; not {option!r}.")
    return under, _hectares(size)


def equation(option: object) -> tuple[str, object]:
    """A value of --equation, as a species and its coefficients."""
    species, _, given = str(option).rpartition("=")
    match = match_species(given)
    found = EQUATIONS.get(given) or (match.equation if match else tuple(given.split(",")))
    if not species or len(found) != 2:
        raise Refusal(f"--equation takes SPECIES=B0,B1 or a species to borrow from, as in OAK=QURU; not {option!r}.")
    return species, found


def check(site: Site) -> None:
    """Refuse nests that are half described, and an area or an equation for a misspelled plot or species."""
    if site.census_nesting_unknown:
        raise Refusal("Say whether the censuses kept to the nests, as the coring did: --nested-census yes or no.")
    named = {"plot": dict(site.design.plot_areas), "species": site.own_equations}
    for kind, given in named.items():
        known = sorted(set(site.trees[kind]))
        if unknown := [name for name in given if name not in known]:
            raise Refusal(f"Your files have no {kind} {unknown[0]!r}; they have {first_few(known, 30)}.")


def matches_in_words(site: Site, accepted: bool) -> list[str]:
    """A sentence on what the species were taken for, and one on each match that needs the user's consent."""
    matches = {code: match_species(code) for code in site.species if code not in site.own_equations}
    sure = [f"{code} is {match.taken_for}" for code, match in matches.items() if match and match.by == "species"]
    verb = "is" if accepted else "with --accept-matches would be"
    return ([f"For biomass, {listed(sure)}."] if sure else []) + [
        f"{code} ({match.taken_for}), matched by {match.by}, {verb} weighed as “{GROUP_NAMES[match.group]}”."
        for code, match in site.suggestions.items()
    ]


def left_out(records: RingRecords) -> list[str]:
    """A sentence on what the biomass of these trees still needs, if it needs anything."""
    site = records.site
    needs = [f"--area for plot {plot}" for plot in site.without_area if plot in records.plots]
    needs += [
        f"--accept-matches or --equation for {code}" if code in site.suggestions else f"--equation for {code}"
        for code in site.without_equation
        if code in records.species_codes
    ]
    return [f"Biomass is left out: it needs {', '.join(needs)}."] if needs else []
