"""Do the diagnostics find a planted tree, and leave a healthy fit alone?"""

from typing import Any

import numpy as np

from treegrowth.data.trees import Trees
from treegrowth.diagnostics.verdict import Diagnosis, Verdict
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.models import MODELS
from treegrowth.models.simulation import SIMULATED, STALLED_VISITS, Recipe, from_recipe

SEEDS = range(101, 125)
SHORT_AND_HEALTHY = 3


def stand(seed: int, stalled: bool) -> tuple[Trees, int | None, list[int]]:
    """The trees, the planted one, and those that grow normally but have as few visits as it has."""
    recipe = Recipe(sigma=0.25, stalled=True, seed=seed)
    others = np.setdiff1d(np.arange(recipe.trees), [from_recipe(MODELS["gompertz"], recipe).stalled])
    short = np.random.default_rng(seed).choice(others, SHORT_AND_HEALTHY, replace=False)
    simulation = from_recipe(MODELS["gompertz"], recipe.replace(stalled=stalled))
    trees = simulation.trees
    visit = np.arange(len(trees.year)) - trees.first[trees.tree]
    return trees.keep(~np.isin(trees.tree, short) | (visit < STALLED_VISITS)), simulation.stalled, short.tolist()


def run() -> dict[str, Any]:
    def diagnosed(name: str, seed: int, stalled: bool) -> tuple[int | None, Diagnosis]:
        trees, planted, short = stand(seed, stalled)
        spec = FitSpec(model=name, data=SIMULATED).sampling(seed=seed)
        diagnosis = fitter.fit(Request.of(spec, trees)).diagnosis
        accused = [suspect.tree for suspect in diagnosis.suspects]
        print(f"{name}, stand {seed}: planted {planted}, short {short}, accused {accused}, {diagnosis.verdict}")
        return planted, diagnosis

    with Fitter() as fitter:
        planted = [diagnosed("gompertz", seed, stalled=True) for seed in SEEDS]
        # Healthy by construction: nothing is planted, or the model can cope with it.
        healthy = [diagnosed("gompertz", seed, stalled=False)[1] for seed in SEEDS]
        healthy += [diagnosed("gompertz-timescale", seed, stalled=True)[1] for seed in SEEDS]
    failed = [(tree, diagnosis) for tree, diagnosis in planted if diagnosis.verdict is Verdict.UNTRUSTWORTHY]
    first = sum([suspect.tree for suspect in diagnosis.suspects[:1]] == [tree] for tree, diagnosis in failed)
    accusing = sum(bool(diagnosis.suspects) for diagnosis in healthy)
    return {
        "planted_stands": len(planted),
        "failed_fits": len(failed),
        "ranked_first": first,
        "ranked_first_share": round(first / max(len(failed), 1), 3),
        "healthy_fits": len(healthy),
        "accusing": accusing,
        # Short records may trouble the sampler by themselves, and naming one is then no false alarm.
        "accusing_in_a_fit_that_passes": sum(
            bool(diagnosis.suspects) and diagnosis.verdict is not Verdict.UNTRUSTWORTHY for diagnosis in healthy
        ),
        "accusing_share": round(accusing / len(healthy), 3),
    }
