"""Draws from a posterior, together with the question that they answer."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, Self

import numpy as np
from typing_extensions import TypeVar

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.models.model import Model, Parameter
from treegrowth.models.noise import NORMAL, Noise
from treegrowth.posterior.priors import Prior, PriorValues


@dataclass(frozen=True)
class Column:
    """One number in a draw: a shared parameter, or one tree's or species' element of a parameter."""

    parameter: Parameter
    element: int
    name: str


def stem(csv_name: str) -> str:
    """The variable that one of CmdStan's columns belongs to."""
    return csv_name.replace(":", ".").split(".")[0]


class Target(ABC):
    """A model, data and priors: all that defines a posterior, and all that fitting and diagnosing need to know."""

    model: Any
    trees: Any
    prior_values: PriorValues

    @property
    @abstractmethod
    def priors(self) -> tuple[Prior, ...]: ...

    @abstractmethod
    def stan_data(self) -> dict[str, Any]: ...

    @abstractmethod
    def start(self, rng: np.random.Generator) -> dict[str, Any]: ...

    @abstractmethod
    def observed(self) -> dict[str, dict[str, Any]]:
        """For each kind of observation, its columns; the last holds the measured values."""

    def summaries(self, estimates: dict[str, Floats]) -> Any:
        """An xarray Dataset of what was derived from the draws, for export; or None."""
        return None

    def context(self) -> Any:
        """What shapes the stored results although Stan never sees it."""
        return None

    @property
    def has_curves(self) -> bool:
        """Whether it gives each tree a growth curve and each reading a density."""
        return False

    @property
    def outline(self) -> tuple[str, ...]:
        """Of a program whose shape is known only by running it: the columns of its output."""
        return ()

    def outlined(self, outline: tuple[str, ...]) -> Self:
        return self

    def locate(self, header: list[str]) -> tuple[Ints, dict[str, Ints]]:
        """In CmdStan's output: the columns to diagnose, and any others to keep, by variable."""
        stems = np.array(list(map(stem, header)))
        return np.concatenate([np.flatnonzero(stems == p.name) for p in self.model.parameters]), {}

    def names(self, dimension: str) -> tuple[str, ...]:
        return self.trees.names(dimension)

    @property
    def terms(self) -> tuple[object, ...]:
        """With the trees, all that the Stan data depends on."""
        return self.model.name, dict(self.prior_values)

    @property
    def width(self) -> int:
        """How many numbers a draw has."""
        return sum(len(self.names(p.per)) if p.per else 1 for p in self.model.parameters)

    @property
    def effort(self) -> int:
        """Roughly, the cost of an iteration."""
        return self.width

    @property
    def heavy_by_design(self) -> slice:
        """Columns whose heavy tails are the model's intent, and no sign of trouble."""
        return slice(0)

    @property
    def other_columns(self) -> dict[str, tuple[tuple[str, ...], Ints]]:
        """What else trouble can be traced to: by kind, the members' names and columns like `tree_columns`."""
        return {}

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        columns: list[Column] = []
        for parameter in self.model.parameters:
            if parameter.per is None:
                columns.append(Column(parameter, 0, parameter.name))
                continue
            for element, owner in enumerate(self.names(parameter.per)):
                columns.append(Column(parameter, element, f"{parameter.name}[{owner}]"))
        return tuple(columns)

    @property
    def shared_columns(self) -> list[str]:
        return [column.name for column in self.columns if column.parameter.per in (None, "species")]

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
        return f"{symbol} of {self.names(per)[column.element]}"


@dataclass(frozen=True, eq=False)
class CurveTarget(Target):
    """A growth curve fitted to repeat diameters."""

    model: Model
    trees: Trees
    noise: Noise = NORMAL
    prior_values: PriorValues = field(default_factory=dict)

    @property
    def priors(self) -> tuple[Prior, ...]:
        return self.model.all_priors(self.noise)

    @property
    def has_curves(self) -> bool:
        return True

    @property
    def terms(self) -> tuple[object, ...]:
        return *super().terms, self.noise.name

    def stan_data(self) -> dict[str, Any]:
        return self.model.stan_data(self.trees, self.prior_values, self.noise)

    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        return self.model.start(self.trees, self.noise, rng)

    def observed(self) -> dict[str, dict[str, Any]]:
        trees = self.trees
        return {"reading": {"tree_id": np.array(trees.ids)[trees.tree], "year": trees.year, "diameter": trees.diameter}}


Q = TypeVar("Q", bound=Target, default=CurveTarget, covariant=True)


@dataclass(frozen=True, eq=False)
class Posterior(Generic[Q]):
    target: Q
    draws: Floats
    """Chains by draws by columns."""
    sampler: dict[str, Floats]
    """CmdStan's record of each transition, chains by draws, under its names without the underscores."""
    derived: dict[str, Floats] = field(default_factory=dict)
    """What a lab program computes from its parameters, by variable, each as chains by draws by elements."""

    @property
    def nbytes(self) -> int:
        return sum(array.nbytes for array in (self.draws, *self.derived.values()))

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
        derived = {name: draws.reshape(self.size, -1)[which] for name, draws in self.derived.items()}
        return derived | {name: chosen[:, span] for name, span in self.target.spans.items()}

    def diameters(
        self: "Posterior[CurveTarget]", tree: Ints, year: Floats, which: Ints | slice = slice(None)
    ) -> Floats:
        return self.target.model.diameters(self.values(which), self.target.trees, tree, year)
