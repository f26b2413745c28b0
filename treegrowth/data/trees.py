"""The cleaned measurements that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.catalogue import DataSet
from treegrowth.memo import memo


@dataclass(frozen=True, eq=False)
class Roster:
    """Who the trees of a fit are. A tree keeps its number when another is dropped."""

    ids: tuple[str, ...]
    numbers: tuple[int, ...]
    species: tuple[str, ...]
    source: DataSet | None = field(default=None, kw_only=True)

    @property
    def credit(self) -> str:
        return self.source.credit if self.source else "Simulated."

    def __len__(self) -> int:
        return len(self.ids)

    def label(self, index: int) -> str:
        return f"Tree {self.numbers[index]} · {self.ids[index]}"

    @cached_property
    def labels(self) -> dict[str, str]:
        return {tree_id: self.label(index) for index, tree_id in enumerate(self.ids)}

    def names(self, dimension: str) -> tuple[str, ...]:
        """What the elements of a per-tree or per-species parameter are called."""
        return {"tree": self.ids, "species": self.species_codes}[dimension]

    @cached_property
    def species_codes(self) -> tuple[str, ...]:
        return tuple(sorted(set(self.species)))

    @cached_property
    def species_index(self) -> Ints:
        return np.searchsorted(self.species_codes, self.species)


@dataclass(frozen=True, eq=False)
class Trees(Roster):
    """One entry of each array per reading, grouped by tree and in time order."""

    tree: Ints
    year: Floats
    diameter: Floats
    reference_year: int

    def readings(self, index: int) -> slice:
        return slice(self.first[index], self.last[index] + 1)

    def mean(self, per_reading: Floats) -> Floats:
        """Average the last axis within each tree."""
        return np.add.reduceat(per_reading, self.first, axis=-1) / self.visits

    @cached_property
    def visits(self) -> Ints:
        return np.bincount(self.tree)

    @cached_property
    def last(self) -> Ints:
        """The position of each tree's last reading."""
        return np.cumsum(self.visits) - 1

    @cached_property
    def first(self) -> Ints:
        return self.last - self.visits + 1

    @cached_property
    def first_year(self) -> Floats:
        return self.year[self.first]

    @cached_property
    def mean_year(self) -> Floats:
        return self.mean(self.year)

    @cached_property
    def year_grid(self) -> Floats:
        """Every year of the record and a little more, out to multiples of five."""
        return np.arange((self.year.min() - 1) // 5 * 5, self.year.max() // 5 * 5 + 6, dtype=float)

    @memo
    def keep(self, readings: Flags) -> Self:
        """Only the flagged readings, and the trees that still have some."""
        kept, tree = np.unique(self.tree[readings], return_inverse=True)
        return replace(
            self,
            ids=tuple(self.ids[i] for i in kept),
            numbers=tuple(self.numbers[i] for i in kept),
            species=tuple(self.species[i] for i in kept),
            tree=tree,
            year=self.year[readings],
            diameter=self.diameter[readings],
        )

    def only(self, indices: Sequence[int]) -> Self:
        return self.keep(np.isin(self.tree, indices))

    def without(self, tree_ids: Sequence[str]) -> Self:
        return self.only([i for i, tree_id in enumerate(self.ids) if tree_id not in tree_ids])
