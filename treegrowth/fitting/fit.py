"""A finished fit."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeAlias

import pandas as pd
from typing_extensions import TypeVar

from treegrowth.diagnostics.verdict import Diagnosis, diagnose
from treegrowth.fitting.request import Request
from treegrowth.fitting.spec import FitSpec
from treegrowth.growth.pooled_growth import GrowthTarget
from treegrowth.lab.lab_target import LabTarget
from treegrowth.models.curve_target import CurveTarget
from treegrowth.posterior.estimators import Estimates, Loo
from treegrowth.posterior.target import NoResults, Posterior, Target
from treegrowth.rings.history import History
from treegrowth.rings.ring_target import RingTarget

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


AnyFit: TypeAlias = Fit[Target, Any]
RingFit: TypeAlias = Fit[RingTarget, History]
GrowthFit: TypeAlias = Fit[GrowthTarget, NoResults]
LabFit: TypeAlias = Fit[LabTarget, Any]
