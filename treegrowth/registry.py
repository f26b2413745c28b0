"""Every model of the workshop and every hyperparameter, by name."""

from typing import TypeAlias

from treegrowth.drivers.terms import EFFECT_PRIOR
from treegrowth.growth.pooled_growth import POOLED_GROWTH, PooledGrowth
from treegrowth.models import MODELS, REGRESSION
from treegrowth.models.model import Model
from treegrowth.models.noise import NOISES, NORMAL, Noise
from treegrowth.posterior.priors import Hyperparameter
from treegrowth.rings.state_space import RING_MODELS, StateSpace

AnyModel: TypeAlias = Model | PooledGrowth | StateSpace
ALL_MODELS: dict[str, AnyModel] = {
    REGRESSION.name: REGRESSION,
    **MODELS,
    POOLED_GROWTH.name: POOLED_GROWTH,
    **RING_MODELS,
}


def hyperparameters_of(model: AnyModel, noise: Noise = NORMAL) -> dict[str, Hyperparameter]:
    """The numbers that set a model's priors."""
    priors = model.all_priors(noise) if isinstance(model, Model) else (*model.priors, EFFECT_PRIOR)
    return {each.name: each for prior in priors for each in prior.hyperparameters}


HYPERPARAMETERS = {
    name: each
    for model in ALL_MODELS.values()
    for noise in NOISES.values()
    for name, each in hyperparameters_of(model, noise).items()
}


def prior_values_in_words(prior_values: dict[str, float]) -> list[str]:
    """Each changed prior as a phrase, such as “largest plausible diameter at 300 cm”."""
    pairs = [(HYPERPARAMETERS[name], value) for name, value in prior_values.items()]
    return [f"{each.label[0].lower()}{each.label[1:]} at {value:g} {each.unit}".strip() for each, value in pairs]
