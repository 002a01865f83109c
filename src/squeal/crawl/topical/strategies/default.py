"""The default strategy: a URL is judged by all the links to it, and by how their neighbours turned out."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from squeal.crawl.topical.page_terms import Floats, Integers
from squeal.crawl.topical.strategies.base import Observation, Strategy
from squeal.crawl.topical.topic import Topic
from squeal.mining.citations import is_share_button

# These were tuned with benchmarks/topical.py.
_NEIGHBOURS = 4  # links on each side
_NEIGHBOURS_WEIGHT = 3.0  # against 1 each for the page, the parent element and the anchor
_SMOOTHING = 0.3  # added to the number of links, so that one good link is worth less than several
_POPULARITY_EXPONENT = 0.1  # the mean is multiplied by this power of that number. A plain sum would favour menus
_BEST_QUANTILE = 0.9  # no neighbour counts as better than this, or the seeds would drown all others
_NO_TEXT = re.compile(r"\.(?:jpe?g|png|gif|svg|webp|ico|mp[34]|webm|ogg|zip|gz|xz|exe|dmg|iso|css)(?:\?|$)", re.I)


class Default(Strategy):
    def reset(self) -> None:
        self._numbers = {"": 0}  # of URLs; 0 fills the gaps between pages
        self._links: list[Integers] = [np.zeros(2 * _NEIGHBOURS + 1, np.int64)]
        self._link_scores: list[Floats] = [np.zeros(2 * _NEIGHBOURS + 1)]
        self._page_scores: dict[int, float] = {}
        self._without_text: list[int] = []

    def rescore(self, topic: Topic, observed: Sequence[Observation]) -> None:
        seeds = set(self.seeds)
        found = [page.text for page in observed if page.text and page.url not in seeds]
        super().rescore(topic.with_feedback(found), observed)

    def observe(self, page: Observation) -> None:
        if not (text := page.text):
            return
        own = self._page_scores[self._number(page.url)] = self.topic.score(text)
        both = self.topic.span_scores(text, np.concatenate([text.parents, text.anchors]))
        best: dict[int, float] = {}  # a page counts once for each URL
        for url, score in zip(text.urls, both.reshape(2, -1).sum(axis=0).tolist(), strict=True):
            number = self._number(url)
            best[number] = max(own + score, best.get(number, 0.0))
        self._links.append(np.array([*best, *[0] * _NEIGHBOURS], np.int64))
        self._link_scores.append(np.array([*best.values(), *[0.0] * _NEIGHBOURS]))

    def choose(self, limit: int) -> list[str]:
        waiting = list(self.waiting)
        numbers = np.fromiter(map(self._number, waiting), np.int64, len(waiting))
        links, scores = np.concatenate(self._links), np.concatenate(self._link_scores)
        self._links, self._link_scores = [links], [scores]
        size = len(self._numbers)
        count = np.bincount(links, minlength=size)
        evidence = np.bincount(links, scores + _NEIGHBOURS_WEIGHT * self._neighbours(links), size)
        priority = evidence / (count + _SMOOTHING) * count**_POPULARITY_EXPONENT
        priority[self._without_text] = -np.inf
        return [waiting[place] for place in np.argsort(-priority[numbers], kind="stable")[:limit]]

    def _neighbours(self, links: Integers) -> Floats:
        """Return for each link how much better than usual the pages were that the links beside it led to."""
        gain, is_known = np.zeros((2, len(self._numbers)))
        if self._page_scores:
            visited, scores = list(self._page_scores), np.array(list(self._page_scores.values()))
            scores = np.minimum(scores, np.quantile(scores, _BEST_QUANTILE))
            gain[visited], is_known[visited] = scores - scores.mean(), 1
        window = np.ones(2 * _NEIGHBOURS + 1)
        mean: Floats = np.convolve(gain[links], window, "same") / (np.convolve(is_known[links], window, "same") + 1)
        return mean

    def _number(self, url: str) -> int:
        if (number := self._numbers.get(url)) is None:
            number = self._numbers[url] = len(self._numbers)
            if _NO_TEXT.search(url) or is_share_button(url):
                self._without_text.append(number)
        return number
