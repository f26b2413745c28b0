"""Running one chain of a compiled program."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from treegrowth.engines import programs
from treegrowth.engines.sampler_input import SamplerInput

OUTPUT = "draws.csv"


def command(given: SamplerInput, chain: int, folder: Path, watch: Callable[[Any], None]) -> list[str]:
    """Compile if need be and write the input into `folder`. Run there, the command writes its draws to OUTPUT."""
    executable = programs.build(given.code, given.from_lab, watch)
    for name, text in given.files.items():
        (folder / name).write_text(text, "utf-8")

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
