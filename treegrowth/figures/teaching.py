"""One tree at a time: Bayes by formula, and the toy samplers."""

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.demos.one_tree import LinePosterior
from treegrowth.demos.toy_samplers import DIVERGENT_ENERGY_ERROR, Trajectory, Walk
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace

RATE = "Growth rate β (cm/year)"


def _near(diameters: Floats, room: float) -> dict[str, object]:
    return style.axis(style.DIAMETER, range=[max(diameters.min() - room, 0), diameters.max() + room])


def lines_so_far(years: Floats, diameters: Floats, seen: int, grid: Floats, posterior: LinePosterior) -> Plot:
    """Straight lines that are plausible after the first `seen` readings."""
    colour, name = (style.MODEL, "Plausible lines") if seen else (style.PRIOR, "Lines from the prior")
    traces = [
        style.lines(grid, posterior.lines(grid - years[0], 40), colour, name),
        style.points(years[seen:], diameters[seen:], style.NEUTRAL, "Still to come", 9, "circle-open"),
        style.points(years[:seen], diameters[:seen], name="Seen", size=11),
    ]
    return style.figure(
        traces,
        style.YEAR,
        _near(diameters, 6) if seen else style.axis(style.DIAMETER, range=[0, max(170, 1.5 * diameters.max())]),
        330,
    )


def rate_so_far(stages: list[LinePosterior]) -> Plot:
    """From the prior, through each visit seen, to the posterior."""
    prior, now = stages[0], stages[-1]
    reach = max(5 * stages[max(len(stages) - 2, 0)].sd[1], 0.25)
    reach = min(reach if len(stages) != 3 else max(8 * now.sd[1], 0.25), 3.2 * prior.sd[1])
    beta = now.mean[1] + reach * np.linspace(-1, 1, 600)
    traces = [style.area(beta, prior.rate_density(beta), style.PRIOR, "Prior", "dash")]
    if len(stages) > 3:
        traces.append(style.line(beta, stages[-2].rate_density(beta), style.NEUTRAL, "One visit ago", 1.5, "dot"))
    if len(stages) > 1:
        traces.append(style.area(beta, now.rate_density(beta), style.MODEL, "Posterior"))
    return style.figure(traces, RATE, style.density_axis(traces), 330)


def _xy(rows: Floats) -> tuple[Floats, Floats]:
    return rows[:, 0], rows[:, 1]


def _over_posterior(target: LinePosterior, marks: list[Trace], reach: float) -> Plot:
    contours = [
        style.noted(
            style.line(*_xy(target.contour(radius)), style.MODEL, "Posterior" if radius == 1 else None, 0),
            series=f"Posterior, contour at {radius} sd",
        )
        | {"fill": "toself", "fillcolor": style.faded(style.MODEL, 0.16)}
        for radius in (3, 2, 1)
    ]
    low, high = target.mean - reach * target.sd, target.mean + reach * target.sd
    x = style.axis("First-year diameter d₀ (cm)", range=[low[0], high[0]])
    return style.figure(contours + marks, x, style.axis(RATE, range=[low[1], high[1]]), 380)


def walk(target: LinePosterior, steps: Walk) -> Plot:
    """The path of a random-walk sampler over the posterior, with its refused steps."""
    refused = steps.proposals[~steps.accepted][-60:]
    marks = [
        style.line(*_xy(steps.path), style.NEUTRAL, width=1),
        style.points(*_xy(refused), style.TROUBLE, "Refused", 8, "x", None),
        style.points(*_xy(steps.path), style.READING, "Draws", 6),
        style.points(*_xy(steps.path[-1:]), style.FOCUS, "Here now", 15, "star"),
    ]
    return _over_posterior(target, marks, 4)


def trajectory(target: LinePosterior, path: Trajectory) -> Plot:
    """One Hamiltonian trajectory over the posterior."""
    colour = style.TROUBLE if path.diverged else style.NEUTRAL
    marks = [
        style.line(*_xy(path.path), colour, width=1.5),
        style.points(*_xy(path.path), style.READING, "Steps", 6),
        style.points(*_xy(path.path[-1:]), style.FOCUS, "End", 15, "star"),
    ]
    return _over_posterior(target, marks, 4)


def energy(path: Trajectory) -> Plot:
    """The energy error at each step of a trajectory, and the level that counts as a divergence."""
    error = np.maximum(np.abs(path.energy_error[1:]), 1e-3)
    trace = style.line(np.arange(1, len(error) + 1), error, style.TROUBLE if path.diverged else style.MODEL)
    y = style.axis("Energy error", type="log", range=[-3, 5], tickvals=[0.01, 1, 100, 10_000])
    limit = style.rule("y", DIVERGENT_ENERGY_ERROR, "divergent", style.TROUBLE)
    return style.figure(
        [trace], "Step of the glide", y, 190, shapes=[limit], margin={"l": 10, "r": 10, "t": 5, "b": 10}
    )
