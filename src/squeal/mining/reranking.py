"""Re-ranking the best few results: by their own neighbourhoods, or by a second opinion."""

from __future__ import annotations

import numpy as np

from squeal.mining.dense import unit
from squeal.mining.vectors import Array

_NEIGHBOURS = 10  # chosen on the encyclopedia of `benchmarks.similar`


def expanded_cosines(points: Array, queries: int) -> Array:
    """Return the cosine of each unit vector with the centroid of the first `queries` of them, after two steps.

    Each point moves halfway to the mean of its nearest ones (database-side augmentation: Arandjelović and Zisserman,
    2012). Then the centroid does the same (average query expansion, or pseudo-relevance feedback: Chum et al., 2007).
    """
    points = _towards_nearest(points, points, _NEIGHBOURS + 1)
    centroid = unit(points[:queries].sum(axis=0, keepdims=True))
    return np.asarray(points @ _towards_nearest(centroid, points, _NEIGHBOURS + queries)[0])


def reordered(scores: Array, rows: Array, merits: Array) -> Array:
    """Deal the scores of these rows out again, the highest to the row with the most merit.

    So a second opinion changes the order, while the scale stays, and so does the place of a row that it did not judge.

    >>> reordered(np.array([9, 8, 7]), np.array([0, 2]), np.array([0.1, 0.2])).tolist()
    [7, 8, 9]
    """
    dealt = scores.copy()
    dealt[rows[np.argsort(-merits, kind="stable")]] = np.sort(scores[rows])[::-1]
    return dealt


def _towards_nearest(vectors: Array, points: Array, count: int) -> Array:
    cosines = (vectors @ points.T).clip(0)
    least = np.sort(cosines)[:, -count:][:, :1]
    return unit(vectors + unit(np.where(cosines >= least, cosines, 0) @ points))
