"""What is asked of the sampler, and the key under which its answer is kept."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic

import numpy as np
from pydantic import Field

from treegrowth.data.trees import Roster
from treegrowth.engines import programs
from treegrowth.engines.toolchain import find_toolchain
from treegrowth.lab.lab_target import LabTarget
from treegrowth.memo import memo
from treegrowth.models.model import Model
from treegrowth.posterior.target import Q
from treegrowth.refusal import Refusal, Validated
from treegrowth.rings.state_space import StateSpace

# Raise it when starting values, estimators or the stored layout change: older fits are then made again.
CACHE_FORMAT = 1
MOST_TREES, MOST_NUMBERS = 3000, 50_000_000


class SamplerSettings(Validated):
    """The defaults are those of the published case study."""

    seed: int = Field(default=8438338, ge=0, le=2**31 - 1)
    chains: int = Field(default=4, ge=1, le=8)
    warmup: int = Field(default=1000, ge=100, le=10_000)
    draws: int = Field(default=1024, ge=100, le=20_000)
    target_acceptance: float = Field(default=0.8, ge=0.5, le=0.999)
    max_depth: int = Field(default=10, ge=3, le=14)

    @property
    def one_long_window(self) -> tuple[int, int, int]:
        """The warm-up's phases after a good first metric, which Stan's short windows would replace by noise."""
        buffer = self.warmup // 5
        return buffer, self.warmup - 2 * buffer, buffer


QUICK_LOOK = {"warmup": 250, "draws": 250}


def default_settings(model: Model | StateSpace) -> SamplerSettings:
    return SamplerSettings(**model.sampler)


def to_json(values: Any) -> str:
    return json.dumps(values, default=lambda array: array.tolist(), sort_keys=True)


@memo
def _known_keys(trees: Roster, *terms: object) -> list[str]:
    """Every page asks anew for the same fits, and writing out their data takes longer than drawing them."""
    return []


@dataclass(frozen=True, eq=False)
class Request(Generic[Q]):
    target: Q
    settings: SamplerSettings

    def __post_init__(self) -> None:
        if (trees := len(self.target.trees)) > MOST_TREES:
            raise Refusal(f"One fit takes at most {MOST_TREES:,} trees, not {trees:,}: choose some plots or species.")
        if self.numbers > MOST_NUMBERS:
            raise Refusal(
                f"This fit would keep {self.numbers:,} numbers and the limit is {MOST_NUMBERS:,}: "
                "ask for fewer trees, chains or draws."
            )

    @property
    def numbers(self) -> int:
        return self.settings.chains * self.settings.draws * self.target.width

    @property
    def from_lab(self) -> bool:
        return isinstance(self.target, LabTarget)

    def outlined(self, outline: tuple[str, ...]) -> "Request[Q]":
        return Request(self.target.outlined(outline), self.settings) if outline != self.target.outline else self

    @property
    def code(self) -> str:
        return self.target.code if isinstance(self.target, LabTarget) else programs.source(self.target.model.program)

    @cached_property
    def stan_data(self) -> str:
        return to_json(self.target.stan_data())

    @cached_property
    def key(self) -> str:
        target, version, settings = self.target, find_toolchain().version, dict(self.settings)
        known = _known_keys(target.trees, self.code, target.terms, settings, version)
        if not known:
            parts = [[CACHE_FORMAT, version, target.context()], self.code, self.stan_data, settings]
            owner = target.trees.source.owner if target.trees.source else ""
            known.append(owner + hashlib.sha256(to_json(parts).encode()).hexdigest()[:32])
        return known[0]

    def starting_values(self, chain: int) -> str:
        return to_json(self.target.start(np.random.default_rng([self.settings.seed, chain])))

    @cached_property
    def metric(self) -> str | None:
        variances = self.target.model.rough_variances(self.target.trees)
        return None if variances is None else to_json({"inv_metric": variances})
