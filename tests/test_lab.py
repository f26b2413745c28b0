"""Learners' own programs, really run."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.visitor import Visitor
from tests.helpers import HASTY, request_for
from tests.lab_programs import CODES, NEEDS_CMDSTAN, WAYWARD
from tests.monte_carlo import ERRORS, lucky_errors, mcse
from treegrowth.checks import comparison, predictive
from treegrowth.classroom.choices import Draft
from treegrowth.classroom.store import LearnerStore
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import load_site
from treegrowth.engines import programs
from treegrowth.engines.processes import FitFailure
from treegrowth.engines.sampler_input import SamplerSettings
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.export import to_netcdf
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab import stanc
from treegrowth.lab.derived import derived_summary
from treegrowth.lab.stanc import StanError
from treegrowth.lab.starters import STARTERS
from treegrowth.models.curve_target import CurveTarget, fitted_diameters
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS
from treegrowth.rings.state_space import RINGS

SHORT = SamplerSettings(chains=2, warmup=300, draws=300)
LINES = stan_code.source("lab/lines.stan")


def lab_request(starter, code, trees, settings=SHORT, engine="auto"):
    return Request.of(FitSpec(model=starter, code=code, data="test", sampler=settings, engine=engine), trees)


@pytest.fixture(scope="module")
def lab(fitter):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda code: programs.build(code, from_lab=True), CODES[::-1]))
    return fitter


def solved(lab, name, trees):
    return lab.fit(lab_request(name, stan_code.source(STARTERS[name].solution), trees))


@pytest.mark.parametrize("name", STARTERS)
def test_every_starter_is_valid_has_its_data_and_if_it_has_curves_follows_the_convention(home, trees, name):
    records = RINGS.records(load_site("practice-rings"), Scope()) if name == "rings" else trees
    request = lab_request(name, STARTERS[name].code, records)
    assert request.sampler_input().data and isinstance(request.target, CurveTarget) == (
        name not in ("rings", "regression")
    )


@pytest.mark.parametrize(
    ("code", "line", "cause"),
    [
        (LINES.replace("normal(0, beta_scale);", "normal(0, beta_scale)"), 23, "Ill-formed"),
        (LINES.replace("beta[tree] .*", "beta[tree, 1] .*"), 25, "Too many indices"),
        (LINES.replace("vector[N_trees] beta;", ""), 22, "has not been declared"),
        (LINES.replace("beta[tree] .*", "slope[tree] .*"), 25, '"slope" not in scope'),
        ("// a comment\n #include /etc/hostname\n", 2, "#include is not allowed"),
        ("functions { real f(real x); }\nparameters { real x; }", 1, "External C++"),
        ("model {}", None, "no parameters"),
        (" " * 20_001, None, "at most 20,000"),
    ],
    ids=range(8),
)
def test_a_fault_is_reported_at_its_line(home, code, line, cause):
    with pytest.raises(StanError) as fault:
        stanc.check(code)
    assert fault.value.line == line and cause in str(fault.value)


def test_data_that_does_not_exist_and_a_likelihood_that_cannot_be_simulated_are_named(home, trees):
    with pytest.raises(Refusal, match="asks for height"):
        _ = lab_request("lines", LINES.replace("int N_new;", "int N_new; real height;"), trees).key
    assert stanc.check(LINES.replace("diameter ~ normal(", "diameter ~ student_t(4, ")).noise.name == "student-t"
    (lack,) = stanc.check(LINES.replace("diameter ~ normal(", "diameter ~ cauchy(")).departures
    assert "diameter ~ normal" in lack


def test_the_completed_regression_is_the_workshops_own_model(lab, trees):
    own, workshops = solved(lab, "lines", trees), lab.fit(request_for("heterogeneous-linear", trees))
    assert list(own.summary.index) == list(workshops.summary.index)
    errors = np.hypot(mcse(own.summary), mcse(workshops.summary))
    assert (abs(own.summary["mean"] - workshops.summary["mean"]) < ERRORS * errors).all()
    far, first = np.full(len(trees), trees.year.max() + 47.5), np.arange(len(trees))
    values = own.posterior.values()
    line = values["d0"] + values["beta"] * (far - trees.first_year)
    assert fitted_diameters(own.posterior, first, far) == pytest.approx(np.maximum(line, 0), abs=1e-3)
    scores = comparison.compare_loo({"own": own.results, "workshop's": workshops.results})
    assert abs(scores["own"].elpd - scores["workshop's"].elpd) < 6
    again = FitCache().get(lab_request("lines", LINES, trees))
    assert again.summary.equals(own.summary) and np.array_equal(again.posterior.values()["d_new"], values["d_new"])
    assert to_netcdf(own).startswith(b"\x89HDF")


def test_the_logistic_curve_follows_the_trees_better_than_lines(lab, trees):
    curved, straight = solved(lab, "logistic", trees), solved(lab, "lines", trees)
    assert curved.summary["mean"]["sigma"] < 0.8 * straight.summary["mean"]["sigma"]
    assert predictive.retrodict(curved.posterior).inside.mean() > 0.85


def test_the_size_effect_is_recovered(lab, trees):
    size = np.log2(trees.mean(trees.diameter))
    rng = np.random.default_rng(0)
    rate = 0.3 + 0.1 * (size - size.mean()) + rng.normal(0, 0.03, len(trees))
    grown = (2**size)[trees.tree] + rate[trees.tree] * (trees.year - trees.mean_year[trees.tree])
    fit = solved(lab, "species-and-size", replace(trees, diameter=grown + rng.normal(0, 0.1, len(grown))))
    effect = fit.summary.loc["size_effect"]
    assert effect.q05 > 0 and abs(effect["mean"] - 0.1) < lucky_errors() * effect.sd


@pytest.mark.parametrize("engine", ["stanli", "cmdstan"])
def test_any_other_program_gets_summaries_and_checks(lab, trees, engine):
    fit = lab.fit(lab_request("skeleton", WAYWARD, trees, engine=engine))
    assert list(fit.summary.index) == ["x", "L[2,1]", "L[2,2]"] and not fit.diagnosis.suspects
    x = fit.summary.loc["x"]
    assert abs(x["mean"] - 3) < ERRORS * mcse(x) and abs(x.sd - 2) < ERRORS * x.sd / np.sqrt(2 * x.ess_tail)
    assert derived_summary(fit.posterior)["mean"]["twice"] == pytest.approx(2 * fit.summary["mean"]["x"], rel=1e-4)


@pytest.mark.parametrize(("count", "limit"), [(1, "time limit of 2"), (2, "output limit"), (3, "memory limit")])
@pytest.mark.parametrize("engine", ["stanli", "cmdstan"])
def test_a_runaway_program_is_ended_by_its_limit(lab, trees, monkeypatch, count, limit, engine):
    monkeypatch.setenv("TREEGROWTH_LAB_SECONDS", "2" if count == 1 else "20")
    with pytest.raises(FitFailure, match=limit):
        lab.fit(lab_request("skeleton", WAYWARD, trees.only(range(count)), engine=engine))


def test_a_program_that_stanli_cannot_run_goes_to_cmdstan_unless_stanli_is_insisted_on(lab, trees):
    job = lab.start(lab_request("skeleton", NEEDS_CMDSTAN, trees))
    fit = job.result()
    assert fit.request.engine == "cmdstan" and "unsupported function" in job.stanli_lacks
    assert abs(fit.summary["mean"]["x"] - 3) < ERRORS * mcse(fit.summary.loc["x"])
    assert FitCache().get(job.asked).request.is_stand_in
    # stanli itself would only warn, and leave the generated quantities out.
    for code in (NEEDS_CMDSTAN, "parameters { real x; } generated quantities { complex z = to_complex(x, 1); }"):
        with pytest.raises(FitFailure, match=r"stanli cannot run this program \(unsupported"):
            lab.fit(lab_request("skeleton", code, trees, engine="stanli"))


@pytest.mark.parametrize(
    ("statement", "cause"), [("x ~ normal(v[3], 1);", "index 3 out of bounds"), ("x ~ normal(0, -1);", "positive")]
)
def test_a_learners_own_mistake_is_reported_without_compiling(fitter, trees, statement, cause):
    code = f"parameters {{ real x; }} model {{ vector[2] v = [1, x]'; {statement} }}"
    job = fitter.start(lab_request("skeleton", code, trees))
    with pytest.raises(FitFailure) as failure:
        job.result()
    assert cause in failure.value.log and job.request.engine == "stanli"


def test_running_code_takes_the_key_or_the_switch_and_a_fit_joins_compare(lab, server, key, home):
    with (
        Visitor(server.url) as learner,
        Visitor(server.url) as instructor,
        closing(LearnerStore(home / "learners.sqlite")) as records,
    ):
        drafts = {"lines": Draft(code=LINES, fitted=LINES), "skeleton": Draft(code=WAYWARD, fitted=WAYWARD)}
        # A seed of its own, since anyone may see a fit that another test has left in the cache.
        settings = dict.fromkeys(ALL_MODELS, HASTY) | {"lab": HASTY.replace(seed=int(learner.token[:7], 16))}
        records.change(learner.token, lambda old: old.replace(stand="practice", drafts=drafts, settings=settings))
        closed = learner.open("lab")
        assert "only while the instructor has the lab open" in closed.text and not closed.is_waiting
        instructor.open("instructor", f"key={key}")
        instructor.set({"instructor_view": "Settings"})
        instructor.set({"lab": True})
        assert {"The sampler's checks found" in answer.text for _, answer in learner.every_view("lab")} == {True}
        learner.set({"lab_starter": "A skeleton"})
        views = [view for view, _ in learner.every_view("lab")]
        assert views == ["", "Traces", "Diagnostics", "unfolded", "Priors and sampler"]
        forecasts, loo = learner.whole_page(learner.open("compare")).of_kind("table")
        assert b"My regression" in forecasts.arrow_data.data and b"My regression" in loo.arrow_data.data
        instructor.set({"lab": False})
