"""Checking a learner's program with stanli's copy of stanc, which takes a moment and runs none of it."""

import re
import tempfile
from functools import lru_cache
from pathlib import Path

from treegrowth.engines import stanli
from treegrowth.engines.processes import FitFailure, Limits, supervise
from treegrowth.lab.program import Program
from treegrowth.posterior.stan_code import declared_names
from treegrowth.refusal import Refusal

LONGEST_PROGRAM = 20_000
_LIMITS = Limits(seconds=5, memory_mb=500, output_mb=2)


class StanError(Refusal):
    """A fault in a learner's program, with its line and the compiler's excerpt where they are known."""

    def __init__(self, message: str, line: int | None = None, excerpt: str = "") -> None:
        super().__init__(message)
        self.line, self.excerpt = line, excerpt


def _explain(log: str) -> StanError:
    line = re.search(r"line (\d+)", log)
    *before, message = re.split(r"^ +-{20,}\n", log, flags=re.M)
    if "without specifying a definition" in message:
        message += " External C++ is not allowed in the lab."
    if "<Stan Math function>" in message:
        message = (
            "A name on this line has not been declared. Stan has a function of the same name, such as beta or gamma, "
            "and took it for that. Declare the name before you use it."
        )
    return StanError(" ".join(message.split())[:1000], line and int(line[1]), before[-1].rstrip() if before else "")


@lru_cache(maxsize=256)
def check(code: str) -> Program:
    """The program with the names that it declares, or a StanError that says what is wrong with it."""
    if len(code) > LONGEST_PROGRAM:
        raise StanError(f"A program may have at most {LONGEST_PROGRAM:,} characters.")
    if include := re.search(r"#\s*include", code):
        raise StanError(
            "#include is not allowed in the lab: paste the code in.", code.count("\n", 0, include.start()) + 1
        )
    with tempfile.TemporaryDirectory(prefix="treegrowth-") as scratch:
        Path(scratch, "model.stan").write_text(code, "utf-8", errors="replace")
        try:
            supervise(
                [*stanli.RUN, "check"],
                doing="Checking the program",
                folder=Path(scratch),
                limits=_LIMITS,
                environment=stanli.environment(),
            )
        except FitFailure as failure:
            raise _explain(failure.log) if " error " in failure.log else StanError(str(failure)) from None
    names = declared_names(code)
    if not names["parameters"]:
        raise StanError("The program has no parameters, so there is nothing to sample.")
    derived = (*names["transformed parameters"], *names["generated quantities"])
    return Program(code, tuple(names["data"]), tuple(names["parameters"]), derived)
