"""The little sampler at work: on one tree's straight line, and in a funnel."""

from collections.abc import Callable

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.demos.one_tree import LinePosterior
from treegrowth.demos.toy_samplers import DRAWS, NECK, Run, funnel_contour
from treegrowth.figures import sampler, style
from treegrowth.figures.bayes_rule import RATE
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace
from treegrowth.memo import memo

MOVES_SHOWN = 30
_EXAMPLES = np.array([[0, 0], [0, 1.8], [-4.2, -2.2]])


def _xy(points: Floats) -> tuple[Floats, Floats]:
    return points[..., 0].ravel(), points[..., 1].ravel()


def _shaded(contour: Callable[[float], Floats]) -> list[Trace]:
    return [
        style.noted(
            style.line(*_xy(contour(radius)), style.MODEL, "Posterior" if radius == 1 else None, 0),
            series=f"Posterior, contour at {radius} sd",
        )
        | {"fill": "toself", "fillcolor": style.faded(style.MODEL, 0.16)}
        for radius in (3, 2, 1)
    ]


def _beside_map(
    target: LinePosterior,
    reach: float,
    marks: list[Trace],
    second: list[Trace],
    axes: tuple[dict[str, object], dict[str, object]],
    stacked: bool,
) -> Plot:
    """Marks on the posterior of (d0, beta), with a second panel beside it, or below it on a narrow screen."""
    low, high = target.mean - reach * target.sd, target.mean + reach * target.sd
    x = style.axis("First diameter d₀ (cm)", range=[low[0], high[0]], domain=[0, 1 if stacked else 0.45])
    y = style.axis(RATE, range=[low[1], high[1]], domain=[0.58 if stacked else 0, 1])
    return style.figure(
        _shaded(target.contour) + marks + [trace | {"xaxis": "x2", "yaxis": "y2"} for trace in second],
        x,
        y,
        600 if stacked else 370,
        xaxis2=axes[0] | {"anchor": "y2", "domain": [0 if stacked else 0.56, 1]},
        yaxis2=axes[1] | {"anchor": "x2", "domain": [0, 0.42 if stacked else 1]},
    )


def _on_the_data(
    target: LinePosterior, years: Floats, diameters: Floats, marks: list[Trace], lines: list[Trace], stacked: bool
) -> Plot:
    span, middle = years[-1] - years[0], target.mean[0] + target.mean[1] * (years[[0, -1]] - years[0])
    x = style.axis(style.YEAR, range=[years[0] - 0.1 * span, years[-1] + 0.2 * span], tickformat="d", tickvals=years)
    y = style.axis(style.DIAMETER, range=[min(*middle, *diameters) - 1.5, max(*middle, *diameters) + 1])
    measured = style.noted(style.points(years, diameters, size=11), series="Measurements")
    return _beside_map(target, 4.5, marks, [*lines, measured], (x, y), stacked)


def _lines(points: Floats, years: Floats) -> tuple[Floats, Floats]:
    ends = years[0] + (years[-1] - years[0]) * np.array([-0.1, 1.1])
    return ends, points[:, :1] + points[:, 1:] * (ends - years[0])


def points_and_lines(target: LinePosterior, years: Floats, diameters: Floats, stacked: bool = False) -> Plot:
    """Three points of the posterior, A, B and C, and the line that each stands for."""
    points = target.at(_EXAMPLES)
    ends, heights = _lines(points, years)
    marks, lines = [], []
    for name, point, height, dash in zip("ABC", points, heights, style.DASHES, strict=False):
        lettered: Trace = {"textposition": "middle right", "textfont": {"size": 16}}
        mark = style.points(*_xy(point), style.MODEL, None, 11, mode="markers+text", text=[name], **lettered)
        line = style.line(ends, height, style.MODEL, None, 2, dash, mode="lines+text", text=["", name], **lettered)
        marks.append(style.noted(mark, series=name))
        lines.append(style.noted(line, series=name))
    return _on_the_data(target, years, diameters, marks, lines, stacked)


@memo
def one_chain(target: LinePosterior, run: Run, years: Floats, diameters: Floats, stacked: bool = False) -> Plot:
    """An animation of one chain's moves, with the line of each draw."""
    draws, paths = target.at(run.draws[0, :MOVES_SHOWN]), target.at(run.paths[0, -DRAWS:][:MOVES_SHOWN])
    ends, heights = _lines(draws, years)

    def after(move: int) -> Plot:
        marks = [
            style.points(*_xy(draws[: move + 1]), style.MODEL, "Draws", 7),
            style.line(*_xy(paths[move]), style.NEUTRAL, "Steps of this move", 1.5, mode="lines+markers"),
            style.points(*_xy(draws[move]), style.FOCUS, "Newest draw", 15, "star"),
        ]
        lines = [style.lines(ends, heights[: move + 1], style.MODEL), style.line(ends, heights[move], style.FOCUS)]
        return _on_the_data(target, years, diameters, marks, lines, stacked)

    frames = [after(move) for move in range(MOVES_SHOWN)]
    return frames[5].animated(frames, [str(move + 1) for move in range(MOVES_SHOWN)], 700)


