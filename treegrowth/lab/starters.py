"""The programs that the lab starts from."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from treegrowth import places
from treegrowth.posterior import stan_code
from treegrowth.registry import ALL_MODELS, AnyModel


@dataclass(frozen=True)
class Starter:
    """One entry of `stan/lab/starters.toml`: a program to edit, perhaps with a task and its solution."""

    key: str
    base: AnyModel
    title: str
    name: str
    file: str = ""
    d_new: str = ""
    task: str = ""
    hints: list[str] = field(default_factory=list)
    solution: str = ""
    of_course: tuple[str, str] | None = None
    """An instructor's program and its solution, as text. Its fits are those of the starter of its model."""

    @property
    def fitted_as(self) -> str:
        """The starter that its fits name, so that saved work opens on a server without the course."""
        return self.base.name if self.of_course else self.key

    @property
    def solution_code(self) -> str:
        """Empty if there is none."""
        return self.of_course[1] if self.of_course else self.solution and stan_code.source(self.solution)

    @property
    def own_title(self) -> str:
        """What the learner's version of it is called."""
        return f"My {self.name}"

    @cached_property
    def code(self) -> str:
        """The program, with the lines added that let the lab plot its curves."""
        if self.of_course:
            return self.of_course[0]
        code = stan_code.source(self.file or self.base.program)
        if not self.d_new:
            return code
        wanted = dict.fromkeys(re.findall(r"\b(?!tree_new)\w+_new\b", self.d_new))
        data = ["int N_new; // where the plots need the curve", "array[N_new] int tree_new;"]
        code = _appended(code, "data", [*data, *(f"vector[N_new] {name};" for name in wanted)])
        return _appended(code, "generated quantities", [f"vector[N_new] d_new = {self.d_new};"])


def _appended(code: str, block: str, lines: list[str]) -> str:
    added = "".join(f"  {line}\n" for line in lines)
    old = stan_code.blocks(code).get(block)
    return code.replace(old, f"{old[:-1]}{added}}}") if old else f"{code}{block} {{\n{added}}}\n"


def _starter(key: str, entry: dict[str, Any]) -> Starter:
    base = ALL_MODELS[entry["base"]]
    fields: dict[str, Any] = {"title": base.title, "name": f"version of {base.title}"} | entry | {"base": base}
    return Starter(key, **fields)


STARTERS = {
    key: _starter(key, entry)
    for key, entry in tomllib.loads((places.STAN / "lab" / "starters.toml").read_text("utf-8")).items()
}
