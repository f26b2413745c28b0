"""What `tg.fit` returns."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from treegrowth.api.saving import write_whole
from treegrowth.data.catalogue import DataSet
from treegrowth.fitting import export
from treegrowth.fitting.biomass_export import labelled_table
from treegrowth.fitting.bundle import bundle
from treegrowth.fitting.effects import effects
from treegrowth.fitting.fit import Fit, RingFit
from treegrowth.growth.forecast import STAND_QUANTITIES, Forecast, forecast, score
from treegrowth.growth.pooled_growth import GrowthTarget
from treegrowth.models.simulation import SIMULATED
from treegrowth.refusal import Refusal
from treegrowth.rings import totals
from treegrowth.rings.ring_target import RingTarget

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_SIMULATED = DataSet(SIMULATED, "a simulated stand", "", "Simulated.", simulated=True)


@dataclass(frozen=True, eq=False, repr=False)
class FitResult:
    """A finished fit. Read its `verdict` before its numbers."""

    fit: Fit[Any, Any]
    """The workshop's own record of it, which may change between releases."""
    cached: bool
    """Whether it came from the cache."""
    forecast_year: float | None = None

    @property
    def source(self) -> DataSet:
        """The name and title of the data, and who is to be credited for it."""
        return self.fit.target.trees.source or _SIMULATED

    @property
    def verdict(self) -> str:
        """Of the sampling: "trustworthy", "trustworthy but inefficient" or "not to be trusted"."""
        return str(self.fit.diagnosis.verdict)

    @property
    def divergences(self) -> int:
        """How many transitions diverged."""
        return self.fit.diagnosis.divergences

    @property
    def problem_trees(self) -> list[str]:
        """The ids of the trees that the sampler's trouble is traced to, worst first."""
        return [self.fit.target.trees.ids[suspect.tree] for suspect in self.fit.diagnosis.suspects]

    @property
    def trees(self) -> pd.DataFrame:
        """The trees in the fit, by id, with the number that each has in plots and in the lesson."""
        trees = self.fit.target.trees
        return pd.DataFrame({"number": trees.numbers, "species": trees.species}, pd.Index(trees.ids, name="tree_id"))

    def summary(self) -> pd.DataFrame:
        """A row for each parameter: its mean, sd, quantiles, effective sample sizes and R-hat."""
        return self.fit.summary.rename_axis("parameter").copy()

    def draws(self) -> pd.DataFrame:
        """A row for each draw, and a column for each parameter."""
        return export.draws_table(self.fit)

    def effects(self) -> pd.DataFrame:
        """A row for each term of the drivers: its effect on growth in per cent, its 90% interval, and a sentence."""
        return effects(self.fit)

    def _forecast(self, year: float | None) -> Forecast:
        if (year := year or self.forecast_year) is None:
            raise Refusal("Say which year to forecast.")
        return forecast(self.fit.posterior, year)

    def forecast(self, year: float | None = None) -> pd.DataFrame:
        """Of pooled-growth: each living tree's mean diameter in cm, and the 90% band for a measurement of it."""
        return self._forecast(year).by_tree()

    def stand_forecast(self, year: float | None = None) -> pd.DataFrame:
        """The same trees' mean diameter and total basal area, if none of them dies."""
        return pd.DataFrame({name: self._forecast(year).stand(name).iloc[-1] for name in STAND_QUANTITIES}).T

    def forecast_check(self) -> pd.DataFrame | None:
        """Of pooled-growth with `until`: each tree's latest hidden measurement, beside its forecast."""
        found = score(self.fit.posterior) if isinstance(self.fit.target, GrowthTarget) else None
        return found.trees.copy() if found else None

    def _weighed(self) -> RingFit:
        if not (isinstance(self.fit.target, RingTarget) and self.fit.results.is_weighed):
            raise Refusal("Biomass needs a ring or census model, the plot area, and an equation for every species.")
        return self.fit

    def biomass(self) -> pd.DataFrame:
        """Of a ring or census model: the stand's biomass above ground in Mg/ha, by year, and its uncertainty."""
        return export.biomass_table(self._weighed()).rename_axis("year")

    def gain(self, start: int, end: int) -> pd.Series:
        """The stand's gain in biomass between two years in Mg/ha, with the same measures of uncertainty."""
        fit = self._weighed()
        return pd.Series(totals.gain(fit.target.trees, fit.results, start, end)._asdict())

    def biomass_table(self, kind: str = "stand") -> pd.DataFrame:
        """Biomass and carbon as the app's CSV files hold them: "stand", "species", "trees" or "draws"."""
        return labelled_table(kind, self._weighed())

    def plot(self, kind: str | None = None, tree: Any = None) -> "Figure":
        """A Plotly figure; see `tg.plot`."""
        # The command draws nothing, and need not wait for Plotly to load.
        from treegrowth.api.plots import plot

        return plot(self, kind, tree)

    def to_datatree(self) -> Any:
        """The fit as an xarray DataTree, which ArviZ's functions take."""
        return export.to_datatree(self.fit)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the draws as .csv, a .zip that repeats the fit in Python or R, or with any other ending, NetCDF."""
        formats = {".csv": export.to_csv, ".zip": lambda fit: bundle(fit.request)}
        write_whole(path, formats.get(Path(path).suffix.lower(), export.to_netcdf)(self.fit))

    def __repr__(self) -> str:
        diagnosis, trees = self.fit.diagnosis, self.fit.target.trees
        lines = [f"{self.fit.spec.label} on {self.source.title}", f"The fit is {self.verdict}. {diagnosis.explanation}"]
        return "\n".join([*lines, *(f"Problem: {trees.label(suspect.tree)}" for suspect in diagnosis.suspects)])
