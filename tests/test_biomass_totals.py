"""The stand's total, on made-up draws whose answers have closed forms."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from treegrowth.data.catalogue import DataSet
from treegrowth.data.plot_design import PlotDesign
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import Site
from treegrowth.refusal import Refusal
from treegrowth.rings import history, ring_results, totals
from treegrowth.rings.state_space import RINGS, RINGS_CENSUS

DRAWS, YEARS = 1600, np.arange(2000, 2011)
EQUATION_CV = np.sqrt(np.expm1(0.15**2))


def oak(diameter):
    return np.exp(-2.0705) * diameter**2.4410 / 1000


def pine(diameter):
    return np.exp(-2.6177) * diameter**2.4638 / 1000


@pytest.fixture
def weigh(monkeypatch):
    """Trees are (plot, species, diameter in 2000, years of census). Each gains 1 cm a year, and was cored in 2010."""

    def run(trees, design, with_census=False, noise=0):
        ids = [f"t{n}" for n in range(len(trees))]
        table = pd.DataFrame(trees, ids, ["plot", "species", "first", "censuses"]).rename_axis("tree_id")
        table = table.assign(last_ring=2010.0, cored_diameter=table["first"] + 10, in_census=table.censuses.map(bool))
        readings = [
            (tree, year, row["first"] + year - 2000, at_coring)
            for tree, row in table.iterrows()
            for year, at_coring in [*((year, False) for year in row.censuses), (2010, True)]
        ]
        site = Site(
            DataSet("made-up", "Made up", "", ""),
            table,
            pd.DataFrame(
                [(tree, "a", year, 5.0) for tree in ids for year in YEARS], columns=["tree_id", "core", "year", "width"]
            ),
            pd.DataFrame(readings, columns=["tree_id", "year", "diameter", "at_coring"]),
        )
        records = (RINGS_CENSUS if with_census else RINGS).records(
            replace(site, design=PlotDesign(**design)), Scope(since=2000)
        )

        def draw_tree(records, values, tree, rng):
            diameter = (table["first"].iloc[tree] + YEARS - 2000) * rng.lognormal(0, noise, (DRAWS, 1))
            return np.full(diameter.shape, 5.0), diameter

        monkeypatch.setattr(history, "draw_tree", draw_tree)
        posterior = SimpleNamespace(
            draws=np.zeros((4, DRAWS // 4, 1)), size=DRAWS, values=lambda rows: {"beta_0": np.zeros((len(rows), 1))}
        )
        return records, history.draw_history(records, posterior, lambda job, tasks: [job(*task) for task in tasks])

    return run


def test_trees_of_one_equation_share_a_lognormal_error_that_does_not_average_out(weigh):
    found = weigh([("A", species, 30, ()) for species in ("QURU", "FAGR", "QUAL", "QURU")], {"hectares": 0.1})
    total, mean = totals.in_year(*found, 2010), 40 * oak(40)
    assert (total.mean, total.fit_q05, total.fit_q95) == pytest.approx([mean] * 3, rel=1e-4)
    assert [total.q05, total.q95] == pytest.approx(
        mean * np.exp(np.array([-1.645, 1.645]) * 0.15 - 0.15**2 / 2), rel=2e-3
    )
    assert total.sd_equations == pytest.approx(mean * EQUATION_CV, rel=2e-3)
    assert total.sd_fit < 1e-4 and np.isnan(total.sd_plots)
    # The years share the error too, so it scales a gain and does not swamp it.
    gain = totals.gain(*found, 2009, 2010, share=0.5)
    assert (gain.mean, gain.sd_equations) == pytest.approx(
        20 * (oak(40) - oak(39)) * np.array([1, EQUATION_CV]), rel=2e-3
    )


def test_the_parts_follow_their_closed_forms_on_plots_of_different_sizes(weigh):
    design = {"hectares": 0.1, "plot_areas": [("B", 0.05)]}
    records, found = weigh([("A", "QURU", 30, ()), ("B", "PIST", 40, ())], design, noise=0.02)
    plots = np.array([oak(40) / 0.1, pine(50) / 0.05])
    assert totals.by_plot(records, found).loc[2010].tolist() == pytest.approx(plots, rel=0.01)
    assert found.sd_plots[-1] == pytest.approx(abs(plots[0] - plots[1]) / 2, rel=0.01)
    assert found.sd_equations[-1] == pytest.approx(EQUATION_CV * np.hypot(*plots / 2), rel=0.05)
    assert found.sd_fit[-1] == pytest.approx(0.02 * np.hypot(*plots / 2 * [2.4410, 2.4638]), rel=0.07)
    assert found.biomass_draws[:, -1].std() == pytest.approx(
        np.hypot(found.sd_fit[-1], found.sd_equations[-1]), rel=0.04
    )


def test_a_cored_tree_stands_for_the_area_of_its_size_class(weigh):
    design = {"hectares": 0.2, "nests": [(30, 0.1), (20, 0.05)]}
    found = weigh([("A", "QURU", first, ()) for first in (9, 10, 19, 20)], design)
    expected = oak(9) / 0.05 + (oak(10) + oak(19)) / 0.1 + oak(20) / 0.2
    assert totals.in_year(*found, 2000).mean == pytest.approx(expected, rel=1e-4)


def test_a_nested_census_counts_an_even_forest_as_a_full_census_would(weigh):
    # Four like trees pass 20 cm together. Only the one in the inner quarter is measured before then.
    trees = [("A", "QURU", 15.5, (2000, 2010)), *[("A", "QURU", 15.5, (2010,))] * 3]
    _, found = weigh(trees, {"hectares": 0.2, "nests": [(20, 0.05)], "nested_census": True}, with_census=True)
    assert found.biomass[0] == pytest.approx(4 * oak(15.5 + YEARS - 2000) / 0.2, rel=1e-4)
    assert found.growth[0, 1:] == pytest.approx(np.diff(found.biomass[0]), rel=1e-3)
    assert found.recruitment[0] == pytest.approx(0, abs=1e-4)


def test_the_tables_add_up_and_carbon_is_half_of_every_mass(weigh):
    both = (2000, 2010)
    trees = [("A", "QURU", 30, both), ("A", "PIST", 2, (2010,)), ("B", "QURU", 50, ()), ("B", "ACRU", 9, both)]
    found = weigh(trees, {"hectares": 0.1}, with_census=True, noise=0.05)
    stand, species, by_tree, draws = (
        getattr(ring_results, f"{kind}_table")(*found) for kind in ("stand", "species", "tree", "draws")
    )
    by_tree["weighed"] = by_tree.biomass_kg_mean * by_tree.weight_trees_ha / 1000
    for parts in (
        species.groupby("year").biomass_Mg_ha_mean.sum(),
        by_tree.groupby("year").biomass_Mg_ha_mean.sum(),
        by_tree.groupby("year").weighed.sum(),
        draws[[f"biomass_Mg_ha_{year}" for year in YEARS]].mean(),
    ):
        assert parts.tolist() == pytest.approx(stand.biomass_Mg_ha_mean.tolist(), rel=1e-5)
    assert not by_tree.counted[by_tree.tree_id == "t2"].any()
    assert stand.carbon_growth_Mg_ha_year_mean.tolist() == pytest.approx(found[1].growth[0] / 2)
    for table in (stand, species, by_tree, draws):
        assert np.array_equal(table.filter(like="biomass") / 2, table.filter(like="carbon"), equal_nan=True)


@pytest.mark.parametrize(("start", "end"), [(1999, 2005), (2005, 2011), (2005, 2005)])
def test_a_gain_needs_two_years_of_the_fit(weigh, start, end):
    with pytest.raises(Refusal, match="year"):
        totals.gain(*weigh([("A", "QURU", 30, ())], {"hectares": 0.1}), start, end)
