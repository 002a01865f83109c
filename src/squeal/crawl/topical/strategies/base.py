"""What a strategy is, and the classic ones: breadth-first, best-N-first, SharkSearch, DOM context and hub scores.

The methods are those of Menczer's tutorial on Web mining, which gives few constants. Those here are recalled from
the original papers or chosen by judgement, not tuned.
"""

from __future__ import annotations

import heapq
from collections.abc import Collection, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from squeal import urls
from squeal.crawl.summary import ON_TOPIC
from squeal.crawl.topical.embeddings import CrawlEmbeddings
from squeal.crawl.topical.page_terms import Floats, PageTerms
from squeal.crawl.topical.topic import Topic

_PAGE_SHARE = 0.25  # of a link's score; the rest is its context's
_HUB_SHARE = 0.25

# SharkSearch
_DECAY = 0.5
_INHERITED_SHARE = 0.5  # of a link's score; the rest is local
_ANCHOR_SHARE = 0.8  # of the local score; the rest is the context's
_CONTEXT = 10  # terms on each side
_DEPTH = 3  # irrelevant pages in a row, after which a direction is given up


class Observation(NamedTuple):
    url: str  # as it was asked for
    text: PageTerms | None  # None if it failed, is no text, or was read under another URL
    document_id: int | None = None


class Strategy:
    """Chooses the next pages, from its observations and `random_seed` alone: a crawl resumes by replaying them."""

    uses_model = False  # whether it is given `embeddings`, if there is a model

    def __init__(
        self,
        seeds: Sequence[str],
        waiting: Collection[str],
        topic: Topic,
        random_seed: int,
        embeddings: CrawlEmbeddings | None = None,
    ) -> None:
        self.seeds = seeds
        self.waiting = waiting  # in the order found; the crawl keeps it up to date
        self.topic = topic
        self.random_seed = random_seed
        self.embeddings = embeddings
        self.reset()

    def reset(self) -> None:
        """Forget all observations."""

    def observe(self, page: Observation) -> None:
        """Take in a visited page. Pages come in the order of the visits."""

    def rescore(self, topic: Topic, observed: Sequence[Observation]) -> None:
        """Adopt a topic with a better IDF, which makes the earlier scores out of date."""
        self.topic = topic
        self.reset()
        for page in observed:
            self.observe(page)

    def choose(self, limit: int) -> list[str]:
        """Return the waiting URLs to visit next. With none, the crawl ends."""
        raise NotImplementedError


class BreadthFirst(Strategy):
    def choose(self, limit: int) -> list[str]:
        return list(islice(self.waiting, limit))


class BestFirst(Strategy):
    """Best-N-first: a link scores its page's similarity to the topic, and a URL that of its best link."""

    def reset(self) -> None:
        self.scores: dict[str, float] = {}

    def link_scores(self, url: str, page: PageTerms) -> Floats:
        return np.full(len(page.urls), self.topic.score(page))

    def observe(self, page: Observation) -> None:
        if page.text:
            for url, score in zip(page.text.urls, self.link_scores(page.url, page.text).tolist(), strict=True):
                self.scores[url] = max(score, self.scores.get(url, score))

    def choose(self, limit: int) -> list[str]:
        return heapq.nlargest(limit, self.waiting, key=lambda url: self.scores.get(url, 0.0))


class Dom(BestFirst):
    """The text under a link's parent element counts for more than its page."""

    def link_scores(self, url: str, page: PageTerms) -> Floats:
        return _PAGE_SHARE * self.topic.score(page) + (1 - _PAGE_SHARE) * self.topic.span_scores(page, page.parents)


class Hub(Dom):
    """A page that cites several of the seeds' hosts is likely to cite more like them."""

    def reset(self) -> None:
        super().reset()
        self._seed_hosts = set(map(urls.host, self.seeds))

    def link_scores(self, url: str, page: PageTerms) -> Floats:
        cited = len(self._seed_hosts.intersection(map(urls.host, page.urls)))
        hub_score = cited * (cited - 1) / (1 + cited**2)
        return _HUB_SHARE * hub_score + (1 - _HUB_SHARE) * super().link_scores(url, page)


class Shark(BestFirst):
    """SharkSearch: a link inherits from its ancestors, and adds the scores of its anchor and the text around it."""

    def reset(self) -> None:
        super().reset()
        self._inherited: dict[str, float] = {}
        self._depth_left: dict[str, int] = {}

    def link_scores(self, url: str, page: PageTerms) -> Floats:
        score = self.topic.score(page)
        is_relevant = score >= ON_TOPIC
        inherited = _DECAY * (score if is_relevant else self._inherited.get(url, 0.0))
        depth = _DEPTH if is_relevant else self._depth_left.get(url, _DEPTH) - 1
        for child in page.urls:
            self._inherited[child] = max(inherited, self._inherited.get(child, 0.0))
            self._depth_left[child] = max(depth, self._depth_left.get(child, 0))
        anchor = self.topic.span_scores(page, page.anchors)
        context = np.where(anchor >= ON_TOPIC, 1.0, self.topic.span_scores(page, page.around(_CONTEXT)))
        local = _ANCHOR_SHARE * anchor + (1 - _ANCHOR_SHARE) * context
        given_up = depth <= 0  # such links go last, so that a crawl still ends only when its scope is done
        return _INHERITED_SHARE * inherited + (1 - _INHERITED_SHARE) * local - given_up
