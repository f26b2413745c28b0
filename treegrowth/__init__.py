"""Tree Growth Workshop: Bayesian modelling with real trees.

import treegrowth as tg

fit = tg.fit("gompertz", data="av06", first=22)
print(fit.verdict, fit.problem_trees)
fit.plot().show()
"""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from treegrowth.api.fitting import fit
    from treegrowth.api.plots import plot
    from treegrowth.api.reading import check, read
    from treegrowth.refusal import Refusal

__version__ = "0.3.0"
__all__ = ["Refusal", "check", "fit", "plot", "read"]

# Each is imported when it is first used, so that `treegrowth --help` and the workers start at once.
_MODULES = {
    "Refusal": "refusal",
    "check": "api.reading",
    "fit": "api.fitting",
    "plot": "api.plots",
    "read": "api.reading",
}


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
