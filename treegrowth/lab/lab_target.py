"""A learner's own program, fitted to their data."""

import re
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from typing_extensions import override

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.lab import stanc
from treegrowth.lab.program import CURVES, Program, grid_years, lab_data
from treegrowth.models.curve_target import CurveTarget
from treegrowth.models.noise import NORMAL
from treegrowth.posterior.parameters import Parameter, Values, stem
from treegrowth.posterior.priors import Prior
from treegrowth.posterior.stan_code import declaration
from treegrowth.posterior.target import Target
from treegrowth.refusal import Refusal


class LabTarget(Target):
    """Any valid program. `base`, a workshop model of the same data, lends its Stan data, priors and starting values."""

    def __init__(self, base: Target, program: Program, outline: tuple[str, ...] = ()) -> None:
        self.base, self.program, self.outline = base, program, outline
        self.trees, self.prior_values = base.trees, base.prior_values

    @property
    @override
    def code(self) -> str:
        return self.program.code

    @cached_property
    @override
    def parameters(self) -> tuple[Parameter, ...]:
        sampled = sorted(self.program.parameters, key=lambda name: name == "sigma")
        return tuple(self._parameter(name) for name in sampled if name in self.elements)

    @property
    @override
    def priors(self) -> tuple[Prior, ...]:
        return tuple(prior for prior in self.base.priors if set(self.program.inputs) & set(prior.stan_data({})))

    @override
    def symbol(self, name: str) -> str:
        return self.base.symbol(name)

    @override
    def observed(self) -> dict[str, dict[str, Any]]:
        return self.base.observed()

    @override
    def stan_data(self) -> dict[str, Any]:
        offered = (lab_data(self.trees) if isinstance(self.trees, Trees) else {}) | self.base.stan_data()
        if unknown := [name for name in self.program.inputs if name not in offered]:
            raise Refusal(f"The data block asks for {unknown[0]}, and there is no data of that name.")
        return {name: offered[name] for name in self.program.inputs}

    def _is_unchanged(self, name: str) -> bool:
        return declaration(self.code, name) == declaration(self.base.code, name)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """A parameter that is declared as it was keeps its good start. Stan starts the others at random."""
        starts, own = self.base.start(rng), self.program.parameters
        return {name: value for name, value in starts.items() if name in own and self._is_unchanged(name)}

    @override
    def rough_variances(self) -> Mapping[str, Any]:
        return {}

    @override
    def outlined(self, outline: tuple[str, ...]) -> Self:
        target = type(self)(self.base, self.program, outline)
        if not target.parameters:
            raise Refusal("With these data the program has no parameter to sample.")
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
        known = next((p for p in self.base.parameters if p.name == name and self._is_unchanged(name)), None)
        return replace(known, per=per) if known else Parameter(name, name, "", "", per)

    @override
    def names(self, dimension: str) -> tuple[str, ...]:
        if (name := dimension.removesuffix("_index")) == dimension:
            return super().names(dimension)
        return tuple(element[len(name) + 1 :].replace(".", ",") for element in self.elements[name])

    @override
    def locate(self, header: list[str]) -> tuple[Ints, dict[str, Ints]]:
        position = {name: n for n, name in enumerate(header)}
        found = {name: np.array([position[each] for each in names]) for name, names in self.elements.items()}
        sampled = np.concatenate([found.pop(parameter.name) for parameter in self.parameters])
        return sampled, found

    @property
    @override
    def width(self) -> int:
        return len(self.outline) or self.base.width

    @property
    @override
    def effort(self) -> int:
        return self.base.width

    @property
    @override
    def shared_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.parameter.per != "tree"]

    @property
    def has_tree_parameters(self) -> bool:
        """Whether trouble can be traced to a tree."""
        return any(parameter.per == "tree" for parameter in self.parameters)

    @cached_property
    def tree_columns(self) -> Ints:
        """Without parameters of their own, all the trees share the same evidence, so that none can stand out."""
        if self.has_tree_parameters:
            return super().tree_columns
        return np.zeros((1, len(self.trees)), int)


class LabCurveTarget(LabTarget, CurveTarget):
    """A program that follows the naming convention, so that its curves can be drawn and scored."""

    def __init__(self, base: CurveTarget, program: Program, outline: tuple[str, ...] = ()) -> None:
        super().__init__(base, program, outline)
        self.model, self.noise = base.model, base.noise

    @override
    def outlined(self, outline: tuple[str, ...]) -> Self:
        target = super().outlined(outline)
        if len(target.elements.get(CURVES, ())) != len(self.trees) * len(grid_years(self.trees)):
            raise Refusal("d_new must have one element for each of the N_new given in the data.")
        return target

    def curve(self, values: Values, tree: Ints, year: Floats) -> Floats:
        """Straight lines between the years of `d_new`."""
        years = grid_years(self.trees)
        position = np.interp(year, years, np.arange(len(years)))
        before = np.minimum(position.astype(int), len(years) - 2)
        at, share = tree * len(years) + before, position - before
        return values[CURVES][:, at] * (1 - share) + values[CURVES][:, at + 1] * share


def with_program(base: Target, code: str) -> LabTarget:
    """Check a learner's program, and put it in the place of a workshop model's."""
    program = stanc.check(code)
    if not isinstance(base, CurveTarget):
        return LabTarget(base, program)
    base = replace(base, noise=program.noise or NORMAL)
    return LabTarget(base, program) if program.departures else LabCurveTarget(base, program)
