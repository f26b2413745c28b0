"""A lone caller's small fits run on threads, by the same flow as on the cluster."""

import numpy as np
import pytest

from tests.helpers import eventually, samplers
from treegrowth.engines.processes import FitFailure
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.job import Stage
from treegrowth.fitting.request import request_for
from treegrowth.fitting.spec import FitSpec


def request(model, **sampler):
    return request_for(FitSpec(model=model, data="practice", selection={"first": 22}, sampler=sampler))


def test_threads_give_the_very_fit_that_the_cluster_gives(fitter):
    asked = request("homogeneous-linear", chains=3, draws=100, seed=7401).spec.replace(engine="stanli")
    on_cluster = fitter.start(request_for(asked), resample=True).result()
    with Fitter(alone=True) as alone:
        job = alone.start(request_for(asked), resample=True)
        fit = job.result()
        assert alone.cores() == 0 and job.share_done == 1
    assert np.array_equal(fit.posterior.draws, on_cluster.posterior.draws)
    assert np.allclose(fit.estimates.r_hat, on_cluster.estimates.r_hat)
    assert np.allclose(fit.results.elpd, on_cluster.results.elpd)


def test_a_cancel_ends_the_chains_on_threads_and_begins_no_more(home):
    with Fitter(alone=True) as alone:
        job = alone.start(request("gompertz", seed=7402, warmup=5000))
        eventually(lambda: samplers(7402))
        job.cancel()
        eventually(lambda: job.stage is Stage.CANCELLED)
    assert not samplers(7402) and job.share_done < 0.5


def test_the_time_limit_holds_on_threads(home):
    with Fitter(chain_seconds=0.3, alone=True) as alone, pytest.raises(FitFailure, match="time limit"):
        alone.fit(request("gompertz", seed=7403, warmup=5000))
