"""Verdicts and suspects, on draws made to order."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import signal, stats

from tests.monte_carlo import lucky_errors
from treegrowth.data.cleaning import Rules, clean
from treegrowth.diagnostics.suspects import provisional_suspects
from treegrowth.diagnostics.verdict import Verdict, diagnose
from treegrowth.models import MODELS
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior import estimators
from treegrowth.posterior.estimators import Estimates
from treegrowth.posterior.target import Posterior

CHAINS, DRAWS = 4, 1000


def sticky(rng, correlation, shape=(CHAINS, DRAWS)):
    return signal.lfilter([np.sqrt(1 - correlation**2)], [1, -correlation], rng.standard_normal(shape))


@pytest.fixture
def rng():
    return np.random.default_rng(5)


def healthy(trees, rng):
    target, shape = CurveTarget(MODELS["heterogeneous-linear"], trees), (CHAINS, DRAWS)
    sampler = {
        "divergent": np.zeros(shape),
        "treedepth": np.full(shape, 4.0),
        "accept_stat": np.full(shape, 0.85),
        "energy": rng.standard_normal(shape),
    }
    return Posterior(target, rng.standard_normal((*shape, len(target.columns))), sampler)


def diagnosed(posterior):
    chains = [estimators.describe_chain(chain) for chain in posterior.draws]
    estimates = estimators.describe_pooled(posterior.draws, posterior.divergent)
    estimates |= {name: np.stack([chain[name] for chain in chains]) for name in chains[0]}
    estimates["energy_fraction"] = np.array([estimators.energy_fraction(e) for e in posterior.sampler["energy"]])
    return diagnose(posterior, Estimates(**estimates), 0.8, 10)


def test_ess_matches_the_closed_form_of_an_autoregression(rng):
    draws = sticky(rng, 0.8, (4, 20_000))[:, :, None]
    ess = estimators.describe_pooled(draws, np.zeros(80_000, bool))["ess_bulk"]
    # Sokal's error of a correlation time, summed over a window of three such times.
    time = 1.8 / 0.2
    error = np.sqrt(2 * (2 * 3 * time + 1) / draws.size)
    assert ess == pytest.approx(draws.size / time, rel=lucky_errors() * error)


def test_tail_shape_finds_a_pareto_tail_on_its_own_side(rng):
    draws = stats.genpareto(0.6).rvs(500_000, random_state=rng)
    # The shape is fitted to the largest 3√n draws, and its variance is (1 + shape)² over their number.
    error = 1.6 / np.sqrt(3 * np.sqrt(len(draws)))
    assert estimators.tail_shape(draws, "right") == pytest.approx(0.6, abs=lucky_errors() * error)
    assert estimators.tail_shape(draws, "left") < 0


def test_separation_is_the_kolmogorov_smirnov_distance(rng):
    draws, flagged = rng.standard_normal((3, 500)), rng.random(500) < 0.1
    expected = [stats.ks_2samp(row[flagged], row[~flagged]).statistic for row in draws]
    assert estimators.separation(draws, flagged) == pytest.approx(expected)


def test_hundreds_of_healthy_parameters_raise_no_alarm(practice, rng):
    diagnosis = diagnosed(healthy(clean(practice, Rules(first=160)).trees, rng))
    assert (diagnosis.verdict, diagnosis.suspects) == (Verdict.TRUSTWORTHY, ())


@pytest.mark.parametrize("culprit", [0, 7, 17])
def test_a_slow_tree_is_named_wherever_it_stands(trees, rng, culprit):
    posterior = healthy(trees, rng)
    column = posterior.target.tree_columns[1, culprit]
    posterior.draws[:, :, column] = sticky(rng, 0.98)
    diagnosis = diagnosed(posterior)
    assert diagnosis.verdict is Verdict.UNTRUSTWORTHY
    assert [(suspect.tree, suspect.column) for suspect in diagnosis.suspects] == [(culprit, column)]
    early = [estimators.chain_ess(chain[:300]) for chain in posterior.draws[:2]]
    assert provisional_suspects(posterior.target.tree_columns, early) == [(culprit, column)]


def test_divergences_that_gather_name_their_tree(trees, rng):
    posterior = healthy(trees, rng)
    # Two trees are somewhat slow, and only the divergences can tell which is to blame.
    for tree in (4, 9):
        posterior.draws[:, :, posterior.target.tree_columns[0, tree]] = sticky(rng, 0.5)
    posterior.sampler["divergent"][:] = posterior.draws[:, :, posterior.target.tree_columns[0, 4]] < -2
    assert [suspect.tree for suspect in diagnosed(posterior).suspects] == [4]


def test_a_clearly_slowest_tree_is_named_only_in_a_fit_that_fails(trees, rng):
    posterior = healthy(trees, rng)
    posterior.draws[:, :, posterior.target.tree_columns[0, 11]] = sticky(rng, 0.55)
    assert diagnosed(posterior).suspects == ()
    posterior.sampler["divergent"].flat[rng.choice(CHAINS * DRAWS, 60, replace=False)] = 1
    assert [suspect.tree for suspect in diagnosed(replace(posterior)).suspects] == [11]


@pytest.mark.parametrize(("count", "verdict"), [(2, Verdict.INEFFICIENT), (100, Verdict.UNTRUSTWORTHY)])
def test_scattered_divergences_are_reported_as_pointing_at_no_tree(trees, rng, count, verdict):
    posterior = healthy(trees, rng)
    posterior.sampler["divergent"].flat[rng.choice(CHAINS * DRAWS, count, replace=False)] = 1
    diagnosis = diagnosed(posterior)
    assert (diagnosis.verdict, diagnosis.suspects, diagnosis.divergences) == (verdict, (), count)
    assert "no particular tree" in diagnosis.explanation


@pytest.mark.parametrize(
    ("fault", "verdict", "check"),
    [
        (
            lambda p, rng: p.sampler["treedepth"][0].fill(10),
            Verdict.INEFFICIENT,
            "Tree depth",
        ),
        (lambda p, rng: p.sampler["accept_stat"][1].fill(0.7), Verdict.INEFFICIENT, "Mean acceptance"),
        (lambda p, rng: p.sampler.update(energy=sticky(rng, 0.97)), Verdict.UNTRUSTWORTHY, "E-FMI"),
        (lambda p, rng: p.draws[2].fill(0.5), Verdict.UNTRUSTWORTHY, "Stuck chains"),
        (lambda p, rng: p.draws[0, :, -1].__iadd__(2), Verdict.UNTRUSTWORTHY, "R-hat"),
        (
            lambda p, rng: np.exp(1.5 * p.draws, out=p.draws),
            Verdict.INEFFICIENT,
            "Tail shape, right side",
        ),
    ],
)
def test_each_fault_trips_its_own_check_and_accuses_no_tree(trees, rng, fault, verdict, check):
    posterior = healthy(trees.only(range(6)), rng)
    fault(posterior, rng)
    diagnosis = diagnosed(posterior)
    assert (diagnosis.verdict, diagnosis.suspects) == (verdict, ())
    assert check in [reason.name for reason in diagnosis.reasons]
