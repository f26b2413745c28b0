"""Compiles one Stan program with CmdStan.

    python compile_program.py PROGRAM.stan CMDSTAN TUNING_FLAGS CONDA_PREFIX

The last two may be empty. It runs as a process of its own, in the compiler's environment, because CmdStanPy changes the
working directory while it compiles. It imports nothing of the workshop.
"""

import os
import sys
from pathlib import Path

import cmdstanpy


def quote_in_flags(prefix: Path) -> None:
    """Conda puts its folder into the compiler's flags bare, and the shell would split it at each space."""
    for name, flags in os.environ.items():
        if name.endswith("FLAGS"):
            for spelling in {str(prefix), prefix.as_posix()}:
                os.environ[name] = flags = flags.replace(spelling, f'"{spelling}"')


def compile_program(file: str, cmdstan: str, tuning: str, conda_prefix: str) -> None:
    """Leave the executable beside the file."""
    os.environ["CMDSTAN"] = cmdstan
    os.environ["CPPFLAGS"] = f"{os.environ.get('CPPFLAGS', '')} {tuning}"
    os.environ["CXXFLAGS"] = os.environ.get("CXXFLAGS", "").replace("-fPIC", "")
    for_make = {}
    if conda_prefix:
        quote_in_flags(Path(conda_prefix))
        # Conda's make/local has this one bare too. Seen from CmdStan's folder, it has no space in it.
        for_make["TBB_INC"] = "../../include"
    cmdstanpy.compile_stan_file(file, stanc_options={"O1": True} if tuning else {}, cpp_options=for_make)


if __name__ == "__main__":
    try:
        compile_program(*sys.argv[1:])
    except (ValueError, RuntimeError) as error:
        sys.exit(str(error))
