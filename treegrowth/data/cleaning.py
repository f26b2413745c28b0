"""From a stand's raw visits to the trees of a fit, keeping account of what each rule removes."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import pandas as pd
from pydantic import Field

from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
from treegrowth.refusal import Refusal, Validated
from treegrowth.words import first_few


class Rules(Validated):
    """Which of a stand's visits a fit sees. With no `first`, species or plots, that is the whole stand."""

    first: Annotated[int, Field(ge=1)] | None = None
    species: tuple[str, ...] = ()
    plots: tuple[str, ...] = ()
    drop_dead: bool = True
    min_visits: int = Field(default=4, ge=2, le=8)
    dropped: tuple[str, ...] = ()
    only: str | None = None
    """The one tree to keep."""
    hide_last_visits: bool = False
    """So that a forecast of them can be scored."""
    until: float | None = None
    """Later visits are left out, so that a forecast of a whole census can be scored."""

    def in_words(self) -> list[str]:
        """How these differ from the whole stand, for a fit's label."""
        phrases = {
            f"only {self.only}": self.only,
            f"first {self.first} ids": self.first and not self.only,
            f"species {', '.join(self.species)}": self.species,
            f"plot {', '.join(self.plots)}": self.plots,
            "with dead trees": not self.drop_dead,
            f"{self.min_visits} visits or more": self.min_visits != Rules().min_visits,
            f"without {first_few(self.dropped)}": self.dropped,
            f"until {self.until or 0:.0f}": self.until,
            "last visits hidden": self.hide_last_visits,
        }
        return [phrase for phrase, holds in phrases.items() if holds]


LESSON_RULES = Rules(first=22)


@dataclass(frozen=True, eq=False)
class Cleaning:
    """`visits` is the stand's table with `removed_by`: the rule that removed each visit, or ""."""

    visits: pd.DataFrame
    considered: dict[str, int | None]
    """The trees within the chosen subset, with the numbers of those that have one."""
    kept: Trees | None

    @property
    def trees(self) -> Trees:
        """Those that are kept, or a Refusal if there are none."""
        if self.kept is None:
            raise Refusal("No tree is left after cleaning: take more trees or ask for fewer visits.")
        return self.kept


@lru_cache(maxsize=64)
def clean(stand: Stand, rules: Rules) -> Cleaning:
    """Apply the rules. Trees are numbered over the whole stand, so that no choice of a subset changes a number."""
    if unknown := [tree_id for tree_id in rules.dropped if tree_id not in stand.tree_ids]:
        raise Refusal(f"Cannot drop {unknown[0]!r}: {stand.source.title} has no such tree.")
    stand = stand if rules.until is None else stand.until(rules.until)
    visits = stand.visits
    removed_by = pd.Series("", index=visits.index, dtype=object)

    def remove(rule: str, rows: pd.Series) -> None:
        removed_by[rows & (removed_by == "")] = rule

    remove("dead", (visits.vigor == "dead") & rules.drop_dead)
    remove("unmeasured", visits.diameter.isna())
    # Repeat readings of one visit count once.
    counted = (removed_by == "") & ~visits.assign(kept=removed_by == "").duplicated(["tree_id", "year", "kept"])
    remove("short", counted.groupby(visits.tree_id).transform("sum") < rules.min_visits)
    numbers = {tree_id: n for n, tree_id in enumerate(visits.tree_id[removed_by == ""].unique(), 1)}
    chosen = visits.tree_id
    for column, wanted in (("species", rules.species), ("plot", rules.plots)):
        if wanted:
            chosen = chosen[visits[column].isin(wanted)]
    considered = chosen.unique()[: rules.first]
    removed_by[~visits.tree_id.isin(considered)] = "subset"
    remove("dropped", visits.tree_id != rules.only if rules.only else visits.tree_id.isin(rules.dropped))
    kept = _trees(visits[removed_by == ""], numbers, stand)
    if kept and rules.hide_last_visits:
        kept = kept.keep(~kept.held_out)
    return Cleaning(visits.assign(removed_by=removed_by), {i: numbers.get(i) for i in considered}, kept)


def _trees(visits: pd.DataFrame, numbers: dict[str, int], stand: Stand) -> Trees | None:
    if visits.empty:
        return None
    tree, ids = pd.factorize(visits.tree_id)
    return Trees(
        ids=tuple(ids),
        numbers=tuple(numbers[tree_id] for tree_id in ids),
        species=tuple(visits.drop_duplicates("tree_id").species),
        tree=tree,
        year=visits.year.to_numpy(float),
        diameter=visits.diameter.to_numpy(float),
        reference_year=stand.reference_year,
        source=stand.source,
        stand_facts=stand.facts,
    )
