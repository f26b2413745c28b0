"""Pooled growth and its forecasts: against references, a direct calculation, simulated truth and hidden censuses."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import treegrowth as tg
from tests.helpers import run_here
from treegrowth.data.trees import Trees
from treegrowth.growth.contrasts import contrasts_of
from treegrowth.growth.forecast import forecast
from treegrowth.refusal import Refusal

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


@pytest.fixture
def fit(commands_share_the_fitter):
    return lambda *data, **options: tg.fit("pooled-growth", *data, quiet=True, **options)


def simulated(seed, years, trees=150, size=0.3, soil=0.0):
    """Year by year, with rates that drift in logs. The column `wetness` has no effect."""
    rng = np.random.default_rng(seed)
    first, ridge, species = rng.lognormal(3, 0.6, trees), rng.random(trees) < 0.4, rng.integers(3, size=trees)
    rate = 0.3 * np.exp(size * np.log(first / 20) + soil * ridge + 0.3 * (species - 1) + rng.normal(0, 0.5, trees))
    yearly = rate[:, None] * np.exp(np.cumsum(rng.normal(0, 0.06, (trees, years[-1] - years[0])), axis=1))
    true = first[:, None] + np.pad(np.cumsum(yearly, axis=1), ((0, 0), (1, 0)))[:, np.subtract(years, years[0])]
    read = pd.DataFrame((true + rng.normal(0, 0.1, true.shape)).round(1), columns=[f"dbh_{year}_cm" for year in years])
    others = {"species": np.array(["A", "B", "C"])[species], "soil": np.where(ridge, "ridge", "valley")}
    return read.assign(tree_id=[f"T{n}" for n in range(trees)], wetness=rng.normal(size=trees).round(2), **others)


@given(st.lists(st.floats(0.2, 12), min_size=2, max_size=7), st.floats(0.01, 1), st.floats(1e-4, 0.1))
def test_the_contrasts_have_the_density_of_an_integrated_random_walk(gaps, noise, drift):
    time = np.append(0, np.cumsum(gaps))
    read = np.random.default_rng(0).normal(20 + 0.3 * time)
    found = contrasts_of(Trees(("a",), (1,), ("x",), np.zeros(len(time), int), 1990 + time, read, 2000))
    # The walk as a sum of many small kicks to the rate, seen through second differences.
    edges = np.linspace(0, time[-1], 20_001)
    kicks = np.maximum(time[:, None] - (edges[1:] + edges[:-1]) / 2, 0) * np.sqrt(edges[1])
    second = np.diff(np.diff(np.eye(len(time)), axis=0) / np.diff(time)[:, None], axis=0)
    covariance = second @ (noise * np.eye(len(time)) + drift * kicks @ kicks.T) @ second.T
    direct = (
        stats.multivariate_normal(cov=covariance).logpdf(second @ read) + np.linalg.slogdet(second @ second.T)[1] / 2
    )
    ours = stats.norm.logpdf(found.value, 0, np.sqrt(noise + drift * found.drift)).sum()
    assert ours == pytest.approx(direct, rel=1e-4, abs=1e-4)


@pytest.mark.parametrize(
    "expected",
    [
        {"size": (0.31, 0.04)},
        {"size": (0.12, 0.05), "canopy=I": (0.74, 0.06), "canopy=C": (0.50, 0.11), "canopy=D": (0.63, 0.24)},
    ],
)
def test_the_effects_match_the_references(fit, av06, expected):
    found = fit("av06", driver=["size", "canopy"][: len(expected)])
    assert found.verdict == "trustworthy" and len(found.trees) == 707
    for name, (mean, sd) in expected.items():
        ours = found.summary().loc[f"effect[{name}]"]
        assert ours["mean"] == pytest.approx(mean, abs=sd) and ours.sd == pytest.approx(sd, rel=0.25), name
    percent = 100 * (2 ** found.summary().q50["effect[size]"] - 1)
    assert f"Twice the diameter goes with {percent:.0f}% faster growth" in found.effects().words["size"]


def test_the_hidden_census_falls_in_the_bands_for_small_and_large_trees(fit, av06):
    found = fit("av06", driver="size", until=2012, min_visits=2, forecast=2017)
    read = av06.visits.query("year == 2017 and vigor != 'dead'").set_index("tree_id").diameter
    both = found.forecast().assign(read=read).dropna()
    held = both.read.between(both.q05, both.q95)
    assert len(both) > 600 and held.sum() == found.forecast_check().held.sum()
    assert held.groupby(both["mean"] > 20).mean().between(0.85, 0.95).all()


def test_forecasts_never_shrink_leave_out_the_dead_and_widen(fit, av06):
    found = fit("av06", driver="size", min_visits=2)
    paths, near, far = forecast(found.fit.posterior, 2067, 11).true, found.forecast(2022.5), found.forecast(2067)
    last = av06.visits.drop_duplicates("tree_id", keep="last").set_index("tree_id").loc[far.index]
    assert np.diff(paths, axis=0).min() >= 0 and (far["mean"] > last.diameter).all()
    assert (last.year == 2017).all() and (last.vigor != "dead").all() and len(far) < len(found.trees)
    assert (far.q95 - far.q05 > near.q95 - near.q05).all()
    assert found.stand_forecast(2067)["mean"]["mean_diameter_cm"] == pytest.approx(far["mean"].mean(), rel=0.01)


@pytest.mark.parametrize("years", [(2000, 2005), (2000, 2004, 2010)])
def test_simulated_effects_and_zero_are_recovered_at_the_stated_rate(fit, years):
    errors, held = [], []
    for seed in range(10):
        data = simulated(seed, (*years, 2020), soil=-0.4 * (seed % 2))
        found = fit(data, driver=["size", "soil", "wetness"], until=years[-1], chains=2, draws=400)
        assert found.verdict != "not to be trusted"
        effects = found.summary().loc[["effect[size]", "effect[soil=ridge]", "effect[wetness]"]]
        errors += list((effects["mean"] - [0.3, -0.4 * (seed % 2), 0]) / effects.sd)
        held += list(found.forecast_check().held)
    low, high = stats.chi2(len(errors)).ppf([0.001, 0.999])
    assert low < np.sum(np.square(errors)) < high and abs(np.mean(errors)) < 3.3 / np.sqrt(len(errors))
    assert np.mean(held) > 0.85


def test_one_wild_reading_does_not_spoil_a_fit_of_two_visits(fit):
    data = simulated(1, (2000, 2005))
    spoiled = data.assign(dbh_2005_cm=data.dbh_2005_cm.mask(data.index == data.dbh_2000_cm.idxmax(), 5.0))
    clean, found = (fit(each, driver="size", draws=4000) for each in (data, spoiled))
    assert found.verdict != "not to be trusted"
    before, after = (each.summary().loc[["effect[size]", "tree_sd"]] for each in (clean, found))
    assert (abs(after["mean"] - before["mean"]) < before.sd / 2).all()
    assert found.summary().q05["sigma"] < 0.1 < found.summary().q95["sigma"]


def test_it_is_the_default_for_a_file_with_few_visits_and_blank_trees_are_not_forecast(fit_json, tmp_path):
    data = simulated(2, (2000, 2005, 2010), trees=60)
    data.loc[:9, "dbh_2010_cm"] = np.nan
    data.to_csv(tmp_path / "plot.csv", index=False)
    report = fit_json("--data", tmp_path / "plot.csv", "--driver", "soil", "--forecast", "2030.5")
    assert (report["model"], report["trees"]) == ("pooled-growth", 60) and "effect[soil=ridge]" in report["parameters"]
    assert set(report["forecast"]) == set(data.tree_id[10:]) and set(report["forecast"]["T20"]) == {
        "mean",
        "q05",
        "q95",
    }


def test_the_command_says_the_effects_and_how_the_forecast_did(commands_share_the_fitter, capsys):
    run_here("fit", "pooled-growth", "--data", "practice", "--driver", "size", "--until", 2012, "--forecast", 2040)
    words = capsys.readouterr().out
    assert "Twice the diameter goes with" in words and "forecast for 2040" in words and "Its 90% bands hold" in words


@pytest.mark.parametrize(
    ("model", "options", "cause"),
    [
        ("pooled-growth", {"forecast": 1990}, "from 2017"),
        ("pooled-growth", {"driver": "height"}, "choose from size, canopy, crowding"),
        ("pooled-growth", {"driver": "rain:6-8"}, "needs a model with rings"),
        ("pooled-growth", {"until": 1900}, "no measurement until 1900"),
        ("hierarchical", {"forecast": 2040}, "pooled-growth"),
        ("gompertz", {"driver": "size"}, "Drivers are for"),
    ],
)
def test_what_cannot_be_done_is_refused_before_any_sampling(model, options, cause):
    with pytest.raises(Refusal, match=cause):
        tg.fit(model, "practice", quiet=True, **options)
