"""The lesson's story, on both engines, against long-run reference posteriors and simulated truth."""

import numpy as np
import pandas as pd
import pytest

from tests.helpers import SEEDS, request_for
from tests.monte_carlo import mcse, room_for_share
from treegrowth.checks.predictive import retrodict, ribbons
from treegrowth.data.cleaning import LESSON_RULES, clean
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.models.practice import true_diameters

TREE_18 = "AV06000100022"


@pytest.mark.parametrize(
    ("model", "drop", "reference"),
    [
        ("homogeneous-linear", [], "homogeneous-linear"),
        ("heterogeneous-linear", [], "heterogeneous-linear"),
        ("gompertz", ["--drop", TREE_18], "gompertz-without-tree-18"),
    ],
)
@pytest.mark.parametrize("engine", ["cmdstan", "stanli"])
def test_the_command_matches_the_reference_posteriors(fit_json, reference_folder, model, drop, reference, engine):
    fit = fit_json(model, "--data", "av06", "--first", 22, "--engine", engine, *drop)
    assert fit["engine"] == engine
    expected = pd.read_csv(reference_folder / "av06_posteriors.csv").query("model == @reference")
    assert fit["problem_trees"] == [] and fit["verdict"] != "not to be trusted"
    assert len(fit["parameters"]) == len(expected)
    for row in expected.itertuples():
        ours = fit["parameters"][row.parameter if pd.isna(row.tree_id) else f"{row.parameter}[{row.tree_id}]"]
        error = np.hypot(row.mcse_mean, mcse(ours))
        assert abs(ours["mean"] - row.mean) < 5 * error, row


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("engine", ["cmdstan", "stanli"])
def test_gompertz_names_tree_18_first(fitter, av06, seed, engine):
    trees = clean(av06, LESSON_RULES).trees
    diagnosis = fitter.fit(request_for("gompertz", trees, engine=engine, seed=seed)).diagnosis
    assert diagnosis.verdict is Verdict.UNTRUSTWORTHY
    assert trees.ids[diagnosis.suspects[0].tree] == TREE_18


@pytest.mark.quick
def test_straight_lines_miss_the_trees_that_bend(fitter, av06):
    fit = fitter.fit(request_for("heterogeneous-linear", clean(av06, LESSON_RULES).trees))
    trees, check = fit.target.trees, retrodict(fit.posterior)
    records = [(trees.year[trees.readings(tree)], trees.diameter[trees.readings(tree)]) for tree in range(18)]
    assert check.misfit == pytest.approx([np.std(d - np.polyval(np.polyfit(t, d, 1), t)) for t, d in records], abs=0.01)
    assert {1, 8, 9, 11} <= {tree + 1 for tree in check.missed_trees} and len(check.missed_trees) < 6
    assert fit.diagnosis.verdict is Verdict.TRUSTWORTHY


def test_the_same_story_holds_on_the_practice_stand(fitter, trees):
    one, each, bent = (
        fitter.fit(request_for(name, trees)) for name in ("homogeneous-linear", "heterogeneous-linear", "gompertz")
    )
    sigmas = [fit.summary.loc["sigma", "mean"] for fit in (one, each, bent)]
    assert sigmas[0] > 1.5 * sigmas[1] > 2 * sigmas[2] > 2 * 0.25
    assert one.diagnosis.verdict is each.diagnosis.verdict is Verdict.TRUSTWORTHY
    assert len(retrodict(one.posterior).missed_trees) > 9 > len(retrodict(each.posterior).missed_trees) > 0
    assert bent.diagnosis.divergences > 40
    assert [suspect.tree for suspect in bent.diagnosis.suspects] == [17]
    mended = fitter.fit(request_for("gompertz", trees.without(trees.ids[17:]))).diagnosis
    assert mended.verdict is not Verdict.UNTRUSTWORTHY and not mended.suspects


def test_gompertz_ribbons_cover_the_practice_stands_true_curves(fitter, practice, trees):
    years = np.array([1978.0, 1985, 1993])
    low, *_, high = ribbons(fitter.fit(request_for("gompertz", trees)).posterior, list(range(18)), years, False)
    true = np.array([true_diameters(practice, tree_id, years) for tree_id in trees.ids])
    assert np.mean((low < true) & (true < high)) > 0.9 - room_for_share(0.9, true.size)
    assert np.median(high - low) < 1
