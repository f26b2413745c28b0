"""Whether a reading is plausible as what it claims to be. Each doubt is a sentence that names its likely cause."""

import datetime

import pandas as pd

from treegrowth.data.censuses import live
from treegrowth.data.reading.census import Census
from treegrowth.data.reading.ring_files import RingFile

FEWEST_STEPS, MOST_CLASSES, LARGEST_GIANTS_CM = 6, 8, 700
LARGEST_TYPICAL_CM, SMALLEST_TYPICAL_CM, FASTEST_CM_A_YEAR = 200, 0.5, 10


def _future(years: pd.Series) -> list[str]:
    if years.max() < datetime.date.today().year + 1:
        return []
    return [f"The years run to {years.max() // 1:.0f}, which is in the future. Is that the right column of years?"]


def census_doubts(census: Census) -> list[str]:
    """Diameters are the size of trunks, and mostly rise slowly from visit to visit."""
    read = live(census.visits)
    steps = read.groupby("tree_id", sort=False)[["diameter", "year"]].diff().query("year > 0")
    change, typical = steps.diameter / (read.diameter - steps.diameter).dropna(), read.diameter.median()
    by_census = change.groupby(read.year // 1).agg(["median", "size"]).query("size >= 3")["median"]
    odd, is_enough = by_census[(by_census < -0.3) | (by_census > 5)], len(steps) >= FEWEST_STEPS
    rate, fallen = (steps.diameter / steps.year).median(), (steps.diameter < 0).mean()
    # Giants exist, but millimetres that are taken for centimetres are whole numbers.
    largest = LARGEST_TYPICAL_CM if (read.diameter % 1 == 0).mean() > 0.9 else LARGEST_GIANTS_CM
    doubts = {
        f"The typical diameter would be {typical:.3g} cm. Are the units right?": not SMALLEST_TYPICAL_CM
        <= typical
        <= largest,
        f"The values fall in {fallen:.0%} of the steps from one visit to the next, but diameters mostly rise. Are "
        "these ring widths, or are the years in the wrong order?": is_enough
        and ((fallen > 0.3 and change.abs().median() > 0.1) or fallen > 0.65),
        f"There are only {read.diameter.nunique()} different values. Is this a column of classes or codes?": is_enough
        and read.diameter.nunique() <= min(MOST_CLASSES, len(read) / 3),
        "The values almost never change from one visit to the next. Are these the right columns?": is_enough
        and (steps.diameter == 0).mean() > 0.9,
        f"A typical tree would gain {rate:.0f} cm a year. Are the units and the years right?": is_enough
        and rate > FASTEST_CM_A_YEAR,
        f"In {odd.index.min():.0f}, most values are far from those of the visit before. Does that census have other "
        "units, or is its column something else?": len(odd) > 0,
        f"Only {len(read):,} of the {census.summary.observations:,} diameters are left after the data check. Do you "
        "need another column to tell the trees apart?": census.visits.diameter.count()
        < census.summary.observations / 2,
    }
    return [*(words for words, holds in doubts.items() if holds), *_future(read.year)]


def ring_doubts(file: RingFile) -> list[str]:
    """Rings come one a year, and go up and down."""
    steps = file.rings.groupby("series", sort=False)[["year", "width"]].diff().dropna()
    is_enough = len(steps) >= 2 * FEWEST_STEPS
    typical = f"{file.rings.width.median():.3g} mm"
    doubts = {
        f"The values in {file.name} are {steps.year.median():.0f} years apart, but rings are yearly. Are they "
        "diameters from censuses?": steps.year.median() > 1,
        f"The values in {file.name} almost never fall, but ring widths go up and down. Are they diameters, or sums of "
        "rings?": is_enough and (steps.width < 0).mean() < 0.1,
        f"The typical ring in {file.name} would be {typical} wide. Are the units right?": not file.is_plausible,
    }
    return [*(words for words, holds in doubts.items() if holds), *_future(file.rings.year)]
