"""Run a crawl: open or resume its frontier, visit the pages, and sum up."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from squeal import urls
from squeal.crawl.frontier import Frontier, Workers
from squeal.crawl.lease import crawl_lease
from squeal.crawl.scope import Rules, Scope
from squeal.crawl.selection import Outlinks, Selection
from squeal.crawl.summary import CrawlSummary
from squeal.document.robots import says_nofollow
from squeal.errors import ProgrammingError
from squeal.net.replies import is_unreachable
from squeal.pages.job import TIME_IS_UP, Job
from squeal.pages.log_out import LOG_OUT_LINK, note_log_out_links
from squeal.pages.pages import Pages
from squeal.pages.sitemaps import Sitemaps
from squeal.store import crawls, strings, user_tables
from squeal.store.crawls import DONE, FAILED, Entry, StoredCrawl
from squeal.store.database import Store
from squeal.store.writer import Content, Visit

# No tuning of these is on record.
_LISTED_PER_PAGE = 20  # sitemap entries read for each page of the limit, as most may be out of scope
PAGES_WITHOUT_BOUNDS = 1000  # the default limit of a crawl that nothing else would stop
OVER_LIMIT = "over the limit for their site"


def checked_seeds(seeds: list[str], keep_routes: bool = False) -> tuple[str, ...]:
    """Return the distinct normalised seeds, which must be HTTP or HTTPS URLs."""
    for seed in seeds:
        if not urls.normalize_http(seed):
            raise ProgrammingError(f"cannot crawl from {seed}: it is not an HTTP or HTTPS URL")
    if not seeds:
        raise ProgrammingError("a crawl needs at least one URL to start from")
    return tuple(dict.fromkeys(filter(None, (urls.normalize(seed, keep_route=keep_routes) for seed in seeds))))


def crawl_whole_site(store: Store, pages: Pages, job: Job, rules: Rules, max_pages: int) -> None:
    """Crawl from the start, for work that needs every page. If `max_pages` is too few, the answer is partial."""
    if Crawler(store, pages, job, rules, max_pages).run(restart=True).waiting:
        too_many = f"the site has more than {max_pages:,} pages (raise max-pages)"
        job.mark_partial(TIME_IS_UP if job.time_is_up.is_set() else too_many)


class Crawler:
    """A breadth-first crawl. The topical crawler overrides where the seeds come from and the order of visits."""

    def __init__(self, store: Store, pages: Pages, job: Job, rules: Rules, max_pages: int | None) -> None:
        if not job.settings.uses_network and not rules.topic:
            raise ProgrammingError("a crawl needs the network, but offline or as-of is set")
        if max_pages is None and rules.scope == "any" and rules.depth is None:
            max_pages = PAGES_WITHOUT_BOUNDS
        job = job.using(max_fetches=sys.maxsize, refetch_imports=True)  # a crawl has limits of its own
        job.written_hosts.add(hosts=map(urls.host, rules.seeds))
        rules = replace(rules, denied=tuple(sorted(permission.value for permission in job.settings.denied)))
        self._store, self._pages, self._job, self._rules, self._max_pages = store, pages, job, rules, max_pages
        self._seeds_left = 0
        self._last_errors: dict[str, str | None] = {}  # of the latest visit to each seed's host
        self._seed_hosts = set(map(urls.authority, rules.seeds))
        self._scope = Scope(rules)
        self._selection = Selection(rules, self._scope)

    def run(self, restart: bool) -> CrawlSummary:
        self._store.require_writable()
        with crawl_lease(self._store.path, self._rules.identity, self._job):
            stored, resumed = self._open(restart)
            summary, frontier = CrawlSummary(resumed), Frontier(stored, self._rules)
            limit = self._max_pages and stored.pages_at_last_limit + self._max_pages
            self._close(stored, summary, self._visit_all(stored, frontier, summary, limit))
        if not self._rules.topic and summary.verdicts["ok"] and not self._job.tally.fetched:
            self._job.notice("every page was stored and fresh, so nothing was fetched; --max-age 0 checks them again")
        return summary

    def _visit_all(self, stored: StoredCrawl, frontier: Frontier, summary: CrawlSummary, limit: int | None) -> bool:
        """Visit what waits in the frontier, and return whether the page limit ended that."""
        network, visited = self._pages.network(self._job), partial(self._visited, frontier, summary)
        workers = Workers(frontier, self._job.settings, limit, visited, network.client.scheduler.is_saturated)

        def save(busy_timeout: float) -> None:
            frontier.save(busy_timeout)
            workers.adjust()

        async def crawl() -> None:
            async with network.visiting(self._job, after_writing=save) as tools:
                await workers.run(*tools)

        network.run_until_time_is_up(self._job, crawl)
        return workers.at_limit

    def _open(self, restart: bool) -> tuple[StoredCrawl, bool]:
        with self._store.writing():
            earlier = StoredCrawl.find(self._store, self._rules.identity)
            if earlier and restart:
                earlier.delete()
                earlier = None
            elif earlier:
                earlier.retry_failures()
                self._scope.roots.update(earlier.roots)
        limit = self._max_pages and self._max_pages + (earlier.pages_at_last_limit if earlier else 0)
        entries = self._first_entries(self._seeds(earlier, limit), limit)
        with self._store.writing():
            stored = StoredCrawl.open(self._store, self._rules.identity, self._scope.roots)
            stored.add(entries, revisit_if_shallower=False)
        return stored, earlier is not None

    def _seeds(self, earlier: StoredCrawl | None, limit: int | None) -> Sequence[str]:
        """Return as many seeds as this run's limit can use. Those of earlier runs will come from the store."""
        seeds = self._rules.seeds[:limit]
        self._seeds_left = len(self._rules.seeds) - len(seeds)
        return seeds

    def _first_entries(self, seeds: Sequence[str], limit: int | None) -> list[Entry]:
        """Fetch the seeds, since where they redirect to is part of the scope. Return them and their sitemaps' pages."""
        job = self._job
        reached = [page for page in self._pages.get(job, seeds) if page.document_id or page.verdict == "gone"]
        landings = list(filter(None, (strings.text_of(self._store, page.final_url_id) for page in reached)))
        self._seed_hosts.update(map(urls.authority, landings))
        folders = set(landings)  # `/docs` that redirects to `/docs/` means that folder, not the one above
        self._scope.add_roots([*(seed for seed in seeds if f"{seed}/" not in folders), *landings])
        user_tables.remember_hosts(self._store, user_tables.PAGES, job.written_hosts.used)
        entries = self._selection.seeds(seeds)
        if self._rules.sitemaps and self._rules.depth != 0:
            sitemaps = Sitemaps(self._store, self._pages, job, optional=True)
            for listed in sitemaps.listed(landings, enough=limit and _LISTED_PER_PAGE * limit).values():
                entries += self._selection.from_sitemaps(listed)
        return entries

    def _visited(self, frontier: Frontier, summary: CrawlSummary, entry: Entry, visit: Visit, requested: bool) -> None:
        self._finish(frontier, summary, entry, visit, *self._follow(entry, visit))
        if entry.url not in self._job.state.pages:  # or it is a seed, and was counted
            tally = self._job.tally
            tally.fetched += requested
            tally.reused += not requested and visit.verdict == "ok"
            tally.failed += visit.verdict != "ok"

    def _follow(self, entry: Entry, visit: Visit) -> tuple[list[Entry], str | None]:
        """Return what the page adds to the frontier, and the URL whose links thereby count as followed."""
        page = _outlinks(self._store, visit, self._rules.nofollow)
        self._selection.leave_out(note_log_out_links(self._job, self._store, visit), LOG_OUT_LINK)
        found = self._selection.from_page(entry, page) if page else []
        return found, page.url if page and self._scope.contains(page.url) else None

    def _finish(
        self,
        frontier: Frontier,
        summary: CrawlSummary,
        entry: Entry,
        visit: Visit,
        found: list[Entry],
        followed: str | None,
    ) -> None:
        frontier.finish(entry, FAILED if visit.verdict in ("error", "blocked", "skipped") else DONE, found, followed)
        summary.verdicts[visit.verdict] += 1
        if (host := urls.authority(visit.final_url)) in self._seed_hosts:
            self._last_errors[host] = visit.error
        if visit.verdict != "ok":
            summary.examples.setdefault(visit.verdict, f"{visit.url} ({visit.error})")
        self._job.tally.waiting = frontier.waiting

    def _close(self, stored: StoredCrawl, summary: CrawlSummary, at_limit: bool) -> None:
        waiting = sum(count for _, _, count, _ in stored.hosts()) + self._seeds_left
        summary.skipped, examples = self._selection.skipped()
        summary.examples |= examples
        with self._store.writing():
            if waiting and self._job.time_is_up.is_set():
                summary.stopped, summary.waiting = TIME_IS_UP, waiting
            elif at_limit and waiting:
                summary.stopped, summary.waiting = f"its page limit of {self._max_pages:,} was reached", waiting
                stored.record_limit()
            elif self._lost_contact(summary):  # kept, so that the next run tries the failures again
                host, error = self._last_errors.popitem()
                summary.stopped = f"{host} could no longer be reached ({error}); run the same command to go on"
            else:
                summary.stopped, summary.complete = "no page in its scope is left", True
                if waiting:
                    summary.stopped = "every site with pages left has reached its limit"
                    summary.skipped[OVER_LIMIT] = waiting
                if not summary.resumed and not summary.verdicts.keys() & {"ok", "too_big"}:
                    summary.stopped, summary.complete = "no seed could be fetched", False
                stored.delete()

    def _lost_contact(self, summary: CrawlSummary) -> bool:
        """Tell whether the crawl, having begun, ran out of pages because its sites or our network went down."""
        errors = self._last_errors.values()
        return bool(errors and (summary.resumed or summary.verdicts["ok"]) and all(map(is_unreachable, errors)))


def _outlinks(store: Store, visit: Visit, obey_nofollow: bool) -> Outlinks | None:
    """Return the links of a visited page, whether it was just parsed or was stored already."""
    if isinstance(content := visit.content, Content):
        digest, nofollow = content.body.sha256, content.facts.nofollow
        dests, rels = content.links.dests, content.links.rels
    elif content and (stored := crawls.stored_links(store, content)):
        digest, nofollow, dests, rels = stored
    else:
        return None
    if obey_nofollow and nofollow:
        return Outlinks(visit.final_url, digest, (), dict.fromkeys(dests))
    if not (marked := {rel for rel in set(rels) if obey_nofollow and says_nofollow(rel)}):
        return Outlinks(visit.final_url, digest, dict.fromkeys(dests), ())
    followed = dict.fromkeys(dest for dest, rel in zip(dests, rels, strict=True) if rel not in marked)
    return Outlinks(visit.final_url, digest, followed, [dest for dest in dests if dest not in followed])
