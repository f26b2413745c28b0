"""CmdStan and its compiler: the user's own if there is one, otherwise conda-forge's in the cache."""

import asyncio
import os
import re
import shutil
import sys
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import cmdstanpy
from filelock import FileLock

from treegrowth import places
from treegrowth.refusal import Refusal

INSTALLED_VERSION = "2.39.0"
OLDEST_USABLE = (2, 37)


@dataclass(frozen=True)
class Toolchain:
    """A CmdStan installation. `conda_prefix` is set if the workshop installs it, and None for the user's own."""

    version: str
    cmdstan: Path
    conda_prefix: Path | None = None

    def is_installed(self) -> bool:
        """Whether it is ready to compile."""
        return self.conda_prefix is None or (self.conda_prefix / "complete").exists()

    def install(self) -> None:
        """Install CmdStan and its compiler from conda-forge, unless they are there. Safe across processes."""
        if self.conda_prefix is None or self.is_installed():
            return
        self.conda_prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{self.conda_prefix}.lock"):
            if self.is_installed():
                return
            shutil.rmtree(self.conda_prefix, ignore_errors=True)
            try:
                asyncio.run(_install_from_conda_forge(self.conda_prefix))
            except Exception as error:
                raise Refusal(
                    "CmdStan could not be installed from conda-forge: check the network and the free disk "
                    "space, or set CMDSTAN to an existing installation."
                ) from error
            (self.conda_prefix / "complete").touch()

    def activated(self, command: list[str], folder: Path) -> list[str]:
        """The same command, run where the compiler can be found. May leave a script in `folder`."""
        if self.conda_prefix is None:
            return command
        from rattler.shell import ActivationVariables, Shell, activate

        windows = sys.platform == "win32"
        script = activate(self.conda_prefix, ActivationVariables(), Shell.cmd_exe if windows else Shell.bash)
        file = folder / ("activate.bat" if windows else "activate.sh")
        file.write_text(script.script + ("\n%*\n" if windows else '\nexec "$@"\n'))
        return [*(["cmd", "/c"] if windows else ["bash"]), str(file), *command]

    def run_environment(self) -> dict[str, str]:
        """The environment in which compiled programs run. Windows finds their libraries through PATH."""
        prefix = self.conda_prefix
        libraries = [prefix / "Library" / "bin"] if prefix else [self.cmdstan / "stan/lib/stan_math/lib/tbb"]
        return {
            **os.environ,
            "PATH": os.pathsep.join([*map(str, libraries), os.environ.get("PATH", "")]),
            # The sampler frees and allocates small vectors at every step; glibc keeps only seven by default.
            "GLIBC_TUNABLES": "glibc.malloc.tcache_count=200",
        }


def find_toolchain() -> Toolchain:
    """The toolchain that fits will use. It is quick, and installs nothing."""
    return _find(places.tools(), os.environ.get("CMDSTAN"))


@lru_cache
def _find(tools: Path, _cmdstan_variable: str | None) -> Toolchain:
    try:
        own = Path(cmdstanpy.cmdstan_path())
        found = re.search(r"CMDSTAN_VERSION := ((\d+)\.(\d+)\S*)", (own / "makefile").read_text())
        if found and (int(found[2]), int(found[3])) >= OLDEST_USABLE:
            return Toolchain(found[1], own)
    except (ValueError, OSError):
        pass
    prefix = tools / f"cmdstan-{INSTALLED_VERSION}"
    binaries = prefix / ("Library/bin" if sys.platform == "win32" else "bin")
    return Toolchain(INSTALLED_VERSION, binaries / "cmdstan", prefix)


async def _install_from_conda_forge(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [f"cmdstan={INSTALLED_VERSION}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    packages = prefix.with_name("packages")
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
    shutil.rmtree(packages, ignore_errors=True)
