"""PageRank and HITS. A graph is a sparse matrix with a 1 in row i and column j if page i links to page j."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix: TypeAlias = Any  # scipy.sparse.csr_array, which has no type stubs
Vector: TypeAlias = NDArray[Any]

DAMPING = 0.85
SPAM_WEIGHT = 0.1  # the share of its score that a flagged page keeps

_TOLERANCE = 1e-11  # the sum of all changes in one round
_ROUNDS = 500  # PageRank's error shrinks by DAMPING in each, so it needs 160 at most


def link_matrix(size: int, sources: Vector, targets: Vector) -> Matrix:
    """Repeated links count once, and links to self not at all."""
    kept = sources != targets
    links = sparse.csr_array((np.ones(np.count_nonzero(kept)), (sources[kept], targets[kept])), shape=(size, size))
    links.data[:] = 1
    return links


def pagerank(links: Matrix, starts: Vector, spam: Vector, check_cancelled: Callable[[], None]) -> Vector:
    """The surfer jumps to one of `starts`, also from a page without links. Links from `spam` do not count.

    Both are masks over the pages.
    """
    jump = starts / starts.sum()
    degree = links.sum(axis=1)
    passed_on = np.where(spam, 0, DAMPING / np.maximum(degree, 1))
    incoming = links.T

    def step(scores: Vector) -> Vector:
        followed: Vector = incoming @ (scores * passed_on)
        return np.asarray(followed + (1 - followed.sum()) * jump)

    scores, _ = _iterate(step, jump, check_cancelled)
    return _shares(np.where(spam, SPAM_WEIGHT, 1) * scores)


def hits(links: Matrix, check_cancelled: Callable[[], None], for_hubs: Matrix = None) -> tuple[Vector, Vector]:
    """Hub and authority scores. Each kind sums to 1, unless there are no links.

    `for_hubs` has the same links, if they weigh differently towards a hub's score.
    """
    incoming, outgoing = links.T, links if for_hubs is None else for_hubs

    def step(authorities: Vector) -> Vector:
        check_cancelled()
        return np.asarray(incoming @ (outgoing @ authorities))

    authorities, settled = _iterate(lambda scores: _shares(step(scores)), _shares(links.sum(axis=0)), check_cancelled)
    if not settled and for_hubs is None:
        # Two communities of nearly equal strength, which Lanczos's method tells apart much sooner.
        from scipy.sparse.linalg import LinearOperator, eigsh

        _, vectors = eigsh(LinearOperator(links.shape, step, dtype=float), k=1, which="LA", v0=authorities)
        authorities = _shares(np.abs(vectors[:, 0]))
    return _shares(outgoing @ authorities), authorities


def _iterate(
    step: Callable[[Vector], Vector], scores: Vector, check_cancelled: Callable[[], None]
) -> tuple[Vector, bool]:
    for _ in range(_ROUNDS):
        check_cancelled()
        scores, previous = step(scores), scores
        if np.abs(scores - previous).sum() < _TOLERANCE:
            return scores, True
    return scores, False


def _shares(values: Vector) -> Vector:
    return np.asarray(values / (values.sum() or 1))
