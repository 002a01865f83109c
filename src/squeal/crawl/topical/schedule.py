"""Decide the order of a topical crawl's visits, and score each page. There is no I/O here, but for `CrawlEmbeddings`.

The crawl goes in rounds. A round's pages are fetched together and reported in the order in which they were chosen,
so the order does not depend on which server answers first. Nor on where a run stopped: reporting the same visits
again leads to the same state.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence

from squeal import urls
from squeal.crawl.scope import Rules
from squeal.crawl.summary import ScoredPage
from squeal.crawl.topical.embeddings import CrawlEmbeddings
from squeal.crawl.topical.page_terms import PageTerms
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.strategies.base import Observation
from squeal.crawl.topical.topic import Topic
from squeal.store.crawls import Entry

# No tuning of these is on record.
_SMALLEST_ROUND, _LARGEST_ROUND = 4, 128
_ROUND_DIVISOR = 20  # a round is a twentieth of the crawl so far: early choices matter most
_GROWTH = 1.5  # of the crawl, after which the IDF is learned again and every page is scored again
_MAX_PAGES_FOR_IDF = 1000  # pages; after that, no text is kept in memory


class Schedule:
    def __init__(self, rules: Rules, seeds: Sequence[Entry], embeddings: CrawlEmbeddings | None = None) -> None:
        self._rules = rules
        self.waiting = {seed.url: seed for seed in seeds}
        self.over_limit: set[str] = set()  # for their site
        self.topic = Topic(rules.topic)
        self.scored: list[ScoredPage] = []
        self.visits = 0
        self._seeds = dict.fromkeys(self.waiting)
        strategy = strategy_named(rules.strategy)
        self._strategy = strategy(list(self._seeds), self.waiting, self.topic, rules.random_seed, embeddings)
        self._visited: set[str] = set()
        self._landings: set[str] = set()
        self._by_site: Counter[str | None] = Counter()
        self._round = self._admitted(list(self._seeds))
        self._unobserved: list[Observation] = []
        self._observed: list[Observation] = []
        self._page_terms: list[PageTerms | None] = []  # for each of `scored`
        self._learn_at: float | None = 1  # pages; None when enough is learned

    def round(self) -> list[str]:
        """Return what is left of this round, or else the next round. At the end of the crawl that is empty."""
        while not self._round:
            grown = min(max(self.visits // _ROUND_DIVISOR, _SMALLEST_ROUND), _LARGEST_ROUND)
            if not (chosen := self._strategy.choose(self._rules.batch or grown)):
                break
            self._round = self._admitted(chosen)
        return list(self._round)

    def visited(self, page: Observation, landing: str | None, found: Iterable[Entry]) -> None:
        """Record a visit. `landing` is None after a failure."""
        url, text = page.url, page.text
        if is_unplanned := url not in self._round and url not in self._visited:
            self._make_room_for(url)
        self.visits += 1
        self._visited.add(url)
        self.waiting.pop(url, None)
        self._round.pop(url, None)
        if landing is None or landing in self._landings:
            text = None
        else:
            self._landings.add(landing)
            self.scored.append(self._scored(landing, text, self.visits))
            self._page_terms += [text] if self._learn_at else []
        self.waiting.update((entry.url, entry) for entry in found if entry.url not in self._visited)
        self._unobserved.append(page._replace(text=text))
        if is_unplanned or not self._round:
            self._end_round()

    def _make_room_for(self, url: str) -> None:
        """Count a visit that an earlier run chose and this one would not, as when the model has come or gone."""
        self._by_site.subtract(map(urls.site, self._round))
        self._round = self._counted([url, *self._round])

    def _end_round(self) -> None:
        if self._learn_at and len(self.scored) >= self._learn_at:
            self._learn_idf()
        for page in self._unobserved:
            self._strategy.observe(page)
        self._observed += self._unobserved if self._learn_at else []
        self._unobserved = []

    def _learn_idf(self) -> None:
        seeds = [page.text for page in self._observed + self._unobserved if page.url in self._seeds]
        self.topic = Topic(self._rules.topic, list(filter(None, seeds)), list(filter(None, self._page_terms)))
        self._strategy.rescore(self.topic, self._observed)
        pages = zip(self.scored, self._page_terms, strict=True)
        self.scored = [self._scored(page.url, text, page.position) for page, text in pages]
        self._learn_at = _GROWTH * len(self.scored)
        if len(self.scored) >= _MAX_PAGES_FOR_IDF:
            self._learn_at, self._observed, self._page_terms = None, [], []

    def _scored(self, url: str, text: PageTerms | None, position: int) -> ScoredPage:
        return ScoredPage(url, self.topic.score(text) if text else 0.0, position)

    def _admitted(self, chosen: list[str]) -> dict[str, None]:
        """Apply `pages_per_site`, and stop offering the strategy the URLs of sites that have reached it."""
        admitted = self._counted(chosen)
        if (limit := self._rules.pages_per_site) is not None:
            full = {url for url in self.waiting if self._by_site[urls.site(url)] >= limit}.difference(admitted)
            self.over_limit |= full
            for url in full:
                del self.waiting[url]
        return admitted

    def _counted(self, chosen: list[str]) -> dict[str, None]:
        """Count URLs against `pages_per_site`, and return those that it leaves room for."""
        if (limit := self._rules.pages_per_site) is None:
            return dict.fromkeys(chosen)
        admitted = []
        for url in chosen:
            if self._by_site[urls.site(url)] < limit:
                self._by_site[urls.site(url)] += 1
                admitted.append(url)
        return dict.fromkeys(admitted)
