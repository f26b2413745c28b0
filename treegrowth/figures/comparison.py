"""Several fits of the same trees."""

import textwrap

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.checks import predictive
from treegrowth.data.trees import Trees
from treegrowth.figures import fits, style
from treegrowth.figures.forest import Truth, true_curve
from treegrowth.figures.grid import Marks, Panel, tree_grid
from treegrowth.figures.plot import Plot
from treegrowth.models.curve_target import CurvePosterior
from treegrowth.posterior.estimators import PARETO_K_LIMIT, Loo


def named_rows(names: list[str]) -> dict[str, object]:
    """An axis with a row for each name, from the top down."""
    labels = ["<br>".join(map(style.text, textwrap.wrap(name, 34))) for name in names]
    return style.axis(tickvals=list(range(len(names))), ticktext=labels, range=[len(names) - 0.5, -0.9])


def intervals(
    draws: dict[str, Floats],
    title: str,
    mark: tuple[float, str] | None = None,
    mark_colour: str = style.NEUTRAL,
    title_width: int = 60,
    with_zero: bool = False,
) -> Plot:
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
    shapes = [style.rule("x", *mark, colour=mark_colour)] if mark else []
    shapes += [style.rule("x", 0, " No effect") | {"line": {"color": style.NEUTRAL, "width": 2}}] if with_zero else []
    x = style.axis(
        "<br>".join(textwrap.wrap(title, title_width)), showgrid=True, rangemode="tozero" if mark else "normal"
    )
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([trace], x, named_rows(list(draws)), 100 + 40 * len(draws), shapes=shapes, margin=margin)


def distances(seen: dict[str, float], hidden: dict[str, float] | None = None) -> Plot:
    """A row for each fit: its typical distance from the measurements that it saw, and from those that it did not."""
    rows = np.arange(len(seen))
    series = [(seen, style.NEUTRAL, "From the measurements that it saw", "circle")]
    series += [(hidden, style.MODEL, "From the hidden measurements", "diamond")] if hidden else []
    traces = [
        style.points(np.array([each[name] for name in seen]), rows, colour, label, 13, symbol)
        | {"hovertemplate": "%{x:.2f} cm<extra></extra>"}
        for each, colour, label, symbol in series
    ]
    x = style.axis("Typical distance (cm)", showgrid=True, rangemode="tozero")
    return style.figure(traces, x, named_rows(list(seen)), 130 + 36 * len(seen))


def one_forecast(without_last_visits: CurvePosterior, trees: Trees, tree: int) -> Plot:
    """One tree's forecast band, with the measurements that the fit saw and the one that was hidden from it."""
    years, last = trees.year_grid, trees.last[tree]
    low, _, middle, _, high = predictive.ribbons(without_last_visits, [tree], years)[:, 0]
    seen = slice(trees.first[tree], last)
    traces = [
        style.band(years, low, high, style.MODEL, "90% band"),
        style.line(years, middle, style.MODEL, "Fitted curve", 1.5),
        style.points(trees.year[seen], trees.diameter[seen], name="Measurements that the model saw", size=10),
        style.points(trees.year[[last]], trees.diameter[[last]], style.FOCUS, "Hidden measurement", 14, "diamond"),
    ]
    shapes = [style.rule("x", trees.year[last - 1], " The forecast starts here")]
    return style.figure(traces, style.YEAR, style.DIAMETER, 340, shapes=shapes)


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


def errors_by_tree(
    trees: Trees, which: Ints, errors: tuple[Floats, Floats, Floats], y: str | dict[str, object], aim: str
) -> Plot:
    """Each tree's 90% interval as its low end, median and high end, less the value that it aims to contain."""
    low, middle, high = errors
    numbers, ids = np.array(trees.numbers)[which], np.array(trees.ids)[which]
    hit = (low <= 0) & (high >= 0)
    traces = [
        style.intervals(numbers[rows], low[rows], middle[rows], high[rows], colour, name, symbol=symbol)
        | {"customdata": ids[rows].tolist()}
        for rows, colour, name, symbol in (
            (hit, style.MODEL, f"Contains {aim}", "circle"),
            (~hit, style.TROUBLE, "Does not contain it", "x"),
        )
    ]
    x = style.tree_axis(len(trees)) if len(trees) <= 20 else "Tree"
    return style.figure(traces, x, y, 320, shapes=[style.rule("y", 0)])


def pareto_k(scores: dict[str, Loo]) -> Plot:
    """A row for each fit and a mark for each reading, showing where PSIS-LOO is unreliable."""
    rng, traces = np.random.default_rng(0), []
    for row, loo in enumerate(scores.values()):
        k = np.clip(np.where(np.isfinite(loo.elpd), np.nan_to_num(loo.pareto_k, nan=2), 2), -0.5, 2)
        # Of a large stand, every unreliable reading and a sample of the rest.
        good, bad = k[loo.reliable][:: len(k) // 400 + 1], k[~loo.reliable]
        for some, colour, symbol in ((good, style.faded(style.MODEL, 0.5), "circle"), (bad, style.TROUBLE, "x")):
            traces.append(style.points(some, row + rng.uniform(-0.25, 0.25, len(some)), colour, None, 6, symbol, None))
    limit = style.rule("x", PARETO_K_LIMIT, " Not reliable", style.TROUBLE)
    return style.figure(
        traces, "Pareto k of each measurement", named_rows(list(scores)), 130 + 40 * len(scores), shapes=[limit]
    )


def bars(sizes: dict[str, float], title: str, form: str = "{:.1f}", colour: str = style.MODEL, most: float = 0) -> Plot:
    """A row for each name, with a bar and its number."""
    trace = {
        "type": "bar",
        "orientation": "h",
        "name": title,
        "x": list(sizes.values()),
        "y": list(range(len(sizes))),
        "text": list(map(form.format, sizes.values())),
        "textposition": "outside",
        "hoverinfo": "skip",
        "marker": {"color": colour},
    }
    x = style.axis(title, range=[0, 1.15 * (most or max(sizes.values())) or 1])
    margin = {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([trace], x, named_rows(list(sizes)), 90 + 45 * len(sizes), margin=margin)
