"""Link exchanges: groups of sites that link to one another densely, and that few others link to."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from squeal.mining.ranks import Matrix, Vector, link_matrix

# The limits in this file were chosen by judgement, to lean towards missing spam.
MIN_PARTNERS = 3  # so two or three friends are never an exchange
_AMPLE_PARTNERS = 10  # this many are dense in a group of any size
_MIN_RETURNED = 0.85  # of the links inside a group; chance returns far fewer


class Exchange(NamedTuple):
    pages: Vector  # those that give or get its links
    sites: int


def exchanges(links: Matrix, site_of: Vector) -> Iterator[Exchange]:
    """Find the exchanges in a link matrix. `site_of` numbers each page's site."""
    if site_of.max(initial=0) < MIN_PARTNERS:
        return
    from scipy.sparse.csgraph import connected_components

    sources, targets = links.nonzero()
    crossing = site_of[sources] != site_of[targets]
    sources, targets = sources[crossing], targets[crossing]
    site_links = link_matrix(site_of.max() + 1, site_of[sources], site_of[targets])
    mutual = site_links.multiply(site_links.T).tocsr()
    suspects = _suspects(site_links, mutual)
    if not len(suspects):
        return
    among = mutual[suspects][:, suspects]
    count, labels = connected_components(among, directed=False)
    sizes = np.bincount(labels)
    partners = np.bincount(labels, among.sum(axis=1)) / sizes

    group_of = np.full(mutual.shape[0], -1)
    group_of[suspects] = labels
    groups = group_of[site_of[sources]]
    inside = (groups >= 0) & (groups == group_of[site_of[targets]])
    sources, targets, groups = sources[inside], targets[inside], groups[inside]
    # Between large sites some link always leads back, so it must come from the same page, or this one must be
    # the page that its site promotes.
    returned = (links[targets, sources] > 0) | (
        (mutual[site_of[sources], site_of[targets]] > 0) & _is_most_linked_of_site(targets, site_of)
    )
    share_returned = np.bincount(groups, returned, count) / np.bincount(groups, minlength=count)
    is_dense = partners >= np.minimum((sizes - 1) / 2, _AMPLE_PARTNERS)
    for group in np.flatnonzero(is_dense & (share_returned >= _MIN_RETURNED)):
        yield Exchange(np.union1d(sources[groups == group], targets[groups == group]), int(sizes[group]))


def _suspects(site_links: Matrix, mutual: Matrix) -> Vector:
    """Return the largest set of sites in which each has enough partners, and twice as many as outside supporters."""
    suspect = np.ones(mutual.shape[0], bool)
    while True:
        partners, supporters = mutual @ suspect, site_links.T @ ~suspect
        remaining = suspect & (partners >= MIN_PARTNERS) & (partners >= 2 * supporters)
        if np.array_equal(remaining, suspect):
            return np.flatnonzero(suspect)
        suspect = remaining


def _is_most_linked_of_site(targets: Vector, site_of: Vector) -> Vector:
    """Return whether each target gets over three quarters of the links to its site."""
    sites = site_of[targets]
    return np.asarray(np.bincount(targets)[targets] > 0.75 * np.bincount(sites)[sites])
