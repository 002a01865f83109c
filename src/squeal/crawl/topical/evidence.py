"""What the default strategy keeps of the pages that it has seen, as arrays over pages, links and URLs."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from squeal.crawl.topical import addresses
from squeal.crawl.topical.apprentice import Apprentice
from squeal.crawl.topical.graph import Graph, GrowingArray
from squeal.crawl.topical.page_terms import Integers, PageTerms
from squeal.crawl.topical.topic import Topic
from squeal.mining.citations import is_share_button

# No tuning of these is on record.
_CONTEXT = 5  # terms on each side of a link, for the apprentice
_MAX_CONTEXT = 20  # terms in all
_CONTEXTS_OF_URL = 3  # the first that are seen; a menu's would fill the memory
_NO_TEXT = re.compile(r"\.(?:jpe?g|png|gif|svg|webp|ico|mp[34]|webm|ogg|zip|gz|xz|exe|dmg|iso|css)(?:\?|$)", re.I)


class PageLinks(NamedTuple):
    """A page's links. It counts once for each URL but its own."""

    places: Integers  # in `PageTerms.urls`, of the first link to each URL
    groups: Integers  # for each of `PageTerms.urls`, its URL's index in `places`; -1 for the page itself
    new_urls: Integers  # to which no earlier page links
    new_places: Integers
    new_names: addresses.Spans


class LinkEvidence:
    """What does not depend on the topic: the graph, the URLs, and the features from which the apprentices learn."""

    def __init__(self, seeds: Sequence[str]) -> None:
        self._numbers: dict[str, int] = {}
        self._seed_folder = addresses.shared_folder(seeds)
        self._times_linked: Counter[int] = Counter()
        self._pages, self._out_degrees, self._dests = (
            GrowingArray(np.int64),
            GrowingArray(np.int64),
            GrowingArray(np.int64),
        )
        self.without_text: list[int] = []  # URLs of images, downloads and share buttons
        self.in_seed_folder: list[int] = []
        self.by_context, self.by_name, self.by_folder = Apprentice(), Apprentice(), Apprentice()

    def numbers(self, urls: Iterable[str]) -> Integers:
        return np.fromiter(map(self.number, urls), np.int64)

    def number(self, url: str) -> int:
        if (number := self._numbers.get(url)) is None:
            number = self._numbers[url] = len(self._numbers)
            if _NO_TEXT.search(url) or is_share_button(url):
                self.without_text.append(number)
            if addresses.is_in(url, self._seed_folder):
                self.in_seed_folder.append(number)
        return number

    def add(self, url: str, page: PageTerms) -> PageLinks:
        first: dict[str, int] = {}
        for place, dest in enumerate(page.urls):
            first.setdefault(dest, place)
        first.pop(url, None)
        places, dests = np.fromiter(first.values(), np.int64), self.numbers(first)
        self._pages.extend([self.number(url)])
        self._out_degrees.extend([len(dests)])
        self._dests.extend(dests)

        earlier = np.array([self._times_linked[dest] for dest in dests.tolist()], np.int64)
        self._times_linked.update(dests.tolist())
        is_wanted, is_new = earlier < _CONTEXTS_OF_URL, earlier == 0
        contexts = page.around(_CONTEXT)[places[is_wanted]]
        self.by_context.describe(dests[is_wanted], page.terms, np.minimum(contexts, contexts[:, :1] + _MAX_CONTEXT))
        new = [page.urls[place] for place in places[is_new]]
        names = addresses.names(new, page.language)
        self.by_name.describe(dests[is_new], *names)
        self.by_folder.describe(dests[is_new], *addresses.folders(new))

        index = {dest: group for group, dest in enumerate(first)}
        groups = np.array([index.get(dest, -1) for dest in page.urls], np.int64)
        return PageLinks(places, groups, dests[is_new], places[is_new], names)

    def graph(self) -> Graph:
        return Graph(len(self._numbers), self._pages.values, self._out_degrees.values, self._dests.values)


class TextEvidence:
    """Cosines to the topic, which are out of date as soon as that changes."""

    def __init__(self, topic: Topic) -> None:
        self._topic = topic
        self.pages, self.pages_to_seeds = GrowingArray(np.float64), GrowingArray(np.float64)
        self.anchors, self.parents = GrowingArray(np.float64), GrowingArray(np.float64)  # of each link
        self.named_urls, self.names = GrowingArray(np.int64), GrowingArray(np.float64)

    def add(self, page: PageTerms, links: PageLinks) -> None:
        vector = self._topic.vector(page)
        self.pages.extend([vector.dot(self._topic.profile(page.language))])
        self.pages_to_seeds.extend([vector.dot(self._topic.of_seeds)])
        both = self._topic.span_scores(page, np.concatenate([page.anchors, page.parents])).reshape(2, -1)
        for column, scores in zip((self.anchors, self.parents), both, strict=True):
            best = np.zeros(len(links.places) + 1)  # the last is for links to the page itself
            np.maximum.at(best, links.groups, scores)
            column.extend(best[:-1])
        self.named_urls.extend(links.new_urls)
        self.names.extend(self._topic.term_span_scores(*links.new_names, page.language))
