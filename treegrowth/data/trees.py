"""The cleaned measurements that a model is fitted to."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.catalogue import DataSet
from treegrowth.data.censuses import crowding
from treegrowth.memo import memo


@dataclass(frozen=True, eq=False)
class Roster:
    """The ids, numbers and species of a fit's trees. A tree keeps its number when another is dropped."""

    ids: tuple[str, ...]
    numbers: tuple[int, ...]
    species: tuple[str, ...]
    source: DataSet | None = field(default=None, kw_only=True)

    @property
    def credit(self) -> str:
        """Who is to be credited for the data."""
        return self.source.credit if self.source else "Simulated."

    def __len__(self) -> int:
        return len(self.ids)

    def label(self, index: int) -> str:
        """The number and id of the tree at this position, as a page shows them."""
        return f"Tree {self.numbers[index]} · {self.ids[index]}"

    @cached_property
    def labels(self) -> dict[str, str]:
        """Every tree's label, by its id."""
        return {tree_id: self.label(index) for index, tree_id in enumerate(self.ids)}

    def find(self, wanted: str) -> list[int]:
        """The positions of the trees with this number or id, or else of those whose id contains it."""
        wanted = wanted.strip().casefold()
        number, ids = wanted.removeprefix("tree").strip(), [tree_id.casefold() for tree_id in self.ids]
        exact = [n for n, tree_id in enumerate(ids) if tree_id == wanted or str(self.numbers[n]) == number]
        return exact or [n for n, tree_id in enumerate(ids) if wanted in tree_id]

    def names(self, dimension: str) -> tuple[str, ...]:
        """What the elements of a per-tree or per-species parameter are called."""
        return {"tree": self.ids, "species": self.species_codes}[dimension]

    @cached_property
    def species_codes(self) -> tuple[str, ...]:
        """The species that are present, in alphabetical order."""
        return tuple(sorted(set(self.species)))

    @cached_property
    def species_index(self) -> Ints:
        """Each tree's position in `species_codes`."""
        return np.searchsorted(self.species_codes, self.species)


@dataclass(frozen=True, eq=False)
class Trees(Roster):
    """The readings that a growth curve is fitted to: one entry of each array per reading, by tree and then year."""

    tree: Ints
    year: Floats
    diameter: Floats
    reference_year: int
    stand_facts: pd.DataFrame | None = None
    """The `facts` of the stand that the trees come from, if there is one."""

    @cached_property
    def facts(self) -> pd.DataFrame:
        """Those of these trees, in order. Trees without a stand are one plot, and all alive."""
        size = pd.Series(self.diameter[self.first], self.ids)
        if self.stand_facts is None:
            return pd.DataFrame({"size": size, "crowding": crowding(size, [0 * size]), "canopy": None, "alive": True})
        facts = self.stand_facts.reindex(self.ids)
        return facts.assign(size=size, alive=facts.alive.eq(True))

    @property
    def observed(self) -> dict[str, dict[str, Any]]:
        """The readings, as a target gives them."""
        return {"reading": {"tree_id": np.array(self.ids)[self.tree], "year": self.year, "diameter": self.diameter}}

    def readings(self, index: int) -> slice:
        """Where one tree's readings are in the arrays."""
        return slice(self.first[index], self.last[index] + 1)

    def mean(self, per_reading: Floats) -> Floats:
        """Average the last axis within each tree."""
        return np.add.reduceat(per_reading, self.first, axis=-1) / self.visits

    @cached_property
    def visits(self) -> Ints:
        """How many readings each tree has."""
        return np.bincount(self.tree)

    @cached_property
    def last(self) -> Ints:
        """The position of each tree's last reading."""
        return np.cumsum(self.visits) - 1

    @cached_property
    def first(self) -> Ints:
        """The position of each tree's first reading."""
        return self.last - self.visits + 1

    @cached_property
    def first_year(self) -> Floats:
        """The year of each tree's first reading."""
        return self.year[self.first]

    @cached_property
    def mean_year(self) -> Floats:
        """The mean year of each tree's readings."""
        return self.mean(self.year)

    @cached_property
    def year_grid(self) -> Floats:
        """Every year of the record and a little more, out to multiples of five."""
        return np.arange((self.year.min() - 1) // 5 * 5, self.year.max() // 5 * 5 + 6, dtype=float)

    @cached_property
    def held_out(self) -> Flags:
        """The readings that a test of forecasts hides: each tree's last, if it has no repeat and two visits remain."""
        is_new = np.diff(self.year, prepend=-np.inf) != 0
        is_new[self.first] = True
        return np.isin(np.arange(len(self.year)), self.last[(np.bincount(self.tree, is_new) > 2) & is_new[self.last]])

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
        """Only the trees at these positions."""
        return self.keep(np.isin(self.tree, indices))

    def without(self, tree_ids: Sequence[str]) -> Self:
        """All the trees but those with these ids."""
        return self.only([i for i, tree_id in enumerate(self.ids) if tree_id not in tree_ids])
