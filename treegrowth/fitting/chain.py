"""One chain of either engine, watched while it runs. This is a worker's job."""

import re
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import psutil

from treegrowth.arrays import Floats
from treegrowth.diagnostics.so_far import ChainProgress
from treegrowth.engines.engine import run_sampler
from treegrowth.engines.processes import POLL_SECONDS, Limits
from treegrowth.engines.sampler_input import OUTPUT, SamplerInput
from treegrowth.posterior import estimators
from treegrowth.posterior.target import Target

PROGRESS_SECONDS = 0.4
DRAWS_FOR_ESS = 50


@dataclass(frozen=True)
class Chain:
    """One finished chain, with the estimates that need no other."""

    draws: Floats
    sampler: dict[str, Floats]
    estimates: dict[str, Floats]
    seconds: float
    derived: dict[str, Floats]


class _GrowingCsv:
    """A chain's output, read a piece at a time while it is written."""

    def __init__(self, path: Path, target: Target) -> None:
        self._path, self._target = path, target
        self._offset = 0
        self._header: list[str] = []
        self._draws: list[Floats] = []
        self._sampler: list[Floats] = []
        self.derived: list[dict[str, Floats]] = []

    def read_on(self) -> None:
        if not self._path.exists():
            return
        with self._path.open("rb") as file:
            file.seek(self._offset)
            whole_lines, newline, _ = file.read().rpartition(b"\n")
        self._offset += len(whole_lines) + len(newline)
        rows = [line for line in whole_lines.decode().splitlines() if line and not line.startswith("#")]
        if rows and not self._header:
            self._header = rows.pop(0).split(",")
            self._wanted, self._others = self._target.locate(self._header)
            self._statistics = [name.removesuffix("__") for name in self._header if name.endswith("__")]
        if rows:
            table = np.loadtxt(rows, delimiter=",", ndmin=2)
            self._draws.append(table[:, self._wanted].astype(np.float32))
            self.derived.append({name: table[:, where].astype(np.float32) for name, where in self._others.items()})
            self._sampler.append(table[:, : len(self._statistics)].copy())

    def __len__(self) -> int:
        return sum(map(len, self._draws))

    def draws(self) -> Floats:
        return np.concatenate(self._draws)

    def sampler(self) -> dict[str, Floats]:
        return dict(zip(self._statistics, np.concatenate(self._sampler).T, strict=True))


class _Watcher:
    def __init__(self, output: _GrowingCsv, report: Callable[[ChainProgress], None]) -> None:
        self.output, self.report = output, report
        self.iteration = 0
        self.processor_seconds = 0.0
        self._progress, self._began = ChainProgress(), time.monotonic()
        self._next_report = self._next_ess = 0.0

    def hear(self, line: str) -> None:
        if progress := re.match(r"Iteration:\s*(\d+)", line):
            self.iteration = int(progress[1])

    def count(self) -> ChainProgress:
        self.output.read_on()
        divergent = np.flatnonzero(self.output.sampler()["divergent"]).tolist() if len(self.output) else []
        draws, seconds = len(self.output), time.monotonic() - self._began
        return replace(self._progress, iteration=self.iteration, draws=draws, divergent=divergent, seconds=seconds)

    def look(self) -> None:
        now = time.monotonic()
        if now < self._next_report:
            return
        self._next_report = now + PROGRESS_SECONDS
        self._progress = self.count()
        if now >= self._next_ess and len(self.output) >= DRAWS_FOR_ESS:
            draws = self.output.draws()
            self._progress = self._progress.with_traces(draws, estimators.chain_ess(draws))
            # However large the fit, watching it takes no more than a twenty-fifth of the time.
            self._next_ess = now + 25 * (time.monotonic() - now)
        self.report(self._progress)


def run_chain(
    given: SamplerInput,
    target: Target,
    chain: int,
    limits: Limits,
    report: Callable[[ChainProgress], None] = lambda progress: None,
    watch: Callable[[psutil.Process], None] = lambda sampler: None,
) -> Chain:
    """Sample, calling `report` as it goes. `watch` raises to cancel."""
    with tempfile.TemporaryDirectory(prefix="treegrowth-") as scratch:
        folder = Path(scratch)
        output = _GrowingCsv(folder / OUTPUT, target)
        watcher = _Watcher(output, report)

        def tick(sampler: psutil.Process) -> None:
            watch(sampler)
            watcher.processor_seconds = sum(sampler.cpu_times()[:2])
            watcher.look()

        run_sampler(given, chain, folder, limits, f"Chain {chain + 1}", tick, watcher.hear)
        last_progress = watcher.count()
    draws, sampler = output.draws(), output.sampler()
    estimates = estimators.describe_chain(draws, target.heavy_by_design)
    report(last_progress.with_traces(draws, estimates["chain_ess"]))
    estimates["energy_fraction"] = np.array(estimators.energy_fraction(sampler["energy"]))
    derived = {name: np.concatenate([part[name] for part in output.derived]) for name in output.derived[0]}
    return Chain(draws, sampler, estimates, watcher.processor_seconds + POLL_SECONDS / 2, derived)
