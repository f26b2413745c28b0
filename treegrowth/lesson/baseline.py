"""The lesson's rules and priors, adjusted where a user's trees are outside them."""

import math

import numpy as np

from treegrowth.data.censuses import live
from treegrowth.data.class_data import ClassData, for_the_class
from treegrowth.data.cleaning import LESSON_RULES, Rules, clean
from treegrowth.data.site import Site
from treegrowth.data.stand import Stand
from treegrowth.registry import HYPERPARAMETERS

ALL_TREES_UP_TO, LESSON_TREES = 30, 18
HEADROOM = 1.5


def propose_rules(stand: Stand) -> Rules:
    """Rules under which a user's stand gives about as many trees as the lesson's does."""
    counts = live(stand.visits).groupby("tree_id").year.nunique()
    repeated, lesson = counts[counts > 1], LESSON_RULES
    enough = int(repeated.quantile(0.75, interpolation="lower")) if len(repeated) else 2
    rules = lesson.replace(first=None, min_visits=min(lesson.min_visits, enough))
    kept = clean(stand, rules).kept
    if kept is None or len(kept) <= ALL_TREES_UP_TO:
        return rules
    return rules.replace(first=stand.tree_ids.index(kept.ids[LESSON_TREES - 1]) + 1)


def has_too_few_visits(stand: Stand) -> bool:
    """Whether most trees have fewer visits than a growth curve needs, so that pooled growth suits them better."""
    return propose_rules(stand).min_visits < LESSON_RULES.min_visits


def _round_up(value: float) -> float:
    scale = 10 ** math.floor(math.log10(value))
    return float(f"{next(step * scale for step in (1, 1.5, 2, 3, 5, 7.5, 10) if step * scale >= value):.3g}")


def propose_prior_values(stand: Stand) -> dict[str, float]:
    """Wider priors where a user's trees need them. Medians set them, so that one slip cannot widen one."""
    visits = live(stand.visits)
    by_tree = visits.groupby("tree_id")
    rates = (by_tree.diameter.diff() / by_tree.year.diff().replace(0, np.nan)).groupby(visits.tree_id).median()
    size, rate = np.nan_to_num([by_tree.diameter.median().quantile(0.99), rates.quantile(0.95)])
    span = float(stand.visits.year.max() - stand.visits.year.min())
    larger, faster = (
        HEADROOM * size / HYPERPARAMETERS["diameter"].default,
        2 * rate / HYPERPARAMETERS["growth_rate"].default,
    )
    factors = dict.fromkeys(
        ["diameter", "tape_error"], larger if size > 0.8 * HYPERPARAMETERS["diameter"].default else 0
    )
    factors |= dict.fromkeys(["growth_rate", "rate_spread", "rate_change", "change_spread"], faster)
    # A Gompertz curve gains about three time scales' worth of its fastest growth.
    gain = rate * max(span, 3 * HYPERPARAMETERS["time_scale_median"].default * (faster > 1))
    factors |= {"total_growth": HEADROOM * gain / HYPERPARAMETERS["total_growth"].default}
    factors |= {"half_time": 0.75 * span / HYPERPARAMETERS["half_time"].default}
    factors |= {"noise_median": factors["tape_error"]}
    return {
        name: min(_round_up(factor * HYPERPARAMETERS[name].default), HYPERPARAMETERS[name].high)
        for name, factor in factors.items()
        if factor > 1
    }


def taught_on(data: Stand | Site, **source: str) -> ClassData:
    """A user's data, ready for a whole class. `source` may give their title, about and credit."""
    data = for_the_class(data, **source)
    return (
        ClassData(data, propose_rules(data), propose_prior_values(data)) if isinstance(data, Stand) else ClassData(data)
    )
