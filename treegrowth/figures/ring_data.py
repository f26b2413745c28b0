"""Rings and censuses before any model."""

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data import site as design
from treegrowth.data.site import Site
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.memo import memo
from treegrowth.rings import ring_simulation
from treegrowth.rings.biomass import kilograms

WIDTH, STOCK = "Ring width (mm)", "Biomass (Mg/ha)"
_FATES = {
    "Cored": (style.RECORDS["rings"], "circle"),
    "Alive, not cored": (style.RECORDS["census"], "diamond"),
    "Died uncored": (style.NEUTRAL, "x"),
}


def core_lines(by_core: pd.DataFrame, width: float = 1.8) -> list[Trace]:
    """A line for each core, from a table with a column for each."""
    return [
        style.line(
            values.index.to_numpy(),
            values.to_numpy(),
            style.CORES[n % 4],
            f"Core {style.text(str(core))}",
            width,
            style.DASHES[n % 6],
        )
        for n, (core, values) in enumerate(by_core.items())
    ]


@memo
def reading_marks(site: Site, tree_id: str, held_out: bool = False, species: str | None = None) -> list[Trace]:
    """Diameters, or with a species, the biomass that they imply."""
    readings, traces = site.readings[site.readings.tree_id == tree_id], []
    census = ("Census, held out", style.FOCUS, "square") if held_out else ("Census", style.READING, "circle")
    coring = ("Tape, when cored" if site.was_taped else "Sum of the rings", style.CORES[0], "diamond")
    for at_coring, (name, colour, symbol) in ((False, census), (True, coring)):
        if len(some := readings[readings.at_coring == at_coring]):
            values = some.diameter.to_numpy()
            traces.append(
                style.points(
                    some.year.to_numpy(),
                    kilograms(values, site.equation(species)) if species else values,
                    colour,
                    name,
                    10,
                    symbol,
                )
            )
    return traces


def true_diameter(truth: pd.DataFrame | None, tree_id: str, since: int) -> list[Trace]:
    """A simulated tree's true diameter from the year `since`, or nothing for a real tree."""
    if truth is None:
        return []
    sizes = truth.loc[tree_id].loc[since:]
    return [style.line(sizes.index.to_numpy(), sizes.to_numpy(float), style.TRUTH, "Truth", 2, "dash")]


def cores(widths: pd.DataFrame) -> Plot:
    """One tree's ring widths, core by core."""
    return style.figure(core_lines(widths), style.YEAR, style.axis(WIDTH, rangemode="tozero"), 340, showlegend=True)


def readings(site: Site, tree_id: str, years: tuple[int, int], truth: pd.DataFrame | None) -> Plot:
    """One tree's taped diameters over the given years."""
    traces = [*true_diameter(truth, tree_id, years[0]), *reading_marks(site, tree_id)]
    x = style.axis(style.YEAR, range=[years[0] - 2, years[1] + 3])
    return style.figure(traces, x, style.axis(style.DIAMETER, rangemode="tozero"), 340, showlegend=True)


def who_was_cored(fates: pd.DataFrame, nested: bool) -> Plot:
    """Every tree's last diameter, marked by whether it was cored, left uncored or died."""
    inner, outer, top = design.INNER_RADIUS_M, design.PLOT_RADIUS_M, 1.08 * fates.diameter.max()
    x = np.array([0, inner, inner, outer], float)
    floor = np.array([design.SMALLEST_CORED_CM] * 2 + [design.LARGE_TREE_CM] * 2, float)
    traces = (
        [style.band(x, floor, np.full(4, top), style.RECORDS["rings"], "Large enough to core", 0.13)] if nested else []
    )
    across, title = ("distance", "Distance from the plot's centre (m)") if nested else ("number", "Tree")
    for name, (colour, symbol) in _FATES.items():
        some = fates[fates.fate == name]
        marks = style.points(some[across].to_numpy(), some.diameter.to_numpy(), colour, name, 8, symbol)
        traces.append(marks | {"customdata": list(some.index)})
    return style.figure(traces, title, "Last diameter (cm)", 400)


