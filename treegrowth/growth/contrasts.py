"""Each tree's readings as a line and uncorrelated contrasts about it, and what those say of its present state.

A rate that drifts as a random walk makes the diameter an integrated random walk. Given its mean rate, a tree's
readings are then jointly normal, and one rotation makes their covariance diagonal for every size of noise and drift.
"""

from dataclasses import dataclass

import numpy as np

from treegrowth.arrays import Floats, Ints
from treegrowth.data.trees import Trees
from treegrowth.memo import memo


@dataclass(frozen=True, eq=False)
class Contrasts:
    """The arrays have one element for each contrast. A tree has two fewer than readings."""

    tree: Ints
    value: Floats
    drift: Floats
    """The variance that a unit of drift adds."""
    with_state: Floats
    """By contrast, its covariances with the drift of the diameter and of the rate at the last visit."""
    state: Floats
    """By tree, the 2 × 2 covariance of those two."""


def _of_visits(years: Floats) -> tuple[Floats, Floats, Floats, Floats]:
    """For trees by visits: the rotation, and the last three fields of `Contrasts` for a unit of drift."""
    time = years - years[:, :1]
    early, late = (pick(time[:, :, None], time[:, None]) for pick in (np.minimum, np.maximum))
    trees, visits = time.shape
    # The walk at each visit, and then its slope at the last.
    walk = np.zeros((trees, visits + 1, visits + 1))
    walk[:, :-1, :-1] = early**2 * (3 * late - early) / 6
    walk[:, -1, :-1] = walk[:, :-1, -1] = time**2 / 2
    walk[:, -1, -1] = time[:, -1]
    line = np.stack([np.ones_like(time), time], axis=2)
    others = np.linalg.qr(line, mode="complete").Q[:, :, 2:]
    drift, turn = np.linalg.eigh(others.mT @ walk[:, :-1, :-1] @ others)
    rotation = (others @ turn).mT
    # The state is measured from the walk's own least-squares line, which belongs to the tree's mean rate.
    at_last = np.stack([line[:, -1], np.broadcast_to([0.0, 1], (trees, 2))], axis=1)
    state = np.eye(visits + 1)[-2:] - np.pad(at_last @ np.linalg.pinv(line), ((0, 0), (0, 0), (0, 1)))
    return rotation, np.maximum(drift, 0), rotation @ walk[:, :-1] @ state.mT, state @ walk @ state.mT


@memo
def contrasts_of(trees: Trees) -> Contrasts:
    """Those of every tree, in order."""
    tree = np.repeat(np.arange(len(trees)), trees.visits - 2)
    value, drift, with_state = np.zeros(len(tree)), np.zeros(len(tree)), np.zeros((len(tree), 2))
    state = np.zeros((len(trees), 2, 2))
    for visits in np.unique(trees.visits):
        which = np.flatnonzero(trees.visits == visits)
        rows, own = trees.first[which, None] + np.arange(visits), trees.visits[tree] == visits
        rotation, variances, covariances, state[which] = _of_visits(trees.year[rows])
        value[own] = (rotation @ trees.diameter[rows][:, :, None]).ravel()
        drift[own], with_state[own] = variances.ravel(), covariances.reshape(-1, 2)
    return Contrasts(tree, value, drift, with_state, state)
