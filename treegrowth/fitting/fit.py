"""A finished fit."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic

import pandas as pd

from treegrowth.arrays import Floats
from treegrowth.diagnostics.verdict import Diagnosis, diagnose
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.request import Request
from treegrowth.posterior.target import Posterior, Q

_ARVIZ_NAMES = {
    "lp": "lp",
    "accept_stat": "acceptance_rate",
    "stepsize": "step_size",
    "treedepth": "tree_depth",
    "n_leapfrog": "n_steps",
    "energy": "energy",
}


@dataclass(frozen=True, eq=False)
class Fit(Generic[Q]):
    request: Request[Q]
    posterior: Posterior[Q]
    estimates: dict[str, Floats]
    """What the workers made of the draws: see `follow_up.py`."""
    core_seconds: float
    """Sampling time, summed over the chains."""

    @property
    def target(self) -> Q:
        return self.request.target

    @cached_property
    def diagnosis(self) -> Diagnosis:
        settings = self.request.settings
        return diagnose(self.posterior, self.estimates, settings.target_acceptance, settings.max_depth)

    @cached_property
    def summary(self) -> pd.DataFrame:
        names = ("mean", "sd", "q05", "q50", "q95", "ess_bulk", "ess_tail", "r_hat")
        index = [column.name for column in self.target.columns]
        return pd.DataFrame({name: self.estimates[name] for name in names}, index=index)

    def to_datatree(self) -> Any:
        """The fit as ArviZ holds one."""
        from arviz_base import from_dict

        target, sampler = self.target, self.posterior.sampler
        parameters = target.model.parameters
        draws = {
            p.name: self.posterior.draws[:, :, target.spans[p.name] if p.per else target.spans[p.name].start]
            for p in parameters
        }
        statistics = {new: sampler[old] for old, new in _ARVIZ_NAMES.items()}
        observed: dict[str, Any] = {}
        constants: dict[str, Any] = {}
        dims = {p.name: [p.per] for p in parameters if p.per}
        for kind, table in target.observed().items():
            *labels, measured = table
            observed[measured] = table[measured]
            constants |= {f"{kind}_{label}": table[label] for label in labels}
            dims |= {name: [kind] for name in (measured, *(f"{kind}_{label}" for label in labels))}
        tree = from_dict(
            {
                "posterior": draws | self.posterior.derived,
                "sample_stats": statistics | {"diverging": sampler["divergent"] > 0},
                "observed_data": observed,
                "constant_data": constants,
            },
            coords={p.per: list(target.names(p.per)) for p in parameters if p.per},
            dims=dims,
        )
        if (summaries := target.summaries(self.estimates)) is not None:
            tree["summaries"] = summaries
        tree["posterior"].attrs |= {
            "model": target.model.name,
            "stan_program": self.request.code,
            "stan_data": self.request.stan_data,
            "cmdstan_version": find_toolchain().version,
            **dict(self.request.settings),
        }
        return tree

    def to_netcdf(self) -> bytes:
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "fit.nc"
            self.to_datatree().to_netcdf(path, engine="h5netcdf")
            return path.read_bytes()
