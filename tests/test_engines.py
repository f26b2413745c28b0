"""CmdStan and stanli: the same mathematics, and the rules that choose between them."""

import io
import json
import os
import subprocess
import sys
import zipfile

import numpy as np
import pandas as pd
import pytest

from benchmarks.direct import Direct
from tests.helpers import alive, eventually, quick, request_for, samplers
from tests.lab_programs import CODES
from tests.monte_carlo import ERRORS, mcse
from treegrowth import places
from treegrowth.classroom.past_fits import PastFit
from treegrowth.data.ring_records import Scope
from treegrowth.data.site import load_site
from treegrowth.engines import cmdstan, programs, run_stanli
from treegrowth.engines.sampler_input import Engine, SamplerInput, SamplerSettings, to_json
from treegrowth.engines.toolchain import Toolchain, find_toolchain
from treegrowth.fitting.bundle import bundle
from treegrowth.fitting.cache import FitCache
from treegrowth.fitting.export import to_datatree
from treegrowth.fitting.job import Stage
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab import stanc
from treegrowth.lab.starters import STARTERS
from treegrowth.lesson import preparation
from treegrowth.models.noise import NOISES
from treegrowth.posterior import stan_code
from treegrowth.refusal import Refusal
from treegrowth.registry import ALL_MODELS
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import RING_MODELS

LAB_FILES = {file: key for key, each in STARTERS.items() for file in (each.file, each.solution) if file}
AWKWARD = """
functions { real half(real x) { real y = x / 2; return y; } }
data { int<lower=1> N, M; array[N, M] int<lower=0, upper=(N > 2 ? 5 : 6)> counts; /* real hidden; */ }
transformed  data { real interval = 1; }
parameters {
  real<offset=1, multiplier=2> a, realm; array[2] vector<lower=-1>[N] b;
  cholesky_factor_corr[2] L; sum_to_zero_vector[3] z; tuple(real<lower=0>, vector[2]) pair;
}
transformed parameters {
  array[2] real c = {a, 2}, d = {1, half(a)};
  for (n in 1:N) { real local = 1; } if (a < 1) c[1] = 2; row_vector[2] e = [a, a];
}
model { real mu = a; print("real fake;"); }
generated quantities { int f = a < 1, g = a > 2; { int inner = 1; } complex_matrix[1, 1] h; }
"""


def on(engine, request):
    return Request(request.spec.replace(engine=engine), request.target)


def assert_same_density_and_gradient(given, folder):
    model = run_stanli.load(given.code, given.data)
    rng = np.random.default_rng(0)
    points = [run_stanli.starting_point(model, json.loads(start), rng) for start in given.starts]
    (folder / "data.json").write_text(given.data)
    (folder / "points.json").write_text(to_json({"params_r": points}))
    arguments = ["data", "file=data.json", "output", "file=out.csv", "sig_figs=17", "method=log_prob"]
    command = [programs.build(given.code, given.from_lab), *arguments, "unconstrained_params=points.json"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, env=cmdstan.environment())
    compiled = pd.read_csv(folder / "out.csv", comment="#").to_numpy()
    interpreted = np.array([np.append(*model.log_prob_grad(point)) for point in points])
    assert len(np.unique(compiled[:, 0])) == len(points) > 1
    assert interpreted == pytest.approx(compiled, rel=1e-7, abs=1e-7)


def ring_records(model):
    return model.records(load_site("practice-rings"), Scope(first=8, since=1990))


def test_every_program_in_stan_is_among_those_compared():
    files = {path.relative_to(places.STAN).as_posix() for path in places.STAN.rglob("*.stan")}
    compared = {*(model.program for model in ALL_MODELS.values()), Direct.program, *LAB_FILES}
    assert {file for file in files if not file.startswith("parts/")} == compared


@pytest.mark.parametrize("name", ALL_MODELS)
def test_both_engines_give_a_model_the_same_density_and_gradient(home, trees, tmp_path, name):
    if name in RING_MODELS:
        requests = [Request.of(FitSpec(model=name, data="test"), ring_records(RING_MODELS[name]))]
    elif name == "regression":
        requests = [request_for(name, trees.only([0]))]
    else:
        requests = [request_for(name, trees, noise) for noise in NOISES]
    for request in requests:
        assert_same_density_and_gradient(request.sampler_input(), tmp_path)


