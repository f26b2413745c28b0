"""Rings set against tapes, on the practice plot and on cases that can be counted by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from treegrowth.data.ring_records import Scope
from treegrowth.data.site import PRACTICE_RINGS, load_site
from treegrowth.lesson.preparation import ring_fits
from treegrowth.rings import biomass, two_records
from treegrowth.rings.state_space import RINGS, RINGS_CENSUS
from treegrowth.rings.two_records import Tally


@pytest.fixture(scope="module")
def site():
    return load_site(PRACTICE_RINGS)


def test_measurements_are_counted_below_inside_and_above():
    rows = pd.DataFrame({"measured": [0.5, 0.9, 1, 1.5, 2, 2.1], "q05": 1, "q95": 2})
    assert two_records.tally(rows) == Tally(below=2, inside=3, above=1)


@pytest.mark.parametrize(
    ("counts", "passes"),
    [((5, 90, 5), True), ((0, 100, 0), True), ((10, 80, 10), False), ((13, 87, 0), False), ((0, 87, 13), False)],
)
def test_the_check_fails_if_too_few_are_inside_or_the_rest_lie_on_one_side(counts, passes):
    assert Tally(*counts).passes is passes


def test_a_trees_gain_by_rings_is_twice_its_mean_rings_between_two_tapes(site):
    gained = two_records.gains(RINGS.records(site, Scope()))
    tree_id = gained.index[0]
    rings = site.rings[(site.rings.tree_id == tree_id) & (site.rings.year >= 1960)]
    tapes = site.readings[site.readings.tree_id == tree_id].groupby("year").diameter.mean()
    tapes = tapes[(tapes.index >= rings.year.min() - 1) & (tapes.index <= rings.year.max())]
    mm = sum(rings.width[rings.year == year].mean() for year in range(tapes.index[0] + 1, tapes.index[-1] + 1))
    assert tuple(gained.loc[tree_id]) == pytest.approx((tapes.iloc[-1] - tapes.iloc[0], 2 * mm / 10))


def test_the_practice_plots_tapes_gain_more_than_its_rings(site):
    """Its factor is exp(0.13), and ring errors of 0.35 in logs raise the mean ring by exp(0.35² / 2)."""
    ratio = two_records.typical_ratio(two_records.gains(RINGS.records(site, Scope())))
    assert ratio == pytest.approx(np.exp(0.13 - 0.35**2 / 2), abs=0.06)


def test_trees_offered_as_never_cored_have_no_rings(site):
    offered = two_records.uncored_trees(RINGS_CENSUS.records(site, Scope()))
    assert offered and not set(offered) & set(site.rings.tree_id)


def test_the_fates_share_out_every_tree(site):
    records = RINGS_CENSUS.records(site, Scope())
    one_each = SimpleNamespace(tree_biomass=np.ones((len(records), len(records.years))))
    masses = two_records.biomass_by_fate(records, one_each)
    assert (masses.sum(axis=1) == len(records)).all() and (masses["Cored"] == site.rings.tree_id.nunique()).all()


def test_the_ring_to_tape_difference_compares_the_same_trees_with_the_same_weights(site):
    cored, everyone = (model.records(site, Scope()) for model in (RINGS, RINGS_CENSUS))

    def all_of(cm, records):
        return SimpleNamespace(diameter=np.full((len(records), 5, len(records.years)), cm))

    def difference(by_rings, by_both):
        return two_records.size_difference(cored, all_of(by_rings, cored), everyone, all_of(by_both, everyone), 1980)

    assert difference(20.0, 20.0) == 0
    assert difference(20.0, 1.0) == pytest.approx(sum(biomass.per_hectare(cored, n, 20.0) for n in range(len(cored))))


def test_the_published_fit_is_prepared(site):
    specs = [planned.spec(None) for planned in ring_fits(site, Scope())]
    assert [spec.model for spec in specs if spec.published] == ["rings"] and len(specs) == 4
