"""Curves to fit by eye: their sliders, how far a setting is from the data, and the closest setting."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.trees import Trees
from treegrowth.memo import memo
from treegrowth.models import curves
from treegrowth.models.least_squares import fit_lines

RATE_STEP = 0.005
YEARS_AHEAD = 100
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
    """A curve of the years since the tree's first measurement, and of its dials in order."""

    dials: tuple[Dial, ...]
    curve: Callable[..., Floats]

    def distance(self, setting: list[float], years: Floats, diameters: Floats) -> float:
        """The root mean square distance from the measurements, in cm."""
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
    """Sound slopes besides least squares: first to last, and the closest through the first measurement, to a step."""
    since, gained = years - years[0], diameters - diameters[0]
    if not since[-1]:
        return []
    through_first = float(since @ gained / (since @ since))
    return [float(gained[-1] / since[-1]), through_first - RATE_STEP, through_first + RATE_STEP]


def sketches(diameters: Floats, rate: float = 0, reference: float = 0) -> dict[str, Sketch]:
    """All five curves, with dials that suit a tree of this size and growth rate, and start visibly off the mark.

    `reference` is the year from which Δτ counts, in years after the first measurement.
    """
    pace, gain = max(1, np.ceil(rate * 1.3)), float(np.ptp(diameters))
    first, size = round(float(diameters[0])), float(np.ceil(diameters.max()))
    d0 = Dial("d0", "d₀, diameter at the first visit (cm)", max(first - 10, 0), first + 10, first + 1, 0.05)
    d_max = Dial("d_max", "dₘₐₓ, final diameter (cm)", size / 2, 3 * size + 20, round(1.3 * size) + 1, 0.1)
    beta = Dial("beta", "β, growth rate half-way up (cm/year)", 0.01, 2 * pace, 0.4 * pace, RATE_STEP)
    # The Gompertz curve starts out through the first measurement, like the others.
    through_first = np.log(np.log2(d_max.start / diameters[0])) / curves.gompertz_rate(d_max.start, beta.start)
    t_half = Dial(
        "t_half",
        "τ, years from the first visit until half-way up",
        -150,
        100,
        round(float(np.clip(through_first, -149, 99))),
        0.25,
    )
    b, c = curves.to_classic(d_max.start, beta.start, t_half.start)
    slope = Dial(
        "beta", "β, growth rate (cm/year)", min(-0.2, np.floor(13 * rate) / 10), 1.2 * pace, 0.1 * pace, RATE_STEP
    )
    area_gain = Dial("beta", "β, gain in squared diameter (cm²/year)", 0, 2.4 * size * pace, round(size / 5), 0.1)
    classic = (
        d_max,
        Dial("b", "b (no unit)", 0.01, 5, float(np.clip(b, 0.01, 5)), 0.005),
        Dial("c", "c (per year)", 0.001, 0.2, float(np.clip(c, 0.001, 0.2)), 0.0005),
    )
    visit = -round(reference)
    offset = (
        Dial("d0", "d₀, diameter before the rise (cm)", 0, size, max(first - 2, 0), 0.05),
        Dial("delta_d", "δd, total rise (cm)", 0.5, max(60, np.ceil(3 * gain)), 10, 0.1),
        beta,
        Dial("delta_t_half", "Δτ, when half of the rise is complete (years)", visit - 50, visit + 80, visit + 20, 0.25),
    )
    return {
        "linear": Sketch((d0, slope), lambda t, d0, beta: curves.linear(t, d0, beta, 0)),
        "square-root": Sketch((d0, area_gain), lambda t, d0, beta: curves.square_root(t, d0, beta, 0)),
        "classic": Sketch(classic, curves.classic_gompertz),
        "interpretable": Sketch((d_max, beta, t_half), curves.gompertz),
        "offset": Sketch(offset, lambda t, *parameters: curves.offset_gompertz(t - reference, *parameters)),
    }


def sketches_for(trees: Trees, tree: int) -> dict[str, Sketch]:
    """The curves for one tree, with Δτ counted from the stand's reference year as in the Gompertz model."""
    rate, reference = float(fit_lines(trees).slope[tree]), float(trees.reference_year - trees.first_year[tree])
    return sketches(trees.diameter[trees.readings(tree)], rate, reference)


@memo
def closest_curves(trees: Trees, tree: int) -> tuple[Floats, Floats, Floats]:
    """Years until long after a tree's last visit, and its closest line and closest Gompertz curve in those years."""
    years, diameters = trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]
    grid, options = np.linspace(years[0], years[-1] + YEARS_AHEAD, 150), sketches_for(trees, tree)
    line, gompertz = (
        sketch.curve(grid - years[0], *sketch.best(years - years[0], diameters))
        for sketch in (options["linear"], options["offset"])
    )
    return grid, line, gompertz