def many_draws(target: LinePosterior, run: Run, stacked: bool = False) -> Plot:
    """All the draws of one chain on the map, and their values of beta beside its exact posterior."""
    draws = target.at(run.draws[0])
    beta = target.mean[1] + target.sd[1] * np.linspace(-4, 4, 100)
    counted = [
        style.histogram(draws[:, 1], style.NEUTRAL, "Draws, counted", bins=14),
        style.line(beta, target.rate_density(beta), style.MODEL, "Exact posterior of β", 3),
    ]
    dots = style.points(*_xy(draws), style.NEUTRAL, "Draws", 4, outline=None)
    return _beside_map(target, 4.5, [dots], counted, (style.axis(RATE), style.density_axis(counted)), stacked)


@memo
def four_chains(target: LinePosterior, run: Run, stacked: bool = False) -> Plot:
    """An animation of four chains from their starts, with their trace plot."""
    chains = target.at(np.concatenate([run.paths[:, :1, 0], run.ends[:, :MOVES_SHOWN]], axis=1))
    reach = 5.5
    axes = (
        style.axis("Move", range=[-0.5, MOVES_SHOWN]),
        style.axis(RATE, range=list(target.mean[1] + reach * target.sd[1] * np.array([-1, 1]))),
    )

    def after(move: int) -> Plot:
        marks, traces = [style.points(*_xy(chains[:, 0]), style.READING, "Starts", 9, "square")], []
        for number, (chain, colour) in enumerate(zip(chains[:, : move + 1], style.CHAINS, strict=True), 1):
            dots = {"mode": "lines+markers", "marker": {"size": [4] * move + [11]}}
            marks.append(style.line(*_xy(chain), colour, f"Chain {number}", 1) | dots)
            traces.append(
                style.noted(style.line(np.arange(move + 1), chain[:, 1], colour, None, 2), series=f"Chain {number}")
            )
        return _beside_map(target, reach, marks, traces, axes, stacked)

    frames = [after(move) for move in range(MOVES_SHOWN + 1)]
    return frames[12].animated(frames, [str(move) for move in range(len(frames))], 400)


def trace_plot(values: Floats, title: str = RATE, same_axis_as: Floats | None = None) -> Plot:
    """The trace plot of an array of chains by draws, as real fits show it."""
    chains = dict(enumerate(values))
    traces, layout = sampler.traces(chains, title, values.shape[1], dict.fromkeys(chains, 1), 260).parts()
    if same_axis_as is not None:
        layout = layout | {"yaxis": style.axis(title, range=[float(same_axis_as.min()), float(same_axis_as.max())])}
    return Plot(traces, layout)


def funnel(run: Run | None = None, close_up: bool = False) -> Plot:
    """The funnel, alone with its parts named, or with a run's draws and divergences."""

    def sideways(points: Floats) -> tuple[Floats, Floats]:
        """Upright, it looks like a vessel that the ball would fall through."""
        across, along = _xy(points)
        return -along, across

    outline = style.line(*sideways(funnel_contour(4.5)), style.MODEL, "Plausible values", 0)
    traces = [outline | {"fill": "toself", "fillcolor": style.faded(style.MODEL, 0.25)}]
    if run:
        traces += [
            style.points(*sideways(run.draws), style.NEUTRAL, "Draws", 3, outline=None),
            style.points(*sideways(run.failures), style.TROUBLE, "Divergences", 8, "x", None),
            style.line(*sideways(run.failed_path), style.TROUBLE, "One failed move", 1.5, mode="lines+markers"),
        ]
    names = [] if run else [("The wide mouth", 1, 1.8), ("The narrow neck", 6, 0.2)]
    notes = [
        {"text": text, "x": x, "y": y, "ax": 70 if x < 3 else -30, "ay": -40, "font": {"size": 14}}
        for text, x, y in names
    ]
    width, start = (1.5, 1.5) if close_up else (4, -1)
    return style.figure(
        traces,
        style.axis("First parameter", range=[start, 8], showgrid=False, showticklabels=False),
        style.axis("Second parameter", range=[-width, width], showgrid=False, showticklabels=False),
        360 if run else 280,
        annotations=notes,
        shapes=[style.rule("x", -NECK)] if run else [],
    )
