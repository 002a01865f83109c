"""Ranks and spam signals of the stored pages. numpy is loaded only when one has to be worked out."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from squeal import urls
from squeal.store.database import Store
from squeal.store.derived import GoodPage, TextBody, Work, good_pages, kept_columns, kept_for_documents, urls_of
from squeal.store.generation import generation


class PageRanks(NamedTuple):
    url_ids: Sequence[int]  # ascending
    scores: Sequence[float]
    is_spam: Sequence[int]


class Hits(NamedTuple):
    url_ids: Sequence[int]
    hubs: Sequence[float]
    authorities: Sequence[float]


class Graph:
    """The store's link graph at the job's read_time, read at most once, and only for what is not kept."""

    def __init__(self, store: Store, job: Work) -> None:
        self._store = store
        self._job = job
        self._read_at = generation(store)

    def pagerank(self, start_ids: Collection[int] = ()) -> PageRanks:
        """Personalised, if given the URL ids of good pages."""
        name = " ".join(["pagerank", *map(str, sorted(start_ids))])
        return PageRanks(*self._kept(name, "qdq", lambda: self._pagerank(set(start_ids))))

    def hits(self) -> Hits:
        return Hits(*self._kept("hits", "qdd", self._hits))

    def spam_signals(self) -> list[tuple[str, str, str]]:
        """(url, kind, reason)"""
        exchanging = self._exchanging()
        url_of = urls_of(self._store, exchanging)
        reason = "one of {:,} sites that link to one another, and that few others link to"
        signals = [(url_of[url_id], "link_exchange", reason.format(sites)) for url_id, sites in exchanging.items()]
        return sorted(signals + [(page.url, "hidden_text", why) for page, why in self.stuffed().items()])

    def _kept(self, name: str, types: str, make_rows: Callable[[], Iterable[Sequence[float]]]) -> list[Sequence[Any]]:
        return kept_columns(self._store, self._job, name, types, make_rows, self._read_at)

    @cached_property
    def _pages(self) -> list[GoodPage]:
        return good_pages(self._store, self._job.read_time)

    @cached_property
    def _links(self) -> Any:
        from squeal.store.link_matrix import read_links

        return read_links(self._store, self._job, self._pages)

    def _pagerank(self, start_ids: set[int]) -> list[tuple[int, float, bool]]:
        import numpy as np

        from squeal.mining.ranks import pagerank

        url_ids = [page.url_id for page in self._pages]
        is_start = [not start_ids or url_id in start_ids for url_id in url_ids]
        if not any(is_start):
            return []
        spam = {*self._exchanging(), *(page.url_id for page in self.stuffed())}
        is_spam = [url_id in spam for url_id in url_ids]
        scores = pagerank(self._links, np.array(is_start), np.array(is_spam), self._job.check_cancelled)
        return sorted(zip(url_ids, scores.tolist(), is_spam, strict=True))

    def _hits(self) -> Iterator[tuple[int, float, float]]:
        from squeal.mining.ranks import hits

        if self._pages:
            hubs, authorities = hits(self._links, self._job.check_cancelled)
            yield from zip([page.url_id for page in self._pages], hubs.tolist(), authorities.tolist(), strict=True)

    def _exchanging(self) -> dict[int, int]:
        """By URL id, how many sites are in the page's exchange."""
        return dict(zip(*self._kept("exchanges", "qq", self._find_exchanges), strict=True))

    def _find_exchanges(self) -> Iterator[tuple[int, int]]:
        import numpy as np

        from squeal.mining.exchanges import exchanges

        numbers: dict[str | None, int] = {}
        site_of = np.array([numbers.setdefault(urls.site(page.url), len(numbers)) for page in self._pages], int)
        for exchange in exchanges(self._links, site_of):
            yield from ((self._pages[page].url_id, exchange.sites) for page in exchange.pages)

    def stuffed(self) -> dict[GoodPage, str]:
        from squeal.document.text import hidden_text
        from squeal.mining.stuffing import stuffing

        def read(page: TextBody) -> str | None:
            return stuffing(hidden_text(page.body, page.encoding))  # the writer has cleared those that can hide nothing

        reasons = kept_for_documents(self._store, self._job, "squeal_stuffing", self._pages, read)
        return {page: reason for page in self._pages if (reason := reasons.get(page.document_id))}
