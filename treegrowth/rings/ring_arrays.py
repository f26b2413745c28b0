"""Ring and census records, rearranged into the sums and sparse matrices that `state_space.stan` works on."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
import scipy

from treegrowth.arrays import Flags, Floats, Ints
from treegrowth.data.joining import CM_PER_MM_OF_RADIUS
from treegrowth.data.ring_records import RingRecords
from treegrowth.rings.year_patterns import YearPatterns, steps

SLOWEST_ROUGH_GROWTH_CM = 0.02
# What the rough fit assumes. Like the rest of it, these set the sampler's coordinates and not its answer.
ROUGH_TAPE_ERROR, ROUGH_FACTOR_SD, ROUGH_RING_ERROR = 0.015, 0.15, 0.3


class RoughFactor(NamedTuple):
    """A least-squares fit of one tree's diameters to its rings. `state_space.stan` explains the fields."""

    rough_factor: float = 0
    start_lever: float = 0
    factor_aim: float = 0
    factor_leverage: float = 0
    factor_slack: float = 1


def _rough_factor(grown: Floats, read: Floats, ringed: Flags) -> RoughFactor:
    """From a tree's growth by rings up to each visit, its readings, and which of the years between have a ring."""
    weights = read**-2.0
    x, y = (each - np.average(each, weights=weights) for each in (grown, read))
    squares, products = float(weights @ x**2), float(weights @ (x * y))
    prior = (ROUGH_TAPE_ERROR / ROUGH_FACTOR_SD) ** 2
    factor = min(max((products + prior) / (squares + prior), 0.5), 2)
    leverage = 1 / (factor**2 * squares)
    misfit = max(np.mean(weights * (y - factor * x) ** 2) - ROUGH_TAPE_ERROR**2, 0)
    ring_error = ROUGH_RING_ERROR**2 * (1 / max(ringed.sum(), 1) + np.mean(~ringed) ** 2)
    aim = np.log(factor) + products / squares / factor - 1
    return RoughFactor(np.log(factor), -factor * x[0] / read[0], aim, leverage, leverage * misfit + ring_error)


def _csr(name: str, values: Any, rows: Ints, columns: Ints, shape: tuple[int, int]) -> dict[str, Any]:
    """Entries with the same row and column are summed."""
    matrix = scipy.sparse.csr_array((np.broadcast_to(values, rows.shape).astype(float), (rows, columns)), shape=shape)
    parts = {"size": matrix.nnz, "w": matrix.data, "v": matrix.indices + 1, "u": matrix.indptr + 1}
    return {f"{name}_{part}": value for part, value in parts.items()}


