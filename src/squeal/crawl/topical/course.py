"""The order of a topical crawl's visits, and the score of each page. Pure.

The crawl goes in rounds. A round's pages are fetched together and reported in the order in which they were chosen,
so the course does not depend on which server answers first. Nor on where a run stopped: reporting the same visits
again leads to the same state.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from squeal import urls
from squeal.crawl.scope import Rules
from squeal.crawl.topical.findings import ScoredPage
from squeal.crawl.topical.reading import Reading
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.strategies.strategy import Seen
from squeal.crawl.topical.topic import Topic
from squeal.store.crawls import Entry

_SMALLEST_ROUND, _LARGEST_ROUND = 4, 128
_PAGES_PER_PLACE = 20  # a round is a twentieth of the crawl so far: early choices matter most
_GROWTH = 1.5  # of the crawl, after which the rarity of terms is learned again and every page is scored again
_ENOUGH_TO_LEARN = 1000  # pages; after that, no text is kept in memory


class Course:
    def __init__(self, rules: Rules, seeds: Sequence[Entry]) -> None:
        self._rules = rules
        self.waiting = {seed.url: seed for seed in seeds}
        self.over_limit: set[str] = set()  # for their site
        self.topic = Topic(rules.topic)
        self.scored: list[ScoredPage] = []
        self.visits = 0
        self._seeds = dict.fromkeys(self.waiting)
        self._strategy = strategy_named(rules.strategy)(list(self._seeds), self.waiting, self.topic, rules.random_seed)
        self._visited: set[str] = set()
        self._landings: set[str] = set()
        self._by_site: Counter[str | None] = Counter()
        self._round = self._admitted(list(self._seeds))
        self._unobserved: list[Seen] = []
        self._observed: list[Seen] = []
        self._readings: list[Reading | None] = []  # for each of `scored`
        self._learn_at: float | None = 1  # pages; None when enough is learned

    def round(self) -> list[str]:
        """What is left of this round, or else the next. Empty at the end."""
        while not self._round:
            grown = min(max(self.visits // _PAGES_PER_PLACE, _SMALLEST_ROUND), _LARGEST_ROUND)
            if not (chosen := self._strategy.choose(self._rules.batch or grown)):
                break
            self._round = self._admitted(chosen)
        return list(self._round)

    def visited(self, url: str, landing: str | None, reading: Reading | None, found: Iterable[Entry]) -> None:
        """`landing` is None after a failure, and `reading` also for what is no text."""
        self.visits += 1
        self._visited.add(url)
        self.waiting.pop(url, None)
        self._round.pop(url, None)
        if landing is None or landing in self._landings:
            reading = None
        else:
            self._landings.add(landing)
            self.scored.append(self._scored(landing, reading, self.visits))
            self._readings += [reading] if self._learn_at else []
        self.waiting.update((entry.url, entry) for entry in found if entry.url not in self._visited)
        self._unobserved.append(Seen(url, reading))
        if not self._round:
            self._end_round()

    def _end_round(self) -> None:
        if self._learn_at and len(self.scored) >= self._learn_at:
            self._learn()
        for page in self._unobserved:
            self._strategy.observe(page)
        self._observed += self._unobserved if self._learn_at else []
        self._unobserved = []

    def _learn(self) -> None:
        seeds = [page.reading for page in self._observed + self._unobserved if page.url in self._seeds]
        self.topic = Topic(self._rules.topic, list(filter(None, seeds)), list(filter(None, self._readings)))
        self._strategy.reconsider(self.topic, self._observed)
        pages = zip(self.scored, self._readings, strict=True)
        self.scored = [self._scored(page.url, reading, page.position) for page, reading in pages]
        self._learn_at = _GROWTH * len(self.scored)
        if len(self.scored) >= _ENOUGH_TO_LEARN:
            self._learn_at, self._observed, self._readings = None, [], []

    def _scored(self, url: str, reading: Reading | None, position: int) -> ScoredPage:
        return ScoredPage(url, self.topic.score(reading) if reading else 0.0, position)

    def _admitted(self, chosen: list[str]) -> dict[str, None]:
        if (limit := self._rules.pages_per_site) is None:
            return dict.fromkeys(chosen)
        admitted = []
        for url in chosen:
            self._by_site[urls.site(url)] += 1
            admitted += [url] * (self._by_site[urls.site(url)] <= limit)
        full = {url for url in self.waiting if self._by_site[urls.site(url)] >= limit}.difference(admitted)
        self.over_limit |= full
        for url in full:
            del self.waiting[url]
        return dict.fromkeys(admitted)
