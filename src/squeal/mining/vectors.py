"""Many texts as TF-IDF vectors, and as points in a space of latent topics (LSA).

Comparing needs only numpy, which loads in a third of the time that scipy takes. Building needs both.
"""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Smoothing: TypeAlias = Literal["none", "add_one", "log1p", "bm25"]

# These were chosen on the encyclopedia of `benchmarks.similar`.
_TERMS_KEPT = 400  # of each text: the weightiest
_TOPICS = 100
_LEAD_BONUS = 5  # added to the frequency of a text's first term
_LEAD_TERMS = 70  # distinct terms, over which the bonus falls to 1/e of that
_NAME_SHARE = 0.9  # of the texts that have a term, which must write it as a name
_NAME_WEIGHT = 0.5  # in the topics

_NAME_BIT = np.uint32(1 << 31)  # of a saved count


def term_id(term: str) -> int:
    return zlib.crc32(term.encode(errors="replace"))


def idf(texts: int, texts_with_term: ArrayLike, smoothing: Smoothing = "add_one", *, root: bool = False) -> Array:
    """Return the inverse document frequency of terms that are each in n of N texts.

    With `root`, a cosine has the IDF once. Without, it has the square, which lets a few shared names outweigh the
    subject. The smoothings are:

        none      ln(N / n)                a term of every text weighs nothing
        add_one   ln((N + 1) / n)          it weighs a little
        log1p     ln(1 + N / n)            it weighs ln 2, which suits a handful of short texts
        bm25      ln((N + 1) / (n + 0.5))  as in BM25; it also weighs a term of no text
    """
    n: Any = np.asarray(texts_with_term)
    extra_texts, extra_uses = {"none": (0, 0), "add_one": (1, 0), "log1p": (n, 0), "bm25": (1, 0.5)}[smoothing]
    weights = np.log((texts + extra_texts) / (n + extra_uses))
    return np.asarray(np.sqrt(weights) if root else weights)


def sublinear_tf(counts: Array) -> Array:
    """Return the term frequency 1 + ln(count), in the precision of `counts` if they are reals."""
    return np.asarray(1 + np.log(counts))


class Bag(NamedTuple):
    """A bag of words: how often each term occurs in a text, how early, and whether as a name."""

    term_ids: Array  # ascending
    counts: Array
    places: Array  # how many distinct terms come before each one
    is_name: Array

    @classmethod
    def of(cls, terms: Iterable[str], names: Collection[str] = ()) -> Bag:
        counts = Counter(terms)
        return cls._in_order(
            np.fromiter(map(term_id, counts), np.uint32),
            np.fromiter(counts.values(), np.uint32),
            np.fromiter((term in names for term in counts), bool),
        )

    @classmethod
    def from_bytes(cls, packed: bytes) -> Bag:
        term_ids, marked = np.frombuffer(packed, "<u4").reshape(2, -1)
        return cls._in_order(term_ids, marked & ~_NAME_BIT, marked >= _NAME_BIT)

    @classmethod
    def _in_order(cls, term_ids: Array, counts: Array, is_name: Array) -> Bag:
        """Make a bag of terms that are given in the order in which they first occur."""
        ascending, places = np.unique(term_ids, return_index=True)
        return cls(ascending, counts[places], places.astype(np.min_scalar_type(len(term_ids))), is_name[places])

    def to_bytes(self) -> bytes:
        marked = self.counts | self.is_name * _NAME_BIT
        return np.array([self.term_ids, marked], "<u4")[:, self.places.argsort()].tobytes()


def document_frequencies(bags: Sequence[Bag]) -> tuple[Array, Array]:
    """Return the sorted ids of all terms, and the number of bags that have each."""
    return np.unique(np.concatenate([np.empty(0, np.uint32), *(bag.term_ids for bag in bags)]), return_counts=True)


