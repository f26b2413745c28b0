"""The direct state-space program as a model, so that tests and benchmarks can hold the fast one against it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.data.ring_records import RingRecords
from treegrowth.engines.processes import Limits
from treegrowth.engines.sampler_input import SamplerInput, SamplerSettings
from treegrowth.fitting.chain import Chain, run_chain
from treegrowth.fitting.fitter import Fitter
from treegrowth.posterior.parameters import Parameter
from treegrowth.posterior.priors import PriorValues
from treegrowth.rings.ring_arrays import arrays_of
from treegrowth.rings.ring_target import RingTarget
from treegrowth.rings.state_space import StateSpace

SHARED = ("sigma_process", "sigma_ring", "sigma_diameter", "tape_factor", "factor_sd", "year_sd", "tree_sd", "beta_0")


@dataclass(frozen=True, eq=False)
class Direct(StateSpace):
    program: str = "state_space_direct.stan"
    with_latents: bool = False

    @property
    def parameters(self) -> tuple[Parameter, ...]:
        names = ("diameter", "log_increment") if self.with_latents else ()
        latents = [Parameter(name, name, "", "") for name in names]
        return (*(p for p in super().parameters if p.name in (*SHARED, "tree_effect", "log_factor")), *latents)

    def stan_data(self, records: RingRecords, prior_values: PriorValues) -> dict[str, Any]:
        rings, readings, year_zero = records.rings[records.log_widths.notna()], records.readings, records.years[0] - 1
        anchors = readings.drop_duplicates("tree")
        return self.common_data(records, prior_values) | {
            "N_rings": len(rings),
            "ring_tree": rings.tree.to_numpy() + 1,
            "ring_year": rings.year.to_numpy() - year_zero,
            "log_width": records.log_widths.dropna().to_numpy(),
            "N_readings": len(readings),
            "reading_tree": readings.tree.to_numpy() + 1,
            "reading_year": readings.year.to_numpy() - year_zero,
            "log_reading": np.log(readings.diameter.to_numpy()),
            "anchor_year": anchors.year.to_numpy() - year_zero,
            "anchor_reading": anchors.diameter.to_numpy(),
        }

    def start(self, records: RingRecords, rng: np.random.Generator) -> dict[str, Any]:
        widths = arrays_of(records).log_width
        return self.start_scales(records, rng) | {
            "factor_z": rng.normal(0, 0.5, len(records) if self.with_factor else 0),
            "tree_effect": widths.mean(axis=1),
            "year_effect": rng.normal(0, 0.2, (len(records.species_codes), len(records.years))),
            "log_increment": widths + rng.normal(0, 0.2, widths.shape),
            "log_anchor": np.log(records.readings.drop_duplicates("tree").diameter.to_numpy()),
        }

    def rough_variances(self, records: RingRecords) -> dict[str, Any]:
        return {}


def sample_direct(
    fitter: Fitter, target: RingTarget, settings: SamplerSettings, with_latents: bool
) -> tuple[dict[str, Floats], float]:
    """Chains by draws by elements of each parameter, and the core seconds. Latents come as trees by years."""
    fast, records = target.model, target.trees
    model = Direct(
        fast.name, fast.title, fast.with_rings, fast.with_census, published=fast.published, with_latents=with_latents
    )
    direct = RingTarget(model, records, target.prior_values)
    given = SamplerInput.of(direct, settings)
    client = fitter.client()
    chains: list[Chain] = client.gather(
        [client.submit(run_chain, given, direct, n, Limits(3600)) for n in range(settings.chains)]
    )
    draws, spans = np.stack([chain.draws for chain in chains]), direct.spans
    values = {name: draws[:, :, span] for name, span in spans.items()}
    if with_latents:
        latents = draws[:, :, spans["diameter"].start :].reshape(*draws.shape[:2], 2, len(records.years), len(records))
        values["diameter"], values["log_increment"] = np.moveaxis(latents, 2, 0).swapaxes(-1, -2)
    return values, sum(chain.seconds for chain in chains)
