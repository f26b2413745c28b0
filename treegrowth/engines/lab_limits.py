"""What a learner's own program may use of the machine that runs it."""

from treegrowth.engines.processes import Limits
from treegrowth.refusal import positive_setting

COMPILING = Limits(seconds=300, memory_mb=4000, output_mb=200)
KEPT_PROGRAMS = 100


def sampling() -> Limits:
    """The limits on each chain."""
    return Limits(positive_setting("TREEGROWTH_LAB_SECONDS", 300), memory_mb=1000, output_mb=300)


def trial() -> Limits:
    """The limits on the single draw that is taken first, so that an endless loop is ended soon."""
    return Limits(min(sampling().seconds, 20), sampling().memory_mb, output_mb=10)
