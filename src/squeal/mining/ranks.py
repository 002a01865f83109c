"""PageRank, HITS and Companion. A graph is a sparse matrix with a 1 in row i, column j if page i links to page j."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Set
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Matrix: TypeAlias = Any  # scipy.sparse.csr_array, which has no type stubs
Vector: TypeAlias = NDArray[Any]

DAMPING = 0.85  # from Brin and Page (1998)
SPAM_WEIGHT = 0.1  # the share of its score that a flagged page keeps; chosen by judgement, not tuned

_TOLERANCE = 1e-11  # the sum of all changes in one round
_ROUNDS = 500  # PageRank's error shrinks by DAMPING in each, so it needs 160 at most
# For Companion, pages are copies if they have over this many links, and this share in common. Both are its authors'.
_FEW_LINKS, _IN_COMMON = 10, 0.95


def link_matrix(size: int, sources: Vector, targets: Vector) -> Matrix:
    """Make a graph from its links. Repeated links count once, and links to self not at all."""
    kept = sources != targets
    links = sparse.csr_array((np.ones(np.count_nonzero(kept)), (sources[kept], targets[kept])), shape=(size, size))
    links.data[:] = 1
    return links


def pagerank(links: Matrix, starts: Vector, spam: Vector, check_cancelled: Callable[[], None]) -> Vector:
    """Return PageRank by power iteration. `starts` and `spam` are masks over the pages.

    The surfer jumps to one of `starts`, also from a page without links. Links from `spam` do not count.
    """
    jump = starts / starts.sum()
    degree = links.sum(axis=1)
    passed_on = np.where(spam, 0, DAMPING / np.maximum(degree, 1))
    incoming = links.T

    def step(scores: Vector) -> Vector:
        followed: Vector = incoming @ (scores * passed_on)
        return np.asarray(followed + (1 - followed.sum()) * jump)

    scores, _ = _iterate(step, jump, check_cancelled)
    return _l1_normalized(np.where(spam, SPAM_WEIGHT, 1) * scores)


def hits(links: Matrix, check_cancelled: Callable[[], None], for_hubs: Matrix = None) -> tuple[Vector, Vector]:
    """Return the hub and authority scores. Each kind sums to 1, unless there are no links.

    `for_hubs` has the same links, if they weigh differently towards a hub's score.
    """
    incoming, outgoing = links.T, links if for_hubs is None else for_hubs

    def step(authorities: Vector) -> Vector:
        check_cancelled()
        return np.asarray(incoming @ (outgoing @ authorities))

    authorities, settled = _iterate(
        lambda scores: _l1_normalized(step(scores)), _l1_normalized(links.sum(axis=0)), check_cancelled
    )
    if not settled and for_hubs is None:
        # Two communities of nearly equal strength, which Lanczos's method tells apart much sooner.
        from scipy.sparse.linalg import LinearOperator, eigsh

        _, vectors = eigsh(LinearOperator(links.shape, step, dtype=float), k=1, which="LA", v0=authorities)
        authorities = _l1_normalized(np.abs(vectors[:, 0]))
    return _l1_normalized(outgoing @ authorities), authorities


def companion(
    links: Mapping[str, Set[str]], host_of: Mapping[str, str], check_cancelled: Callable[[], None]
) -> dict[str, float]:
    """Return the authorities of Dean and Henzinger's Companion (1999): HITS in which a host has one vote.

    `links` has the pages that each page links to. Pages with no authority are left out.
    """
    edges = [(source, dest) for source in _without_copies(links) for dest in sorted(links[source])]
    if not edges:
        return {}
    if len({host_of[page] for edge in edges for page in edge}) > 1:  # or there would be no graph at all
        edges = [(source, dest) for source, dest in edges if host_of[source] != host_of[dest]]
    else:
        host_of = {page: page for page in host_of}
    number = {page: n for n, page in enumerate(host_of)}
    from_host = Counter((host_of[source], dest) for source, dest in edges)
    to_host = Counter((source, host_of[dest]) for source, dest in edges)

    def matrix(weights: list[float]) -> Matrix:
        ends = ([number[source] for source, _ in edges], [number[dest] for _, dest in edges])
        return sparse.csr_array((weights, ends), shape=(len(number), len(number)), dtype=float)

    _, scores = hits(
        matrix([1 / from_host[host_of[source], dest] for source, dest in edges]),
        check_cancelled,
        matrix([1 / to_host[source, host_of[dest]] for source, dest in edges]),
    )
    return {page: float(scores[n]) for page, n in number.items() if scores[n] > 1e-9}


def _without_copies(links: Mapping[str, Set[str]]) -> Iterator[str]:
    """Yield only the first of the pages that have nearly the same links."""
    citing: defaultdict[str, list[str]] = defaultdict(list)
    for page, dests in links.items():
        if len(dests) > _FEW_LINKS:
            common = Counter(other for dest in dests for other in citing[dest])
            if any(count >= _IN_COMMON * max(len(dests), len(links[other])) for other, count in common.items()):
                continue
            for dest in dests:
                citing[dest].append(page)
        yield page


def _iterate(
    step: Callable[[Vector], Vector], scores: Vector, check_cancelled: Callable[[], None]
) -> tuple[Vector, bool]:
    for _ in range(_ROUNDS):
        check_cancelled()
        scores, previous = step(scores), scores
        if np.abs(scores - previous).sum() < _TOLERANCE:
            return scores, True
    return scores, False


def _l1_normalized(values: Vector) -> Vector:
    return np.asarray(values / (values.sum() or 1))
