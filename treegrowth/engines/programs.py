"""Stan programs: their whole text, and their executables, each compiled once."""

import hashlib
import os
import sys
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock

from treegrowth import places
from treegrowth.engines import lab_limits
from treegrowth.engines.processes import Limits, supervise
from treegrowth.engines.toolchain import find_toolchain

COMPILE_SECONDS = 900
_SUFFIX = ".exe" if sys.platform == "win32" else ""
_COMPILE = [sys.executable, "-P", str(Path(__file__).with_name("compile_program.py"))]


@cache
def _tuning_flags() -> str:
    flags = "-O3 -DSTAN_NO_RANGE_CHECKS"
    features = np.show_config(mode="dicts")["SIMD Extensions"]
    if sys.platform == "linux" and "X86_V3" in [*features.get("baseline", []), *features.get("found", [])]:
        # CmdStan's prebuilt main.o frees vectors that the program allocates, so both must use plain malloc.
        # Large matrix-by-matrix products need more alignment than that; no program in stan/ has one.
        flags += " -mavx2 -mfma -DEIGEN_MAX_ALIGN_BYTES=16 -DEIGEN_MALLOC_ALREADY_ALIGNED=1"
    return flags


def executable(code: str, from_lab: bool = False) -> Path:
    """Where this program's executable is, or will be. The lab's get CmdStan's ordinary build, which checks indices."""
    toolchain, folder = find_toolchain(), places.tools() / "programs" / ("lab" if from_lab else "")
    recipe = "\0".join([code, str(toolchain.cmdstan), toolchain.version, "" if from_lab else _tuning_flags()])
    return folder / (hashlib.sha256(recipe.encode()).hexdigest()[:20] + _SUFFIX)


def build(code: str, from_lab: bool = False, watch: Callable[[Any], None] = lambda compiler: None) -> Path:
    """The executable, after installing CmdStan and compiling if need be. Safe across processes."""
    target = executable(code, from_lab)
    if target.exists():
        return target
    toolchain = find_toolchain()
    toolchain.install()
    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(f"{target}.lock"), tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        if not target.exists():
            folder = Path(scratch)
            file = folder / "program.stan"
            file.write_text(code, "utf-8")
            arguments = [file, toolchain.cmdstan, "" if from_lab else _tuning_flags(), toolchain.conda_prefix or ""]
            supervise(
                toolchain.activated([*_COMPILE, *map(str, arguments)], folder),
                doing="Compiling the Stan program",
                folder=folder,
                limits=lab_limits.COMPILING if from_lab else Limits(COMPILE_SECONDS),
                environment={**os.environ, "OPENBLAS_NUM_THREADS": "1", "PYTHONUTF8": "1"},
                on_tick=watch,
            )
            os.replace(folder / f"program{_SUFFIX}", target)
    if from_lab:
        _prune(target.parent)
    return target


def _prune(folder: Path) -> None:
    with suppress(OSError):
        built = [path for path in folder.iterdir() if path.is_file() and path.suffix == _SUFFIX]
        for path in sorted(built, key=lambda path: path.stat().st_atime)[: -lab_limits.KEPT_PROGRAMS]:
            path.unlink()
            Path(f"{path}.lock").unlink(missing_ok=True)