@dataclass(frozen=True, eq=False)
class RingArrays:
    """The records as arrays for Stan. Those over tree-years have trees on their first axis."""

    records: RingRecords

    @cached_property
    def _ring_sums(self) -> Floats:
        """The count, sum and sum of squares of the log widths in each tree-year."""
        records = self.records
        logs = records.log_widths.dropna()
        rings = records.rings[records.log_widths.notna()]
        cell = rings.tree * len(records.years) + rings.year - records.years[0]
        shape = len(records), len(records.years)
        return np.array([np.bincount(cell, logs**power, np.prod(shape)).reshape(shape) for power in range(3)], float)

    @cached_property
    def cores(self) -> Ints:
        """How many cores have a ring in each tree-year."""
        return self._ring_sums[0].astype(int)

    @cached_property
    def log_width(self) -> Floats:
        """The mean log ring width in each tree-year, or zero where there is no ring."""
        return self._ring_sums[1] / np.maximum(self.cores, 1)

    @cached_property
    def visit_tree(self) -> Ints:
        """The tree of each visit."""
        return self.records.visits.tree.to_numpy()

    @cached_property
    def visit_year(self) -> Ints:
        """The year of each visit, as a position among the years."""
        return self.records.visits.year.to_numpy() - self.records.years[0]

    @cached_property
    def linked(self) -> Ints:
        """The visits to trees with more than one reading."""
        return np.flatnonzero(np.bincount(self.records.readings.tree)[self.visit_tree] > 1)

    @cached_property
    def gap_ends(self) -> Ints:
        """The visits that have an earlier one to the same tree."""
        return np.flatnonzero(np.diff(self.visit_tree) == 0) + 1

    @cached_property
    def fitted(self) -> Ints:
        """The trees whose growth has been measured, by rings or by repeated visits."""
        return np.union1d(np.flatnonzero(self.cores.any(axis=1)), self.visit_tree[self.gap_ends])

    @cached_property
    def cored_trees_by_species(self) -> Floats:
        """How many trees of each species have a ring in an average year."""
        return np.bincount(self.records.species_index, (self.cores > 0).mean(axis=1)).astype(float)

    @cached_property
    def uncored(self) -> Flags:
        """Whether each fitted tree lacks rings."""
        return self.cores[self.fitted].sum(axis=1) == 0

    @cached_property
    def compared(self) -> Ints:
        """The trees whose own factor is sampled, since they have both rings and repeated visits."""
        both = np.intersect1d(self.fitted[~self.uncored], self.visit_tree[self.gap_ends])
        return both if self.records.with_factor else both[:0]

    def _grown(self, tree: int) -> Floats:
        """A cored tree's growth in cm up to each year, taking its typical ring for any year without one."""
        logs, ringed = self.log_width[tree], self.cores[tree] > 0
        return np.cumsum(CM_PER_MM_OF_RADIUS * np.exp(np.where(ringed, logs, logs[ringed].mean())))

    @cached_property
    def rough_factors(self) -> dict[str, Floats]:
        """Each field of `RoughFactor`, for every tree."""
        read, fits = self.records.visits.diameter.to_numpy(), [RoughFactor()] * len(self.records)
        for tree in self.compared:
            visits = self.visit_tree == tree
            years = self.visit_year[visits]
            ringed = self.cores[tree, years[0] + 1 : years[-1] + 1] > 0
            fits[tree] = _rough_factor(self._grown(tree)[years], read[visits], ringed)
        return dict(zip(RoughFactor._fields, np.array(fits, float).T, strict=True))

    @cached_property
    def rough_diameter(self) -> Floats:
        """At each visit: what the rings say if they span the visits, or else the nearest rising sequence."""
        from scipy.optimize import isotonic_regression

        read = self.records.visits.diameter.to_numpy()
        rough = read.copy()
        for tree in np.unique(self.visit_tree[self.gap_ends]):
            visits = np.flatnonzero(self.visit_tree == tree)
            years = self.visit_year[visits]
            rough[visits] = isotonic_regression(read[visits]).x
            if np.mean(self.cores[tree, years[0] + 1 : years[-1] + 1] > 0) > 0.8:
                grown = np.exp(self.rough_factors["rough_factor"][tree]) * self._grown(tree)[years]
                ringed = grown + np.median(read[visits] - grown)
                rough[visits] = ringed if np.abs(ringed / read[visits] - 1).max() < 0.3 else rough[visits]
        return rough

    @cached_property
    def rough_growth(self) -> Floats:
        """The growth in cm over each gap between visits, by `rough_diameter`, and kept above zero."""
        ends = self.gap_ends
        slowest = SLOWEST_ROUGH_GROWTH_CM * (self.visit_year[ends] - self.visit_year[ends - 1])
        return np.maximum(self.rough_diameter[ends] - self.rough_diameter[ends - 1], slowest)

    @cached_property
    def rough_level(self) -> Floats:
        """Each fitted tree's mean log ring, or else the log of its mean increment between visits."""
        ends, count = self.gap_ends, len(self.records)
        years = np.bincount(self.visit_tree[ends], self.visit_year[ends] - self.visit_year[ends - 1], count)
        growth = np.bincount(self.visit_tree[ends], self.rough_growth, count)
        ringed = (self.cores > 0).sum(axis=1)[self.fitted]
        from_rings = self.log_width.sum(axis=1)[self.fitted] / np.maximum(ringed, 1)
        from_visits = (growth / np.maximum(years, 1))[self.fitted] / CM_PER_MM_OF_RADIUS
        return np.where(ringed > 0, from_rings, np.log(np.maximum(from_visits, 0.1)))

    @cached_property
    def _kinds(self) -> tuple[Ints, Ints]:
        """The kinds as rows of species and number of cores, and the kind of each tree-year."""
        species = np.broadcast_to(self.records.species_index[:, None], self.cores.shape)
        kinds, kind = np.unique(np.column_stack([species.ravel(), self.cores.ravel()]), axis=0, return_inverse=True)
        return kinds, kind.reshape(self.cores.shape)

    def _effect(self, tree: Ints, year: Ints) -> Ints:
        return self.records.species_index[tree] * len(self.records.years) + year

    def _ring_data(self) -> dict[str, Any]:
        kinds, kind_of = self._kinds
        tree, year = np.nonzero(self.cores)
        kind, width, effect = kind_of[tree, year], self.log_width[tree, year], self._effect(tree, year)
        level = np.searchsorted(self.fitted, tree)
        pairs, pair = np.unique(np.column_stack([level, kind]), axis=0, return_inverse=True)
        effects = len(self.records.species_codes) * len(self.records.years)
        by_kind = (kind, effect, (len(kinds), effects))
        count, total, squares = self._ring_sums
        return {
            "N_kinds": len(kinds),
            "kind_species": kinds[:, 0] + 1,
            "kind_cores": kinds[:, 1],
            "kind_rings": np.bincount(kind, minlength=len(kinds)),
            "between_cores": np.sum(squares - total * self.log_width),
            "between_cores_count": count.sum() - len(tree),
            "N_pairs": len(pairs),
            "pair_tree": pairs[:, 0] + 1,
            "pair_kind": pairs[:, 1] + 1,
            "pair_rings": np.bincount(pair),
            "pair_sum": np.bincount(pair, width),
            **_csr("pairs", 1, pair, effect, (len(pairs), effects)),
            **_csr("kinds", 1, *by_kind),
            "kinds_sum": _csr("kinds", width, *by_kind)["kinds_w"],
            "kind_squares": np.bincount(kind, width**2, len(kinds)),
        }

    def _gap_data(self) -> dict[str, Any]:
        ends, nobody = self.gap_ends, -1
        lengths = self.visit_year[ends] - self.visit_year[ends - 1]
        gap = np.repeat(np.arange(len(ends)), lengths)
        tree = self.visit_tree[ends][gap]
        year = self.visit_year[ends][gap] - (np.cumsum(lengths)[gap] - 1 - np.arange(len(gap)))
        ringed = np.bincount(gap, self.cores[tree, year], len(ends)) > 0
        level = np.searchsorted(self.fitted, self.visit_tree[ends])
        owner = np.where(ringed, level, nobody)[gap]
        cells, first, cell = np.unique(
            np.column_stack([owner, self._effect(tree, year)]), axis=0, return_index=True, return_inverse=True
        )
        misfit = self.rough_diameter - self.records.visits.diameter.to_numpy()
        return {
            "N_cells": len(cells),
            "cell_tree": np.maximum(cells[:, 0], 0) + 1,
            "cell_is_own": (cells[:, 0] != nobody).astype(int),
            "cell_year": cells[:, 1] + 1,
            "cell_kind": self._kinds[1][tree[first], year[first]] + 1,
            "cell_log_width": self.log_width[tree[first], year[first]],
            "N_gaps": len(ends),
            "gap_tree": level + 1,
            "gap_is_shared": (~ringed).astype(int),
            **_csr("gaps", 1, gap, cell, (len(ends), len(cells))),
            "rough_growth": self.rough_growth,
            "rough_misfit": misfit[ends],
        }

    def _visit_data(self) -> dict[str, Any]:
        records, linked = self.records, self.linked
        visit = records.readings.groupby(["tree", "year"]).ngroup().to_numpy()
        used = np.isin(visit, linked)
        ends = np.searchsorted(linked, self.gap_ends)
        rounds = records.visits.groupby("tree").cumcount().to_numpy()[self.gap_ends] - 1
        starts = np.setdiff1d(np.arange(len(linked)), ends)
        return {
            "N_visits": len(self.visit_tree),
            "N_linked": len(linked),
            "linked": linked + 1,
            "starts": starts + 1,
            "start_tree": self.visit_tree[linked[starts]] + 1,
            "begins": ends,
            "ends": ends + 1,
            "N_rounds": len(np.bincount(rounds)),
            "gaps_by_round": np.argsort(rounds, kind="stable") + 1,
            "round_start": np.append(0, np.cumsum(np.bincount(rounds))) + 1,
            "visit_reading": records.visits.diameter.to_numpy(),
            "N_readings": int(used.sum()),
            "reading_visit": np.searchsorted(linked, visit[used]) + 1,
            "log_reading": np.log(records.readings.diameter.to_numpy()[used]),
            "rough_diameter": self.rough_diameter[linked],
        }

    def _factor_data(self) -> dict[str, Any]:
        rough = {
            name: each[self.compared] if name.startswith("factor_") else each
            for name, each in self.rough_factors.items()
        }
        return rough | {"N_compared": len(self.compared), "compared": self.compared + 1}

    @cached_property
    def patterns(self) -> list[YearPatterns]:
        """Those of each species."""
        ends, species, years = self.gap_ends, self.records.species_index, np.arange(len(self.records.years))
        tree = self.visit_tree[ends]
        spanned = (self.visit_year[ends - 1, None] < years) & (years <= self.visit_year[ends, None])
        ringless = ~(spanned & (self.cores[tree] > 0)).any(axis=1)
        shares = spanned / spanned.sum(axis=1, keepdims=True)
        return [
            YearPatterns((self.cores[species == each] > 0).sum(axis=0), shares[ringless & (species[tree] == each)])
            for each in range(len(self.records.species_codes))
        ]

    def _rough_year_effects(self, species: int) -> Floats:
        """A species' chronology by least squares, and zero in years without a ring."""
        trees = self.records.species_index == species
        ringed, logs = self.cores[trees] > 0, self.log_width[trees]
        effects = np.zeros(len(self.records.years))
        for _ in range(20):
            levels = np.sum(ringed * (logs - effects), axis=1) / np.maximum(ringed.sum(axis=1), 1)
            effects = np.sum(ringed * (logs - levels[:, None]), axis=0) / np.maximum(ringed.sum(axis=0), 1)
        return effects

    def _cores_noise(self, species: int) -> float:
        cores = self.cores[self.records.species_index == species]
        return float(np.mean(1 / cores[cores > 0])) if cores.any() else 1

    def _year_data(self) -> dict[str, Any]:
        patterns, years = self.patterns, len(self.records.years)
        effects = years * len(patterns)
        changes = steps(patterns).tocoo()
        share = np.concatenate([each.census_share for each in patterns])
        period = np.concatenate([species * years + each.period for species, each in enumerate(patterns)])
        # Only periods that are known mainly from censuses are worth the work.
        pinned = np.flatnonzero(share > 0.5)
        _, row, lengths = np.unique(period[pinned], return_inverse=True, return_counts=True)
        return {
            **_csr("steps", changes.data, changes.row, changes.col, changes.shape),
            "pattern_rings": np.concatenate([each.rings for each in patterns]),
            "pattern_aim": np.concatenate(
                [self._rough_year_effects(n) @ each.basis for n, each in enumerate(patterns)]
            ),
            "pattern_gaps": np.concatenate([each.by_gaps for each in patterns]),
            "pattern_smoothness": np.concatenate(
                [np.sum(each.basis[1:] * each.basis[:-1], axis=0) for each in patterns]
            ),
            "pattern_ends": np.concatenate([np.sum(each.basis[[0, -1]] ** 2, axis=0) for each in patterns]),
            "cores_noise": list(map(self._cores_noise, range(len(patterns)))),
            # Programs that learners saved from the lab of release 0.2 ask for this.
            "loose": 1 / (1 + self.cored_trees_by_species),
            "mean_pattern": np.arange(0, effects, years) + 1,
            "mean_height": [float(each.basis[:, 0].max()) for each in patterns],
            "N_periods": len(lengths),
            **_csr("periods", 1 / lengths[row], row, pinned, (len(lengths), effects)),
            "effect_period": np.bincount(pinned, row, effects).astype(int) + 1,
            "census_share": np.bincount(pinned, share[pinned], effects),
        }

    @cached_property
    def stan_data(self) -> dict[str, Any]:
        """The part of the Stan data that only the fast program takes."""
        fitted = {"N_fitted": len(self.fitted), "fitted": self.fitted + 1, "uncored": self.uncored.astype(int)}
        parts = self._year_data(), self._ring_data(), self._gap_data(), self._visit_data(), self._factor_data()
        return fitted | {name: value for part in parts for name, value in part.items()}


@lru_cache(maxsize=32)
def arrays_of(records: RingRecords) -> RingArrays:
    """The arrays of these records, made once."""
    return RingArrays(records)
