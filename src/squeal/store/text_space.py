"""The text space of the corpus: a snapshot, with its vectors in the store, and the pages that have come since.

Those pages are folded in. Their terms count at once, but the topics and the older vectors stay as they were.
"""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from functools import cache, partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from squeal.mining.counts import Counts, Tally, look_up
from squeal.mining.sparse_rows import SparseRows
from squeal.mining.text_space import Segment, TextSpace, Vocabulary
from squeal.mining.topics import MAX_TEXTS, TOPICS, TopicModel
from squeal.mining.vectors import Array, Bags
from squeal.store import snapshots, texts
from squeal.store.snapshots import Snapshot

if TYPE_CHECKING:
    from squeal.store.corpus import Corpus

_NAME = "text space"
_BLOCK = 500  # documents. The snapshot has two parts for each block: its vectors, and then its topics.


class _Head(NamedTuple):
    document_ids: Array
    frequencies: Counts  # of the documents that have each term
    model: TopicModel

    @classmethod
    def from_bytes(cls, packed: bytes) -> _Head:
        file = io.BytesIO(packed)
        document_ids, term_ids, counts, known_ids, loadings = (np.load(file) for _ in range(5))
        return cls(document_ids, Counts(term_ids, counts), TopicModel(known_ids, loadings))

    def to_bytes(self) -> bytes:
        packed = io.BytesIO()
        for array in (self.document_ids, *self.frequencies, *self.model):
            np.save(packed, array)
        return packed.getvalue()


class _Saved(NamedTuple):
    """The vectors of the snapshot's documents."""

    snapshot: Snapshot
    document_ids: Array
    vocabulary: Vocabulary

    def vectors(self, corpus: Corpus) -> Iterator[SparseRows]:
        for number, block in enumerate(_blocks(self.document_ids)):
            corpus.job.check_cancelled()
            yield self._vectors(corpus, number, block)

    def topics(self, corpus: Corpus, model: TopicModel) -> Iterator[Array]:
        projection = cache(lambda: model.projection(self.vocabulary.term_ids))

        def make(number: int, block: list[int]) -> bytes:
            corpus.job.check_cancelled()
            corpus.job.on_status(f"indexing: {number * _BLOCK:,} of {len(self.document_ids):,} pages")
            return projection()(self._vectors(corpus, number, block)).astype("<f4").tobytes()

        for number, block in enumerate(_blocks(self.document_ids)):
            packed = self.snapshot.part(corpus.store, 2 * number + 2, partial(make, number, block))
            yield np.frombuffer(packed, "<f4").reshape(-1, TOPICS)

    def _vectors(self, corpus: Corpus, number: int, block: list[int]) -> SparseRows:
        def make() -> bytes:
            return self.vocabulary.vectors(texts.joined_bags(corpus, block)).to_bytes()

        return SparseRows.from_bytes(self.snapshot.part(corpus.store, 2 * number + 1, make))


class _InMemory(NamedTuple):
    """What the corpus caches."""

    vocabulary: Vocabulary
    topics: Array
    saved: _Saved
    saved_rows: Array
    saved_columns: Array
    new_rows: Array
    new_vectors: list[SparseRows]


def text_space(corpus: Corpus) -> TextSpace:
    kept = corpus.cached(_NAME, lambda: _load(corpus))
    segments = [
        Segment(kept.saved_rows, kept.saved_columns, partial(kept.saved.vectors, corpus)),
        Segment(kept.new_rows, np.arange(len(kept.vocabulary.term_ids)), lambda: kept.new_vectors),
    ]

    def bags_of(rows: Sequence[int]) -> Bags:
        return texts.joined_bags(corpus, [corpus.pages[row].document_id for row in rows])

    return TextSpace(kept.vocabulary, kept.topics, segments, bags_of)


def _load(corpus: Corpus) -> _InMemory:
    document_ids = np.array([page.document_id for page in corpus.pages], np.int64)
    snapshot, head = _recent_snapshot(corpus, document_ids) or _new_snapshot(corpus, document_ids)
    saved = _Saved(snapshot, head.document_ids, Vocabulary.of(len(head.document_ids), head.frequencies))
    saved_rows = look_up(document_ids, head.document_ids)
    topics = np.zeros((len(document_ids), TOPICS), np.float32)
    for rows, points in zip(_blocks(saved_rows), saved.topics(corpus, head.model), strict=True):
        is_present = np.array(rows) >= 0
        topics[np.compress(is_present, rows)] = points[is_present]

    new_rows = np.flatnonzero(~np.isin(document_ids, head.document_ids))
    vocabulary, new_vectors = saved.vocabulary, []
    if len(new_rows):
        new_bags = list(_bags(corpus, document_ids[new_rows]))
        frequencies = head.frequencies.including(np.concatenate([bags.term_ids for bags in new_bags]))
        vocabulary = Vocabulary.of(len(head.document_ids) + len(new_rows), frequencies)
        new_vectors = list(map(vocabulary.vectors, new_bags))
        topics[new_rows] = np.concatenate(list(map(head.model.projection(vocabulary.term_ids), new_vectors)))
    saved_columns = vocabulary.term_ids.searchsorted(saved.vocabulary.term_ids)
    return _InMemory(vocabulary, topics, saved, saved_rows, saved_columns, new_rows, new_vectors)


def _recent_snapshot(corpus: Corpus, document_ids: Array) -> tuple[Snapshot, _Head] | None:
    if not (found := snapshots.latest(corpus, _NAME)):
        return None
    snapshot, head = found[0], _Head.from_bytes(found[1])
    kept = int(np.isin(document_ids, head.document_ids).sum())
    changed = max(len(document_ids), len(head.document_ids)) - kept
    return None if snapshots.is_outdated(len(head.document_ids), changed) else (snapshot, head)


def _new_snapshot(corpus: Corpus, document_ids: Array) -> tuple[Snapshot, _Head]:
    terms, names = Tally(np.uint32), Tally(np.uint32)
    for bags in _bags(corpus, document_ids):
        terms.add(bags.term_ids)
        names.add(bags.term_ids[bags.is_name])
    vocabulary = Vocabulary.of(len(document_ids), terms.counts())
    sampled = np.linspace(0, len(document_ids), min(len(document_ids), MAX_TEXTS), endpoint=False, dtype=int)
    sample = map(vocabulary.vectors, _bags(corpus, document_ids[sampled]))
    corpus.job.on_status("learning the topics")
    model = TopicModel.learnt_from(sample, vocabulary.term_ids, vocabulary.emphasis(terms.counts(), names.counts()))
    head = _Head(document_ids, terms.counts(), model)
    return snapshots.take(corpus, _NAME, head.to_bytes()), head


def _bags(corpus: Corpus, document_ids: Array) -> Iterator[Bags]:
    texts.read_new(corpus, document_ids.tolist())
    for block in _blocks(document_ids):
        corpus.job.check_cancelled()
        yield texts.joined_bags(corpus, block)


def _blocks(values: Array) -> Iterator[list[int]]:
    return (values[start : start + _BLOCK].tolist() for start in range(0, len(values), _BLOCK))