@pytest.mark.thorough
def test_both_engines_give_the_direct_program_the_same_density_and_gradient(home, tmp_path):
    fast = RING_MODELS["rings-census"]
    target = RingTarget(Direct(fast.name, fast.title, True, True), ring_records(fast), {})
    assert_same_density_and_gradient(SamplerInput.of(target, SamplerSettings()), tmp_path)


@pytest.mark.thorough
@pytest.mark.parametrize("file", LAB_FILES)
def test_both_engines_give_an_exercise_the_same_density_and_gradient(home, trees, tmp_path, file):
    spec = FitSpec(model=LAB_FILES[file], data="test", code=stan_code.source(file))
    assert_same_density_and_gradient(Request.of(spec, trees).sampler_input(), tmp_path)


def test_the_names_found_in_a_program_are_those_that_stanc_finds(home, tmp_path):
    for code in (AWKWARD, *CODES, *(starter.code for starter in STARTERS.values())):
        (tmp_path / "program.stan").write_text(code)
        command = [find_toolchain().cmdstan / "bin" / "stanc", "--info", tmp_path / "program.stan"]
        info, ours = json.loads(subprocess.check_output(command)), stanc.check(code)
        assert (ours.inputs, ours.parameters) == (tuple(info["inputs"]), tuple(info["parameters"]))
        assert ours.derived == (*info["transformed parameters"], *info["generated quantities"])


def test_a_partial_start_is_kept_and_the_rest_is_drawn_within_its_bounds():
    code = "parameters { real a; real<upper=a> b; vector[0] none; matrix<lower=3>[2, 3] c; } model {}"
    model = run_stanli.load(code, "{}")
    first, second = (run_stanli.starting_point(model, {"a": 0.5}, np.random.default_rng(seed)) for seed in (1, 2))
    assert first[0] == second[0] == 0.5 and np.isfinite(first).all()
    assert (first[1:] != second[1:]).all() and abs(first[2:]).max() <= 2


def test_a_chain_in_blocks_is_one_chain_with_one_step_size_and_no_repeated_random_numbers():
    # The start is far out, so that a block which went back to it would show.
    code = "parameters { real x; } model { x ~ normal(100, 3); } generated quantities { real u = uniform_rng(0, 1); }"
    options = {"seed": "1", "id": "1", "num_warmup": "200", "num_samples": "4010", "delta": "0.8", "max_depth": "2"}
    rows = np.vstack(list(run_stanli.Chain(run_stanli.load(code, "{}"), options, np.zeros(1), np.ones(1)).blocks()))
    step_size, x, u = rows[:, 2], rows[:, -2], rows[:, -1]
    assert len(rows) == len(set(u)) == 4010 and len(set(step_size)) == 1
    assert (x.mean(), x.std()) == pytest.approx((100, 3), abs=0.4) and x.min() > 85


def test_one_long_window_adapts_the_metric_once_and_to_the_posteriors_variances():
    model = run_stanli.load("parameters { vector[2] x; } model { x ~ normal(0, [1, 10]); }", "{}")
    options = {"seed": 1, "id": 1, "delta": 0.8, "max_depth": 10, "num_warmup": 2000, "num_samples": 10}
    chain = run_stanli.Chain(
        model, options | {"init_buffer": 400, "window": 1200, "term_buffer": 400}, *np.ones((2, 2))
    )
    assert len(chain._adapt_step_size("init_buffer")) == 400 and (chain.metric == 1).all()
    chain.iteration = 0
    (rows,) = chain.blocks()
    assert len(rows) == 10 and chain.iteration == 2010 and chain.metric == pytest.approx([1, 100], rel=0.3)


def test_stanli_reports_live_draws_repeats_with_its_seed_and_ends_on_cancel(fitter, trees):
    job = fitter.start(on("stanli", request_for("gompertz", trees, seed=51, warmup=100, draws=20_000)), "learner")
    progress = eventually(lambda: next((each for each in list(job.progress_by_chain.values()) if each.traces), None))
    assert job.stage is Stage.SAMPLING and 100 < progress.iteration < 20_100
    running = samplers(51)
    job.cancel("learner")
    assert running
    eventually(lambda: not alive(running), 10)
    first = fitter.fit(on("stanli", quick(trees, 51)))
    assert np.array_equal(fitter.start(first.request, resample=True).result().posterior.draws, first.posterior.draws)
    assert not np.array_equal(*first.posterior.draws[:2])


