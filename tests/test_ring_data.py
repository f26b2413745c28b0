from dataclasses import replace

import numpy as np
import pytest

from treegrowth.data.ring_records import Scope
from treegrowth.data.site import load_site
from treegrowth.rings import biomass, history, ring_facts
from treegrowth.rings.practice import write_site
from treegrowth.rings.state_space import CENSUS, RINGS, RINGS_CENSUS


def test_harvard_reads_to_its_published_counts(harvard):
    rings, taped = harvard.rings, harvard.readings[~harvard.readings.at_coring]
    assert (rings.groupby(["tree_id", "core"]).ngroups, rings.tree_id.nunique(), len(rings)) == (351, 144, 31_680)
    assert (rings.year.min(), rings.year.max(), (rings.width == 0).sum()) == (1861, 2014, 240)
    assert rings.width.sum() == pytest.approx(44_658.48)
    assert (taped.tree_id.nunique(), len(taped), (~harvard.trees.in_census).sum()) == (608, 1767, 8)
    assert taped.diameter.sum() == pytest.approx(30_297.148) and harvard.trees.species.notna().all()
    assert harvard.censuses["LF3"] == [(1969, 1969), (1975, 1975), (1987, 1991), (2001, 2001), (2011, 2011)]
    assert len(RINGS.records(harvard, Scope(plot="LF1"))) == 41


@pytest.mark.parametrize(
    ("plot", "expected"), [("LF1", [169.9, 198.6, 261.8, 299.4]), (None, [183.7, 204.6, 272.4, 309.2])]
)
def test_biomass_from_the_tapes_matches_the_reference(harvard, plot, expected):
    cored_species = harvard.trees.species[harvard.trees.last_ring.notna()]
    others = tuple(harvard.trees.index[~harvard.trees.species.isin(cored_species)])
    measured = biomass.measured(CENSUS.records(harvard, Scope(plot=plot, dropped=others)))
    assert measured[[1969, 1975, 2001, 2011]].tolist() == pytest.approx(expected, abs=0.11)


def test_deaths_fall_between_the_last_sighting_and_the_end_of_the_next_census(harvard):
    records, rng = CENSUS.records(harvard, Scope(plot="LF3")), np.random.default_rng(0)
    seen = records.readings.groupby("tree").year.agg(["min", "max"])
    for last_seen, expected in ((1975, range(1975, 1991)), (1987, range(1987, 2001)), (2011, [2012])):
        tree = int((seen["max"] == last_seen).idxmax())
        assert set(history.last_year_alive(records, tree, 2000, rng)) == set(expected)
    for first_seen, overlooked in ((1969, 0), (1991, 1975), (2001, 1991)):
        assert history.last_overlooked(records, int((seen["min"] == first_seen).idxmax())) == overlooked


def test_small_cored_trees_stand_for_the_inner_circle_and_census_totals_for_census_trees(harvard):
    cored, both = (model.records(harvard, Scope(plot="LF1")) for model in (RINGS, RINGS_CENSUS))

    def weights(records):
        trees = range(len(records))
        return np.array(
            [biomass.per_hectare(records, n, 30) / biomass.kilograms(30, records.equation(n)) for n in trees]
        )

    radius = np.sqrt(10 / np.pi / weights(cored))
    assert radius == pytest.approx(np.where(cored.table.cored_diameter < 20, 13, 20))
    assert np.array_equal(weights(both) > 0, both.table.in_census)


def test_subtracting_rings_is_plain_arithmetic():
    site = load_site("practice-rings")
    tree_id = site.rings.tree_id.iloc[0]
    later = site.rings.query("tree_id == @tree_id and core == 'n' and year > 2000").width.sum()
    assert ring_facts.subtracted(site, tree_id).n[2000] == pytest.approx(site.trees.cored_diameter[tree_id] - later / 5)


def test_the_shipped_practice_plot_is_what_the_simulator_makes(tmp_path):
    site = load_site("practice-rings")
    write_site(tmp_path)
    for file in tmp_path.iterdir():
        assert file.read_text() == (site.source.folder / file.name).read_text()
    fates = ring_facts.fates(RINGS_CENSUS.records(site, Scope()))
    assert fates.fate.value_counts().min() >= 10 and (fates["first"] > 1975).sum() >= 10
    assert set(site.rings.groupby("tree_id").core.nunique()) == {1, 2, 3}


def test_a_cored_tree_that_was_not_taped_at_coring_is_anchored_by_its_last_census_and_lives_to_its_last_ring():
    named = load_site("practice-rings")
    site = replace(named, readings=named.readings[~named.readings.at_coring])
    records = RINGS.records(site, Scope())
    assert set(records.readings.year) == {2011} and len(records.readings) == len(records)
    assert set(history.last_year_alive(records, 0, 5, np.random.default_rng(0))) == {site.rings.year.max()}
