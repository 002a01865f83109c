"""A crawl that fetches what its `Schedule` chooses. Scope, traps, limits and the stored frontier are any crawl's."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Protocol

from squeal.crawl.crawler import OVER_LIMIT, Crawler
from squeal.crawl.frontier import Frontier
from squeal.crawl.scope import Rules
from squeal.crawl.summary import CrawlSummary, TopicalSummary
from squeal.crawl.topical.embeddings import CrawlEmbeddings
from squeal.crawl.topical.page_terms import PageTerms, lone_characters, read
from squeal.crawl.topical.schedule import Schedule
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.strategies.base import Observation
from squeal.crawl.topical.topic import Topic
from squeal.embeddings.embedder import open_embedder
from squeal.errors import ProgrammingError
from squeal.helpers import local
from squeal.helpers.outside import OutsideHelpers
from squeal.mining.interleaving import interleave
from squeal.mining.terms import words
from squeal.pages.job import Job
from squeal.pages.pages import Pages
from squeal.store import crawls, user_tables
from squeal.store.bodies import load_document
from squeal.store.crawls import Entry, StoredCrawl
from squeal.store.database import BUSY_TIMEOUT, Store
from squeal.store.visits import Page, landing_of
from squeal.store.writer import Visit

# No tuning of these is on record.
SEARCHED_SEEDS = 10  # search results that stand in for seeds
_LEFTOVERS_AT_ONCE = 32  # URLs in a round, once the strategy has no more


class CrawlContext(Protocol):
    """What a topical crawl needs of a `Context`, which is defined in a package above this one."""

    @property
    def job(self) -> Job: ...
    @property
    def store(self) -> Store: ...
    @property
    def pages(self) -> Pages: ...
    @property
    def outside(self) -> OutsideHelpers: ...


def search_seeds(context: CrawlContext, words: str, max_seeds: int) -> list[str]:
    """Interleave the helpers' best results. A notice says who was asked, and what to do if none knew a page."""
    job, outside = context.job, context.outside
    asks_local = local.NAME in job.settings.helpers
    results = [[match.url for match in local.search(context.store, job, words, max_seeds)]] if asks_local else []
    results += [[hit.url for hit in hits] for _, _, hits in outside.search(job, [words])]
    seeds = interleave(results)[:max_seeds]
    asked = ", ".join([local.NAME] * asks_local + outside.enabled(job, "search"))
    if seeds:
        job.notice(f"the seeds are search results for “{words}” (helpers asked: {asked})")
        return seeds
    if not asked:
        job.notice("no helper that can search is turned on, so nothing gives seeds: give a URL to start from")
    else:
        only_store = ", which knows only stored pages" * (asked == local.NAME)
        job.notice(
            f"no helper gave a page with all of “{words}” (asked: {asked}{only_store}): "
            "give a URL to start from, or try fewer words"
        )
    if suggestion := outside.suggestion(job, "search"):
        job.notice(suggestion)
    return []


class TermReader:
    """Reads the terms of stored documents, for one topic."""

    def __init__(self, store: Store, words: str) -> None:
        self._store = store
        self._lone = lone_characters(words)

    def read(self, document_id: int) -> PageTerms | None:
        document = load_document(self._store, document_id)
        return read(document.link_contexts(), document.lang, self._lone) if document.has_text else None


def crawl_topic(
    context: CrawlContext,
    rules: Rules,
    max_pages: int | None,
    *,
    restart: bool = False,
    reader: TermReader | None = None,
) -> CrawlSummary:
    """Crawl for `rules.topic`. The summary's `topical` has the scores."""
    if not isinstance(rules.topic, str) or not words(rules.topic):
        raise ProgrammingError("a topic needs at least one word")
    strategy_named(rules.strategy)
    job = context.job
    rules = replace(
        rules,
        topic=" ".join(rules.topic.split()),
        sitemaps=False,  # a sitemap tells nothing about what its pages say
        is_offline=not job.settings.uses_network,
        is_trial=rules.is_trial or bool(job.settings.as_of),  # scores of the past must not replace the present's
    )
    with job.optional():
        return _TopicalCrawler(context, rules, max_pages, reader or TermReader(context.store, rules.topic)).run(restart)


