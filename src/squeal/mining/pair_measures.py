"""Content and link similarity, for one pair of pages or for many. Pages are numbered as they were given."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from squeal.mining.vectors import Array, Bag, document_frequencies, idf, sublinear_tf

_VECTORS_KEPT = 10_000
_DENSE_TERMS = 1500  # the commonest make most of the work, and multiply far faster as a plain array


class Cosines:
    """Cosines of TF-IDF vectors, in which a term weighs (1 + ln count) * ln((texts + 1) / texts with the term).

    A `TextSpace` will not do: it drops the terms of only one text, which keeps the order of a text's neighbours but
    makes any two texts of a small store look the same.
    """

    def __init__(self, bags: Sequence[Bag]) -> None:
        self._bags = bags
        self._term_ids, self._texts = document_frequencies(bags)
        self._idf = idf(len(bags), self._texts)
        self._kept_vector = lru_cache(_VECTORS_KEPT)(self._vector)
        self.has_words = np.array([len(bag.term_ids) > 0 for bag in bags], bool)

    def of(self, one: int, other: int) -> float | None:
        if not (self.has_words[one] and self.has_words[other]):
            return None
        (columns, weights), (other_columns, other_weights) = map(self._kept_vector, sorted((one, other)))
        places = columns.searchsorted(other_columns).clip(max=len(columns) - 1)
        shared = columns[places] == other_columns
        return float(weights[places[shared]] @ other_weights[shared])

    def between(self, ones: Array, others: Array) -> Array:
        """Return a matrix of cosines, with a row for each of `ones`."""
        common, rare = self._split
        cosines = common[ones].toarray() @ common[others].toarray().T + (rare[ones] @ rare[others].T).toarray()
        return np.asarray(cosines.clip(max=1))

    def _vector(self, text: int) -> tuple[Array, Array]:
        columns = self._term_ids.searchsorted(self._bags[text].term_ids).astype(np.int32)
        weights = sublinear_tf(self._bags[text].counts) * self._idf[columns]
        return columns, weights / (np.linalg.norm(weights) or 1)

    @cached_property
    def _split(self) -> tuple[Any, Any]:
        from scipy import sparse

        columns, weights = zip(*map(self._vector, range(len(self._bags))), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        matrix = sparse.csr_array(
            (np.concatenate(weights, dtype=np.float32), np.concatenate(columns), starts),
            (len(self._bags), len(self._term_ids)),
        )
        by_use = np.argsort(-self._texts, kind="stable")
        return matrix[:, by_use[:_DENSE_TERMS]], matrix[:, by_use[_DENSE_TERMS:]]


class Neighbourhoods:
    """Jaccard similarity of the sets that hold a page, what it links to, and what links to it."""

    def __init__(self, links: Any) -> None:
        """`links` is square, and may go on past the pages to other URLs."""
        from scipy import sparse

        self._sets = ((links + links.T + sparse.eye_array(links.shape[0])) > 0).tocsr().astype(np.float32)
        self._sizes = np.diff(self._sets.indptr)

    def of(self, one: int, other: int) -> float:
        starts, members = self._sets.indptr, self._sets.indices
        ones, others = (members[starts[page] : starts[page + 1]] for page in (one, other))
        shared = len(np.intersect1d(ones, others, assume_unique=True))
        return shared / (len(ones) + len(others) - shared)

    def between(self, ones: Array, others: Array) -> Array:
        shared = (self._sets[ones] @ self._sets[others].T).toarray()
        return np.asarray(shared / (self._sizes[ones, None] + self._sizes[others] - shared))


def lexical_distance(cosines: Array) -> Array:
    """Return 1 / cosine - 1, kept finite and above 0 so that its powers can be taken."""
    return np.asarray(1 / cosines.astype(np.float64).clip(1e-6, 1 - 1e-3) - 1)
