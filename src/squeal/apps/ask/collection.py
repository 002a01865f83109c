"""The pages that a question is put to, with their index and their vectors. It is kept until the store changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from squeal.embeddings.embedder import Embedder, Text
from squeal.mining import dense
from squeal.mining.passages import ranking
from squeal.mining.passages.index import Counts, Index
from squeal.mining.passages.words import Word
from squeal.mining.vectors import Array
from squeal.store import passages, vectors, visits
from squeal.store.corpus import Corpus
from squeal.store.database import Store
from squeal.store.passages import PagePassages
from squeal.store.visits import GoodPage


class Collection:
    def __init__(self, corpus: Corpus, pages: Sequence[GoodPage]) -> None:
        self.pages = pages
        document_ids = [page.document_id for page in pages]
        segments = passages.segments_of(corpus.store, corpus.job, document_ids)
        page_at = {page.url_id: row for row, page in enumerate(pages)}
        redirects = visits.redirects(corpus.store, corpus.read_time)
        page_at |= {url_id: page_at[final_id] for _, url_id, final_id in redirects if final_id in page_at}
        self._segment_ids = list(segments)
        self.index = Index(segments, document_ids, page_at)

        ranks = corpus.pagerank()
        places = np.searchsorted(ranks.url_ids, [page.url_id for page in pages])
        self.priors = ranking.priors(self.index, np.take(ranks.scores, places), np.take(ranks.is_spam, places))
        self._vectors: _Vectors | None = None

    @classmethod
    def of(cls, corpus: Corpus, pages: Sequence[GoodPage]) -> Collection:
        return corpus.cached("passages", lambda: cls(corpus, pages), pages)

    def counts(self, store: Store, word: Word) -> Counts:
        return self.index.counts(passages.postings(store, self._segment_ids, word))

    def vectors(self, store: Store, embedder: Embedder) -> _Vectors:
        """Return the passages' vectors, with those that any process has saved since the last call."""
        if self._vectors is None or self._vectors.model_id != embedder.model.id:
            self._vectors = _Vectors(self.index.digest, embedder.model.id, embedder.model.dimensions)
        self._vectors.read_new(store)
        return self._vectors


class Reader:
    """The texts of a collection's passages, read from the store a page at a time and kept for one question."""

    def __init__(self, store: Store, collection: Collection) -> None:
        self._store, self._collection = store, collection
        self._pages: dict[int, PagePassages] = {}

    def find(self, passage: int) -> tuple[GoodPage, PagePassages, int]:
        """Return a passage's page, all the passages of that, and its position among them."""
        index = self._collection.index
        page = self._collection.pages[index.page[passage]]
        if page.document_id not in self._pages:
            self._pages |= passages.passages_of(self._store, [page.document_id])
        return page, self._pages[page.document_id], int(index.position[passage])

    def to_embed(self, chosen: Iterable[int]) -> list[Text]:
        return [Text(texts.to_embed(position), page.document_id) for page, texts, position in map(self.find, chosen)]


class _Vectors:
    """One row for each distinct passage, which is all zeros until its vector is known."""

    def __init__(self, digests: Array, model_id: int, dimensions: int) -> None:
        self.model_id = model_id
        self._digests, self._row_of_passage = np.unique(digests, return_inverse=True)
        self._rows = np.zeros((len(self._digests), dimensions), np.int8)
        self._is_known = np.zeros(len(self._digests), bool)
        self._last_id = 0

    @property
    def is_missing(self) -> Array:
        return np.asarray(~self._is_known[self._row_of_passage])

    def cosines(self, vector: Array) -> Array:
        return np.asarray(dense.cosines(self._rows, vector)[self._row_of_passage])

    def add(self, chosen: Array, made: dense.Vectors) -> None:
        rows = self._row_of_passage[chosen]
        self._rows[rows], self._is_known[rows] = made, True

    def read_new(self, store: Store) -> None:
        while saved := vectors.saved_after(store, self.model_id, self._last_id):
            ids, digests, packed = zip(*saved, strict=True)
            rows = np.minimum(np.searchsorted(self._digests, digests), len(self._digests) - 1)
            is_ours = self._digests[rows] == digests
            self._rows[rows[is_ours]] = np.frombuffer(b"".join(packed), np.int8).reshape(len(ids), -1)[is_ours]
            self._is_known[rows[is_ours]] = True
            self._last_id = ids[-1]
