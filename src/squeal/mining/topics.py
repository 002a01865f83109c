"""Latent topics (LSA). They are learnt from a sample of texts, and then any text can be projected on them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from squeal.mining.counts import find
from squeal.mining.dense import unit
from squeal.mining.sparse_rows import SparseRows
from squeal.mining.vectors import Array

TOPICS = 100  # chosen on the encyclopedia of `benchmarks.similar`
# These two bound the time and memory of learning, and were not tuned.
MAX_TEXTS = 10_000
MAX_TERMS = 30_000

_POWER_ITERATIONS = 4
_NOISE = 1e-10  # of the greatest squared singular value; below that, a direction is only rounding error
_UNKNOWN_WEIGHT = 0.1  # chosen by judgement: enough to place a text with no known term, and little beside known ones


class TopicModel(NamedTuple):
    term_ids: Array  # ascending
    loadings: Array  # what each of those terms adds to each topic

    @classmethod
    def learnt_from(cls, sample: Iterable[SparseRows], term_ids: Array, emphasis: Array) -> TopicModel:
        """Learn from rows whose columns are `term_ids`, each weighed by its `emphasis`. One with 0 is left out."""
        from scipy import sparse

        def matrix(rows: SparseRows) -> Any:
            starts, columns, weights = rows
            weights = weights * emphasis[columns]
            starts, columns, weights = SparseRows(starts, columns, weights).only(weights > 0).at_unit_length()
            return sparse.csr_array((weights, columns, starts.astype(np.int32)), (len(starts) - 1, len(term_ids)))

        known = np.flatnonzero(emphasis)
        loadings = np.zeros((len(known), TOPICS), np.float32)
        if len(known):
            axes = _axes(sparse.vstack([matrix(rows)[:, known] for rows in sample], format="csr"))
            loadings[:, : axes.shape[1]] = axes * emphasis[known, None]
        return cls(term_ids[known], loadings)

    def projection(self, term_ids: Array) -> Callable[[SparseRows], Array]:
        """Return the function from rows, whose columns are `term_ids`, to their unit vectors of topics.

        A term that the model lacks adds a little to a topic chosen by its id (feature hashing). So texts of a subject
        or a language that is new to the model still find one another.
        """
        hashed = _UNKNOWN_WEIGHT * np.eye(TOPICS, dtype=np.float32)
        loadings = np.vstack([self.loadings, hashed, -hashed])
        places, is_known = find(self.term_ids, term_ids)
        places = np.where(is_known, places, len(self.term_ids) + term_ids % (2 * TOPICS))

        def project(rows: SparseRows) -> Array:
            points = [weights @ loadings.take(places[columns], axis=0) for columns, weights in rows.each()]
            return unit(np.reshape(points, (-1, TOPICS)))

        return project


def _axes(matrix: Any) -> Array:
    """Return the leading right singular vectors, by a randomised SVD (Halko, Martinsson and Tropp, 2011)."""
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], TOPICS + 20), np.float32)
    for _ in range(_POWER_ITERATIONS):
        basis = _orthonormal(matrix @ (matrix.T @ basis))
    return _orthonormal(matrix.T @ basis)[:, -TOPICS:]


def _orthonormal(tall: Array) -> Array:
    """Return the left singular vectors, the leading one last. By the Gram matrix, that is far quicker than QR."""
    wide = tall.astype(np.float64)
    squares, axes = np.linalg.eigh(wide.T @ wide)
    kept = squares > _NOISE * squares.max(initial=0)
    return np.asarray(tall @ (axes[:, kept] / np.sqrt(squares[kept])).astype(np.float32))
