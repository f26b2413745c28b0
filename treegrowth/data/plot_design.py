"""Over how much ground trees of each size were looked for."""

import math
from typing import Annotated, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field, model_validator

from treegrowth.arrays import Floats, Numbers
from treegrowth.refusal import Refusal, Validated

SMALLEST_HA, LARGEST_HA, MOST_NESTS = 0.0001, 10_000.0, 3
Hectares: TypeAlias = Annotated[float, Field(ge=SMALLEST_HA, le=LARGEST_HA)]


def circle_hectares(radius_m: float) -> float:
    """The area of a round plot."""
    return math.pi * radius_m**2 / 1e4


def circle_radius(hectares: float) -> float:
    """The radius of a round plot, in metres."""
    return math.sqrt(1e4 * hectares / math.pi)


class Nest(NamedTuple):
    """A part of a plot, outside which trees under some diameter were passed over."""

    under_cm: Annotated[float, Field(gt=0, le=2000)]
    hectares: Hectares


class PlotDesign(Validated):
    """The area of each plot, and the smaller areas within it in which smaller trees were taken."""

    hectares: Hectares | None = None
    """Of any plot that has no area of its own."""
    plot_areas: tuple[tuple[str, Hectares], ...] = ()
    nests: Annotated[tuple[Nest, ...], Field(max_length=MOST_NESTS)] = ()
    nested_census: bool | None = None
    """Whether the censuses kept to the nests, as the coring did. None if nobody has said."""

    @model_validator(mode="after")
    def _nests_fit_inside(self) -> "PlotDesign":
        nests = sorted(self.nests)
        if len(dict(nests)) < len(nests) or len(dict(self.plot_areas)) < len(self.plot_areas):
            raise Refusal("Each plot and each size class can have only one area.")
        whole = [area for area in (self.hectares, *dict(self.plot_areas).values()) if area]
        for nest, around in zip(
            nests, [*(each.hectares for each in nests[1:]), min(whole, default=math.inf)], strict=False
        ):
            if nest.hectares > around:
                raise Refusal(
                    f"The area for trees under {nest.under_cm:g} cm ({nest.hectares:.4g} ha) cannot be larger than "
                    f"the area for bigger trees ({around:.4g} ha)."
                )
        return self

    def area(self, plot: str) -> float | None:
        """The whole area of a plot in hectares, if it is known."""
        return dict(self.plot_areas).get(plot, self.hectares)

    def searched(self, plot: str, diameter: Numbers) -> Floats:
        """The hectares in which trees of this diameter were taken. NaN if the plot's area is not known."""
        nests = sorted(self.nests)
        whole = self.area(plot)
        areas = np.array([*(nest.hectares if whole else np.nan for nest in nests), whole or np.nan])
        return areas[np.searchsorted([nest.under_cm for nest in nests], diameter, side="right")]

    def class_floor(self, diameter: float) -> float:
        """The diameter at which this one's size class starts; zero for the smallest class."""
        return max((nest.under_cm for nest in self.nests if nest.under_cm <= diameter), default=0)
