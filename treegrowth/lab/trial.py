"""One draw of a lab program, to learn the shape of its output and to catch it if it never ends."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import psutil

from treegrowth.engines import cmdstan
from treegrowth.engines.processes import Limits, supervise
from treegrowth.engines.sampler_input import SamplerInput
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.posterior.parameters import stem


def outline(
    given: SamplerInput, sampled: tuple[str, ...], limits: Limits, watch: Callable[[psutil.Process], None]
) -> tuple[str, ...]:
    """The columns of the program's output. `sampled` names its parameters."""
    one_draw = replace(given, settings=given.settings.model_copy(update={"warmup": 0, "draws": 1}))
    with tempfile.TemporaryDirectory(prefix="treegrowth-") as scratch:
        folder = Path(scratch)
        command = cmdstan.command(one_draw, 0, folder, watch)
        environment = find_toolchain().run_environment()
        supervise(command, doing="The program", folder=folder, limits=limits, environment=environment, on_tick=watch)
        header, draw = (
            line.split(",") for line in (folder / cmdstan.OUTPUT).read_text().splitlines() if line[:1] not in "#"
        )
    # The fixed zeros and ones of a Cholesky factor or a correlation matrix would pass for stuck parameters.
    return tuple(
        name
        for name, value in zip(header, draw, strict=True)
        if not name.endswith("__") and not (stem(name) in sampled and name.count(".") > 1 and float(value) in (0, 1))
    )
