"""The growth models, their priors and their noise."""

from treegrowth.models.gompertz import Gompertz
from treegrowth.models.gompertz_timescale import GompertzTimescale
from treegrowth.models.hierarchical import Hierarchical
from treegrowth.models.linear import HeterogeneousLinear, HomogeneousLinear, Regression
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES
from treegrowth.models.square_root import SquareRoot
from treegrowth.rings.state_space import RING_MODELS, StateSpace

REGRESSION = Regression()
_KINDS = (HomogeneousLinear, HeterogeneousLinear, SquareRoot, Gompertz, GompertzTimescale, Hierarchical)
MODELS: dict[str, Model] = {kind.name: kind() for kind in _KINDS}
ALL_MODELS: dict[str, Model | StateSpace] = {**MODELS, **RING_MODELS}
HYPERPARAMETERS = {
    hyperparameter.name: hyperparameter
    for model in MODELS.values()
    for noise in NOISES.values()
    for hyperparameter in model.hyperparameters(noise)
}
HYPERPARAMETERS |= {
    hyperparameter.name: hyperparameter
    for model in RING_MODELS.values()
    for prior in model.priors
    for hyperparameter in prior.hyperparameters
}
