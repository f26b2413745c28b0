"""Growth curves: their priors, noise, Stan data, starting values and simulation."""

import importlib
import pkgutil
from typing import Any

from treegrowth.models.linear import Regression
from treegrowth.models.model import Model


def _subclasses(kind: Any) -> list[type[Model]]:
    return [each for child in kind.__subclasses__() for each in (child, *_subclasses(child))]


# A new curve is found by itself, so that it takes one module here and one program in stan/.
for _module in pkgutil.iter_modules(__path__):
    if _module.name not in ("practice", "simulation"):
        importlib.import_module(f"{__name__}.{_module.name}")

REGRESSION = Regression()
MODELS = {
    kind.name: kind() for kind in sorted(_subclasses(Model), key=lambda kind: kind.rank) if kind is not Regression
}
"""The curves that take a whole stand, simplest first."""
