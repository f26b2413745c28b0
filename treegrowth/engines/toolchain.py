"""CmdStan and its compiler: the user's own if there is one, otherwise conda-forge's in the cache."""

import asyncio
import os
import re
import shutil
import subprocess
import sys
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from filelock import FileLock

from treegrowth import places
from treegrowth.refusal import Refusal

INSTALLED_VERSION = "2.39.0"
OLDEST_USABLE = (2, 37)
# Conda's scripts, make or the linker give each of these a meaning, even between quotes.
_BREAKS_THE_COMPILER = re.compile(r"""['"`$%#&,;]""")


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
        """Make it ready to compile, from conda-forge if need be, or say why it cannot be. Safe across processes."""
        _require_apple_tools()
        if (prefix := self.conda_prefix) is None:
            return
        if sign := _BREAKS_THE_COMPILER.search(str(prefix)):
            raise Refusal(
                f"CmdStan's compiler cannot work in {prefix.parent}, because that path has the sign {sign[0]} in it: "
                "set TREEGROWTH_TOOLS to another folder."
            )
        prefix.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(f"{prefix}.lock"):
            if not self.is_installed():
                shutil.rmtree(prefix, ignore_errors=True)
                try:
                    asyncio.run(_install_from_conda_forge(prefix))
                except Exception as error:
                    raise Refusal(
                        "CmdStan could not be installed from conda-forge: check the network and the free disk "
                        "space, or set CMDSTAN to an existing installation."
                    ) from error
                (prefix / "complete").touch()
            _escape_spaces_for_gcc(prefix)

    def activated(self, command: list[str], folder: Path) -> list[str]:
        """The same command, where the compiler can be found. Run it in `folder`, where this may leave a script."""
        if self.conda_prefix is None:
            return command
        from rattler.shell import ActivationVariables, Shell, activate

        if sys.platform == "win32":
            # The script's first line switches cmd.exe to UTF-8. Its name is relative, and so needs no quotes: cmd.exe
            # would strip the first and last of a line that began with one.
            shell, runner, name, last_line = Shell.cmd_exe, ["cmd", "/d", "/c"], ".\\activate.bat", "@%*"
        else:
            shell, runner, name, last_line = Shell.bash, ["bash"], "./activate.sh", 'exec "$@"'
        # Given no path, this writes out PATH and then adds it again, which can pass cmd.exe's longest line.
        script = activate(self.conda_prefix, ActivationVariables(current_path=[str(self.conda_prefix)]), shell).script
        (folder / name).write_text("\n".join([*script.splitlines(), last_line, ""]), "utf-8")
        return [*runner, name, *command]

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
def _find(tools: Path, cmdstan_variable: str | None) -> Toolchain:
    # CmdStanPy is slow to import, and looks only in these two places.
    if cmdstan_variable or os.path.exists(os.path.expanduser("~/.cmdstan")):
        import cmdstanpy

        with suppress(ValueError, OSError):
            own = Path(cmdstanpy.cmdstan_path())
            found = re.search(r"CMDSTAN_VERSION := ((\d+)\.(\d+)\S*)", (own / "makefile").read_text("utf-8"))
            if found and (int(found[2]), int(found[3])) >= OLDEST_USABLE:
                return Toolchain(found[1], own)
    prefix = tools / f"cmdstan-{INSTALLED_VERSION}"
    binaries = prefix / ("Library/bin" if sys.platform == "win32" else "bin")
    return Toolchain(INSTALLED_VERSION, binaries / "cmdstan", prefix)


def _require_apple_tools() -> None:
    """Without them, each call of make or a compiler opens a dialog. Asking xcode-select opens none."""
    if sys.platform == "darwin":
        found = subprocess.run(["xcode-select", "--print-path"], capture_output=True)
        # An upgrade of macOS can remove the tools and leave their path.
        if found.returncode or not Path(os.fsdecode(found.stdout.strip()), "usr", "bin").is_dir():
            raise Refusal("CmdStan needs Apple's command line tools: run `xcode-select --install` in a terminal.")


def _escape_spaces_for_gcc(prefix: Path) -> None:
    """Conda writes its folder into GCC's own settings, where a bare space ends an argument."""
    bare = b"-rpath " + os.fsencode(prefix)
    escaped = b"-rpath " + os.fsencode(prefix).replace(b" ", rb"\ ")
    for specs in prefix.glob("lib/gcc/*/*/specs"):
        if bare != escaped and bare in (settings := specs.read_bytes()):
            specs.write_bytes(settings.replace(bare, escaped))


async def _install_from_conda_forge(prefix: Path) -> None:
    import rattler

    records = await rattler.solve(
        ["conda-forge"], [f"cmdstan={INSTALLED_VERSION}"], virtual_packages=rattler.VirtualPackage.detect()
    )
    packages = prefix.with_name("packages")
    await rattler.install(records, prefix, cache_dir=packages, show_progress=False)
    shutil.rmtree(packages, ignore_errors=True)
