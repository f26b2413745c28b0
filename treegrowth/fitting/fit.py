"""A finished fit."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeAlias

import pandas as pd
from typing_extensions import TypeVar

from treegrowth.diagnostics.verdict import Diagnosis, diagnose
from treegrowth.engines.sampler_input import to_json
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.lab.lab_target import LabTarget
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.estimators import Estimates, Loo
from treegrowth.posterior.target import Posterior, Target
from treegrowth.rings.history import History
from treegrowth.rings.ring_target import RingTarget

_ARVIZ_NAMES = {
    "lp": "lp",
    "accept_stat": "acceptance_rate",
    "stepsize": "step_size",
    "treedepth": "tree_depth",
    "n_leapfrog": "n_steps",
    "energy": "energy",
}


T = TypeVar("T", bound=Target, default=CurveTarget, covariant=True)
R = TypeVar("R", default=Loo, covariant=True)


class Sample(NamedTuple):
    """What sampling gives, before anything is made of it."""

    posterior: Posterior
    estimates: Estimates
    core_seconds: float


@dataclass(frozen=True, eq=False)
class Fit(Generic[T, R]):
    """Draws, their estimates and diagnosis, and the results that follow. Unless said otherwise, of a growth curve."""

    request: Request
    posterior: Posterior[T]
    estimates: Estimates
    core_seconds: float
    """Sampling time, summed over the chains."""
    results: R

    @property
    def spec(self) -> FitSpec:
        """What was asked for."""
        return self.request.spec

    @property
    def target(self) -> T:
        """The model with its trees and priors."""
        return self.posterior.target

    @cached_property
    def diagnosis(self) -> Diagnosis:
        """The sampler's checks, their verdict, and any problem trees."""
        settings = self.spec.sampler
        return diagnose(self.posterior, self.estimates, settings.target_acceptance, settings.max_depth)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each parameter."""
        names = ("mean", "sd", "q05", "q50", "q95", "ess_bulk", "ess_tail", "r_hat")
        index = [column.name for column in self.target.columns]
        return pd.DataFrame({name: getattr(self.estimates, name) for name in names}, index=index)

    def to_datatree(self) -> Any:
        """The fit as ArviZ holds one."""
        from arviz_base import from_dict

        target, sampler = self.target, self.posterior.sampler
        parameters = target.parameters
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
        if (summaries := target.results_dataset(self.results)) is not None:
            tree["summaries"] = summaries
        tree["posterior"].attrs |= {
            "model": self.spec.model_name,
            "stan_program": target.code,
            "stan_data": to_json(target.stan_data()),
            "cmdstan_version": find_toolchain().version,
            "fit_spec": self.spec.model_dump_json(),
            **dict(self.spec.sampler),
        }
        return tree

    def to_netcdf(self) -> bytes:
        """The fit as a file that ArviZ opens."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder) / "fit.nc"
            self.to_datatree().to_netcdf(path, engine="h5netcdf")
            return path.read_bytes()


AnyFit: TypeAlias = Fit[Target, Any]
RingFit: TypeAlias = Fit[RingTarget, History]
LabFit: TypeAlias = Fit[LabTarget, Any]
