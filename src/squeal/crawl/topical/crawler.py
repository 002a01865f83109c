"""A crawl that fetches what its `Course` chooses. Scope, traps, limits and the stored frontier are any crawl's."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from squeal.crawl.crawler import OVER_LIMIT, Crawler, CrawlSummary
from squeal.crawl.frontier import Frontier
from squeal.crawl.scope import Rules
from squeal.crawl.topical.course import Course
from squeal.crawl.topical.findings import TopicalSummary
from squeal.crawl.topical.sources import Reader, Tools, search_seeds
from squeal.crawl.topical.strategies import strategy_named
from squeal.crawl.topical.topic import Topic
from squeal.errors import ProgrammingError
from squeal.mining.terms import words
from squeal.store import crawls, user_tables
from squeal.store.crawls import Entry, StoredCrawl
from squeal.store.database import PATIENCE
from squeal.store.visits import Page, landing_of
from squeal.store.writer import Visit

SEARCHED_SEEDS = 10

_LEFTOVERS_AT_ONCE = 32
_LANDING = "SELECT s.text FROM squeal_document d JOIN squeal_string s ON s.id = d.url_id WHERE d.id = ?"


def crawl_topic(
    tools: Tools, rules: Rules, max_pages: int | None, *, restart: bool = False, reader: Reader | None = None
) -> CrawlSummary:
    """For example `crawl_topic(context, Rules(seeds, "any", topic=words), 100).topical.pages`."""
    if not isinstance(rules.topic, str) or not words(rules.topic):
        raise ProgrammingError("a topic needs at least one word")
    strategy_named(rules.strategy)
    # A sitemap tells nothing about what its pages say.
    rules = replace(rules, topic=" ".join(rules.topic.split()), sitemaps=False)
    job = tools.job
    # The scores of the past must not replace those of the present.
    rules = replace(
        rules, is_offline=not job.settings.uses_network, is_trial=rules.is_trial or bool(job.settings.as_of)
    )
    with job.optional():
        return _TopicalCrawler(tools, rules, max_pages, reader or Reader(tools.store, rules.topic)).run(restart)


class _TopicalCrawler(Crawler):
    def __init__(self, tools: Tools, rules: Rules, max_pages: int | None, reader: Reader) -> None:
        super().__init__(tools.store, tools.pages, tools.job, rules, max_pages)
        self._tools, self._reader = tools, reader
        self._findings = TopicalSummary()
        self._starts: Sequence[str] = ()
        self._saved: tuple[Topic | None, int] = None, 0  # by which topic how many scores are in the store
        self._met_words = False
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
            self._starts = super()._seeds(earlier, limit)
            return self._starts
        # Helpers may answer otherwise next time, so a resumed crawl keeps its seeds.
        kept = [entry.url for entry in earlier.seeds()] if earlier else []
        most = min(SEARCHED_SEEDS, limit or SEARCHED_SEEDS)
        self._starts = kept or sorted(search_seeds(self._tools, self._rules.topic, most))
        self._job.written_hosts.add(tables=[user_tables.PAGES])
        return self._starts

    def _visit_all(self, stored: StoredCrawl, frontier: Frontier, summary: CrawlSummary, limit: int | None) -> bool:
        summary.topical = self._findings
        course = Course(self._rules, self._selection.seeds(self._starts))
        self._retrace(course, stored)
        taken = frontier.taken
        while limit is None or taken < limit:
            entries = self._next(course, stored)[: limit and limit - taken]
            if not entries:
                self._unchosen = len(course.waiting)
                return False
            began = time.monotonic()
            pages = self._pages.get(self._job, [entry.url for entry in entries])
            self._findings.fetching_seconds += time.monotonic() - began
            trail = []
            for chosen, page in zip(entries, pages, strict=True):
                entry, visit = course.waiting.get(chosen.url, chosen), self._visit_of(page)
                found, followed = self._follow(entry, visit)
                self._take_in(course, entry, visit, found)
                self._settle(frontier, summary, entry, visit, found, followed)
                trail.append((course.visits, page.url_id, page.document_id))
            with self._store.writing():
                frontier.save(PATIENCE)
                stored.log_visits(trail)
                self._save_scores(course)
            taken += len(entries)
            self._job.on_status(f"{self._findings.share:.0%} on topic")
        return True

    def _retrace(self, course: Course, stored: StoredCrawl) -> None:
        """Go through the earlier runs' visits again, from the store alone."""
        trail = stored.visit_log()
        if trail:
            self._job.on_fetching(self._job.tally)
        taken_on = stored.urls()  # those that `forget` has removed must not come back
        for entry, document_id in trail:
            if entry.url in course.waiting:
                entry = course.waiting[entry.url]
                course.round()
            landing = self._store.value(_LANDING, (document_id,)) if document_id else entry.url
            visit = Visit(entry.url, landing, 0, "ok", content=document_id)
            found, _ = self._follow(entry, visit)
            self._take_in(course, entry, visit, [link for link in found if link.url in taken_on])
        if trail:
            with self._store.writing():
                self._save_scores(course)

    def _next(self, course: Course, stored: StoredCrawl) -> list[Entry]:
        with self._thinking():
            chosen = course.round()
        if chosen:
            return [course.waiting[url] for url in chosen]
        # Last come the failures of earlier runs, and pages that were found again at a smaller depth.
        left = (entry for entry in stored.waiting() if entry.url not in course.waiting)
        return [entry for entry in left if entry.url not in course.over_limit][:_LEFTOVERS_AT_ONCE]

    def _visit_of(self, page: Page) -> Visit:
        return Visit(
            page.url, landing_of(self._store, page), 0, page.verdict, error=page.error, content=page.document_id
        )

    def _take_in(self, course: Course, entry: Entry, visit: Visit, found: list[Entry]) -> None:
        self._job.check_cancelled()
        reading = self._reader.read(visit.content) if isinstance(visit.content, int) else None
        with self._thinking():
            course.visited(entry.url, visit.final_url if visit.content else None, reading, found)
        self._met_words = self._met_words or bool(reading and course.topic.is_named_in(reading))
        self._findings.pages = course.scored
        self._findings.most_waiting = max(self._findings.most_waiting, len(course.waiting))

    def _save_scores(self, course: Course) -> None:
        if self._rules.is_trial or not course.scored:
            return
        topic, saved = self._saved
        if topic is not course.topic:
            crawls.clear_scores(self._store, self._rules.topic)
            saved = 0
        crawls.add_scores(self._store, self._rules.topic, course.scored[saved:])
        self._saved = course.topic, len(course.scored)

    def _close(self, stored: StoredCrawl, summary: CrawlSummary, at_limit: bool) -> None:
        super()._close(stored, summary, at_limit)
        if not self._starts:
            summary.stopped = "it has no seed to start from"
        elif self._unchosen:
            summary.stopped = "its agents died out, for lack of pages on the topic or of links to follow"
            summary.skipped -= Counter({OVER_LIMIT: self._unchosen})
            summary.skipped["known to no living agent"] = self._unchosen
        elif summary.complete and (missing := summary.verdicts["skipped"]):
            summary.stopped = f"no stored page in its scope is left; {missing:,} more would need the network"
        if self._findings.pages and not self._met_words:
            self._job.notice(
                f"no page so far has a word of “{self._rules.topic}”, so only the seeds' text guided the crawl; "
                "check the spelling, and use the language of the pages"
            )

    @contextmanager
    def _thinking(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        self._findings.strategy_seconds += time.thread_time() - began
