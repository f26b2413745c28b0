"""What a tilted tape reads on a round trunk. `tilt` is the tape's vertical offset over the diameter."""

import numpy as np
import scipy

from treegrowth.arrays import Floats, Numbers


def semi_axes(diameter: Numbers, tilt: Numbers) -> tuple[Numbers, Numbers]:
    """The long and the short half-axis of the ellipse that the tape traces."""
    return diameter / 2 * np.sqrt(1 + tilt**2), diameter / 2


def excess(diameter: Numbers, tilt: Numbers) -> Floats:
    """By how much the reading, perimeter / π, exceeds the diameter."""
    a, b = semi_axes(diameter, tilt)
    return 4 * a * scipy.special.ellipe(1 - (b / a) ** 2) / np.pi - diameter


def excess_bound(diameter: Numbers, tilt: Numbers) -> Floats:
    """An upper bound on `excess`, in closed form."""
    return diameter * (np.sqrt(1 + tilt**2 / 2) - 1)


def simulate_errors(
    diameter: Numbers, typical_tilt: float, other_sd: float, size: int, rng: np.random.Generator
) -> tuple[Floats, Floats]:
    """Errors from an unknown tilt alone, and the same with errors of either sign added."""
    from_tilt = excess(diameter, rng.normal(0, typical_tilt, size))
    return from_tilt, from_tilt + rng.normal(0, other_sd, size)
