"""What is known of a fit while it runs, and the same worked out again from its stored draws."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from treegrowth.arrays import Floats
from treegrowth.diagnostics.suspects import Evidence, provisional_suspects
from treegrowth.posterior import estimators
from treegrowth.posterior.target import Posterior, Target

TRACE_POINTS, TRACED_COLUMNS = 200, 100
REPLAY_FRAMES, REPLAYED_TREES = 16, 24


@dataclass(frozen=True)
class ChainProgress:
    """How a running chain is doing."""

    iteration: int = 0
    draws: int = 0
    divergent: list[int] = field(default_factory=list)
    """The positions of the draws that diverged."""
    ess: Floats | None = None
    """Of each column."""
    traces: dict[int, Floats] = field(default_factory=dict)
    """Thinned draws of the slowest columns and of the last one."""
    trace_step: int = 1
    seconds: float = 0
    """Since the chain began, by the clock."""

    def with_traces(self, draws: Floats, ess: Floats) -> "ChainProgress":
        """With these draws so far (draws by columns) and their ESS."""
        step = -(-len(draws) // TRACE_POINTS)
        traced = [*np.argsort(ess)[:TRACED_COLUMNS].tolist(), len(ess) - 1]
        return replace(self, ess=ess, traces={c: draws[::step, c].copy() for c in traced}, trace_step=step)


@dataclass(frozen=True)
class RunSoFar:
    """All the chains of a fit that have reported, by their positions."""

    target: Target
    chains: dict[int, ChainProgress]
    is_rough: bool = False
    """Whether the warm-up was cut short. Healthy trees then lag too, so none is named."""

    @property
    def draws(self) -> int:
        """Over all chains."""
        return sum(chain.draws for chain in self.chains.values())

    @property
    def divergences(self) -> int:
        """Over all chains."""
        return sum(len(chain.divergent) for chain in self.chains.values())

    @cached_property
    def ess_by_chain(self) -> list[Floats]:
        """Of the chains that have run long enough to have one."""
        return [chain.ess for chain in self.chains.values() if chain.ess is not None]

    @property
    def tree_ess(self) -> Floats:
        """Each tree's lowest ESS. It is infinite for a tree that a replay leaves out."""
        return np.sum(self.ess_by_chain, axis=0)[self.target.tree_columns].min(axis=0)

    @cached_property
    def suspects(self) -> list[tuple[int, int]]:
        """The trees that lag behind so far, each with its slowest column, worst first."""
        if self.is_rough:
            return []
        followed = np.flatnonzero(np.isfinite(self.tree_ess))
        columns = self.target.tree_columns[:, followed]
        found = provisional_suspects(columns, self.ess_by_chain, diverging=self.divergences > 0)
        return [(int(followed[tree]), column) for tree, column in found]


def replay(posterior: Posterior, evidence: Evidence) -> list[RunSoFar]:
    """A finished fit at evenly spaced moments of its sampling.

    To stay quick, it follows only each tree's slowest parameter, and of many trees only the most troubled and a spread.
    """
    by_trouble = np.argsort(-evidence.trouble)
    trees = np.union1d(by_trouble[:3], by_trouble[:: -(-len(by_trouble) // REPLAYED_TREES)])
    columns, moments = np.unique(evidence.slowest_column[trees]), []
    for end in np.linspace(0, posterior.draws.shape[1], REPLAY_FRAMES + 1)[1:].astype(int).tolist():
        chains = {}
        for chain, draws in enumerate(posterior.draws[:, :end]):
            ess = np.full(draws.shape[1], np.inf)
            ess[columns] = estimators.chain_ess(draws[:, columns])
            divergent = np.flatnonzero(posterior.sampler["divergent"][chain, :end]).tolist()
            chains[chain] = ChainProgress(end, end, divergent).with_traces(draws, ess)
        moments.append(RunSoFar(posterior.target, chains))
    return moments
