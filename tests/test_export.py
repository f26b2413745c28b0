"""The files that `--out` writes."""

import errno
import io
import os
import re
import zipfile

import arviz_stats
import numpy as np
import pandas as pd
import pytest
import xarray
from scipy import stats

import treegrowth as tg
from tests.helpers import request_for, run_here
from treegrowth.api.saving import write_whole
from treegrowth.fitting import pointwise
from treegrowth.fitting.bundle import bundle
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab import stanc
from treegrowth.models import MODELS
from treegrowth.models.noise import NOISES
from treegrowth.posterior import stan_code
from treegrowth.posterior.target import Posterior

pytestmark = pytest.mark.usefixtures("commands_share_the_fitter")
SMALL = {"data": "practice", "first": 12, "chains": 2, "warmup": 200, "draws": 400}
WORDS = ["fit", "heterogeneous-linear", *(word for name, value in SMALL.items() for word in (f"--{name}", value))]
OWN_LIKELIHOOD = "parameters { real x; } model { x ~ std_normal(); } generated quantities { vector[2] log_lik; }"


@pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:Estimated shape")
@pytest.mark.parametrize("noise", NOISES)
def test_arviz_gets_our_loo_from_the_file(noise, tmp_path):
    import arviz

    fit = tg.fit("heterogeneous-linear", noise=noise, **SMALL)
    fit.save(tmp_path / "fit.nc")
    saved, ours = arviz.from_netcdf(tmp_path / "fit.nc"), fit.fit.results
    theirs = arviz.loo(saved, pointwise=True, reff=1)
    each = theirs.elpd_i if hasattr(theirs, "elpd_i") else theirs.loo_i
    assert np.asarray(each)[ours.reliable] == pytest.approx(ours.elpd[ours.reliable], abs=0.01)
    assert ours.reliable.mean() > 0.8
    predicted, read = saved.posterior_predictive["diameter"], saved.observed_data["diameter"]
    low, high = predicted.quantile([0.05, 0.95], ["chain", "draw"])
    assert predicted.shape == (2, 400, read.size) and ((low < read) & (read < high)).mean() > 0.85
    # Without the noise of a reading, the band would be about half as wide.
    sigma = fit.summary().loc["sigma", "mean"] * (read if noise == "log-normal" else 1)
    assert 3.29 < ((high - low) / sigma).mean() < 5.5


def test_a_large_fit_keeps_evenly_spaced_draws_that_match_the_posterior(monkeypatch):
    monkeypatch.setattr(pointwise, "USUAL_NUMBERS", 1)
    tree = tg.fit("heterogeneous-linear", **SMALL).to_datatree()
    kept = tree["log_likelihood"]["diameter"].sel(chain=1, reading=0)
    assert list(kept.draw) == list(range(0, 400, 2))
    draws = tree["posterior"].dataset.sel(chain=1, draw=kept.draw).isel(tree=0)
    expected = stats.norm.logpdf(float(tree["observed_data"]["diameter"][0]), draws.d0, draws.sigma)
    assert kept.values == pytest.approx(expected, abs=1e-3)


@pytest.mark.filterwarnings("ignore:Estimated shape")
def test_a_rings_likelihood_is_conditional_on_its_fellow_cores():
    tree = tg.fit("rings", "practice-rings", since=1990, first=8, chains=2).to_datatree()
    given, width = tree["constant_data"], tree["observed_data"]["width"]
    rings = pd.DataFrame({"id": given["ring_tree_id"], "year": given["ring_year"], "width": width})
    (tree_id, year), cores = next(each for each in rings.groupby(["id", "year"]) if len(each[1]) > 1)
    species, draw = tg.read("practice-rings").trees.species[tree_id], tree["posterior"].dataset.sel(chain=1, draw=0)
    mean = float(draw.tree_effect.sel(tree=tree_id) + draw.year_effect.sel(species_year=f"{species} {year}"))

    def joint(widths):
        covariance = (
            float(draw.sigma_process.sel(species=species)) ** 2 + np.eye(len(widths)) * float(draw.sigma_ring) ** 2
        )
        return stats.multivariate_normal.logpdf(np.log(widths) - mean, cov=covariance) - np.log(widths).sum()

    ours = tree["log_likelihood"]["width"].sel(chain=1, draw=0, ring=cores.index[0])
    assert float(ours) == pytest.approx(joint(cores.width.values) - joint(cores.width.values[1:]), abs=1e-4)
    assert np.isfinite(arviz_stats.loo(tree).elpd)
    low, high = tree["posterior_predictive"]["width"].quantile([0.05, 0.95], ["chain", "draw"])
    assert ((low < width) & (width < high)).mean() == pytest.approx(0.9, abs=0.07)


