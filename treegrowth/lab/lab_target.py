"""A learner's own program, put as a question to their data."""

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from treegrowth.arrays import Ints
from treegrowth.lab.program import CURVES, LabModel, declaration, grid_years, lab_data
from treegrowth.models.model import Model, Parameter
from treegrowth.posterior.priors import Prior
from treegrowth.posterior.target import CurveTarget, Target, stem
from treegrowth.refusal import Refusal
from treegrowth.rings.ring_target import RingTarget


@dataclass(frozen=True, eq=False)
class LabTarget(CurveTarget):
    model: LabModel
    base_code: str = field(default="", kw_only=True)

    @cached_property
    def base(self) -> Target:
        """The workshop's own model of the same data, which lends its Stan data, priors and starting values."""
        base, trees = self.model.base, self.trees
        if isinstance(base, Model):
            return CurveTarget(base, trees, self.noise, self.prior_values)
        return RingTarget(base, trees, self.prior_values)  # type: ignore[arg-type]

    @property
    def code(self) -> str:
        return self.model.source.code

    @property
    def has_curves(self) -> bool:
        return self.base.has_curves and not self.model.source.departures

    @property
    def priors(self) -> tuple[Prior, ...]:
        inputs = set(self.model.source.inputs)
        return tuple(prior for prior in self.base.priors if inputs & set(prior.stan_data({})))

    @property
    def terms(self) -> tuple[object, ...]:
        return self.base.terms

    def context(self) -> Any:
        return self.model.base.name

    def observed(self) -> dict[str, dict[str, Any]]:
        return self.base.observed()

    def stan_data(self) -> dict[str, Any]:
        offered = (lab_data(self.trees) if self.base.has_curves else {}) | self.base.stan_data()
        if unknown := [name for name in self.model.source.inputs if name not in offered]:
            raise Refusal(f"The data block asks for {unknown[0]}, and there is no data of that name.")
        return {name: offered[name] for name in self.model.source.inputs}

    def _is_unchanged(self, name: str) -> bool:
        return declaration(self.code, name) == declaration(self.base_code, name)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """A parameter that is declared as it was keeps its good start. Stan starts the others at random."""
        starts, own = self.base.start(rng), self.model.source.parameters
        return {name: value for name, value in starts.items() if name in own and self._is_unchanged(name)}

    @property
    def outline(self) -> tuple[str, ...]:
        return self.model.outline

    def outlined(self, outline: tuple[str, ...]) -> Self:
        old = self.model
        target = replace(self, model=LabModel(old.title, old.starter, old.source, old.base, outline))
        sampled = sorted(old.source.parameters, key=lambda name: name == "sigma")
        target.model.parameters = tuple(target._parameter(name) for name in sampled if name in target.elements)
        if not target.model.parameters:
            raise Refusal("With these data the program has no parameter to sample.")
        if self.has_curves and len(target.elements.get(CURVES, ())) != len(self.trees) * len(grid_years(self.trees)):
            raise Refusal("d_new must have one element for each of the N_new given in the data.")
        return target

    @cached_property
    def elements(self) -> dict[str, list[str]]:
        """CmdStan's names for the numbers of each variable."""
        found: dict[str, list[str]] = {}
        for name in self.outline:
            found.setdefault(stem(name), []).append(name)
        return found

    def _parameter(self, name: str) -> Parameter:
        sizes = re.findall(r"\[([^\[\]]*)\]", re.sub(r"<.*>", "", declaration(self.code, name)))
        per = {"N_trees": "tree", "N_species": "species"}.get(",".join(sizes))
        if per is None or len(self.elements[name]) != len(self.trees.names(per)):
            per = None if self.elements[name] == [name] else f"{name}_index"
        known = next((p for p in self.model.base.parameters if p.name == name and self._is_unchanged(name)), None)
        return replace(known, per=per) if known else Parameter(name, name, "", "", per)

    def names(self, dimension: str) -> tuple[str, ...]:
        if (name := dimension.removesuffix("_index")) == dimension:
            return super().names(dimension)
        return tuple(element[len(name) + 1 :].replace(".", ",") for element in self.elements[name])

    def locate(self, header: list[str]) -> tuple[Ints, dict[str, Ints]]:
        position = {name: n for n, name in enumerate(header)}
        found = {name: np.array([position[each] for each in names]) for name, names in self.elements.items()}
        sampled = np.concatenate([found.pop(parameter.name) for parameter in self.model.parameters])
        return sampled, found

    @property
    def width(self) -> int:
        return len(self.outline) or self.base.width

    @property
    def effort(self) -> int:
        return self.base.width

    @property
    def shared_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.parameter.per != "tree"]

    @property
    def has_tree_parameters(self) -> bool:
        return any(parameter.per == "tree" for parameter in self.model.parameters)

    @cached_property
    def tree_columns(self) -> Ints:
        """Without parameters of their own, all the trees share the same evidence, so that none can stand out."""
        if self.has_tree_parameters:
            return super().tree_columns
        return np.zeros((1, len(self.trees)), int)
