"""From a stand's raw visits to the trees of a fit, keeping account of what each rule removes."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated

import pandas as pd
from pydantic import Field

from treegrowth.data.stand import Stand
from treegrowth.data.trees import Trees
from treegrowth.refusal import Refusal, Validated


class Rules(Validated):
    """The defaults are the lesson's. `first=None` takes the whole stand; no species or plots means all."""

    first: Annotated[int, Field(ge=1)] | None = 22
    species: tuple[str, ...] = ()
    plots: tuple[str, ...] = ()
    drop_dead: bool = True
    min_visits: int = Field(default=4, ge=2, le=8)
    dropped: tuple[str, ...] = ()

    def without(self, *tree_ids: str) -> "Rules":
        return self.replace(dropped=(*self.dropped, *tree_ids))


@dataclass(frozen=True, eq=False)
class Cleaning:
    """`visits` is the stand's table with `removed_by`: the rule that removed each visit, or ""."""

    visits: pd.DataFrame
    numbered: Trees | None
    kept: Trees | None

    @cached_property
    def considered(self) -> dict[str, int | None]:
        """The trees within the chosen subset, with the numbers of those that have one."""
        numbers = dict(zip(self.numbered.ids, self.numbered.numbers, strict=True)) if self.numbered else {}
        return {i: numbers.get(i) for i in self.visits.tree_id[self.visits.removed_by != "subset"].unique()}

    @property
    def trees(self) -> Trees:
        if self.kept is None:
            raise Refusal("No tree is left after cleaning: take more trees or ask for fewer visits.")
        return self.kept


@lru_cache(maxsize=64)
def clean(stand: Stand, rules: Rules) -> Cleaning:
    visits = stand.visits
    if unknown := [tree_id for tree_id in rules.dropped if tree_id not in stand.tree_ids]:
        raise Refusal(f"Cannot drop {unknown[0]!r}: {stand.source.title} has no such tree.")
    removed_by = pd.Series("", index=visits.index, dtype=object)

    def remove(rule: str, rows: pd.Series) -> None:
        removed_by[rows & (removed_by == "")] = rule

    for column, wanted in (("species", rules.species), ("plot", rules.plots)):
        if wanted:
            remove("subset", ~visits[column].isin(wanted))
    remove("subset", ~visits.tree_id.isin(visits.tree_id[removed_by == ""].unique()[: rules.first]))
    remove("dead", (visits.vigor == "dead") & rules.drop_dead)
    remove("unmeasured", visits.diameter.isna())
    remove("short", (removed_by == "").groupby(visits.tree_id).transform("sum") < rules.min_visits)
    numbered = _number(visits[removed_by == ""], stand)
    remove("dropped", visits.tree_id.isin(rules.dropped))
    kept = numbered.without(rules.dropped) if numbered and (removed_by == "").any() else None
    return Cleaning(visits.assign(removed_by=removed_by), numbered, kept)


def _number(visits: pd.DataFrame, stand: Stand) -> Trees | None:
    if visits.empty:
        return None
    tree, ids = pd.factorize(visits.tree_id)
    return Trees(
        ids=tuple(ids),
        numbers=tuple(range(1, len(ids) + 1)),
        species=tuple(visits.drop_duplicates("tree_id").species),
        tree=tree,
        year=visits.year.to_numpy(float),
        diameter=visits.diameter.to_numpy(float),
        reference_year=stand.reference_year,
        source=stand.source,
    )
