"""Terms made from trees' traits and from the weather, and their effects in the state-space model."""

import calendar
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import treegrowth as tg
from treegrowth.data.censuses import tree_facts
from treegrowth.data.climate import Climate, named_climate, read_climate
from treegrowth.data.reading.files import File
from treegrowth.data.site import load_site
from treegrowth.drivers.of_trees import tree_design
from treegrowth.drivers.of_years import year_design
from treegrowth.refusal import Refusal
from treegrowth.rings.planting import Planting
from treegrowth.rings.practice import WEATHER_EFFECTS

YEARS = np.arange(1970, 2000)
MONTHLY = pd.DataFrame([(year, month, year - 1900 + month, month / 2) for year in YEARS for month in range(1, 13)])
MONTHLY.columns = ["year", "month", "rain", "heat"]


@pytest.fixture
def rings(commands_share_the_fitter):
    return lambda data, **options: tg.fit("rings", data, quiet=True, **options)


def climate(table, name="weather.csv", **how):
    return read_climate(File(name, table.to_csv(index=False, **how).encode()))


def test_crowding_is_the_basal_area_of_larger_trees_at_a_trees_first_census():
    rows = [("a", "1", 2000, 40), ("b", "1", 2001, 20), ("c", "1", 2000, 20), ("d", "2", 2000, 10)]
    rows += [("a", "1", 2010, 50), ("b", "1", 2010, 22), ("e", "1", 2010, 6), ("d", "2", 2010, 11)]
    visits = pd.DataFrame(rows, columns=["tree_id", "plot", "year", "diameter"]).sort_values(["tree_id", "year"])
    facts = tree_facts(visits.assign(vigor="unknown", canopy="unknown"))
    expected = np.pi / 4 * np.array([0, 0.4**2, 0.4**2, 0, 0.5**2 + 0.22**2])
    assert facts.crowding.tolist() == pytest.approx(expected) and list(facts.index[~facts.alive]) == ["c"]


def test_missing_values_and_rare_classes_are_handled_openly():
    soil = ["Clay"] * 7 + ["clay"] + ["sand"] * 6 + ["peat", "chalk", None, None]
    traits = pd.DataFrame({"Soil": soil, "pH": [f"{4 + n / 10:.1f}".replace(".", ",") for n in range(17)] + [None]})
    design = tree_design(["soil", "pH"], traits, traits)
    assert design.names == ("Soil=sand", "Soil=other", "Soil=missing", "pH", "pH=missing")
    assert [term.values.sum() for term in design.terms[:3]] == [6, 2, 2]
    assert design.terms[3].values[:17] == pytest.approx(stats.zscore(np.arange(17), ddof=1))
    assert all(words in " ".join(design.notes) for words in ("chalk and peat", "for 2 trees", "for 1 tree"))
    with pytest.raises(Refusal, match="same value"):
        tree_design(["x"], traits, traits.assign(x="3"))


@pytest.mark.parametrize(
    "table",
    [
        MONTHLY.rename(columns={"rain": "PPT (mm)", "heat": "tmean (degrees C)", "year": "Year", "month": "Mon"}),
        MONTHLY.assign(month=[calendar.month_abbr[n] for n in MONTHLY.month]).iloc[::-1],
        MONTHLY[["rain", "heat"]].assign(Date=[f"{y}-{m:02d}" for y, m in MONTHLY.to_numpy(int)[:, :2]]),
        MONTHLY[["rain", "heat"]].assign(date=[f"{y}-{m:02d}-15" for y, m in MONTHLY.to_numpy(int)[:, :2]]),
        MONTHLY.pivot(index="year", columns="month", values="rain")
        .rename(columns=dict(enumerate(calendar.month_name)))
        .reset_index(),
    ],
)
def test_monthly_weather_reads_the_same_in_every_shape(table):
    read = climate(table, "station_rain.csv", sep=";", decimal=",")
    assert read.series("rain", 6, 8).to_dict() == {year: 3 * (year - 1900) + 21 for year in YEARS}
    assert read.series("rain", 12, 1).to_dict() == {year: 2 * (year - 1900) + 12 for year in YEARS[1:]}
    if "heat" in read.values:
        assert set(read.series("heat", 6, 8)) == {3.5}


def test_the_year_before_is_that_before_the_ring():
    spike = climate(MONTHLY.assign(rain=100.0 * (MONTHLY.year == 1980)))
    now, before = year_design(["rain:6-8", "rain:6-8:previous"], spike, YEARS[1:], False).terms
    assert (YEARS[1:][now.values.argmax()], YEARS[1:][before.values.argmax()]) == (1980, 1981)


