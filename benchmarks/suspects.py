"""Do the diagnostics find a planted tree, and leave a healthy fit alone?"""

from typing import Any

from treegrowth.diagnostics.verdict import Diagnosis, Verdict
from treegrowth.fitting.fitter import Fitter
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.models import MODELS
from treegrowth.models.simulation import SIMULATED, Recipe, from_recipe

SEEDS = range(101, 125)


def run() -> dict[str, Any]:
    def diagnosed(name: str, seed: int, stalled: bool) -> tuple[int | None, Diagnosis]:
        simulation = from_recipe(MODELS["gompertz"], Recipe(sigma=0.25, stalled=stalled, seed=seed))
        spec = FitSpec(model=name, data=SIMULATED).sampling(seed=seed)
        diagnosis = fitter.fit(Request.of(spec, simulation.trees)).diagnosis
        accused = [suspect.tree for suspect in diagnosis.suspects]
        print(f"{name}, stand {seed}: planted {simulation.stalled}, accused {accused}, {diagnosis.verdict}", flush=True)
        return simulation.stalled, diagnosis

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
        "accusing_share": round(accusing / len(healthy), 3),
    }
