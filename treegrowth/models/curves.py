"""Growth curves: diameter in cm at time t in years. Every argument broadcasts."""

import numpy as np

from treegrowth.arrays import Floats, Numbers

LN2 = float(np.log(2))


def linear(t: Floats, d0: Numbers, beta: Numbers, t0: Numbers) -> Floats:
    """A straight line through d0 at t0, growing by beta a year."""
    return d0 + beta * (t - t0)


def square_root(t: Floats, d0: Numbers, beta: Numbers, t0: Numbers) -> Floats:
    """Constant gain of mass: beta is in cm²/year, and the curve stops at zero."""
    return np.sqrt(np.maximum(linear(t, d0**2, beta, t0), 0))


def classic_gompertz(t: Floats, d_max: Numbers, b: Numbers, c: Numbers) -> Floats:
    """The Gompertz curve as textbooks write it, rising to d_max."""
    # Far enough in the past the inner term overflows, and the curve is rightly zero.
    with np.errstate(over="ignore"):
        return d_max * np.exp(-b * np.exp(-c * t))


def gompertz_rate(d_max: Numbers, beta: Numbers) -> Numbers:
    """The classic c, per year. Its inverse is the curve's time scale."""
    return (2 / LN2) * beta / d_max


def gompertz_slope(d_max: Numbers, c: Numbers) -> Numbers:
    """The growth rate beta, in cm/year, at half of d_max."""
    return (LN2 / 2) * d_max * c


def gompertz(t: Floats, d_max: Numbers, beta: Numbers, t_half: Numbers) -> Floats:
    """The Gompertz curve that reaches half of d_max at t_half, growing then by beta a year."""
    return classic_gompertz(t - t_half, d_max, LN2, gompertz_rate(d_max, beta))


def offset_gompertz(t: Floats, d0: Numbers, delta_d: Numbers, beta: Numbers, t_half: Numbers) -> Floats:
    """A Gompertz curve that rises by delta_d from a lower plateau at d0."""
    return d0 + gompertz(t, delta_d, beta, t_half)


def to_classic(d_max: float, beta: float, t_half: float) -> tuple[float, float]:
    """The classic b and c of the same curve."""
    c = float(gompertz_rate(d_max, beta))
    return float(LN2 * np.exp(c * t_half)), c


def from_classic(d_max: float, b: float, c: float) -> tuple[float, float]:
    """The interpretable beta and t_half of the same curve."""
    return float(gompertz_slope(d_max, c)), float(np.log(b / LN2) / c)
