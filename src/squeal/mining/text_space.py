"""Many texts as TF-IDF vectors, and as points in a space of latent topics. The vectors come a block at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from squeal.mining.counts import Counts, find
from squeal.mining.dense import dot_products, unit
from squeal.mining.sparse_rows import SparseRows
from squeal.mining.topics import MAX_TERMS
from squeal.mining.vectors import Array, Bags, idf, sublinear_tf

# These were chosen on the encyclopedia of `benchmarks.similar`.
_TERMS_KEPT = 400  # of each text: the weightiest
_LEAD_BONUS = 5  # added to the frequency of a text's first term
_LEAD_TERMS = 70  # distinct terms, over which the bonus falls to 1/e of that
_NAME_SHARE = 0.9  # of the texts that have a term, which must write it as a name
_NAME_WEIGHT = 0.5  # in the topics


class Vocabulary(NamedTuple):
    term_ids: Array  # ascending: the columns. A term of only one text joins none to another, and is left out.
    idf: Array

    @classmethod
    def of(cls, texts: int, texts_with_term: Counts) -> Vocabulary:
        term_ids, counts = texts_with_term.at_least(2)
        return cls(term_ids, idf(texts, counts, root=True).astype(np.float32))

    def vectors(self, bags: Bags) -> SparseRows:
        """Return a unit vector for each text. Early terms weigh more, as a title and a lead say what it is about."""
        places = np.arange(len(bags.term_ids)) - bags.starts[:-1].repeat(np.diff(bags.starts))
        bonus = _LEAD_BONUS * np.exp(places.astype(np.float32) / -_LEAD_TERMS)
        frequencies = sublinear_tf(bags.counts.astype(np.float32)) + bonus
        columns, is_known = find(self.term_ids, bags.term_ids)
        rows = SparseRows(bags.starts, columns.astype(np.int32), frequencies).only(is_known)
        return _weightiest(rows._replace(weights=rows.weights * self.idf[rows.columns])).at_unit_length()

    def emphasis(self, texts_with_term: Counts, texts_with_name: Counts) -> Array:
        """Return each term's weight in the topics. Only the commonest terms have any.

        Names join a chemist to his town. The other words say what kind of thing a text is about.
        """
        texts = texts_with_term.of(self.term_ids)
        weights = np.where(texts_with_name.of(self.term_ids) > _NAME_SHARE * texts, _NAME_WEIGHT, 1)
        weights[np.argsort(-texts, kind="stable")[MAX_TERMS:]] = 0
        return weights.astype(np.float32)


class Segment(NamedTuple):
    """Vectors that were made with one vocabulary."""

    rows: Array  # the row that each vector stands for, or -1 if its text is gone
    columns: Array  # the space's column for each of its own
    blocks: Callable[[], Iterable[SparseRows]]


class TextSpace:
    """Texts are rows. A comparison with all of them reads every block, and holds only one."""

    def __init__(
        self,
        vocabulary: Vocabulary,
        topics: Array,
        segments: Sequence[Segment],
        bags_of: Callable[[Sequence[int]], Bags],
    ) -> None:
        self.term_ids = vocabulary.term_ids
        self.topics = topics  # a unit vector for each row, or zeros if it shares no term with another
        self._vocabulary, self._segments, self._bags_of = vocabulary, segments, bags_of

    def vectors(self, rows: Sequence[int]) -> SparseRows:
        return self._vocabulary.vectors(self._bags_of(rows))

    def vector(self, rows: Sequence[int]) -> Array:
        """Return the sum of these rows."""
        _, columns, weights = self.vectors(rows)
        return np.bincount(columns, weights, len(self.term_ids)).astype(np.float32)

    def cosines(self, vector: Array) -> Array:
        """Return the cosine of each row with a vector over the columns."""
        cosines, direction = np.zeros(len(self.topics), np.float32), unit(vector)
        for rows, columns, blocks in self._segments:
            if len(rows):
                own = direction[columns]
                cosines[rows[rows >= 0]] = np.concatenate([block.times(own) for block in blocks()])[rows >= 0]
        return cosines

    def topic_cosines(self, rows: Sequence[int]) -> Array:
        """Return the cosine in topic space of each row with the centroid of `rows`."""
        return dot_products(self.topics, unit(self.topics[list(rows)].sum(axis=0)))

    def shared_terms(self, vector: Array, row: int, limit: int) -> list[int]:
        """Return the ids of the terms that add most to the row's cosine with `vector`."""
        _, columns, weights = self.vectors([row])
        shares = weights * vector[columns]
        best = np.lexsort((columns, -shares))[:limit]
        return list(self.term_ids[columns[best[shares[best] > 0]]].tolist())


def _weightiest(rows: SparseRows) -> SparseRows:
    is_kept = np.ones(len(rows.columns), bool)
    for row in np.flatnonzero(np.diff(rows.starts) > _TERMS_KEPT):
        start, end = rows.starts[row : row + 2]
        is_kept[start + np.argsort(-rows.weights[start:end], kind="stable")[_TERMS_KEPT:]] = False
    return rows.only(is_kept)
