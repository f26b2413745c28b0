"""Running one chain with stanli, which interprets a program and needs no compiler."""

import importlib.metadata
import os
import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

from treegrowth.engines.sampler_input import OUTPUT, SamplerInput

SCRIPT = Path(__file__).with_name("run_stanli.py")
# On Windows a virtual environment's python.exe only starts the real one, whose processor time and priority are what
# matter. It is bypassed here as `multiprocessing` bypasses it.
_PYTHON, _ITS_PACKAGES = sys.executable, dict[str, str]()
if sys.platform == "win32" and sys.prefix != sys.base_prefix:
    _PYTHON, _ITS_PACKAGES = sys._base_executable, {"__PYVENV_LAUNCHER__": sys.executable}
# With -P the script's folder is not searched, where this module would pass for stanli itself.
RUN = [_PYTHON, "-P", str(SCRIPT)]


@cache
def version() -> str:
    """The installed version, found without loading stanli into this process."""
    return importlib.metadata.version("stanli")


def is_ready(code: str, from_lab: bool = False) -> bool:
    """Always: there is nothing to install or compile."""
    return True


def environment() -> dict[str, str]:
    """The environment of a chain. Each further thread of NumPy's would count against its memory limit."""
    return {**os.environ, **_ITS_PACKAGES, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"}


def arguments(given: SamplerInput) -> list[str]:
    """The script's arguments that all the chains share."""
    return [f"{name}={value}" for name, value in given.options.items()]


def command(given: SamplerInput, chain: int, watch: Callable[[Any], None]) -> list[str]:
    """Run in a folder that holds the input's files, this command writes its draws to OUTPUT."""
    return [*RUN, f"id={chain + 1}", f"output={OUTPUT}", *arguments(given)]


def lacking(log: str) -> str:
    """If a run failed for something that stanli lacks, and not for a fault of the program, its words for that."""
    found = re.search(r"^stanli cannot run this program: (.*)", log, re.M)
    return found[1].strip()[:200] if found else ""