def test_the_ending_chooses_the_format(fit_json, tmp_path):
    for name in ("draws.CSV", "fit.zip", "fit.cdf"):
        said = fit_json(*WORDS[1:], "--out", tmp_path / name)
    draws = pd.read_csv(tmp_path / "draws.CSV")
    assert draws.groupby("chain").draw.max().to_dict() == {1: 400, 2: 400} and "divergent__" in draws
    assert draws[list(said["parameters"])].mean().to_dict() == pytest.approx(
        {name: row["mean"] for name, row in said["parameters"].items()}, abs=1e-4
    )
    assert {"reproduce.py", "reproduce.R", "model.stan"} < set(zipfile.ZipFile(tmp_path / "fit.zip").namelist())
    assert xarray.open_datatree(tmp_path / "fit.cdf", engine="h5netcdf")["posterior"].sizes["draw"] == 400


def test_a_full_disk_leaves_the_earlier_file(tmp_path, monkeypatch):
    tg.fit("heterogeneous-linear", **SMALL)
    (tmp_path / "fit.nc").write_text("earlier")

    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(SystemExit, match="No space left on device"):
        run_here(*WORDS, "--out", tmp_path / "fit.nc")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_saving_again_keeps_a_link_and_the_files_permissions(tmp_path):
    (tmp_path / "private").touch(0o600)
    (tmp_path / "link").symlink_to("private")
    write_whole(tmp_path / "link", b"new")
    assert (tmp_path / "link").is_symlink() and (tmp_path / "private").read_bytes() == b"new"
    assert (tmp_path / "private").stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("model", MODELS)
def test_every_curves_zip_has_a_valid_program_for_its_plot(trees, model):
    packed = zipfile.ZipFile(io.BytesIO(bundle(request_for(model, trees, noise="student-t"))))
    fitted, predicting = (stanc.check(packed.read(name).decode()) for name in ("model.stan", "predict.stan"))
    assert predicting.parameters == fitted.parameters and "predicted" in predicting.derived
    assert "student_t_rng" in predicting.code
    assert list(pd.read_csv(packed.open("plot.csv")).reading) == list(trees.diameter)
    assert set(re.findall(r'"(\w+\.(?:stan|json))"', packed.read("reproduce.R").decode())) < set(packed.namelist())


def program_request(code, trees):
    return Request.of(FitSpec(model="lines", data="test", code=code), trees)


def test_a_programs_zip_plots_its_own_curves_or_else_its_parameters(trees):
    curved = program_request(stan_code.source("lab/lines.stan"), trees)
    packed = zipfile.ZipFile(io.BytesIO(bundle(curved)))
    rows = pd.read_csv(packed.open("plot.csv")).dropna()
    given, element = curved.target.stan_data(), rows.variable.str.extract(r"d_new\[(\d+)\]")[0].astype(int) - 1
    assert list(rows.reading) == list(trees.diameter) and list(given["tree_new"][element]) == list(trees.tree + 1)
    assert given["years_since_first_new"][element] == pytest.approx(given["years_since_first"])
    bare = zipfile.ZipFile(io.BytesIO(bundle(program_request(OWN_LIKELIHOOD, trees))))
    assert "plot.csv" not in bare.namelist() and "hist(" in bare.read("reproduce.R").decode()


def test_a_programs_own_log_likelihood_is_offered_to_arviz(trees):
    target = program_request(OWN_LIKELIHOOD, trees).target.outlined(("x", "log_lik.1", "log_lik.2"))
    log_lik = -np.arange(400.0).reshape(2, 100, 2)
    groups = pointwise.pointwise_groups(Posterior(target, np.zeros((2, 100, 1)), {}, {"log_lik": log_lik}))
    assert list(groups) == ["log_likelihood"] and np.array_equal(groups["log_likelihood"]["log_lik"], log_lik)