class TextSpace(NamedTuple):
    """Texts are rows, numbered as they were given. A row's weights have length 1, unless it is empty."""

    term_ids: Array  # ascending: the columns. A term of only one text joins none to another, and is left out.
    idf: Array
    starts: Array  # where each row begins in `columns` and `weights`, and where the last ends
    columns: Array
    weights: Array
    topics: Array  # a unit vector for each row

    @classmethod
    def of(cls, bags: Sequence[Bag]) -> TextSpace:
        term_ids, texts = document_frequencies(bags)
        term_ids, texts = term_ids[texts > 1], texts[texts > 1]
        idfs = np.sqrt(idf(len(bags), texts), dtype=np.float32)  # `root`, in the precision that is saved
        rows = [_tf_idf(bag, term_ids, idfs) for bag in bags]
        starts = np.cumsum([0, *(len(columns) for columns, _ in rows)])
        columns = np.concatenate([np.empty(0, np.int32), *(columns for columns, _ in rows)])
        weights = np.concatenate([np.empty(0, np.float32), *(weights for _, weights in rows)])
        space = cls(term_ids, idfs, starts, columns, weights, np.empty(0))
        # Names join a chemist to his town. The other words say what kind of thing a text is about.
        emphasis = np.where(_name_counts(bags, term_ids) > _NAME_SHARE * texts, _NAME_WEIGHT, 1).astype(np.float32)
        emphasised = [unit(weights * emphasis[columns]) for columns, weights in rows]
        matrix = space._replace(weights=np.concatenate([np.empty(0, np.float32), *emphasised])).matrix()
        return space._replace(topics=_topics(matrix))

    def matrix(self) -> Any:
        from scipy import sparse

        return sparse.csr_array((self.weights, self.columns, self.starts), (len(self.starts) - 1, len(self.term_ids)))

    def vector(self, rows: Iterable[int]) -> Array:
        """Return the sum of these rows."""
        total = np.zeros(len(self.term_ids), np.float32)
        for row in rows:
            span = slice(self.starts[row], self.starts[row + 1])
            total[self.columns[span]] += self.weights[span]
        return total

    def cosines(self, vector: Array) -> Array:
        """Return the cosine of each row with a vector over the columns."""
        cosines, filled = np.zeros(len(self.starts) - 1, np.float32), np.diff(self.starts) > 0
        cosines[filled] = np.add.reduceat(self.weights * unit(vector).take(self.columns), self.starts[:-1][filled])
        return cosines

    def topic_cosines(self, rows: Sequence[int]) -> Array:
        """Return the cosine in topic space of each row with the centroid of `rows`."""
        return np.asarray(self.topics @ unit(self.topics[list(rows)].sum(axis=0)))

    def shared_terms(self, vector: Array, row: int, limit: int) -> list[int]:
        """Return the ids of the terms that add most to the row's cosine with `vector`."""
        span = slice(self.starts[row], self.starts[row + 1])
        columns = self.columns[span]
        shares = self.weights[span] * vector[columns]
        return [int(self.term_ids[columns[n]]) for n in np.argsort(-shares, kind="stable")[:limit] if shares[n] > 0]


def unit(vectors: Array) -> Array:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths > 1e-6, lengths, np.inf), np.float32)


def _tf_idf(bag: Bag, term_ids: Array, idfs: Array) -> tuple[Array, Array]:
    """Return a text's columns and weights. Early terms weigh more, since a title and a lead say what it is about."""
    columns = np.searchsorted(term_ids, bag.term_ids).astype(np.int32)
    known = columns < len(term_ids)
    known[known] = term_ids[columns[known]] == bag.term_ids[known]
    columns = columns[known]
    bonus = _LEAD_BONUS * np.exp(bag.places[known] / np.float32(-_LEAD_TERMS))
    weights = (sublinear_tf(bag.counts[known].astype(np.float32)) + bonus) * idfs[columns]
    kept = np.sort(np.argsort(-weights, kind="stable")[:_TERMS_KEPT])
    return columns[kept], unit(weights[kept])


def _name_counts(bags: Sequence[Bag], term_ids: Array) -> Array:
    """Return how many of the bags have each of the terms as a name."""
    names = np.sort(np.concatenate([np.empty(0, np.uint32), *(bag.term_ids[bag.is_name] for bag in bags)]))
    return np.asarray(names.searchsorted(term_ids, "right") - names.searchsorted(term_ids))


def _topics(matrix: Any) -> Array:
    """Project the rows by a randomised truncated SVD (Halko, Martinsson and Tropp, 2011), with a fixed seed."""
    if not matrix.nnz:
        return np.zeros((matrix.shape[0], 1), np.float32)
    basis = np.random.default_rng(0).standard_normal((matrix.shape[0], _TOPICS + 20), np.float32)
    for _ in range(4):
        basis = np.linalg.qr(matrix @ (matrix.T @ basis))[0]
    projected = matrix.T @ basis
    squares, axes = np.linalg.eigh(projected.T @ projected)
    return unit((basis @ axes * np.sqrt(squares.clip(0)))[:, -_TOPICS:])
