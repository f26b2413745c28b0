"""The kinds of noise, drawn with the same standard deviation so that only their shapes differ."""

from functools import lru_cache

import numpy as np

from treegrowth.figures import style
from treegrowth.figures.plot import Plot
from treegrowth.models.noise import NOISES

SD_CM, ERRORS, REACH_CM = 0.3, 300, 1.6
_DIAMETERS = np.linspace(5, 80, ERRORS)


@lru_cache
def simulated_errors(name: str) -> Plot:
    """Errors of one kind of noise, against the diameter of the tree."""
    noise = NOISES[name]
    sigma = SD_CM / float(noise.sd_in_cm(np.array(1.0), _DIAMETERS))
    # Evenly spaced quantiles in one shuffled order: every kind shows its true tails, and none is luckier than another.
    levels = np.random.default_rng(1).permutation((np.arange(ERRORS) + 0.5) / ERRORS)
    errors = noise.read(_DIAMETERS, sigma, noise.standard.ppf(levels)) - _DIAMETERS
    dots = style.points(_DIAMETERS, errors, style.faded(style.MODEL, 0.7), size=5, outline=None)
    y, margin = style.axis("Error (cm)", range=[-REACH_CM, REACH_CM]), {"l": 10, "r": 10, "t": 5, "b": 10}
    return style.figure([dots], style.DIAMETER, y, 260, shapes=[style.rule("y", 0)], margin=margin)
