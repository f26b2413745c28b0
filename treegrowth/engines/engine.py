"""The two engines that run Stan programs, behind one interface."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

import psutil

from treegrowth.engines import cmdstan, stanli
from treegrowth.engines.processes import Limits, supervise
from treegrowth.engines.sampler_input import Engine, SamplerInput


class Runner(Protocol):
    """What the module of each engine offers."""

    def version(self) -> str:
        """The engine's version."""

    def is_ready(self, code: str, from_lab: bool = False) -> bool:
        """Whether the program can start at once, with nothing to install or compile."""

    def environment(self) -> dict[str, str]:
        """The environment in which a chain runs."""

    def command(self, given: SamplerInput, chain: int, watch: Callable[[Any], None]) -> list[str]:
        """The command for one chain, after compiling if need be."""


RUNNERS: dict[Engine, Runner] = {Engine.CMDSTAN: cmdstan, Engine.STANLI: stanli}


def with_version(engine: Engine) -> str:
    """Such as “CmdStan 2.39.0”."""
    return f"{engine.label} {RUNNERS[engine].version()}"


def run_sampler(
    given: SamplerInput,
    chain: int,
    folder: Path,
    limits: Limits,
    doing: str,
    on_tick: Callable[[psutil.Process], None],
    on_line: Callable[[str], None] = lambda line: None,
) -> None:
    """Run one chain in a process of its own, which writes its draws to OUTPUT in `folder`."""
    runner = RUNNERS[given.engine]
    command = runner.command(given, chain, on_tick)
    for name, text in given.files.items():
        (folder / name).write_text(text, "utf-8")
    environment = runner.environment()
    supervise(
        command, doing=doing, folder=folder, limits=limits, environment=environment, on_line=on_line, on_tick=on_tick
    )
