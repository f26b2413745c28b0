"""The simulator behind the practice stand. Run this module to write `workshop_data/practice/` again."""

from pathlib import Path

import numpy as np
import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.data.catalogue import CATALOGUE
from treegrowth.data.stand import PRACTICE, Stand
from treegrowth.models import curves, tape

SEED = 3
TREES, TREES_PER_PLOT = 320, 40
CENSUSES = np.array([1978, 1983, 1988, 1993, 1998, 2007, 2012, 2017])
REFERENCE_YEAR = 2000
# Species code: share of the stand, and typical growth rate in cm/year of a 20 cm tree.
SPECIES = {"ABAM": (0.55, 0.23), "TSHE": (0.36, 0.29), "THPL": (0.05, 0.38), "PSME": (0.04, 0.19)}
TYPICAL_TILT, OTHER_ERRORS_CM = 0.06, 0.23
SLIP_CHANCE, SLIP_CM = 0.015, 1.2

# The first 22 trees are cast like the real lesson's: visits survived, where that is not all eight.
LESSON_TREES, LEVEL_TREE = 22, 21
LESSON_VISITS = {1: 6, 3: 2, 6: 3, 8: 5, 12: 1, 14: 6, 17: 2, LEVEL_TREE: 4}
LESSON_SLIPS = {(4, 5): -SLIP_CM, (19, 6): SLIP_CM}


def simulate_stand(seed: int = SEED) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The census rows, in the layout of the real file, and each tree's true curve."""
    rng = np.random.default_rng(seed)
    rows, truths = [], {}
    for position in range(TREES):
        plot = position // TREES_PER_PLOT + 1
        tree_id = f"SIM-{plot}-{position + 1:03d}"
        species = str(rng.choice(list(SPECIES), p=[share for share, _ in SPECIES.values()]))
        truths[tree_id] = truth = _true_curve(position, species, rng)
        for visit in _visits(position, truth, rng):
            rows.append({"TREEID": tree_id, "PLOTNUMBER": plot, "SPECIES": species, **visit})
    return pd.DataFrame(rows), pd.DataFrame.from_dict(truths, orient="index").rename_axis("tree_id")


def true_diameters(stand: Stand, tree_id: str, years: Floats) -> Floats:
    """The curve from which a practice tree's readings were simulated."""
    assert stand.truth is not None
    return curves.offset_gompertz(years - REFERENCE_YEAR, *stand.truth.loc[tree_id])


def _true_curve(position: int, species: str, rng: np.random.Generator) -> dict[str, float]:
    in_lesson = position < LESSON_TREES
    d0 = rng.lognormal(np.log(24), 0.4) if in_lesson else rng.lognormal(np.log(14), 0.75)
    beta = SPECIES[species][1] * (d0 / 20) ** 0.35 * rng.lognormal(0, 0.3 if in_lesson else 0.5)
    if in_lesson:
        beta *= 1.5
    if position == LEVEL_TREE:
        d0, beta = 32.0, 0.004
    delta_d = beta / curves.gompertz_slope(1, 1 / rng.lognormal(np.log(15), 0.3))
    delta_t_half = rng.normal(-4, 9 if in_lesson else 14)
    values = {"d0": d0, "delta_d": delta_d, "beta": beta, "delta_t_half": delta_t_half}
    return {name: round(float(value), 4) for name, value in values.items()}


def _visits(position: int, truth: dict[str, float], rng: np.random.Generator) -> list[dict[str, object]]:
    true = curves.offset_gompertz((CENSUSES - REFERENCE_YEAR).astype(float), *truth.values())
    growth = np.gradient(true, CENSUSES)
    _, errors = tape.simulate_errors(true, TYPICAL_TILT, OTHER_ERRORS_CM, len(true), rng)
    slips = np.where(rng.random(len(true)) < SLIP_CHANCE, rng.choice([-SLIP_CM, SLIP_CM], len(true)), 0)
    # Slow growers die more often, and a tree is tagged only once it reaches 5 cm.
    dies = rng.random(len(true)) < np.where(growth < 0.06, 0.14, 0.035)
    start = min(int(np.searchsorted(true, 5)), len(true) - 1)
    end = next((visit for visit in range(start + 1, len(true)) if dies[visit]), len(true))
    if position < LESSON_TREES:
        end = LESSON_VISITS.get(position, len(true))
        slips = np.array([LESSON_SLIPS.get((position, visit), 0) for visit in range(len(true))])
    visits: list[dict[str, object]] = []
    for visit in range(start, end):
        note = ""
        if slips[visit] and rng.random() < 0.7:
            note = "tag overgrown, height guessed" if slips[visit] > 0 else "bark sloughing at tag"
        elif visit == end - 1 and end < len(true) and (position == LEVEL_TREE or rng.random() < 0.5):
            note = str(rng.choice(["top broken, few live branches", "crown thinning", "conks on the bole"]))
        vigor = 3 - int(np.searchsorted([0.03, 0.11], growth[visit] * rng.lognormal(0, 0.4)))
        canopy = "SICD"[int(np.searchsorted([14, 34, 62], true[visit] * rng.lognormal(0, 0.15)))]
        reading = f"{true[visit] + errors[visit] + slips[visit]:.1f}"
        visits.append(_row(visit, reading, str(vigor), canopy, note))
    if end < len(true):
        estimate = f"{true[end - 1]:.0f}" if rng.random() < 0.06 else "NA"
        visits.append(_row(end, estimate, "M", "U", "" if estimate == "NA" else "dead, diameter estimated"))
    return visits


def _row(visit: int, reading: str, vigor: str, canopy: str, note: str) -> dict[str, object]:
    return {
        "YEAR": CENSUSES[visit],
        "DBH": reading,
        "TREE_VIGOR": vigor,
        "CANOPY_CLASS": canopy,
        "CHECK_NOTES": note,
    }


def write_stand(folder: Path, seed: int = SEED) -> None:
    """Write the practice stand's visits and true curves as CSV."""
    visits, truth = simulate_stand(seed)
    folder.mkdir(parents=True, exist_ok=True)
    heading = "# Simulated: none of these trees exists.\n"
    (folder / "visits.csv").write_text(heading + visits.to_csv(index=False, lineterminator="\n"), "utf-8")
    (folder / "truth.csv").write_text(truth.to_csv(lineterminator="\n"), "utf-8")


if __name__ == "__main__":
    write_stand(CATALOGUE[PRACTICE].folder)