def who_was_there(records_readings: pd.DataFrame, fates: pd.DataFrame, censuses: dict[int, str]) -> Plot:
    """`censuses` names the census that each year belongs to."""
    taped = records_readings[~records_readings.at_coring]
    counts = pd.crosstab(taped.year.map(censuses), taped.tree_id.map(fates.fate))
    bars = [
        {
            "type": "bar",
            "name": name,
            "x": list(counts.index),
            "y": counts[name].to_numpy(),
            "marker": {"color": colour, "pattern": {"shape": shape}},
        }
        for (name, (colour, _)), shape in zip(_FATES.items(), ("", "/", "x"), strict=True)
        if name in counts
    ]
    return style.figure(bars, style.axis("Census", type="category"), "Living trees", 400, barmode="stack")


def subtracted(site: Site, tree_id: str, sizes: pd.DataFrame, truth: pd.DataFrame | None) -> Plot:
    """One tree's past diameters, found by subtracting each core's rings, beside its readings."""
    traces = [*core_lines(sizes, 2.5), *true_diameter(truth, tree_id, sizes.index[0]), *reading_marks(site, tree_id)]
    return style.figure(traces, style.YEAR, style.DIAMETER, 380)


def subtracted_mass(site: Site, tree_id: str, sizes: pd.DataFrame) -> Plot:
    """The biomass that follows from one tree's subtracted diameters and from its readings."""
    species = site.trees.species[tree_id]
    mass = sizes.where(sizes >= design.SMALLEST_COUNTED_CM).apply(kilograms, equation=site.equation(species))
    traces = [*core_lines(mass, 2.5), *reading_marks(site, tree_id, species=species)]
    return style.figure(traces, style.YEAR, style.axis("Biomass (kg)", rangemode="tozero"), 380)


def measured_marks(measured: pd.Series, factor: float = 1) -> Trace:
    """The stand's biomass at each census, as points."""
    return style.points(measured.index.to_numpy(), factor * measured.to_numpy(), name="From the census tapes", size=10)


def subtracted_stand(totals: pd.DataFrame, measured: pd.Series) -> Plot:
    """The stand's biomass from subtracted rings, beside that from the censuses."""
    traces = [
        style.line(totals.index.to_numpy(), values.to_numpy(), style.RECORDS["rings"], str(name), 2.5, dash)
        for (name, values), dash in zip(totals.items(), ("dash", "solid", "dot"), strict=True)
    ]
    return style.figure([*traces, measured_marks(measured)], style.YEAR, style.axis(STOCK, rangemode="tozero"), 360)


def simulated(scales: ring_simulation.Scales, seed: int, trees: int = 3) -> tuple[Plot, Plot]:
    """A few trees of one species: their increments with one core each, and their diameters with censuses."""
    rng, years = np.random.default_rng(seed), np.arange(1971, 2011)
    increment = ring_simulation.increments(scales, np.zeros(trees, int), len(years), rng)
    diameter = ring_simulation.diameters(20, increment, ring_simulation.tape_factors(scales, trees, rng))
    cored, taped = ring_simulation.core(scales, increment, rng), ring_simulation.tape(scales, diameter[:, 3::9], rng)

    def plot(true: Floats, when: np.ndarray, seen: Floats, name: str, title: str) -> Plot:
        traces = []
        for tree, (colour, symbol) in enumerate(zip(style.CHAINS, ("circle", "square", "diamond"), strict=False)):
            traces.append(style.line(years, true[tree], colour, f"Tree {'ABC'[tree]}", 2, style.DASHES[tree]))
            traces.append(
                style.noted(
                    style.points(when, seen[tree], colour, None if tree else name, 5 + 4 * (len(when) < 10), symbol),
                    series=f"{name}, tree {'ABC'[tree]}",
                )
            )
        return style.figure(traces, style.YEAR, title, 270)

    return plot(increment, years, cored, "Ring", WIDTH), plot(diameter, years[3::9], taped, "Census", style.DIAMETER)
