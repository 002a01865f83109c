"""Filling the store by crawling, seeing what it holds, and making it smaller."""

from __future__ import annotations

from dataclasses import replace
from datetime import date
from functools import partial
from typing import TYPE_CHECKING, Annotated

from squeal.connection import arguments
from squeal.connection.arguments import Texts, listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.crawl.scope import Rules
from squeal.crawl.topical.strategies import DEFAULT, STRATEGIES
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.permissions import Permission
from squeal.relations.relation import Context
from squeal.relations.unusable import report_linkless
from squeal.settings import time_or_end_of_day
from squeal.urls import without_password
from squeal.wording import counted

if TYPE_CHECKING:
    from squeal.crawl.summary import CrawlSummary
    from squeal.store.housekeeping import Removed, StoreInfo

_topical = partial(Arg, group="topical crawls")
_TOPIC = _topical(
    "go first where these are likely, on any host; the seeds may be left out", "WORDS", needs=[Permission.WRITES]
)
_STRATEGY = _topical(f"how to choose links: {', '.join(STRATEGIES)}", "NAME", choices=STRATEGIES)
_BATCH = _topical("pages in a round: best-first's N (default: 4, growing to 128)", least=1)


class CrawlMethods(BaseConnection):
    @operation(needs=())
    def crawl(
        self,
        seeds: Texts = (),
        *,
        topic: Annotated[str | None, _TOPIC] = None,
        strategy: Annotated[str | None, _STRATEGY] = None,
        batch: Annotated[int | None, _BATCH] = None,
        random_seed: Annotated[int | None, _topical("for the choices of infospiders (default: 0)", least=0)] = None,
        max_pages: arguments.CrawlLimit = None,
        scope: Annotated[str | None, arguments.SCOPE] = None,
        include: arguments.Include = (),
        exclude: arguments.Exclude = (),
        depth: Annotated[int | None, arguments.DEPTH] = None,
        pages_per_site: Annotated[int | None, Arg("take at most this many pages from each site", least=1)] = None,
        sitemaps: Annotated[bool, Arg("do not add the pages that sitemaps list")] = True,
        ignore_nofollow: arguments.IgnoreNofollow = False,
        ignore_traps: arguments.IgnoreTraps = False,
        restart: arguments.Restart = False,
        listener: Listener | None = None,
    ) -> CrawlSummary:
        """Fetch a whole site, or many.

        A crawl that was stopped goes on when it is asked for again.

        With `topic`, fetch the pages most likely to be about those words, from any host. The seeds may then be left to
        the helpers, and the listener's `status` gets the share on topic after each round.
        """
        from squeal.crawl.crawler import Crawler, checked_seeds

        given = list(listed(seeds))
        rules = Rules(
            checked_seeds(given, keep_routes=self.settings.render != "never") if given or topic is None else (),
            scope or ("host" if topic is None else "any"),
            listed(include),
            listed(exclude),
            depth,
            pages_per_site,
            sitemaps,
            not ignore_nofollow,
            not ignore_traps,
        )
        if topic is None and (strategy, batch, random_seed) != (None, None, None):
            raise ProgrammingError("a strategy, a batch and a random seed are for a crawl with a topic; give its words")
        if topic is not None:
            rules = replace(rules, topic=topic, strategy=strategy or DEFAULT, batch=batch, random_seed=random_seed or 0)

        def work(context: Context) -> CrawlSummary:
            if topic is None:
                summary = Crawler(context.store, context.pages, context.job, rules, max_pages).run(restart)
                if summary.complete and summary.pages <= len(rules.seeds):  # it got no further than its seeds
                    report_linkless(context.job, context.store, context.using(stored_only=True).fetch(rules.seeds))
                return summary
            from squeal.crawl.topical.crawler import crawl_topic

            return crawl_topic(context, rules, max_pages, restart=restart)

        return self._perform(work, listener, written=given, may_be_partial=True)

    @operation(fetches=False)
    def info(self) -> StoreInfo:
        """Show the store's size and contents."""
        from squeal.store.housekeeping import info

        with self._in_use():
            return info(self._store)

    @operation(fetches=False)
    def prune(
        self,
        keep: Annotated[int, Arg("good versions to keep of each", least=1)] = 1,
        before: Annotated[str | date | None, Arg("drop only versions that had been replaced by then", "DATE")] = None,
        *,
        listener: Listener | None = None,
    ) -> Removed:
        """Drop old versions of pages, and what is kept only to save time."""
        from squeal.apps.diff import parse_time
        from squeal.formats.times import microseconds
        from squeal.store.housekeeping import prune

        cutoff = parse_time(before, time_or_end_of_day)

        def work(context: Context) -> Removed:
            removed = prune(self._store, keep, microseconds(cutoff) if cutoff else None)
            if not removed.versions and not context.report_empty_store():
                when = f" by {before}" if before else ""
                context.job.notice(f"no page had more than {counted(keep, 'version')}{when}")
            return removed

        return self._perform(work, listener)

    @operation(fetches=False)
    def forget(self, site: str, *, listener: Listener | None = None) -> Removed:
        """Drop every version of every page of a site."""
        from squeal.store.housekeeping import forget

        def work(context: Context) -> Removed:
            removed = forget(self._store, site)
            if not removed.pages:
                context.job.notice(f"no page of {without_password(site)} is stored")
            return removed

        return self._perform(work, listener)
