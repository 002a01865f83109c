"""The vectors of an index's passages, as far as they are known, and those of its pages."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from squeal.mining import dense
from squeal.mining.passages.index import Index
from squeal.mining.vectors import Array


class Meanings:
    """There is one row for each distinct passage, which is all zeros until its vector is added."""

    def __init__(self, index: Index, dimensions: int) -> None:
        self._index = index
        self._digests, self._row_of_passage = np.unique(index.digest, return_inverse=True)
        self._rows = np.zeros((len(self._digests), dimensions), np.int8)
        self._lengths = np.ones(len(self._digests), np.float32)
        self._is_known = np.zeros(len(self._digests), bool)
        self._centroids: Array | None = None

    @property
    def is_known(self) -> Array:
        """Whether each passage has its vector."""
        return np.asarray(self._is_known[self._row_of_passage])

    def add(self, digests: Sequence[int] | Array, vectors: dense.Vectors) -> None:
        """Take in the vectors of some texts. Those that are not passages here are ignored."""
        rows = np.minimum(np.searchsorted(self._digests, digests), len(self._digests) - 1)
        is_new = (self._digests[rows] == digests) & ~self._is_known[rows]
        if is_new.any():
            self._rows[rows[is_new]], self._is_known[rows[is_new]] = vectors[is_new], True
            self._lengths[rows[is_new]] = dense.lengths(vectors[is_new])
            self._centroids = None

    def cosines(self, vector: Array) -> tuple[Array, Array]:
        """Return, for each passage, its own cosine with the vector and that of its page's centroid."""
        if self._centroids is None:
            starts = np.searchsorted(self._index.page, np.arange(self._index.page_count + 1))
            of_pages = (self._rows[self._row_of_passage[start:end]] for start, end in pairwise(starts))
            self._centroids = dense.unit(np.array([dense.unit(rows).sum(axis=0) for rows in of_pages]))
        direction = dense.unit(vector)
        own = dense.dot_products(self._rows, direction) / self._lengths
        return own[self._row_of_passage], dense.dot_products(self._centroids, direction)[self._index.page]
