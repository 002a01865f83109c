"""The passages that a question is put to, with their index and their vectors."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from squeal.embeddings.embedder import Text
from squeal.embeddings.model import Model
from squeal.errors import OperationalError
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

_VECTORS_AT_ONCE = 5000  # that are read from the store


class PassageSet:
    """The passages of some pages. It is kept from one question to the next, until the store changes."""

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
        scores, is_spam = (np.take(column, places, mode="clip") for column in (ranks.scores, ranks.is_spam))
        self.priors = ranking.priors(self.index, scores, is_spam)
        self._meanings: Meanings | None = None
        self._model_id = self._last_vector_id = 0

    @classmethod
    def of(cls, corpus: Corpus, pages: Sequence[GoodPage]) -> PassageSet:
        """Return the cached set, unless a rollback or another process has taken away one of its segments."""
        while True:
            found = corpus.cached("passages", lambda: cls(corpus, pages), pages)
            if passages.has_segments(corpus.store, found._segment_ids):
                return found
            corpus.discard("passages")

    def counts(self, store: Store, word: Word) -> Counts:
        return self.index.counts(passages.postings(store, self._segment_ids, word))

    def meanings(self, store: Store, model: Model) -> Meanings:
        """Return the passages' vectors, with those that any process has saved since the last call."""
        if self._meanings is None or self._model_id != model.id:
            self._meanings, self._model_id, self._last_vector_id = Meanings(self.index, model.dimensions), model.id, 0
        last_id = vectors.last_id(store)
        if last_id != self._last_vector_id:
            missing = np.unique(self.index.digest[~self._meanings.is_known])
            for start in range(0, len(missing), _VECTORS_AT_ONCE):
                saved = vectors.saved(store, model.id, missing[start : start + _VECTORS_AT_ONCE].tolist())
                rows = np.frombuffer(b"".join(saved.values()), np.int8).reshape(-1, model.dimensions)
                self._meanings.add(list(saved), rows)
            self._last_vector_id = last_id
        return self._meanings

    def readable_by(self, model: Model) -> Array:
        """Return whether each passage is in a language that the model reads."""
        of_page = np.isin(self.index.language, list(filter(model.reads, self.index.languages)))
        return np.asarray(of_page[self.index.page])


class PassageTexts:
    """The texts of a set's passages, read from the store a page at a time and kept for one question."""

    def __init__(self, store: Store, passage_set: PassageSet) -> None:
        self._store, self._set = store, passage_set
        self._pages: dict[int, PagePassages] = {}

    def find(self, passage: int) -> tuple[GoodPage, PagePassages, int]:
        """Return a passage's page, all the passages of that, and its position among them."""
        page = self._set.pages[self._set.index.page[passage]]
        if page.document_id not in self._pages:
            if not (saved := passages.passages_of(self._store, [page.document_id])):
                raise OperationalError(f"another process has just removed {page.url} from the store; ask again")
            self._pages |= saved
        return page, self._pages[page.document_id], int(self._set.index.position[passage])

    def to_embed(self, chosen: Iterable[int]) -> list[Text]:
        return [Text(texts.to_embed(position), page.document_id) for page, texts, position in map(self.find, chosen)]
