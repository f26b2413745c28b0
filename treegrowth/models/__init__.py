"""The growth models, their priors and their noise."""

from treegrowth.models.gompertz import Gompertz
from treegrowth.models.linear import HeterogeneousLinear, HomogeneousLinear, Regression
from treegrowth.models.model import Model

REGRESSION = Regression()
MODELS: dict[str, Model] = {model.name: model for model in (HomogeneousLinear(), HeterogeneousLinear(), Gompertz())}
