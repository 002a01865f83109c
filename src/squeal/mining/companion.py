"""Dean and Henzinger's Companion (1999): authorities in the seed's neighbourhood."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Set

import numpy as np
from scipy import sparse

from squeal.mining.ranks import hits

_FEW_LINKS = 10
_IN_COMMON = 0.95


def authorities(
    links: Mapping[str, Set[str]], host_of: Mapping[str, str], check_cancelled: Callable[[], None]
) -> dict[str, float]:
    """`links` has the pages that each page links to. Those with no authority are left out."""
    edges = [(source, dest) for source in _unlike(links) for dest in sorted(links[source])]
    if not edges:
        return {}
    if len({host_of[page] for edge in edges for page in edge}) > 1:  # or there would be no graph at all
        edges = [(source, dest) for source, dest in edges if host_of[source] != host_of[dest]]
    else:
        host_of = {page: page for page in host_of}
    number = {page: n for n, page in enumerate(host_of)}
    from_host = Counter((host_of[source], dest) for source, dest in edges)
    to_host = Counter((source, host_of[dest]) for source, dest in edges)

    def matrix(weights: list[float]) -> sparse.csr_array[np.float64, tuple[int, int]]:
        ends = ([number[source] for source, _ in edges], [number[dest] for _, dest in edges])
        return sparse.csr_array((weights, ends), shape=(len(number), len(number)), dtype=float)

    _, scores = hits(
        matrix([1 / from_host[host_of[source], dest] for source, dest in edges]),
        check_cancelled,
        matrix([1 / to_host[source, host_of[dest]] for source, dest in edges]),
    )
    return {page: float(scores[n]) for page, n in number.items() if scores[n] > 1e-9}


def _unlike(links: Mapping[str, Set[str]]) -> Iterator[str]:
    """Of pages that have nearly the same links, the first."""
    citing: defaultdict[str, list[str]] = defaultdict(list)
    for page, dests in links.items():
        if len(dests) > _FEW_LINKS:
            common = Counter(other for dest in dests for other in citing[dest])
            if any(count >= _IN_COMMON * max(len(dests), len(links[other])) for other, count in common.items()):
                continue
            for dest in dests:
                citing[dest].append(page)
        yield page
