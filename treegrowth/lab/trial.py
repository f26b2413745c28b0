"""One draw of a lab program, to learn the shape of its output and to catch it if it never ends."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil

from treegrowth.engines.engine import run_sampler
from treegrowth.engines.processes import Limits
from treegrowth.engines.sampler_input import OUTPUT, SamplerInput
from treegrowth.posterior.parameters import stem


def outline(
    given: SamplerInput, sampled: tuple[str, ...], limits: Limits, watch: Callable[[psutil.Process], None]
) -> tuple[str, ...]:
    """The columns of the program's output. `sampled` names its parameters."""
    one_draw = replace(given, settings=given.settings.model_copy(update={"warmup": 0, "draws": 1}))
    with tempfile.TemporaryDirectory(prefix="treegrowth-") as scratch:
        folder = Path(scratch)
        run_sampler(one_draw, 0, folder, limits, "The program", watch)
        header, draw = (line.split(",") for line in (folder / OUTPUT).read_text().splitlines() if line[:1] not in "#")
    # The fixed zeros and ones of a Cholesky factor or a correlation matrix would pass for stuck parameters.
    return tuple(
        name
        for name, value in zip(header, draw, strict=True)
        if not name.endswith("__") and not (stem(name) in sampled and name.count(".") > 1 and float(value) in (0, 1))
    )
