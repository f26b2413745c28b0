"""Curves to fit by eye: their sliders, how far a setting misses, and the setting that misses least."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.models import curves

RATE_STEP = 0.005
LINKED = ("classic", "interpretable")
"""Two forms of one curve. They keep one setting between them, in the interpretable form's terms."""


@dataclass(frozen=True)
class Dial:
    """One slider of a curve."""

    name: str
    label: str
    low: float
    high: float
    start: float
    step: float

    def reaching(self, value: float) -> "Dial":
        """With its range stretched, if need be, to hold this value."""
        return replace(self, low=min(self.low, value), high=max(self.high, value))


@dataclass(frozen=True)
class Sketch:
    """A curve of the years since the tree's first reading, and of its dials in order."""

    title: str
    equation: str
    idea: str
    dials: tuple[Dial, ...]
    curve: Callable[..., Floats]

    def miss(self, setting: list[float], years: Floats, diameters: Floats) -> float:
        """Root mean squared distance from the readings, in cm."""
        return float(np.sqrt(np.mean((self.curve(years, *setting) - diameters) ** 2)))

    def best(self, years: Floats, diameters: Floats) -> list[float]:
        """Least squares, within the dials' ranges."""
        from scipy.optimize import least_squares

        low, high, start = np.array([(dial.low, dial.high, dial.start) for dial in self.dials]).T
        found = least_squares(
            lambda x: self.curve(years, *x) - diameters, start, bounds=(low, high), x_scale=high - low
        )
        return [float(value) for value in found.x]


@dataclass
class Setting:
    """Where one tree's sliders stand for one curve. The sliders stretch, so they always show the curve drawn."""

    stored: list[float]
    in_hand: dict[tuple[str, int], float] = field(default_factory=dict)
    """The slider last moved, and where it began: its range must not shrink while it is dragged."""

    def values(self, form: str) -> list[float]:
        """The curve's parameters in this form."""
        first, *rest = self.stored
        if form != "classic":
            return [first, *rest]
        with np.errstate(over="ignore"):
            b, c = curves.to_classic(first, *rest)
        return [first, float(np.clip(b, 1e-300, 1e300)), c]

    def sliders(self, form: str, sketch: Sketch) -> list[tuple[Dial, float]]:
        """Each slider of this form, with its value."""
        return [
            (dial.reaching(value).reaching(self.in_hand.get((form, position), value)), value)
            for position, (dial, value) in enumerate(zip(sketch.dials, self.values(form), strict=True))
        ]

    def put(self, form: str, values: list[float]) -> None:
        """Set every slider of this form."""
        first, *rest = values
        self.stored = [first, *curves.from_classic(first, *rest)] if form == "classic" else values
        self.in_hand = {}

    def turn(self, form: str, position: int, value: float) -> None:
        """Move one slider."""
        values = self.values(form)
        began = self.in_hand.get((form, position), values[position])
        self.put(form, [*values[:position], value, *values[position + 1 :]])
        self.in_hand = {(form, position): began}


def rates_by_hand(years: Floats, diameters: Floats) -> list[float]:
    """Sound slopes besides least squares: first to last, and the closest through the first reading, to a step."""
    since, gained = years - years[0], diameters - diameters[0]
    if not since[-1]:
        return []
    through_first = float(since @ gained / (since @ since))
    return [float(gained[-1] / since[-1]), through_first - RATE_STEP, through_first + RATE_STEP]


