"""Best-N-first, and its variants with tag-tree context and hub scores."""

from __future__ import annotations

import heapq

import numpy as np

from squeal import urls
from squeal.crawl.topical.reading import Floats, Reading
from squeal.crawl.topical.strategies.strategy import Seen, Strategy

_PAGE_SHARE = 0.25  # of a link's score; the rest is its context's
_HUB_SHARE = 0.25


class BestFirst(Strategy):
    """A link scores its page's similarity to the topic, and a URL that of its best link."""

    def begin(self) -> None:
        self.scores: dict[str, float] = {}

    def link_scores(self, url: str, page: Reading) -> Floats:
        return np.full(len(page.urls), self.topic.score(page))

    def observe(self, page: Seen) -> None:
        if page.reading:
            for url, score in zip(page.reading.urls, self.link_scores(page.url, page.reading).tolist(), strict=True):
                self.scores[url] = max(score, self.scores.get(url, score))

    def choose(self, most: int) -> list[str]:
        return heapq.nlargest(most, self.waiting, key=lambda url: self.scores.get(url, 0.0))


class Dom(BestFirst):
    """The text under a link's parent element counts for more than its page."""

    def link_scores(self, url: str, page: Reading) -> Floats:
        return _PAGE_SHARE * self.topic.score(page) + (1 - _PAGE_SHARE) * self.topic.span_scores(page, page.parents)


class Hub(Dom):
    """A page that cites several of the seeds' hosts is likely to cite more like them."""

    def begin(self) -> None:
        super().begin()
        self._seed_hosts = set(map(urls.host, self.seeds))

    def link_scores(self, url: str, page: Reading) -> Floats:
        cited = len(self._seed_hosts.intersection(map(urls.host, page.urls)))
        return _HUB_SHARE * hub_score(cited) + (1 - _HUB_SHARE) * super().link_scores(url, page)


def hub_score(hosts: int) -> float:
    return hosts * (hosts - 1) / (1 + hosts**2)
