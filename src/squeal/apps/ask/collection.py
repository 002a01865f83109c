"""The pages that a question is put to, with their index and their vectors. It is kept until the store changes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from squeal.embeddings.embedder import Text
from squeal.embeddings.model import Model
from squeal.mining.passages import ranking
from squeal.mining.passages.index import Counts, Index
from squeal.mining.passages.meanings import Meanings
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
        self._meanings: Meanings | None = None
        self._model_id = self._last_vector_id = 0

    @classmethod
    def of(cls, corpus: Corpus, pages: Sequence[GoodPage]) -> Collection:
        return corpus.cached("passages", lambda: cls(corpus, pages), pages)

    def counts(self, store: Store, word: Word) -> Counts:
        return self.index.counts(passages.postings(store, self._segment_ids, word))

    def meanings(self, store: Store, model: Model) -> Meanings:
        """Return the passages' vectors, with those that any process has saved since the last call."""
        if self._meanings is None or self._model_id != model.id:
            self._meanings, self._model_id, self._last_vector_id = Meanings(self.index, model.dimensions), model.id, 0
        while saved := vectors.saved_after(store, model.id, self._last_vector_id):
            ids, digests, packed = zip(*saved, strict=True)
            self._meanings.add(digests, np.frombuffer(b"".join(packed), np.int8).reshape(len(ids), -1))
            self._last_vector_id = ids[-1]
        return self._meanings

    def readable_by(self, model: Model) -> Array:
        """Return whether each passage is in a language that the model reads."""
        return np.isin(self.index.language, list(filter(model.reads, self.index.languages)))[self.index.page]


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