class _TopicalCrawler(Crawler):
    def __init__(self, context: CrawlContext, rules: Rules, max_pages: int | None, reader: TermReader) -> None:
        super().__init__(context.store, context.pages, context.job, rules, max_pages)
        self._context, self._reader = context, reader
        self._topical = TopicalSummary()
        self._seed_urls: Sequence[str] = ()
        self._saved: tuple[Topic | None, int] = None, 0  # by which topic how many scores are in the store
        self._saw_topic_word = False
        self._unchosen = 0  # URLs that still waited when the strategy gave up

    def run(self, restart: bool) -> CrawlSummary:
        try:
            return super().run(restart or self._rules.is_trial)
        finally:
            if self._rules.is_trial and (stored := StoredCrawl.find(self._store, self._rules.identity)):
                with self._store.writing():
                    stored.delete()

    def _seeds(self, earlier: StoredCrawl | None, limit: int | None) -> Sequence[str]:
        if self._rules.seeds:
            self._seed_urls = super()._seeds(earlier, limit)
            return self._seed_urls
        # Helpers may answer otherwise next time, so a resumed crawl keeps its seeds.
        kept = [entry.url for entry in earlier.seeds()] if earlier else []
        max_seeds = min(SEARCHED_SEEDS, limit or SEARCHED_SEEDS)
        self._seed_urls = kept or sorted(search_seeds(self._context, self._rules.topic, max_seeds))
        self._job.written_hosts.add(tables=[user_tables.PAGES])
        return self._seed_urls

    def _visit_all(self, stored: StoredCrawl, frontier: Frontier, summary: CrawlSummary, limit: int | None) -> bool:
        summary.topical = self._topical
        schedule = Schedule(self._rules, self._selection.seeds(self._seed_urls), self._embeddings())
        self._replay(schedule, stored)
        taken = frontier.taken
        while limit is None or taken < limit:
            entries = self._next(schedule, stored)[: limit and limit - taken]
            if not entries:
                self._unchosen = len(schedule.waiting)
                return False
            began = time.monotonic()
            pages = self._pages.get(self._job, [entry.url for entry in entries])
            self._topical.fetching_seconds += time.monotonic() - began
            if self._job.time_is_up.is_set():  # the round may be unfinished, so it waits whole for the next run
                return False
            visit_log = []
            for chosen, page in zip(entries, pages, strict=True):
                entry, visit = schedule.waiting.get(chosen.url, chosen), self._visit_of(page)
                found, followed = self._follow(entry, visit)
                self._report(schedule, entry, visit, found)
                self._finish(frontier, summary, entry, visit, found, followed)
                visit_log.append((schedule.visits, page.url_id, page.document_id))
            with self._store.writing():
                frontier.save(BUSY_TIMEOUT)
                stored.log_visits(visit_log)
                self._save_scores(schedule)
            taken += len(entries)
            self._job.on_status(f"{self._topical.share:.0%} on topic")
        return True

    def _embeddings(self) -> CrawlEmbeddings | None:
        if not (self._seed_urls and strategy_named(self._rules.strategy).uses_model):
            return None
        embedder = open_embedder(self._store, self._job, may_download=False)
        return CrawlEmbeddings(embedder, self._store, self._rules.topic) if embedder else None

    def _replay(self, schedule: Schedule, stored: StoredCrawl) -> None:
        """Go through the earlier runs' visits again, from the store alone."""
        visit_log = stored.visit_log()
        if visit_log:
            self._job.on_fetching(self._job.tally)
        taken_on = stored.urls()  # those that `forget` has removed must not come back
        for entry, document_id in visit_log:
            if entry.url in schedule.waiting:
                entry = schedule.waiting[entry.url]
                schedule.round()
            landing = crawls.document_url(self._store, document_id) if document_id else entry.url
            visit = Visit(entry.url, landing, 0, "ok", content=document_id)
            found, _ = self._follow(entry, visit)
            self._report(schedule, entry, visit, [link for link in found if link.url in taken_on])
        if visit_log:
            with self._store.writing():
                self._save_scores(schedule)

    def _next(self, schedule: Schedule, stored: StoredCrawl) -> list[Entry]:
        with self._timing_strategy():
            chosen = schedule.round()
        if chosen:
            return [schedule.waiting[url] for url in chosen]
        # Last come the failures of earlier runs, and pages that were found again at a smaller depth.
        left = (entry for entry in stored.waiting() if entry.url not in schedule.waiting)
        return [entry for entry in left if entry.url not in schedule.over_limit][:_LEFTOVERS_AT_ONCE]

    def _visit_of(self, page: Page) -> Visit:
        return Visit(
            page.url, landing_of(self._store, page), 0, page.verdict, error=page.error, content=page.document_id
        )

    def _report(self, schedule: Schedule, entry: Entry, visit: Visit, found: list[Entry]) -> None:
        self._job.check_cancelled()
        document_id = visit.content if isinstance(visit.content, int) else None
        text = None if document_id is None else self._reader.read(document_id)
        with self._timing_strategy():
            schedule.visited(
                Observation(entry.url, text, document_id), visit.final_url if visit.content else None, found
            )
        self._saw_topic_word = self._saw_topic_word or bool(text and schedule.topic.is_named_in(text))
        self._topical.pages = schedule.scored
        self._topical.most_waiting = max(self._topical.most_waiting, len(schedule.waiting))

    def _save_scores(self, schedule: Schedule) -> None:
        if self._rules.is_trial or not schedule.scored:
            return
        topic, saved = self._saved
        if topic is not schedule.topic:
            crawls.clear_scores(self._store, self._rules.topic)
            saved = 0
        crawls.add_scores(self._store, self._rules.topic, schedule.scored[saved:])
        self._saved = schedule.topic, len(schedule.scored)

    def _close(self, stored: StoredCrawl, summary: CrawlSummary, at_limit: bool) -> None:
        super()._close(stored, summary, at_limit)
        if not self._seed_urls:
            summary.stopped = "it has no seed to start from"
        elif self._unchosen:
            summary.stopped = "its agents died out, for lack of pages on the topic or of links to follow"
            summary.skipped -= Counter({OVER_LIMIT: self._unchosen})
            summary.skipped["known to no living agent"] = self._unchosen
        elif summary.complete and (missing := summary.verdicts["skipped"]):
            summary.stopped = f"no stored page in its scope is left; {missing:,} more would need the network"
        if self._topical.pages and not self._saw_topic_word:
            self._job.notice(
                f"no page so far has a word of “{self._rules.topic}”, so only the seeds' text guided the crawl; "
                "check the spelling, and use the language of the pages"
            )

    @contextmanager
    def _timing_strategy(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self._topical.strategy_seconds += time.thread_time() - began
