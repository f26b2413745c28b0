"""The programs that the lab starts from, and the requests that learners' versions of them make."""

import re
import tomllib
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from treegrowth import places
from treegrowth.engines import programs
from treegrowth.lab import stanc
from treegrowth.lab.lab_target import LabTarget
from treegrowth.lab.program import LabModel
from treegrowth.models import ALL_MODELS, REGRESSION
from treegrowth.models.model import Model
from treegrowth.models.noise import NORMAL
from treegrowth.posterior.priors import PriorValues
from treegrowth.rings.state_space import StateSpace


@dataclass(frozen=True)
class Starter:
    key: str
    base: Model | StateSpace
    title: str
    name: str
    file: str = ""
    d_new: str = ""
    task: str = ""
    hints: list[str] = field(default_factory=list)
    solution: str = ""

    @property
    def own_title(self) -> str:
        return f"My {self.name}"

    @cached_property
    def code(self) -> str:
        code = programs.source(self.file or self.base.program)
        if not self.d_new:
            return code
        wanted = dict.fromkeys(re.findall(r"\b(?!tree_new)\w+_new\b", self.d_new))
        data = ["int N_new; // where the plots need the curve", "array[N_new] int tree_new;"]
        code = _appended(code, "data", [*data, *(f"vector[N_new] {name};" for name in wanted)])
        return _appended(code, "generated quantities", [f"vector[N_new] d_new = {self.d_new};"])

    def target(self, code: str, trees: Any, prior_values: PriorValues) -> LabTarget:
        source = stanc.check(code)
        model = LabModel(self.own_title, self.key, source, self.base)
        return LabTarget(
            model, trees, source.noise or NORMAL, prior_values, base_code=programs.source(self.base.program)
        )


def _appended(code: str, block: str, lines: list[str]) -> str:
    added = "".join(f"  {line}\n" for line in lines)
    old = programs.blocks(code).get(block)
    return code.replace(old, f"{old[:-1]}{added}}}") if old else f"{code}{block} {{\n{added}}}\n"


def _starter(key: str, entry: dict[str, Any]) -> Starter:
    base = {**ALL_MODELS, REGRESSION.name: REGRESSION}[entry["base"]]
    fields: dict[str, Any] = {"title": base.title, "name": f"version of {base.title}"} | entry | {"base": base}
    return Starter(key, **fields)


STARTERS = {
    key: _starter(key, entry)
    for key, entry in tomllib.loads((places.STAN / "lab" / "starters.toml").read_text("utf-8")).items()
}
