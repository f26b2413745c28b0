"""Running one chain of a compiled program."""

from collections.abc import Callable
from typing import Any

from treegrowth.engines import programs
from treegrowth.engines.sampler_input import OUTPUT, SamplerInput
from treegrowth.engines.toolchain import find_toolchain


def version() -> str:
    """The version that is installed, or that will be."""
    return find_toolchain().version


def is_ready(code: str, from_lab: bool = False) -> bool:
    """Whether CmdStan is installed and has compiled this program."""
    return find_toolchain().is_installed() and programs.executable(code, from_lab).exists()


def environment() -> dict[str, str]:
    """The environment of a chain."""
    return find_toolchain().run_environment()


def command(given: SamplerInput, chain: int, watch: Callable[[Any], None]) -> list[str]:
    """Compile if need be. Run in a folder that holds the input's files, this command writes its draws to OUTPUT."""
    executable = programs.build(given.code, given.from_lab, watch)

    def options(*names: str) -> str:
        return " ".join(f"{name}={given.options[name]}" for name in names if name in given.options)

    arguments = f"""
        id={chain + 1} random {options("seed")} data file=data.json init=start_{chain + 1}.json
        output file={OUTPUT} refresh=10
        method=sample {options("num_warmup", "num_samples")}
        adapt engaged={int(given.settings.warmup > 0)} {options("delta", "init_buffer", "window", "term_buffer")}
        algorithm=hmc {"metric_file=metric.json" if given.metric else ""} engine=nuts {options("max_depth")}
    """
    return [str(executable), *arguments.split()]