def sketches(diameters: Floats, rate: float = 0) -> dict[str, Sketch]:
    """All five curves, with dials that suit a tree of this size and growth rate, and start visibly off the mark."""
    pace, gain = max(1, np.ceil(rate * 1.3)), float(np.ptp(diameters))
    first, size = round(float(diameters[0])), float(np.ceil(diameters.max()))
    d0 = Dial("d0", "d₀, first-year diameter (cm)", max(first - 10, 0), first + 10, first + 1, 0.05)
    d_max = Dial("d_max", "dₘₐₓ, final diameter (cm)", size / 2, 3 * size + 20, round(1.3 * size) + 1, 0.1)
    beta = Dial("beta", "β, growth rate half-way (cm/year)", 0.01, 2 * pace, 0.4 * pace, RATE_STEP)
    # The Gompertz curve starts out through the first reading, like the others.
    through_first = np.log(np.log2(d_max.start / diameters[0])) / curves.gompertz_rate(d_max.start, beta.start)
    t_half = Dial(
        "t_half",
        "τ, years from first reading to half-way",
        -150,
        100,
        round(float(np.clip(through_first, -149, 99))),
        0.25,
    )
    b, c = curves.to_classic(d_max.start, beta.start, t_half.start)
    return {
        "linear": Sketch(
            "Linear",
            r"d(t) = d_0 + \beta\,t",
            "The same gain in diameter every year. That is fair over short spans, but each further centimetre "
            "wraps a bigger trunk and costs more wood than the last, so no tree keeps it up for ever.",
            (
                d0,
                Dial(
                    "beta",
                    "β, growth rate (cm/year)",
                    min(-0.2, np.floor(13 * rate) / 10),
                    1.2 * pace,
                    0.1 * pace,
                    RATE_STEP,
                ),
            ),
            lambda t, d0, beta: curves.linear(t, d0, beta, 0),
        ),
        "square-root": Sketch(
            "Square root",
            r"d(t) = \sqrt{d_0^2 + \beta\,t}",
            "The same gain in *wood* every year. A cylinder of fixed height and density has mass C·d², so a "
            "steady gain in mass makes d² rise along a line, and the diameter rise ever more slowly.",
            (d0, Dial("beta", "β, gain in squared diameter (cm²/year)", 0, 2.4 * size * pace, round(size / 5), 0.1)),
            lambda t, d0, beta: curves.square_root(t, d0, beta, 0),
        ),
        "classic": Sketch(
            "Gompertz, classic",
            r"d(t) = d_\text{max} \exp\!\big(-b\, e^{-c\,t}\big)",
            "Slow, then fast, then slow again. This is how textbooks write it, but try to guess what b or c "
            "should be for a hemlock: neither is something that you could measure.",
            (
                d_max,
                Dial("b", "b (no unit)", 0.01, 5, float(np.clip(b, 0.01, 5)), 0.005),
                Dial("c", "c (per year)", 0.001, 0.2, float(np.clip(c, 0.001, 0.2)), 0.0005),
            ),
            curves.classic_gompertz,
        ),
        "interpretable": Sketch(
            "Gompertz, interpretable",
            r"d(t) = d_\text{max} \exp\!\Big(\!-\ln 2\, "
            r"\exp\!\big(\!-\tfrac{2}{\ln 2}\tfrac{\beta}{d_\text{max}}(t - \tau)\big)\Big)",
            "The very same curve, set by things a forester has opinions about: when the tree reaches half "
            "its final diameter (τ), and how fast it is growing then (β).",
            (d_max, beta, t_half),
            curves.gompertz,
        ),
        "offset": Sketch(
            "Offset Gompertz",
            r"d(t) = d_0 + \delta d\, \exp\!\Big(\!-\ln 2\, "
            r"\exp\!\big(\!-\tfrac{2}{\ln 2}\tfrac{\beta}{\delta d}(t - \tau)\big)\Big)",
            "Growth may start from a trunk that is already there, as when a neighbour falls and lets the light "
            "in. Mind the change of meaning: d₀ is now the lower plateau, not the first-year diameter.",
            (
                Dial("d0", "d₀, lower plateau (cm)", 0, size, max(first - 2, 0), 0.05),
                Dial("delta_d", "δd, growth between plateaus (cm)", 0.5, max(60, np.ceil(3 * gain)), 10, 0.1),
                beta,
                Dial("t_half", t_half.label, -50, 80, 20, 0.25),
            ),
            curves.offset_gompertz,
        ),
    }
