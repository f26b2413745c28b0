"""What a fit aims at, and the draws that it gets."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, NamedTuple, Self, TypeAlias

import numpy as np
from typing_extensions import TypeVar, override

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.trees import Roster
from treegrowth.posterior import stan_code
from treegrowth.posterior.parameters import Column, Parameter, stem
from treegrowth.posterior.priors import Prior, PriorValues

OnWorkers: TypeAlias = Callable[[Callable[..., Any], list[tuple[Any, ...]]], list[Any]]
"""Calls a function once with each tuple of arguments, and returns the results."""


class NoResults(NamedTuple):
    """For a target from whose draws nothing further follows."""


class Target(ABC):
    """A Stan program with its data and priors: all that fitting and diagnosing know of any kind of model."""

    trees: Roster
    prior_values: PriorValues
    results_type: ClassVar[type] = NoResults
    """The named tuple of arrays that `results` gives."""
    outline: tuple[str, ...] = ()
    """Of a program whose shape is known only by running it: the columns of its output."""

    @property
    @abstractmethod
    def code(self) -> str:
        """The Stan program."""

    @property
    @abstractmethod
    def parameters(self) -> tuple[Parameter, ...]:
        """The parameters that are kept and diagnosed. The last is shown while a fit runs."""

    @property
    @abstractmethod
    def priors(self) -> tuple[Prior, ...]:
        """The priors that go in as Stan data."""

    @abstractmethod
    def stan_data(self) -> dict[str, Any]:
        """What the program's data block takes."""

    @abstractmethod
    def start(self, rng: np.random.Generator) -> dict[str, Any]:
        """Starting values for one chain."""

    @abstractmethod
    def observed(self) -> dict[str, dict[str, Any]]:
        """For each kind of observation, its columns; the last holds the measured values."""

    def rough_variances(self) -> Mapping[str, Any]:
        """A guess at the variances of the unconstrained parameters, by name, which shortens the warm-up."""
        return {}

    def results(self, posterior: "Posterior", on_workers: OnWorkers) -> Any:
        """What follows from the draws and is too slow for a page to compute."""
        return NoResults()

    def results_depend_on(self) -> Any:
        """What shapes the results although Stan never sees it."""
        return None

    def results_dataset(self, results: Any) -> Any:
        """The results as an xarray Dataset, if they are worth exporting."""
        return None

    def outlined(self, outline: tuple[str, ...]) -> Self:
        """The same target, once the columns of its output are known."""
        return self

    def names(self, dimension: str) -> tuple[str, ...]:
        """What the elements of a parameter are called."""
        return self.trees.names(dimension)

    def symbol(self, name: str) -> str:
        """The symbol of a parameter that has a prior."""
        return next(parameter.symbol for parameter in self.parameters if parameter.name == name)

    @property
    def width(self) -> int:
        """How many numbers a draw has."""
        return sum(len(self.names(p.per)) if p.per else 1 for p in self.parameters)

    @property
    def effort(self) -> int:
        """Roughly, the cost of an iteration."""
        return self.width

    @cached_property
    def columns(self) -> tuple[Column, ...]:
        """The numbers of a draw, in order."""
        columns: list[Column] = []
        for parameter in self.parameters:
            if parameter.per is None:
                columns.append(Column(parameter, 0, parameter.name))
                continue
            for element, owner in enumerate(self.names(parameter.per)):
                columns.append(Column(parameter, element, f"{parameter.name}[{owner}]"))
        return tuple(columns)

    @property
    def shared_columns(self) -> list[str]:
        """The names of the columns that belong to no single tree."""
        return [column.name for column in self.columns if column.parameter.per in (None, "species", "term")]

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
        return np.array([positions[self.spans[p.name]] for p in self.parameters if p.per == "tree"])

    def describe(self, position: int) -> str:
        """A column as a learner would name it, such as “d₀ of tree 18”."""
        column = self.columns[position]
        symbol, per = column.parameter.symbol, column.parameter.per
        if per is None:
            return symbol
        if per == "tree":
            return f"{symbol} of tree {self.trees.numbers[column.element]}"
        return f"{symbol} of {self.names(per)[column.element]}"

    @property
    def heavy_by_design(self) -> slice:
        """Columns whose heavy tails are the model's intent, and no sign of trouble."""
        return slice(0)

    @property
    def other_columns(self) -> dict[str, tuple[tuple[str, ...], Ints]]:
        """What else trouble can be traced to: by kind, the members' names and columns like `tree_columns`."""
        return {}

    def locate(self, header: list[str]) -> tuple[Ints, dict[str, Ints]]:
        """In CmdStan's output: the columns to diagnose, and any others to keep, by variable."""
        stems = np.array(list(map(stem, header)))
        return np.concatenate([np.flatnonzero(stems == p.name) for p in self.parameters]), {}


class ModelTarget(Target):
    """The target of one of the workshop's own models, which names its program and its parameters."""

    model: Any

    @property
    @override
    def code(self) -> str:
        return stan_code.source(self.model.program)

    @property
    @override
    def parameters(self) -> tuple[Parameter, ...]:
        return self.model.parameters

    @override
    def rough_variances(self) -> Mapping[str, Any]:
        return self.model.rough_variances(self.trees)


T = TypeVar("T", bound=Target, default=Any, covariant=True)


@dataclass(frozen=True, eq=False)
class Posterior(Generic[T]):
    """The draws of all the chains of one fit."""

    target: T
    draws: Floats
    """Chains by draws by columns."""
    sampler: dict[str, Floats]
    """CmdStan's record of each transition, chains by draws, under its names without the underscores."""
    derived: dict[str, Floats] = field(default_factory=dict)
    """What a lab program computes from its parameters, by variable, each as chains by draws by elements."""

    @property
    def nbytes(self) -> int:
        """The memory that it takes."""
        return sum(array.nbytes for array in (self.draws, *self.derived.values()))

    @property
    def size(self) -> int:
        """The number of draws, over all chains."""
        return self.draws.shape[0] * self.draws.shape[1]

    @cached_property
    def divergent(self) -> Flags:
        """Whether each draw diverged, with the chains joined."""
        return self.sampler["divergent"].ravel() > 0

    def spaced(self, count: int) -> Ints:
        """The positions of at most `count` draws, spread evenly over the chains."""
        return np.linspace(0, self.size - 1, min(count, self.size)).astype(int)

    def values(self, which: Ints | slice = slice(None)) -> dict[str, Floats]:
        """The chosen draws of every parameter, with the chains joined."""
        chosen = self.draws.reshape(self.size, -1)[which]
        derived = {name: draws.reshape(self.size, -1)[which] for name, draws in self.derived.items()}
        return derived | {name: chosen[:, span] for name, span in self.target.spans.items()}
