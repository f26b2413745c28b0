"""Plot sizes and equations for a user's own cores."""

from dataclasses import replace

import pandas as pd
import pytest

import treegrowth as tg
from treegrowth import places
from treegrowth.api.describing import describe
from treegrowth.data.own import Named, OwnSite
from treegrowth.data.site import load_site
from treegrowth.data.species import EQUATIONS, SPECIES, match_species, published_equation

FOLDER = places.WORKSHOP_DATA / "practice-rings"
FILES = {"rings": FOLDER / "cores.rwl", "trees": FOLDER / "trees.csv"}


def notes_and_site(**options):
    notes = []
    request = describe("rings", None, FILES | options, lambda *said: notes.extend(said))
    return " ".join(notes), request.target.trees.site


def with_species(name):
    """The table of trees, in which the last tree has another species."""
    trees = pd.read_csv(FILES["trees"])
    trees.loc[trees.index[-1], "species"] = name
    return trees


@pytest.mark.parametrize(
    ("names", "equation"),
    [
        (
            ["ACSA", "ACSA3", "318", "318.0", "Acer saccharum Marsh.", "acer_saccharum", "Sugar maple"],
            (-1.8011, 2.3852),
        ),
        (["ABBA", "012", "Abies balsamea (L.) Mill."], (-2.3123, 2.3482)),
        (["PIRU", "97"], (-2.1364, 2.3233)),
        (["PITA", "131"], (-3.0506, 2.6465)),
    ],
)
def test_a_species_is_known_by_each_of_its_names(names, equation):
    assert {published_equation(name) for name in names} == {equation}


@pytest.mark.parametrize(("name", "by"), [("Carya sp.", "genus"), ("ULAM", "family"), ("THOC", "shortened code")])
def test_a_looser_match_is_used_only_once_accepted(name, by):
    notes, site = notes_and_site(trees=with_species(name), area=0.1)
    assert f"matched by {by}" in notes and f"left out: it needs --accept-matches or --equation for {name}" in notes
    assert not site.can_be_weighed
    notes, site = notes_and_site(trees=with_species(name), area=0.1, accept_matches=True)
    assert "left out" not in notes and site.equation(name) == match_species(name).equation


def test_the_table_of_species_is_consistent():
    assert set(SPECIES.group) <= set(EQUATIONS) and len(set(EQUATIONS.values())) == len(EQUATIONS)
    for row in SPECIES.itertuples():
        assert {match_species(name).taken_for for name in (row.usda, row.fia or row.usda, row.latin)} == {row.name}
    assert match_species("Eucalyptus regnans") is match_species("") is None


def test_biomass_is_said_to_be_left_out_only_if_the_fit_lacks_something():
    assert "needs --equation for mystery" in notes_and_site(trees=with_species("mystery"), area=0.1)[0]
    assert "left out" not in notes_and_site(trees=with_species("mystery"), area=0.1, first=5)[0]


def test_the_workshops_own_design_can_be_given_as_options():
    site = tg.read(FOLDER / "census.csv", **FILES, area="20m", nest="20=13m", nested_census="no", quiet=True)
    assert site.design == load_site("practice-rings").design
    assert site.design.searched(site.plots[0], [19.9, 20]) == pytest.approx([0.053093, 0.125664], rel=1e-4)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"area": "20 feet"}, "hectares"),
        ({"area": 0}, "plot hectares"),
        ({"area": [0.1, 0.2]}, "two areas"),
        ({"area": "nowhere=0.1"}, "no plot 'nowhere'"),
        ({"equation": "quru=oak"}, "no species 'quru'"),
        ({"area": 0.1, "nest": "13m", "nested_census": False}, "CM=SIZE"),
        ({"area": 0.1, "nest": "20=0.2", "nested_census": False}, "cannot be larger"),
        ({"area": 0.1, "nest": "20=0.05"}, "--nested-census"),
        ({"area": 0.1, "rings": None}, "with --rings"),
    ],
)
def test_sizes_that_cannot_be_right_are_refused(options, words):
    with pytest.raises(tg.Refusal, match=words):
        tg.read(FOLDER / "census.csv", **FILES | options, quiet=True)


def test_a_new_shape_of_history_is_worked_out_from_the_cached_draws(monkeypatch):
    before = describe("rings", "practice-rings", {}, print)
    keys = before.draws_key, before.key
    monkeypatch.setattr("treegrowth.rings.ring_target.HISTORY_FORMAT", 0)
    after = replace(before)
    assert after.draws_key == keys[0] and after.key != keys[1]


def test_a_stored_upload_keeps_its_name_whatever_its_design():
    site = OwnSite(rings=(Named(name="a.rwl", digest="abc"),))
    nested = site.replace(plot_hectares=0.1, plot_areas=[("B", 0.2)], nests=[(20, 0.05)], nested_census=True)
    # As release 0.2.0 named it.
    assert site.source().name == nested.source().name == "own-d80af7028bd1"


def test_censuses_that_join_a_nested_site_later_are_not_assumed_to_be_whole():
    rings_only = tg.read(**FILES, area="20m", nest="20=13m", quiet=True)
    assert rings_only.can_be_weighed
    assert not replace(load_site("practice-rings"), design=rings_only.design).can_be_weighed
