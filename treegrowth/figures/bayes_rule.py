"""Bayes' rule for one tree's growth rate: with five candidates, and then with every rate."""

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.demos.five_rates import PRIOR, TAPE_MARK, FiveRates, chance_of_error
from treegrowth.demos.one_tree import LinePosterior
from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.figures.style import Trace

RATE = "Growth rate β (cm/year)"


def _bars(five: FiveRates, heights: Floats, colour: str, name: str, words: list[str]) -> Trace:
    look = {"marker": {"color": colour}, "text": words, "textposition": "outside", "hoverinfo": "skip", "width": 0.6}
    return {"type": "bar", "x": five.labels, "y": heights, "name": name, **look}


def possible_gains(five: FiveRates, candidate: int, gain: float, years: float) -> Plot:
    """Every gain that a crew might measure if one candidate were true, with the one that it did measure marked."""
    marks, true_gain = np.arange(-15, 16), five.rates[candidate] * years
    gains = gain + TAPE_MARK * marks
    chances = chance_of_error(gains - true_gain)
    colours = np.where(marks == 0, style.FOCUS, style.faded(style.NEUTRAL, 0.6)).tolist()
    bars = {"type": "bar", "x": gains, "y": chances, "name": "Possible gains", "hoverinfo": "skip"}
    words = f"We measured {gain:z.1f} cm.<br>Likelihood: <b>{five.likelihood[candidate]:.3f}</b>"
    note = {"text": words, "x": gain, "y": five.likelihood[candidate], "ax": 65, "ay": -35, "font": {"size": 13}}
    return style.figure(
        [bars | {"marker": {"color": colours}}],
        "Gain that a crew might measure (cm)",
        style.axis("Probability", range=[0, 0.17], tickvals=[0, 0.05, 0.1]),
        230,
        annotations=[note],
        showlegend=False,
        margin={"l": 10, "r": 10, "t": 10, "b": 10},
    )


def prior_times_likelihood(five: FiveRates) -> Plot:
    """The prior, the likelihood and the posterior as three rows of bars."""
    rows = [
        ("Prior", PRIOR, style.PRIOR, 2),
        ("Likelihood", five.likelihood, style.NEUTRAL, 3),
        ("Posterior", five.posterior, style.MODEL, 2),
    ]
    traces, axes = [], []
    for row, (name, heights, colour, decimals) in enumerate(rows):
        words = [f"{height:.{decimals}f}" for height in heights]
        traces.append(_bars(five, heights, colour, name, words) | {"yaxis": ("y", "y2", "y3")[row]})
        place = {"domain": [0.7 - 0.35 * row, 1 - 0.35 * row], "range": [0, 1.3 * heights.max()]}
        axes.append(style.axis(name, showticklabels=False, showgrid=False, **place))
    x = style.axis(RATE, type="category", anchor="y3")
    return style.figure(traces, x, axes[0], 420, yaxis2=axes[1], yaxis3=axes[2], showlegend=False)


def draws_counted(five: FiveRates, draws: Ints) -> Plot:
    """The share of the draws that each candidate got, beside its posterior probability."""
    counts = np.bincount(draws, minlength=len(five.rates))
    traces = [
        _bars(five, five.posterior, style.MODEL, "Posterior probability", [f"{p:.0%}" for p in five.posterior]),
        _bars(five, counts / len(draws), style.CHAINS[2], "Share of draws", [f"{n / len(draws):.0%}" for n in counts]),
    ]
    y = style.axis("Share", tickformat=".0%", range=[0, 1.15 * max(0.5, counts.max() / len(draws))])
    return style.figure([each | {"width": 0.38} for each in traces], style.axis(RATE, type="category"), y, 300)


def lines_so_far(years: Floats, diameters: Floats, seen: int, grid: Floats, posterior: LinePosterior) -> Plot:
    """Straight lines that are plausible after the first `seen` measurements."""
    colour, name = (style.MODEL, "Posterior draws") if seen else (style.PRIOR, "Prior draws")
    traces = [
        style.lines(grid, posterior.lines(grid - years[0], 40), colour, name),
        style.points(years[:seen], diameters[:seen], name="Measurements used", size=11),
        style.points(years[seen:], diameters[seen:], style.NEUTRAL, "Not used yet", 9, "circle-open"),
    ]
    span = [max(diameters.min() - 6, 0), diameters.max() + 6] if seen else [0, max(170, 1.5 * diameters.max())]
    return style.figure(traces, style.YEAR, style.axis(style.DIAMETER, range=span), 330)


def rate_so_far(stages: list[LinePosterior]) -> Plot:
    """The prior of the growth rate, its posterior now, and its posterior one visit ago."""
    prior, now = stages[0], stages[-1]
    reach = 3.2 * prior.sd[1] if len(stages) < 3 else max(5 * stages[2].sd[1], 0.1)
    beta = now.mean[1] + reach * np.linspace(-1, 1, 600)
    traces = [style.area(beta, now.rate_density(beta), style.MODEL, "Posterior")] if len(stages) > 1 else []
    traces.append(style.line(beta, prior.rate_density(beta), style.PRIOR, "Prior", 3, "dash"))
    if len(stages) > 3:
        traces.append(style.line(beta, stages[-2].rate_density(beta), style.NEUTRAL, "One visit ago", 1.5, "dot"))
    return style.figure(traces, RATE, style.density_axis(traces), 330)


def rate_interval(posterior: LinePosterior, decimals: int) -> Plot:
    """The posterior of the growth rate, with its middle 90% shaded."""
    low, high = posterior.rate_interval()
    beta, middle = posterior.mean[1] + posterior.sd[1] * np.linspace(-4, 4, 200), np.linspace(low, high, 100)
    traces = [
        style.line(beta, posterior.rate_density(beta), style.MODEL, "Posterior"),
        style.area(middle, posterior.rate_density(middle), style.MODEL, "90% interval"),
    ]
    ends = [style.rule("x", end, f" {end:z.{decimals}f}") for end in (low, high)]
    return style.figure(traces, RATE, style.density_axis(traces), 260, shapes=ends)
