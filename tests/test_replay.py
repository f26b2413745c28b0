"""The replay of a finished fit."""

import json

import numpy as np

from tests.helpers import request_for
from treegrowth.data.cleaning import Rules, clean
from treegrowth.diagnostics.so_far import replay
from treegrowth.figures.live import replayed


def test_chains_grow_divergences_appear_and_the_problem_tree_separates(fitter, trees):
    fit = fitter.fit(request_for("gompertz", trees))
    moments = replay(fit.posterior, fit.diagnosis.evidence)
    assert [moment.draws for moment in moments] == list(range(256, 4097, 256))
    divergences = [moment.divergences for moment in moments]
    assert divergences == sorted(divergences) and divergences[0] < divergences[-1] == fit.posterior.divergent.sum()
    assert [tree for tree, _ in moments[-1].suspects] == [17] == [moments[-1].tree_ess.argmin()]
    column = fit.diagnosis.suspects[0].column
    assert np.array_equal(moments[0].chains[2].traces[column], fit.posterior.draws[2, :64, column])
    figure = replayed(fit)
    assert figure is replayed(fit) and len(figure.to_dict()["frames"]) == len(moments)
    assert len(json.dumps(figure.to_dict())) < 250_000


def test_a_healthy_fit_of_many_trees_is_replayed_from_a_few_and_names_none(fitter, practice):
    fit = fitter.fit(
        request_for("heterogeneous-linear", clean(practice, Rules(first=120)).trees, warmup=200, draws=400)
    )
    end = replay(fit.posterior, fit.diagnosis.evidence)[-1]
    assert not end.suspects and 15 < np.isfinite(end.tree_ess).sum() < 30
