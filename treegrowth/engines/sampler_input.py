"""All that a sampler is given. A chain, a trial draw, a fit's zip and the cache key are all made from it."""

import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

import numpy as np
from pydantic import Field

from treegrowth.posterior.stan_code import declared_names
from treegrowth.posterior.target import Target
from treegrowth.refusal import Validated

OUTPUT = "draws.csv"


class Engine(StrEnum):
    """What runs a Stan program. CmdStan compiles it first, and stanli interprets it."""

    CMDSTAN = "cmdstan"
    STANLI = "stanli"

    @property
    def label(self) -> str:
        """The name as its makers write it."""
        return "CmdStan" if self is Engine.CMDSTAN else "stanli"


class SamplerSettings(Validated):
    """How long and how carefully to sample. The defaults are those of the published case study."""

    seed: int = Field(default=8438338, ge=0, le=2**31 - 1)
    chains: int = Field(default=4, ge=1, le=8)
    warmup: int = Field(default=1000, ge=100, le=10_000)
    draws: int = Field(default=1024, ge=100, le=20_000)
    target_acceptance: float = Field(default=0.8, ge=0.5, le=0.999)
    max_depth: int = Field(default=10, ge=3, le=14)

    def in_words(self) -> str:
        """The draws and the seed, and whatever else is unusual."""
        usual, phrases = SamplerSettings(), [f"{self.chains} × {self.draws:,} draws after {self.warmup:,} of warm-up"]
        if self.target_acceptance != usual.target_acceptance:
            phrases.append(f"target acceptance {self.target_acceptance:g}")
        if self.max_depth != usual.max_depth:
            phrases.append(f"depth limit {self.max_depth}")
        return ", ".join([*phrases, f"seed {self.seed}"])


def to_json(values: Any) -> str:
    """JSON with sorted keys, in which NumPy's arrays become lists."""
    return json.dumps(values, default=lambda array: array.tolist(), sort_keys=True)


@dataclass(frozen=True)
class SamplerInput:
    """The program and its input files, as text."""

    code: str
    data: str
    starts: tuple[str, ...]
    """One for each chain."""
    metric: str
    """Empty unless the model has a good guess at it."""
    settings: SamplerSettings
    from_lab: bool = False
    """A learner's program, which is built with index checks."""
    engine: Engine = Engine.CMDSTAN

    @classmethod
    def of(
        cls, target: Target, settings: SamplerSettings, from_lab: bool = False, engine: Engine = Engine.CMDSTAN
    ) -> Self:
        """The input for a fit of this target. Starting values follow from the seed."""
        rngs = [np.random.default_rng([settings.seed, chain]) for chain in range(settings.chains)]
        metric = ""
        if variances := target.rough_variances():
            in_order = [variances[name] for name in declared_names(target.code)["parameters"]]
            metric = to_json({"inv_metric": np.hstack(in_order)})
        starts = tuple(to_json(target.start(rng)) for rng in rngs)
        return cls(target.code, to_json(target.stan_data()), starts, metric, settings, from_lab, engine)

    @property
    def files(self) -> dict[str, str]:
        """The text of each input file, by name."""
        starts = {f"start_{chain}.json": text for chain, text in enumerate(self.starts, 1)}
        metric = {"metric.json": self.metric} if self.metric else {}
        return {"model.stan": self.code, "data.json": self.data, **starts, **metric}

    @property
    def options(self) -> dict[str, float]:
        """The settings, under CmdStan's names."""
        settings = self.settings
        options = {
            "seed": settings.seed,
            "num_warmup": settings.warmup,
            "num_samples": settings.draws,
            "delta": settings.target_acceptance,
            "max_depth": settings.max_depth,
        }
        if self.metric:
            # One long window: Stan's short ones would replace a good first metric by noise.
            buffer = settings.warmup // 5
            options |= {"init_buffer": buffer, "window": settings.warmup - 2 * buffer, "term_buffer": buffer}
        return options
