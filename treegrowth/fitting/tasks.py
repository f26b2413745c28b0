"""What runs on a worker. Workers need share no disk with the app: all goes in and out with the task."""

import pickle

from treegrowth.diagnostics.so_far import ChainProgress
from treegrowth.engines import programs
from treegrowth.engines.processes import Limits, naming_a_full_disk
from treegrowth.engines.sampler_input import SamplerInput
from treegrowth.fitting.chain import Chain, run_chain
from treegrowth.fitting.watching import publish, watching
from treegrowth.lab import trial
from treegrowth.posterior.target import Target


def build(code: str) -> None:
    """Compile one of the workshop's programs. Many jobs may wait for it, so it is never cancelled."""
    with naming_a_full_disk():
        programs.build(code)


def build_for_lab(code: str) -> None:
    """Compile a learner's program, unless the job is cancelled."""
    with watching() as watch:
        programs.build(code, True, watch)


def outline(given: SamplerInput, sampled: tuple[str, ...], limits: Limits) -> tuple[str, ...]:
    """Take a trial draw of a learner's program, and return the columns of its output."""
    with watching() as watch:
        return trial.outline(given, sampled, limits, watch)


def sample(given: SamplerInput, target: Target, chain: int, limits: Limits, topic: str, job: str) -> Chain:
    """Run one chain, and publish its progress under `topic`."""

    def report(progress: ChainProgress) -> None:
        publish(topic, pickle.dumps((job, chain, progress)))

    with watching() as watch:
        return run_chain(given, target, chain, limits, report, watch)
