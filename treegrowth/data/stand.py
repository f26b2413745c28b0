"""A stand: every visit to every tree, as the crews recorded it."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from treegrowth.data.catalogue import CATALOGUE, DataSet
from treegrowth.refusal import Refusal

REAL, PRACTICE = "av06", "practice"
VIGORS = {"1": "good", "2": "fair", "3": "poor", "U": "unknown", "M": "dead"}
CANOPY_CLASSES = {"D": "dominant", "C": "co-dominant", "I": "intermediate", "S": "suppressed", "U": "unknown"}
_REQUIRED = ("TREEID", "YEAR", "DBH")
_OPTIONAL = ("SPECIES", "PLOTNUMBER", "TREE_VIGOR", "CANOPY_CLASS", "CHECK_NOTES")


@dataclass(frozen=True, eq=False)
class Stand:
    """`visits` has tree_id, year, diameter (cm), species, plot, vigor, canopy and notes.

    Its trees are in file order, and each tree's visits in time order. A simulated stand also has
    `truth`: the parameters of each tree's offset Gompertz curve, indexed by tree id.
    """

    source: DataSet
    visits: pd.DataFrame
    truth: pd.DataFrame | None = None

    @cached_property
    def tree_ids(self) -> tuple[str, ...]:
        return tuple(self.visits.tree_id.unique())

    @cached_property
    def reference_year(self) -> int:
        """The middle of the record, to the nearest decade."""
        return int(round((self.visits.year.min() + self.visits.year.max()) / 2, -1))

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return self.visits.groupby("tree_id", sort=False).indices

    @cached_property
    def species(self) -> list[str]:
        """Commonest first."""
        return list(self.visits.species.value_counts().index)

    @cached_property
    def plots(self) -> list[str]:
        return sorted(self.visits["plot"].unique(), key=lambda plot: (len(plot), plot))

    def record(self, tree_id: str) -> pd.DataFrame:
        return self.visits.iloc[self._rows[tree_id]]


def read_visits(path: Path) -> pd.DataFrame:
    """Read a census file in the layout of the Pacific Northwest permanent plots."""
    try:
        with path.open(encoding="utf-8-sig") as lines:
            # Only lines above the header are comments: a field note may well contain a "#".
            preamble = next((n for n, line in enumerate(lines) if line.strip()[:1] not in ("#", "")), 0)
        raw = pd.read_csv(path, skiprows=preamble, dtype=str, keep_default_na=False, encoding="utf-8-sig")
    except (OSError, ValueError) as error:
        raise Refusal(f"Cannot read {path.name} as UTF-8 CSV: {str(error).strip()}.") from error
    if missing := [column for column in _REQUIRED if column not in raw]:
        raise Refusal(f"{path.name} has no {' or '.join(missing)} column.")
    if raw.empty:
        raise Refusal(f"{path.name} has a header but no rows.")
    raw = raw.assign(**{column: "" for column in _OPTIONAL if column not in raw}).fillna("")
    year, diameter = (pd.to_numeric(raw[column], errors="coerce") for column in ("YEAR", "DBH"))
    measured = ~raw.DBH.isin(["", "NA"])
    for column, bad, fault in (
        ("TREEID", raw.TREEID == "", "is empty"),
        ("YEAR", ~year.between(1000, 3000) | (year % 1 != 0), "is not a year"),
        ("DBH", measured & ~diameter.between(0, 2000, inclusive="neither"), "is not a diameter in cm"),
        ("YEAR", raw.assign(YEAR=year).duplicated(["TREEID", "YEAR"]), "is repeated for its tree"),
    ):
        if bad.any():
            row = int(np.argmax(bad))
            raise Refusal(f"In data row {row + 1} of {path.name}, {column} {raw[column].iloc[row]!r} {fault}.")
    visits = pd.DataFrame(
        {
            "tree_id": raw.TREEID,
            "year": year.astype(int),
            "diameter": diameter.astype(float),
            "species": raw.SPECIES.replace("", "unknown"),
            "plot": raw.PLOTNUMBER,
            "vigor": raw.TREE_VIGOR.map(VIGORS).fillna("unknown"),
            "canopy": raw.CANOPY_CLASS.map(CANOPY_CLASSES).fillna("unknown"),
            "notes": raw.CHECK_NOTES,
        }
    )
    return visits.iloc[np.lexsort((visits.year, pd.factorize(visits.tree_id)[0]))].reset_index(drop=True)


def load_stand(name: str) -> Stand:
    """A named stand, downloaded if need be, or the census file at that path."""
    if name in (REAL, PRACTICE):
        return _named_stand(name, CATALOGUE[name].folder)
    path = Path(name)
    if not path.is_file():
        raise Refusal(f"{name!r} is neither a file nor one of the stands {REAL} and {PRACTICE}.")
    return Stand(DataSet(name, title=path.name, about="", credit=""), read_visits(path))


@lru_cache(maxsize=4)
def _named_stand(name: str, folder: Path) -> Stand:
    source = CATALOGUE[name]
    if source.simulated:
        truth = pd.read_csv(folder / "truth.csv", index_col="tree_id")
        return Stand(source, read_visits(folder / "visits.csv"), truth)
    source.fetch()
    (file,) = source.sha256
    return Stand(source, read_visits(folder / file))
