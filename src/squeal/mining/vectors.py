"""Terms as ids, texts as bags of those, and the weights of TF-IDF."""

from __future__ import annotations

import zlib
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array: TypeAlias = NDArray[Any]
Smoothing: TypeAlias = Literal["none", "add_one", "log1p", "bm25"]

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
        return packed_bag(self.term_ids, self.counts, self.places, self.is_name)


def packed_bag(term_ids: Array, counts: Array, places: Array, is_name: Array) -> bytes:
    """Return the ids in the order of their places, and then their counts, with a mark on those of names."""
    return np.array([term_ids, counts | is_name * _NAME_BIT], "<u4").take(places.argsort(), axis=1).tobytes()


class Bags(NamedTuple):
    """The bags of many texts, end to end. Each has its terms in the order in which they first occur."""

    starts: Array  # where each text begins in the other arrays, and where the last ends
    term_ids: Array
    counts: Array
    is_name: Array

    @classmethod
    def from_bytes(cls, packed: Sequence[bytes]) -> Bags:
        """Read what `Bag.to_bytes` made of each text."""
        term_ids = np.frombuffer(b"".join(one[: len(one) // 2] for one in packed), "<u4")
        marked = np.frombuffer(b"".join(one[len(one) // 2 :] for one in packed), "<u4")
        starts = np.cumsum([0, *(len(one) // 8 for one in packed)])
        return cls(starts, term_ids, marked & ~_NAME_BIT, marked >= _NAME_BIT)


def document_frequencies(bags: Sequence[Bag]) -> tuple[Array, Array]:
    """Return the sorted ids of all terms, and the number of bags that have each."""
    return np.unique(np.concatenate([np.empty(0, np.uint32), *(bag.term_ids for bag in bags)]), return_counts=True)
