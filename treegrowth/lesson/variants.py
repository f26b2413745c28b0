"""Requests that differ from another in one respect. Pages ask for these, and `prepare` runs them ahead."""

from dataclasses import dataclass, replace
from typing import Any

from treegrowth.checks.comparison import held_out
from treegrowth.fitting.request import Request, SamplerSettings
from treegrowth.models import MODELS
from treegrowth.posterior.priors import Hyperparameter

TIMESCALE = MODELS["gompertz-timescale"]
PRIOR_FACTORS = (0.5, 1, 2)


def with_target(request: Request, **changes: Any) -> Request:
    return replace(request, target=replace(request.target, **changes))


def without_tree(request: Request, tree: int) -> Request:
    trees = request.target.trees
    return with_target(request, trees=trees.without([trees.ids[tree]]))


def without_last_visits(request: Request) -> Request:
    trees = request.target.trees
    return with_target(request, trees=trees.keep(~held_out(trees)))


def with_prior_scaled(request: Request, hyperparameter: Hyperparameter) -> dict[float, Request]:
    """By the knob's value: halved, as it is, and doubled, as far as its limits allow."""
    prior_values = dict(request.target.prior_values)
    values = [
        min(max(factor * hyperparameter.value(prior_values), hyperparameter.low), hyperparameter.high)
        for factor in PRIOR_FACTORS
    ]
    return {value: with_target(request, prior_values=prior_values | {hyperparameter.name: value}) for value in values}


@dataclass(frozen=True)
class Remedy:
    title: str
    request: Request


def remedies(failed: Request, worst_tree: int, timescale_settings: SamplerSettings) -> dict[str, Remedy]:
    settings, trees = failed.settings, failed.target.trees
    acceptance = max(0.95, round(1 - (1 - settings.target_acceptance) / 2, 3))
    draws = min(3 * settings.draws, 20_000)
    found = {
        "acceptance": Remedy(
            f"Target acceptance {acceptance:g}",
            replace(failed, settings=settings.replace(target_acceptance=min(acceptance, 0.999))),
        ),
        "iterations": Remedy(f"{draws:,} draws a chain", replace(failed, settings=settings.replace(draws=draws))),
    }
    if len(trees) > 1:
        found["drop"] = Remedy(f"Drop tree {trees.numbers[worst_tree]}", without_tree(failed, worst_tree))
    prior = Request(replace(failed.target, model=TIMESCALE), timescale_settings)
    return found | {"prior": Remedy("A prior on the time scale", prior)}
