"""Several fits of the same trees."""

import textwrap

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.checks import predictive
from treegrowth.checks.comparison import Forecast
from treegrowth.data.trees import Trees
from treegrowth.figures import fits, style
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.estimators import PARETO_K_LIMIT, Loo


def _rows(names: list[str]) -> dict[str, object]:
    labels = ["<br>".join(map(style.text, textwrap.wrap(name, 34))) for name in names]
    return style.axis(tickvals=list(range(len(names))), ticktext=labels, range=[len(names) - 0.5, -0.9])


def intervals(draws: dict[str, Floats], title: str, mark: tuple[float, str] | None = None) -> Plot:
    """A row for each fit: the median and the central 90% of some quantity."""
    low, middle, high = np.array([np.quantile(values, [0.05, 0.5, 0.95]) for values in draws.values()]).T
    trace = style.intervals(np.arange(len(draws)), low, middle, high, style.MODEL, size=10)
    trace |= {
        "x": trace["y"],
        "y": trace["x"],
        "error_x": trace.pop("error_y"),
        "hovertemplate": "%{x:.3~g}<extra></extra>",
    }
    trace = style.noted(trace, series="Median and 90% interval")
    shapes = [style.rule("x", *mark, colour=style.PRIOR)] if mark else []
    x = style.axis(title, showgrid=True, rangemode="tozero" if mark else "normal")
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([trace], x, _rows(list(draws)), 100 + 40 * len(draws), shapes=shapes, margin=margin)


def one_tree_under_each(
    posteriors: dict[str, CurvePosterior], tree: int, until: float, columns: int, truth: Truth
) -> Plot:
    """A panel for each fit, with the same tree's curve carried on to the year `until`."""
    trees = next(iter(posteriors.values())).target.trees
    years = np.linspace(trees.year_grid[0], until, 50)
    levels = {
        name: predictive.ribbons(each, [tree], years, of_readings=False)[:, 0] for name, each in posteriors.items()
    }
    shown = np.concatenate([trees.diameter[trees.readings(tree)], *(each[1:4].ravel() for each in levels.values())])
    room = max(0.1 * np.ptp(shown), 1)
    extra = [*true_curve(truth, trees.ids[tree], years), fits.readings(trees, tree, 7)]
    panels = [
        Panel(
            trees.ids[tree],
            None,
            [*fits.ribbon(years, each, "fitted diameters"), *extra],
            (shown.min() - room, shown.max() + room),
            textwrap.shorten(name, 52, placeholder="…"),
        )
        for name, each in levels.items()
    ]
    return tree_grid(panels, style.DIAMETER, (years[0], years[-1]), Marks(columns), panel_height=150)


def forecast_errors(forecast: Forecast, trees: Trees) -> Plot:
    """How far each forecast lies from the reading that was hidden from the fit."""
    numbers, ids = np.array(trees.numbers)[forecast.tree], np.array(trees.ids)[forecast.tree]
    hit = (forecast.low <= 0) & (forecast.high >= 0)
    traces = [
        style.intervals(numbers[rows], forecast.low[rows], forecast.median[rows], forecast.high[rows], colour, name)
        | {"customdata": ids[rows].tolist()}
        for rows, colour, name in (
            (hit, style.MODEL, "90% interval holds the reading"),
            (~hit, style.TROUBLE, "Misses it"),
        )
    ]
    traces[1]["marker"]["symbol"] = "x"
    y = "Forecast − hidden reading (cm)"
    return style.figure(traces, style.tree_axis(len(trees)), y, 320, shapes=[style.rule("y", 0)])


def pareto_k(scores: dict[str, Loo]) -> Plot:
    """A row for each fit and a mark for each reading, showing where PSIS-LOO is unreliable."""
    rng, traces = np.random.default_rng(0), []
    for row, loo in enumerate(scores.values()):
        k = np.clip(np.where(np.isfinite(loo.elpd), np.nan_to_num(loo.pareto_k, nan=2), 2), -0.5, 2)
        # Of a large stand, every unreliable reading and a sample of the rest.
        good, bad = k[loo.reliable][:: len(k) // 400 + 1], k[~loo.reliable]
        for some, colour, symbol in ((good, style.faded(style.MODEL, 0.5), "circle"), (bad, style.TROUBLE, "x")):
            traces.append(style.points(some, row + rng.uniform(-0.25, 0.25, len(some)), colour, None, 6, symbol, None))
    limit = style.rule("x", PARETO_K_LIMIT, " unreliable", style.TROUBLE)
    return style.figure(traces, "Pareto k of each reading", _rows(list(scores)), 130 + 40 * len(scores), shapes=[limit])
