import argparse

import numpy as np
import pytest

from tests.helpers import command, run_here
from treegrowth.commands import prepare
from treegrowth.lesson import preparation

SMALL = (
    "heterogeneous-linear",
    "--data",
    "practice",
    "--first",
    6,
    "--chains",
    2,
    "--draws",
    200,
    "--seed",
    41,
)


@pytest.mark.filterwarnings("ignore::FutureWarning")
def test_a_fit_is_cached_and_opens_in_arviz(fit_json, tmp_path):
    import arviz

    first, second = fit_json(*SMALL), fit_json(*SMALL, "--out", tmp_path / "fit.nc")
    assert (first["cached"], second["cached"], fit_json(*SMALL, "--no-cache")["cached"]) == (
        False,
        True,
        False,
    )
    assert first["parameters"] == second["parameters"] and (first["trees"], first["observations"]) == (5, 38)
    saved = arviz.from_netcdf(tmp_path / "fit.nc")
    beta, reported = saved.posterior["beta"].sel(tree="SIM-1-003"), first["parameters"]["beta[SIM-1-003]"]
    assert beta.shape == saved.sample_stats["diverging"].shape == (2, 200)
    assert float(beta.mean()) == pytest.approx(reported["mean"])
    assert arviz.ess(np.asarray(beta)) == pytest.approx(reported["ess_bulk"])
    assert saved.observed_data["diameter"].size == 38


def test_a_census_file_can_be_fitted(fit_json, tmp_path):
    rows = [f"007,{2000 + t},{20 + 0.5 * t + 0.05 * (-1) ** t}" for t in range(12)]
    (tmp_path / "mine.csv").write_text("\n".join(["TREEID,YEAR,DBH", *rows]))
    fit = fit_json("heterogeneous-linear", "--data", tmp_path / "mine.csv", "--chains", 1)
    assert fit["parameters"]["beta[007]"]["mean"] == pytest.approx(0.5, abs=0.01)


def test_without_real_data_the_default_is_the_practice_stand(home, tmp_path):
    finished = command("fit", "homogeneous-linear", "--first", 22, TREEGROWTH_DATA=str(tmp_path))
    assert "18 trees (Practice stand (simulated))" in finished.stdout and "is missing" in finished.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("fit oak", "no model 'oak'"),
        ("fit gompertz --data nowhere", "neither a file nor"),
        ("fit gompertz --data practice --drop 99", "no such tree"),
        ("fit gompertz --data practice --first 0", "first to 0"),
        ("fit gompertz --chains 99", "less than or equal to 8"),
        ("fit gompertz --seed -1", "seed to -1"),
        ("fit gompertz --noise loud", "no noise 'loud'"),
        ("fit gompertz --out no/such/folder.nc", "Cannot write"),
        ("fit rings --data av06", "take the data harvard or practice-rings"),
        ("fit rings --data practice-rings --plot LF9", "no plot 'LF9'"),
        ("fit census --data practice-rings --since 2005", "Too little of the record"),
        ("fit gompertz --data practice --plot LF1", "has no plot 'LF1'"),
        ("serve --port 70000", "port must be"),
    ],
)
def test_a_refusal_is_one_sentence_that_names_the_cause(words, cause):
    with pytest.raises(SystemExit) as refusal:
        run_here(*words.split())
    assert cause in refusal.value.code and "\n" not in refusal.value.code


def test_prepare_leaves_the_lessons_fits_in_the_cache_for_good(fit_json, home, av06, harvard, monkeypatch, capsys):
    # The whole list takes minutes; these steps include one that depends on another's diagnosis.
    whole_lesson, ring_fits = preparation.curve_fits, preparation.ring_fits
    monkeypatch.setattr(preparation, "curve_fits", lambda stand: whole_lesson(stand)[:6])
    monkeypatch.setattr(preparation, "ring_fits", lambda site, scope: ring_fits(site, scope)[:1])
    monkeypatch.setattr(preparation, "driver_fits", lambda stand, site: [])
    prepare.run(argparse.Namespace(simulated=False, all_plots=False, programs_only=False, course=None))
    assert "av06 and harvard now works offline" in capsys.readouterr().out
    assert len(list((home / "fits" / "lesson").iterdir())) == 2 * 7
    assert fit_json("gompertz", "--data", "av06", "--first", 22, "--drop", "AV06000100022")["cached"]
