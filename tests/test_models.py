"""Every model: Stan against NumPy, recovery of a simulated truth, and awkward subsets."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.helpers import SEEDS, request_for
from tests.monte_carlo import fewest_hits, rms_limits, room_about
from treegrowth.checks.recovery import covered
from treegrowth.data.cleaning import LESSON_RULES, Rules, clean
from treegrowth.diagnostics.verdict import Verdict
from treegrowth.engines import programs
from treegrowth.engines.sampler_input import to_json
from treegrowth.models import MODELS
from treegrowth.models.curve_target import fitted_diameters
from treegrowth.models.noise import NOISES
from treegrowth.models.simulation import Recipe, from_prior, from_recipe


def stan_log_density(given, values, folder):
    (folder / "data.json").write_text(given.data)
    (folder / "values.json").write_text(to_json(values))
    arguments = ["data", "file=data.json", "output", "file=out.csv", "sig_figs=17", "method=log_prob"]
    command = [programs.build(given.code), *arguments, "constrained_params=values.json", "jacobian=0"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return pd.read_csv(folder / "out.csv", comment="#").lp__.item()


def numpy_log_density(target, values):
    model, trees = target.model, target.trees
    values = {name: np.reshape(value, (1, -1)) for name, value in values.items()}
    if model.name == "gompertz-timescale":
        values["d0"] = values["d0"] + values["level"] - trees.mean(model.curve(values, trees, trees.tree, trees.year))
    total = target.noise.log_density(
        trees.diameter, model.curve(values, trees, trees.tree, trees.year), values["sigma"]
    ).sum()
    total += sum(np.log(prior.density({}, values[prior.parameter])).sum() for prior in model.all_priors(target.noise))
    if model.name == "hierarchical":
        for name in ("beta", "curvature"):
            centre = values[f"species_{name}"][:, trees.species_index]
            total += stats.norm.logpdf(values[name], centre, values[f"{name}_sd"]).sum()
    return total


@pytest.mark.quick
@pytest.mark.parametrize("noise", NOISES)
@pytest.mark.parametrize("name", MODELS)
def test_stan_and_numpy_give_the_same_density(home, trees, tmp_path, name, noise):
    request = request_for(name, trees, noise)
    given = request.sampler_input()
    points = list(map(json.loads, given.starts))
    stan = [stan_log_density(given, values, tmp_path) for values in points]
    # Stan leaves out constants, so compare differences.
    assert np.diff(stan) == pytest.approx(np.diff([numpy_log_density(request.target, v) for v in points]), rel=1e-8)


@pytest.mark.parametrize("name", [name for name in MODELS if name != "gompertz"])
def test_intervals_cover_a_truth_drawn_from_the_prior(fitter, trees, name):
    hits, z = [], []
    for seed in (1, 2):
        simulation = from_prior(MODELS[name], trees, {}, seed)
        estimates = fitter.fit(request_for(name, simulation.trees, chains=2, warmup=300, draws=400)).estimates
        hits.extend(covered(simulation, estimates))
        z.extend((estimates.mean - simulation.true_columns()) / estimates.sd)
    assert sum(hits) >= fewest_hits(len(hits))
    # One tree's parameters err together, so each tree counts once.
    low, high = rms_limits(2 * len(trees))
    assert low < np.sqrt(np.mean(np.square(z))) < high


def test_gompertz_finds_a_planted_tree_and_recovers_the_others(fitter):
    simulation = from_recipe(MODELS["gompertz"], Recipe(trees=6, sigma=0.25, stalled=True, seed=5))
    fit = fitter.fit(request_for("gompertz", simulation.trees))
    assert fit.diagnosis.suspects[0].tree == simulation.stalled != 5
    hits = covered(simulation, fit.estimates)
    assert hits.sum() >= fewest_hits(len(hits))


@pytest.mark.parametrize("name", MODELS)
def test_every_model_runs_on_a_lone_tree_with_two_visits(fitter, trees, name):
    lone = trees.keep(np.arange(len(trees.year)) < 2)
    fit = fitter.fit(request_for(name, lone, chains=2, warmup=200, draws=100))
    assert fitted_diameters(fit.posterior, lone.tree, lone.year).mean(axis=0) == pytest.approx(lone.diameter, abs=0.3)
    assert fit.diagnosis.explanation and not fit.diagnosis.suspects


@pytest.mark.parametrize("seed", SEEDS)
def test_the_time_scale_prior_keeps_tree_18(fitter, av06, seed):
    fit = fitter.fit(request_for("gompertz-timescale", clean(av06, LESSON_RULES).trees, seed=seed))
    diagnosis = fit.diagnosis
    assert (diagnosis.verdict, diagnosis.divergences, diagnosis.suspects) == (Verdict.TRUSTWORTHY, 0, ())
    assert diagnosis.smallest_ess >= 1000
    sigma = fit.summary.loc["sigma"]
    assert sigma["mean"] == pytest.approx(0.307, abs=room_about(sigma, rounding=0.0005))


def test_student_t_noise_gives_the_reference_scale(fitter, av06):
    fit = fitter.fit(request_for("gompertz-timescale", clean(av06, LESSON_RULES).trees, "student-t"))
    sigma = fit.summary.loc["sigma"]
    assert sigma["mean"] == pytest.approx(0.217, abs=room_about(sigma, rounding=0.0005))


def test_the_hierarchy_fits_the_whole_stand(fitter, av06):
    fit = fitter.fit(request_for("hierarchical", clean(av06, Rules(first=None)).trees))
    shared = fit.summary[[column.parameter.per != "tree" for column in fit.target.columns]]
    assert (fit.diagnosis.divergences, fit.diagnosis.verdict) == (0, Verdict.TRUSTWORTHY)
    assert len(shared) == 13 and shared.r_hat.max() < 1.02 and shared.ess_bulk.min() > 400