def test_gaps_are_named_and_short_overlap_is_refused():
    gappy = climate(MONTHLY.assign(rain=MONTHLY.rain.mask((MONTHLY.year == 1975) & (MONTHLY.month == 7), -9999)))
    assert "incomplete for 1975" in year_design(["rain:6-8"], gappy, YEARS, True).notes[0]
    assert not year_design(["rain:1-3"], gappy, YEARS, True).notes
    with pytest.raises(Refusal, match="They have 10 years in common"):
        year_design(["rain:1-3"], gappy, YEARS + 20, True)
    with pytest.raises(Refusal, match="one value a year"):
        climate(MONTHLY.query("month == 1").drop(columns="month")).series("rain", 6, 8)
    with pytest.raises(Refusal, match="several different rows"):
        climate(pd.concat([MONTHLY, MONTHLY.assign(rain=0)]))


def test_harvards_summer_rain_is_that_of_the_reference(harvard):
    assert len(harvard.climate.values) == 1552
    assert harvard.climate.series("rain", 6, 8).loc[1960:2012].std() == pytest.approx(77, abs=1)


def test_a_data_folder_without_the_weather_still_serves_the_rings(harvard, tmp_path, monkeypatch):
    (tmp_path / "harvard").mkdir()
    for name in harvard.source.sha256:
        (tmp_path / "harvard" / name).symlink_to(harvard.source.folder / name)
    monkeypatch.setenv("TREEGROWTH_DATA", str(tmp_path))
    assert len(load_site("harvard").rings) == len(harvard.rings)
    with pytest.raises(Refusal, match=r"prism_clim\.RData is missing"):
        named_climate(harvard.source)


def test_rain_seems_to_help_hemlock_until_the_trend_comes_in(rings, harvard):
    alone, full = (rings("harvard", driver="rain:6-8", trend=trend) for trend in (False, True))
    assert alone.verdict == full.verdict == "trustworthy" and alone.summary().q05["effect[rain:6-8,TSCA]"] > 0
    # Least squares of each species alone, with their standard errors.
    references = {
        "TSCA": (0.10, 0.04, -0.01, 0.17),
        "QURU": (-0.06, 0.04, 0.00, -0.14),
        "ACRU": (-0.04, 0.06, 0.02, -0.22),
    }
    for species, (naive, error, effect, trend) in references.items():
        assert alone.summary()["mean"][f"effect[rain:6-8,{species}]"] == pytest.approx(naive, abs=error)
        rain, decade = (full.summary().loc[f"effect[{name},{species}]"] for name in ("rain:6-8", "trend"))
        assert rain["mean"] == pytest.approx(effect, abs=0.025) and rain.q05 < 0 < rain.q95
        assert decade["mean"] == pytest.approx(trend, abs=decade.sd)


def test_the_practice_plots_known_effects_are_recovered(rings):
    summary = rings("practice-rings", driver=["rain:6-8", "heat:6-8", "size"], since=1930).summary()
    for name, (affected, effect) in WEATHER_EFFECTS.items():
        for species in ("ACRU", "BEAL", "QURU", "TSCA"):
            row = summary.loc[f"effect[{name}:6-8,{species}]"]
            assert row["mean"] == pytest.approx(effect * (species == affected), abs=3 * row.sd) and row.sd < 0.06
    assert abs(summary["mean"]["effect[size]"]) < 3 * summary.sd["effect[size]"]


def test_planted_effects_are_recovered_and_a_shared_trend_produces_none(rings):
    site, errors = load_site("practice-rings"), []
    values = site.climate.values
    wetter = replace(
        site, own_climate=Climate("wetter", values.add(1.5 * values.index.get_level_values("year"), axis=0))
    )

    def effects(**options):
        summary = rings(wetter, driver="rain:6-8", chains=2, draws=300, first=60, **options).summary()
        return summary[summary.index.str.startswith("effect[rain")]

    for seed, effect in enumerate([0, 0, 0, 0, 0.1, -0.1, 0.05, 0.2]):
        found = effects(planted=Planting(effect=effect, trend=0.2, seed=seed))
        errors += list((found["mean"] - effect) / found.sd)
    low, high = stats.chi2(len(errors)).ppf([0.001, 0.999])
    assert low < np.sum(np.square(errors)) < high and abs(np.mean(errors)) < 3.3 / np.sqrt(len(errors))
    assert (effects(planted=Planting(effect=0, trend=0.2), trend=False).q05 > 0).all()


def test_own_weather_goes_with_the_command(fit_json, tmp_path):
    site = load_site("practice-rings")
    site.climate.series("rain", 6, 8).rename("Precipitation").to_csv(tmp_path / "yearly.csv")
    own = fit_json("rings", "--data", "practice-rings", "--climate", tmp_path / "yearly.csv", "--driver", "rain")
    usual = fit_json("rings", "--data", "practice-rings", "--driver", "rain:6-8")
    ours, theirs = own["parameters"]["effect[rain,TSCA]"], usual["parameters"]["effect[rain:6-8,TSCA]"]
    assert ours["mean"] == pytest.approx(theirs["mean"], abs=0.2 * theirs["sd"])
