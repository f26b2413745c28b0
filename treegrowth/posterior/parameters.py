"""The unknowns of a model, and their places in a draw."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from treegrowth.arrays import Floats

Values: TypeAlias = Mapping[str, Floats]
"""Parameter values by name. Each has draws on its first axis, and trees or species (or one) on its second."""


@dataclass(frozen=True)
class Parameter:
    """A variable of a Stan program, as a learner reads of it. `per` is what it has one element for, if anything."""

    name: str
    symbol: str
    meaning: str
    unit: str
    per: str | None = "tree"

    @property
    def short_title(self) -> str:
        """Its symbol and unit."""
        return f"{self.symbol} ({self.unit})" if self.unit else self.symbol

    @property
    def axis_title(self) -> str:
        """Its symbol, meaning and unit."""
        return f"{self.symbol}, {self.meaning} ({self.unit})" if self.meaning else self.symbol


@dataclass(frozen=True)
class Column:
    """One number in a draw: a shared parameter, or one tree's or species' element of a parameter."""

    parameter: Parameter
    element: int
    name: str


def stem(csv_name: str) -> str:
    """The variable that one of CmdStan's columns belongs to."""
    return csv_name.replace(":", ".").split(".")[0]
