"""What an embedding model adds to a topical crawl: how near pages and links are to the topic in meaning.

Each measure is a cosine, and is NaN for what has no vector.
"""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from squeal.crawl.topical.addresses import name_words
from squeal.crawl.topical.page_terms import Floats, Integers
from squeal.embeddings.embedder import Embedder, Text
from squeal.embeddings.pages import page_vectors
from squeal.mining.dense import Vectors, cosines, unit
from squeal.mining.terms import words
from squeal.store.database import Store

_MAX_ANCHOR_WORDS = 12
_LINKS_PER_PAGE = 8  # that are embedded for each page to be fetched; together they cost about as much as the page


class CrawlEmbeddings:
    """The vectors of a crawl's pages and links. Pages and URLs are numbered as in its `Graph`."""

    def __init__(self, embedder: Embedder, store: Store, topic_words: str) -> None:
        self._embedder, self._store = embedder, store
        (self._topic,) = embedder.vectors([Text(topic_words)])
        self._documents: list[int] = []
        self._pages: Vectors = embedder.vectors([])
        self._anchors: dict[int, tuple[str, str, int]] = {}  # of URLs without a vector: the URL, anchor and page
        self._links: Vectors = embedder.vectors([])
        self._rows: dict[int, int] = {}  # of URLs in `_links`

    def add_page(self, document_id: int, new_links: Iterable[tuple[int, str, str]]) -> None:
        """Note a page, and the number, URL and anchor of each link that it is the first to have."""
        self._anchors.update((number, (url, anchor, len(self._documents))) for number, url, anchor in new_links)
        self._documents.append(document_id)

    def reads(self, is_seed: NDArray[np.bool]) -> bool:
        """Return whether the model can read most seeds. If not, the topic is in another language."""
        seeds = np.flatnonzero(is_seed)
        if len(seeds) and len(self._pages) <= seeds[-1]:
            self._embed_pages()
        return 2 * int(self._pages[seeds].any(axis=1).sum()) > len(seeds)

    def of_pages(self, is_seed: NDArray[np.bool]) -> tuple[Floats, Floats]:
        """Return how near each page is to the topic's words, and to what sets the seeds apart from all pages."""
        self._embed_pages()
        is_read = self._pages.any(axis=1)
        vectors = unit(self._pages)
        centred = vectors - vectors[is_read].mean(axis=0)
        to_seeds = unit(centred) @ unit(centred[is_seed & is_read].sum(axis=0))
        return np.where(is_read, vectors @ unit(self._topic), np.nan), np.where(is_read, to_seeds, np.nan)

    def embed_links(self, best_first: Integers, pages_wanted: int) -> None:
        """Embed the most promising URLs that have no vector yet, by their first anchor and their name."""
        texts: list[Text] = []
        for number in best_first.tolist():
            if len(texts) >= _LINKS_PER_PAGE * pages_wanted:
                break
            if number not in self._anchors:
                continue
            url, anchor, page = self._anchors.pop(number)
            label = " ".join(dict.fromkeys(words(anchor)[:_MAX_ANCHOR_WORDS] + name_words(url)))
            if label and self._pages[page].any():  # or else the anchor is in another language, as its page is
                self._rows[number] = len(self._rows)
                texts.append(Text(label, self._documents[page]))
        self._links = np.concatenate([self._links, self._embedder.vectors(texts)])

    def of_links(self, urls: Integers, pages: Integers, goodness: Floats) -> tuple[Floats, Floats]:
        """Return how near each URL is to the topic's words, and to what sets good pages and their links apart."""
        is_read, rows = self._pages.any(axis=1), self._rows_of(pages)
        good = _rocchio(self._pages[is_read], goodness[is_read])
        good += _rocchio(self._links[rows[rows >= 0]], goodness[rows >= 0])
        rows = self._rows_of(urls)
        to_words, to_good = (np.append(cosines(self._links, vector), np.nan)[rows] for vector in (self._topic, good))
        return to_words, to_good

    def _embed_pages(self) -> None:
        new = page_vectors(self._embedder, self._store, self._documents[len(self._pages) :])
        self._pages = np.concatenate([self._pages, new])

    def _rows_of(self, urls: Integers) -> Integers:
        return np.array([self._rows.get(number, -1) for number in urls.tolist()], np.int64)


def _rocchio(vectors: Vectors, goodness: Floats) -> Floats:
    """Return the direction from the worse vectors to the better ones."""
    return np.asarray((goodness - goodness.sum() / max(len(goodness), 1)) @ unit(vectors))
