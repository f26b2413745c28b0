"""One draw of a lab program, to learn the shape of its output and to catch it if it never ends."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import psutil

from treegrowth.engines import programs
from treegrowth.engines.processes import Limits, supervise
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.request import Request
from treegrowth.lab.lab_target import LabTarget
from treegrowth.posterior.target import stem

_ONE_DRAW = "data file=data.json init=start.json output file=draw.csv method=sample num_warmup=0 num_samples=1"


def outline(request: Request[LabTarget], limits: Limits, watch: Callable[[psutil.Process], None]) -> tuple[str, ...]:
    executable = programs.build(request.code, True, watch)
    with tempfile.TemporaryDirectory(prefix="treegrowth-") as scratch:
        folder = Path(scratch)
        (folder / "data.json").write_text(request.stan_data)
        (folder / "start.json").write_text(request.starting_values(0))
        command = [str(executable), "random", "seed=1", *_ONE_DRAW.split(), "adapt", "engaged=0"]
        environment = find_toolchain().run_environment()
        supervise(command, doing="The program", folder=folder, limits=limits, environment=environment, on_tick=watch)
        header, draw = (
            line.split(",") for line in (folder / "draw.csv").read_text().splitlines() if line[:1] not in "#"
        )
    sampled = request.target.model.source.parameters
    # The fixed zeros and ones of a Cholesky factor or a correlation matrix would pass for stuck parameters.
    return tuple(
        name
        for name, value in zip(header, draw, strict=True)
        if not name.endswith("__") and not (stem(name) in sampled and name.count(".") > 1 and float(value) in (0, 1))
    )
