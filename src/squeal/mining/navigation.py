"""Paths in a link graph: the shortest, and those that a greedy walker finds."""

from __future__ import annotations

from typing import Any

import numpy as np

from squeal.mining.vectors import Array


def link_distances(links: Any, start: int) -> Array:
    """The fewest links to follow to each page; infinite if none lead there."""
    from scipy.sparse.csgraph import dijkstra

    return np.asarray(dijkstra(links, indices=start, unweighted=True))


def greedy_steps(links: Any, start: int, target: int, appeal: Array, most: int) -> int | None:
    """Go to the target if it is linked, else to the most appealing new page, and step back from a dead end.

    Gives the steps, those back included, or None if `most` were not enough.
    """
    path, is_new = [start], np.ones(links.shape[0], bool)
    for step in range(1, most + 1):
        is_new[path[-1]] = False
        choices = links.indices[links.indptr[path[-1]] : links.indptr[path[-1] + 1]]
        if target in choices:
            return step
        if len(choices := choices[is_new[choices]]):
            path.append(choices[appeal[choices].argmax()])
        elif len(path) > 1:
            path.pop()
        else:
            break
    return None
