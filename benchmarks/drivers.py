"""Pooled growth on a real and a large stand, its forecast of a hidden census, and rings with weather."""

import time
from typing import Any

import pandas as pd

import treegrowth as tg
from treegrowth.data.stand import load_stand

LARGE = 3000


def _timed(*arguments: Any, **options: Any) -> tuple[Any, dict[str, Any]]:
    started = time.perf_counter()
    fit = tg.fit(*arguments, quiet=True, **options)
    figures = {"seconds": round(time.perf_counter() - started, 1), "verdict": fit.verdict, "trees": len(fit.trees)}
    return fit, figures | {"divergences": fit.divergences, "smallest_ess": round(fit.summary().ess_bulk.min())}


def _large_stand() -> pd.DataFrame:
    """Copies of AV06, as separate plots."""
    visits = load_stand("av06").visits.query("vigor != 'dead'").dropna(subset="diameter")
    visits = visits[visits.groupby("tree_id").year.transform("size") >= 4]
    copies = pd.concat(visits.assign(tree_id=f"{n}-" + visits.tree_id, plot=f"{n}-" + visits["plot"]) for n in range(5))
    kept = copies[copies.tree_id.isin(copies.tree_id.unique()[:LARGE])]
    return kept[["tree_id", "year", "diameter", "species", "plot", "canopy"]].rename(columns={"diameter": "dbh_cm"})


def run() -> dict[str, Any]:
    """It needs the real data."""
    # The first large fit would otherwise include the start of the workers.
    tg.fit("pooled-growth", "av06", quiet=True)
    figures = {
        "av06": _timed("pooled-growth", "av06", driver=["size", "canopy"])[1],
        "large": _timed("pooled-growth", _large_stand(), driver=["size", "canopy"])[1],
        "rings_with_rain": _timed("rings", "harvard", driver="rain:6-8")[1],
    }
    fit, figures["last_census_hidden"] = _timed("pooled-growth", "av06", driver="size", min_visits=2, until=2016)
    return figures | {"held_share": round(float(fit.forecast_check().held.mean()), 3)}