def test_stanli_stands_in_until_cmdstan_is_ready_and_its_fit_then_stays(fitter, trees, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(cmdstan, "is_ready", lambda code: False)
        early = fitter.fit(request := quick(trees, 52))
    assert early.request.engine is Engine.STANLI and early.spec == request.spec
    for cache in (fitter.cache, FitCache()):
        assert np.array_equal(cache.get(request).posterior.draws, early.posterior.draws)
    assert fitter.fit(quick(trees, 53)).request.engine is Engine.CMDSTAN
    # As `prepare` does. The running app keeps the fit that it has shown, and its next start takes CmdStan's.
    assert fitter.fit(on("cmdstan", request)).request.engine is Engine.CMDSTAN
    assert fitter.cache.get(request).request.engine is Engine.STANLI
    assert FitCache().get(request).request.engine is Engine.CMDSTAN


def test_a_fit_asked_of_one_engine_never_answers_for_the_other(fitter, trees, monkeypatch):
    assert fitter.fit(on("stanli", quick(trees, 54))).request.engine is Engine.STANLI
    assert fitter.fit(quick(trees, 54)).request.engine is Engine.CMDSTAN
    monkeypatch.setattr(cmdstan, "is_ready", lambda code: False)
    automatic, insisting = fitter.start(quick(trees, 55)), fitter.start(on("cmdstan", quick(trees, 55)))
    assert [job.result().request.engine for job in (automatic, insisting)] == [Engine.STANLI, Engine.CMDSTAN]
    with pytest.raises(Refusal, match="no engine 'jags'; choose from auto, cmdstan, stanli"):
        on("jags", quick(trees, 55))


@pytest.mark.parametrize("engine", ["stanli", "cmdstan"])
def test_a_fit_records_its_engine_and_its_zip_runs_with_no_compiler(fitter, trees, tmp_path, engine):
    fit = fitter.fit(request_for("hierarchical", trees, engine=engine))
    zipfile.ZipFile(io.BytesIO(bundle(fit.request))).extractall(tmp_path)
    assert json.loads((tmp_path / "about.json").read_text())["engine"] == engine
    attributes = to_datatree(fit)["posterior"].attrs
    assert attributes["engine"] == engine
    assert PastFit.of(fit).engine.lower() == f"{engine} {attributes[f'{engine}_version']}"
    bare = {"HOME": str(tmp_path), "PATH": os.devnull}
    subprocess.run([sys.executable, "-I", "reproduce.py"], cwd=tmp_path, env=bare, check=True, capture_output=True)
    again, ours = pd.read_csv(tmp_path / "summary.csv", index_col=0), fit.summary.loc["sigma"]
    assert "beta[18]" in again.index
    assert abs(again["mean"]["sigma"] - ours["mean"]) < ERRORS * np.sqrt(2) * mcse(ours)
    if engine == "stanli":
        repeated = [pd.read_csv(tmp_path / f"draws_{chain}.csv").sigma for chain in range(1, 5)]
        assert np.array_equal(np.float32(repeated), fit.posterior.draws[:, :, -1])


def test_the_lesson_and_the_lab_run_where_cmdstan_cannot_be_installed(fitter, trees, tmp_path, monkeypatch, caplog):
    def refuse(toolchain):
        raise Refusal("CmdStan could not be installed.")

    monkeypatch.setenv("TREEGROWTH_TOOLS", str(tmp_path))
    monkeypatch.setattr("cmdstanpy.cmdstan_path", lambda: str(tmp_path))
    monkeypatch.setattr(Toolchain, "install", refuse)
    specs = [FitSpec(model="rings", data="practice-rings"), FitSpec(model="hierarchical", data="practice")]
    specs.append(specs[1].replace(code=STARTERS["hierarchical"].code + "// checked without CmdStan"))
    lesson = preparation.Preparation(fitter, simulated=True, when_ready=(fits := []).append)
    lesson.steps = preparation._planned(*(spec.sampling(chains=1, warmup=100, draws=100, seed=56) for spec in specs))
    lesson.start()
    eventually(lambda: "go on running on stanli" in caplog.text, 300)
    assert [fit.request.engine for fit in fits] == [Engine.STANLI] * 3 and not list(tmp_path.glob("programs/*"))
