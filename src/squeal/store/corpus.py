"""The corpus: the pages that count at one read time, what they say, and how they link to one another.

Each part is worked out when it is first needed, and numpy is loaded only for the parts that use it. Parts are cached
in memory, and the costliest are saved in the store too. One rule invalidates both: a part holds only for the
generation and the read time at which it was made. Only the text space and `recent_ranks` start from an earlier one, by
way of store/snapshots.py.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar
from weakref import WeakKeyDictionary

from squeal import urls
from squeal.mining.soft_404 import is_probe
from squeal.store import citations, graph, texts, visits
from squeal.store.database import Store
from squeal.store.derived import ReadingJob, generation, saved_columns, saved_per_document
from squeal.store.duplicates import THRESHOLD, Duplicate, cluster_members, duplicate_pairs
from squeal.store.visits import GoodPage, Page

if TYPE_CHECKING:
    from squeal.mining.citations import Parent
    from squeal.mining.link_space import LinkSpace
    from squeal.mining.pair_measures import Cosines, Neighbourhoods
    from squeal.mining.ranks import Matrix
    from squeal.mining.text_space import TextSpace
    from squeal.mining.vectors import Bag
    from squeal.store.copies import Copies

T = TypeVar("T")


class PageRanks(NamedTuple):
    url_ids: Sequence[int]  # ascending
    scores: Sequence[float]
    is_spam: Sequence[int]


class RecentRanks(NamedTuple):
    url_ids: Sequence[int]  # ascending; the latest pages may be missing
    scores: Sequence[float]
    is_in_exchange: Sequence[int]


class Hits(NamedTuple):
    url_ids: Sequence[int]
    hubs: Sequence[float]
    authorities: Sequence[float]


# For each open store: the generation and read time, and by name each part with its other inputs.
_cache: WeakKeyDictionary[Store, tuple[tuple[int, int], dict[str, tuple[object, Any]]]] = WeakKeyDictionary()


def _part(build: Callable[[Corpus], T]) -> cached_property[T]:
    """Declare a property of the corpus that goes through the cache."""
    return cached_property(lambda corpus: corpus.cached(build.__name__, lambda: build(corpus)))


class Corpus:
    """One job's view of the cache. It is cheap to make, and a new one is needed to see pages fetched since.

    A page's row is its position in `pages`, and in every part that has an entry for each page.
    """

    def __init__(self, store: Store, job: ReadingJob) -> None:
        self.store, self.job = store, job
        self.generation, self.read_time = version = generation(store), job.read_time
        if store not in _cache or _cache[store][0] != version:
            _cache[store] = version, {}
        self._parts = _cache[store][1]

    def is_current(self) -> bool:
        """Return whether the stored pages are still as they were when this was made."""
        return generation(self.store) == self.generation

    def cached(self, name: str, build: Callable[[], T], inputs: object = None) -> T:
        """Return `build()`, which is called again only when the pages or `inputs` have changed.

        Later jobs get the same result, so it must not refer to a job, a corpus or the store.
        """
        value: T
        if name in self._parts and (self._parts[name][0] is inputs or self._parts[name][0] == inputs):
            value = self._parts[name][1]
        else:
            value = build()
            if not self.is_current():  # it may have seen newer pages, so no other job gets it
                self._parts = dict(self._parts)
        self._parts[name] = inputs, value
        return value

    def discard(self, name: str) -> None:
        """Make `cached` build a part again."""
        self._parts.pop(name, None)

    # Pages

    @_part
    def pages(self) -> list[GoodPage]:
        """The pages that work, each at its own address, sorted by URL. Our own probes are not among them."""
        return [page for page in visits.good_pages(self.store, self.read_time) if not is_probe(page.url)]

    @_part
    def page_count(self) -> int:
        """The number of pages that work, counted without reading them."""
        return visits.count_pages(self.store, self.read_time)

    @_part
    def row_of(self) -> dict[str, int]:
        """The row of each page's URL, and of each URL that redirects to it."""
        by_id = {page.url_id: row for row, page in enumerate(self.pages)}
        redirects = visits.redirects(self.store, self.read_time)
        rows = {url: by_id[final_id] for url, _, final_id in redirects if final_id in by_id}
        return rows | {page.url: row for row, page in enumerate(self.pages)}

    def folders_of(self, sites: Sequence[str]) -> set[str]:
        """Return the URLs under which the pages of these hosts or URLs are: as typed, and where they redirect to."""
        roots = list(map(urls.web_url, sites))
        # A manual is often named by its first page.
        return {root.removesuffix("index.html") for root in (*roots, *self.landings(roots).values())}

    def pages_under(self, sites: Sequence[str]) -> list[GoodPage]:
        """Return the pages in the `folders_of` these sites."""

        def find() -> list[GoodPage]:
            folders = self.folders_of(sites)
            return [page for page in self.pages if any(urls.is_under(page.url, folder) for folder in folders)]

        return self.cached("pages under", find, tuple(sites))

    def outcomes(self, wanted: Collection[str]) -> dict[str, Page]:
        """Return what each of these URLs gave, failures too. Those that were never tried are left out."""
        return {url: page for url, (page, _) in visits.stored_pages(self.store, wanted, self.read_time).items()}

    def urls_of(self, url_ids: Iterable[int]) -> dict[int, str]:
        return visits.urls_of(self.store, url_ids)

    # Which URLs are the same page

    def find(self, url: str) -> int | None:
        """Return the row of the page at this URL, or else of the page at another spelling of it."""
        return self.row_of[url] if url in self.row_of else self._row_of_key.get(urls.page_key(url))

    def rows(self, wanted: Iterable[str]) -> list[int]:
        """Return the sorted rows of those of the URLs that `find` finds."""
        return sorted({row for row in map(self.find, wanted) if row is not None})

    def filed(self, filings: Iterable[tuple[str, T]]) -> dict[int, list[T]]:
        """Group (URL, category) pairs by the row of their page, leaving out repeats and pages that are not stored."""
        found: dict[int, dict[T, None]] = defaultdict(dict)
        for url, category in filings:
            if (row := self.find(url)) is not None:
                found[row][category] = None
        return {row: list(categories) for row, categories in found.items()}

    def landings(self, wanted: Iterable[str]) -> dict[str, str]:
        """Return the address after redirects of each of these URLs that is stored and works."""
        return visits.landings(self.store, self.read_time, wanted)

    def page_keys(self, wanted: Collection[str]) -> dict[str, str]:
        """Return each URL's `urls.page_key`, after following redirects and then taking the first near-duplicate."""
        key = urls.page_key
        moved = {key(url): key(final) for url, final in self.landings(wanted).items() if url != final}
        keys = {url: moved.get(own := key(url), own) for url in wanted}
        rows = {page: self._row_of_key[page] for page in keys.values() if page in self._row_of_key}
        originals = self._copies.originals(self, rows.values()) if rows else {}
        copied = {page: key(self.pages[originals[row]].url) for page, row in rows.items() if originals[row] != row}
        return {url: copied.get(page, page) for url, page in keys.items()}

    def aliases(self, url: str) -> list[str]:
        """Return the URLs that a link to this page may have. This is the inverse of `page_keys`."""
        pages = {url, *self.landings(urls.spellings(url)).values()}
        pages.update([self.pages[copy].url for row in self.rows(pages) for copy in self._copies.of(self, row)])
        spelled = {spelling for page in pages for spelling in urls.spellings(page)}
        for old in visits.redirected_to(self.store, self.read_time, spelled):
            spelled.update(urls.spellings(old))
        keys = set(map(urls.page_key, spelled))
        tracked = (found for found in visits.urls_with_queries(self.store, spelled) if urls.page_key(found) in keys)
        return sorted(spelled.union(tracked))

    @_part
    def _row_of_key(self) -> dict[str, int]:
        return {urls.page_key(url): row for url, row in self.row_of.items()}

    @_part
    def _copies(self) -> Copies:
        from squeal.store.copies import Copies

        return Copies(self, self.pages)

    # Near-duplicates

    def duplicates(self, threshold: float = THRESHOLD) -> list[Duplicate]:
        """Return each pair of near-duplicates once, by cluster and then by URL."""
        ones, others, *rest = duplicate_pairs(self, threshold)
        url_of = self.urls_of([*ones, *others]).__getitem__
        return list(map(Duplicate, map(url_of, ones), map(url_of, others), *rest))

    @_part
    def cluster_of(self) -> dict[int, int]:
        """The cluster of each page that has a near-duplicate, by URL id."""
        return dict(zip(*saved_columns(self, "clusters", "qq", lambda: cluster_members(self)), strict=True))

    # Texts and term statistics

    def bags_of(self, pages: Sequence[GoodPage]) -> list[Bag]:
        """Return the terms of each page's title and main text. A page that is not text has none."""
        return texts.read_bags(self, pages)

    @_part
    def bags(self) -> list[Bag]:
        return self.bags_of(self.pages)

    @cached_property
    def text_space(self) -> TextSpace:
        """The TF-IDF vectors and latent topics, for finding the pages nearest to some."""
        from squeal.store.text_space import text_space

        return text_space(self)

    @_part
    def cosines(self) -> Cosines:
        """The exact TF-IDF cosines, for comparing given pages."""
        from squeal.mining.pair_measures import Cosines

        return Cosines(self.bags)

    def words(self, row: int) -> dict[int, str]:
        """Return, for each term id of a page, a word as the page spells it."""
        return texts.words_of(self.store, self.pages[row])

    # Links and ranks

    @_part
    def links(self) -> Matrix:
        """The link matrix. The pages come first, and then the other URLs that they link to."""
        return graph.read_links(self, to_any_url=True)

    @_part
    def neighbourhoods(self) -> Neighbourhoods:
        from squeal.mining.pair_measures import Neighbourhoods

        return Neighbourhoods(self.links)

    def content_links(self) -> Iterator[Parent]:
        """Yield each page with the links that its author chose: those of its content, without the site's menus."""
        return citations.content_links(self)

    @_part
    def link_space(self) -> LinkSpace:
        """The pages as vectors of what their content links to."""
        from squeal.store.link_space import link_space

        return link_space(self)

    def links_to(self, dest_urls: Collection[str]) -> list[citations.Citation]:
        """Return the links to these URLs, by source and then in order."""
        return citations.links_to(self, dest_urls)

    def links_between(self, spans: Iterable[citations.Span]) -> dict[int, list[citations.LinkRow]]:
        """Return the links in these spans of documents, by document id and in order. Paid links are left out."""
        return citations.links_between(self.store, spans)

    def citation_counts(self, dest_urls: Collection[str]) -> tuple[int, int]:
        """Return how many pages link to these URLs, up to 1,000, and how many different neighbours the links have."""
        return citations.counts(self, dest_urls)

    def pagerank(self, start_ids: Collection[int] = ()) -> PageRanks:
        """Return PageRank with spam discounted. It is personalised if given the URL ids of some pages."""
        name = " ".join(["pagerank", *map(str, sorted(start_ids))])
        return PageRanks(*saved_columns(self, name, "qdq", lambda: graph.pagerank(self, set(start_ids))))

    def recent_ranks(self) -> RecentRanks:
        """Return PageRank as it was a few changes ago, which is good enough for putting results in order."""
        return RecentRanks(*self.cached("recent ranks", lambda: graph.recent_ranks(self)))

    def hits(self) -> Hits:
        return Hits(*saved_columns(self, "hits", "qdd", lambda: graph.hits(self)))

    def exchanges(self) -> dict[int, int]:
        """Return, by URL id, how many sites are in the link exchange of each page that is in one."""
        return dict(zip(*saved_columns(self, "exchanges", "qq", lambda: graph.exchanging_pages(self)), strict=True))

    def stuffed(self, among: Sequence[GoodPage] | None = None) -> dict[GoodPage, str]:
        """Return the pages whose hidden text is stuffed with keywords, each with the evidence."""
        from squeal.mining.stuffing import stuffing

        pages = self.pages if among is None else among
        # The writer has saved a null for the documents that can hide nothing.
        reasons = saved_per_document(self, "squeal_stuffing", pages, lambda one: stuffing(one.hidden_text()))
        return {page: reason for page in pages if (reason := reasons.get(page.document_id))}

    def spam_signals(self) -> list[tuple[str, str, str]]:
        """Return (URL, kind, reason) for each page that PageRank discounts."""
        exchanges = self.exchanges()
        reason = "one of {:,} sites that link to one another, and that few others link to"
        signals = [(url, "link_exchange", reason.format(exchanges[n])) for n, url in self.urls_of(exchanges).items()]
        return sorted(signals + [(page.url, "hidden_text", why) for page, why in self.stuffed().items()])
