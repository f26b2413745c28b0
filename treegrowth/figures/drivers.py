"""Growth against its drivers: the size and light of trees, and the weather of years."""

import numpy as np
import pandas as pd

from treegrowth.drivers.of_trees import CANOPY_CODES, SIZE
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.fitting.fit import GrowthFit
from treegrowth.memo import memo

MOST_DOTS, SIZE_GROUPS = 1500, 4
_SHADES = ("#30383f", "#7a828c", "#c9b36a", "#f2d544")


def _multiplying(title: str, ticks: list[float]) -> dict[str, object]:
    return style.axis(title, type="log", tickvals=ticks, ticktext=[f"{tick:g}" for tick in ticks])


@memo
def growth_against_size(fit: GrowthFit) -> Plot:
    """Each tree's rate against its first diameter, with the fitted line. Both axes multiply."""
    size, rate = fit.target.trees.facts[SIZE].to_numpy(), fit.estimates.q50[fit.target.spans["rate"]]
    ends, middle = np.array([size.min(), size.max()]), np.exp(np.log(size).mean())
    line = np.exp(np.log(rate).mean()) * (ends / middle) ** fit.summary.loc[f"effect[{SIZE}]", "q50"]
    some = slice(None, None, len(size) // MOST_DOTS + 1)
    traces = [
        style.points(size[some], rate[some], style.faded(style.NEUTRAL, 0.6), "One tree", 5, outline=None),
        style.line(ends, line, style.MODEL, "A typical tree", 4),
    ]
    x = _multiplying("Diameter at the first visit (cm)", [1.25, 2.5, 5, 10, 20, 40, 80, 160])
    return style.figure(traces, x, _multiplying("Growth rate (cm/year)", [0.003, 0.01, 0.03, 0.1, 0.3, 1, 3]), 380)


def _size_groups(facts: pd.DataFrame) -> pd.Series:
    groups = pd.qcut(facts[SIZE].rank(method="first"), min(SIZE_GROUPS, len(facts)), labels=False)
    limits = facts[SIZE].groupby(groups).agg(lambda each: f"{each.min():.0f} to {each.max():.0f} cm")
    return groups.map(limits).astype(pd.CategoricalDtype(limits.unique(), ordered=True))


def canopy_by_size(facts: pd.DataFrame) -> Plot:
    """The share of each canopy class in each group of sizes, from deep shade up to full light."""
    shares = 100 * pd.crosstab(_size_groups(facts), facts.canopy, normalize="index")
    order = [*(name for name in CANOPY_CODES if name in shares), *(name for name in shares if name not in CANOPY_CODES)]
    colours = dict(zip(CANOPY_CODES, _SHADES, strict=True))
    traces = [
        {"type": "bar", "name": style.text(name.capitalize()), "x": list(shares.index), "y": shares[name].to_numpy()}
        | {
            "marker": {
                "color": colours.get(name, (*style.CHAINS, *_SHADES)[n % 8]),
                "line": {"color": "white", "width": 1},
            },
            "hoverinfo": "skip",
        }
        for n, name in enumerate(order)
    ]
    return style.figure(traces, "Diameter at the first visit", "Trees (%)", 320, barmode="stack")


def crowding_by_size(facts: pd.DataFrame) -> Plot:
    """Each tree's crowding against its size."""
    some = facts.iloc[:: len(facts) // MOST_DOTS + 1]
    dots = style.points(some[SIZE].to_numpy(), some.crowding.to_numpy(), style.NEUTRAL, "One tree", 5, outline=None)
    return style.figure([dots], "Diameter at the first visit (cm)", "Basal area of larger trees (m²)", 320)


def over_years(values: pd.Series, title: str, colour: str, marked: int | None = None) -> Plot:
    """A yearly series with its straight trend, and perhaps one year picked out."""
    years, heights = values.index.to_numpy(float), values.to_numpy(float)
    trend = np.polynomial.Polynomial.fit(years, heights, 1)
    traces = [style.line(years, heights, colour, "Each year", 2)]
    if marked is None:
        traces.append(style.line(years[[0, -1]], trend(years[[0, -1]]), style.NEUTRAL, "Trend", 2, "dash"))
    elif marked in values:
        traces.append(style.points([marked], [values[marked]], style.FOCUS, str(marked), 14, "diamond"))
    return style.figure(traces, style.YEAR, style.text(title), 270)


def year_against_weather(weather: pd.Series, growth: pd.Series, x: str, y: str) -> Plot:
    """A dot for each year, shaded by its date."""
    both = pd.DataFrame({"weather": weather, "growth": growth}).dropna()
    late = both.index >= np.median(both.index)
    traces = [
        style.points(
            part.weather.to_numpy(), part.growth.to_numpy(), colour, f"{part.index[0]} to {part.index[-1]}", 9, symbol
        )
        for part, colour, symbol in ((both[~late], style.NEUTRAL, "circle"), (both[late], style.READING, "diamond"))
    ]
    return style.figure(traces, style.text(x), y, 340)
