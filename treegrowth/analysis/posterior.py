"""Draws from a posterior, together with the question that they answer."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models.model import Model, Parameter
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.models.priors import Beliefs


@dataclass(frozen=True)
class Column:
    """One number in a draw: a shared parameter, or one tree's or species' element of a parameter."""

    parameter: Parameter
    element: int
    name: str


@dataclass(frozen=True, eq=False)
class Problem:
    """A model, data, noise and priors: all that defines a posterior."""

    model: Model
    trees: Trees
    noise: Noise = NORMAL
    beliefs: Beliefs = field(default_factory=dict)

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        columns = []
        for parameter in self.model.parameters:
            if parameter.per is None:
                columns.append(Column(parameter, 0, parameter.name))
                continue
            for element, owner in enumerate(self.trees.names(parameter.per)):
                columns.append(Column(parameter, element, f"{parameter.name}[{owner}]"))
        return tuple(columns)

    @cached_property
    def spans(self) -> dict[str, slice]:
        """Where each parameter's columns lie."""
        spans: dict[str, slice] = {}
        for position, column in enumerate(self.columns):
            spans[column.parameter.name] = slice(position - column.element, position + 1)
        return spans

    @cached_property
    def tree_columns(self) -> Ints:
        """The positions of the per-tree parameters, as an array of parameters by trees."""
        positions = np.arange(len(self.columns))
        return np.array([positions[self.spans[p.name]] for p in self.model.parameters if p.per == "tree"])

    def describe(self, position: int) -> str:
        """A column as a learner would name it, such as “d₀ of tree 18”."""
        column = self.columns[position]
        symbol, per = column.parameter.symbol, column.parameter.per
        if per is None:
            return symbol
        if per == "tree":
            return f"{symbol} of tree {self.trees.numbers[column.element]}"
        return f"{symbol} of {self.trees.names(per)[column.element]}"


@dataclass(frozen=True, eq=False)
class Posterior:
    problem: Problem
    draws: Floats
    """Chains by draws by columns."""
    sampler: dict[str, Floats]
    """CmdStan's record of each transition, chains by draws, under its names without the underscores."""

    @property
    def size(self) -> int:
        return self.draws.shape[0] * self.draws.shape[1]

    @cached_property
    def divergent(self) -> Flags:
        return self.sampler["divergent"].ravel() > 0

    def spaced(self, count: int) -> Ints:
        """The positions of at most `count` draws, spread evenly over the chains."""
        return np.linspace(0, self.size - 1, min(count, self.size)).astype(int)

    def values(self, which: Ints | slice = slice(None)) -> dict[str, Floats]:
        """The chosen draws of every parameter, with the chains joined."""
        chosen = self.draws.reshape(self.size, -1)[which]
        return {name: chosen[:, span] for name, span in self.problem.spans.items()}

    def diameters(self, tree: Ints, year: Floats, which: Ints | slice = slice(None)) -> Floats:
        return self.problem.model.diameters(self.values(which), self.problem.trees, tree, year)
