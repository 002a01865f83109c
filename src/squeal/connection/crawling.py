"""Fill the store by crawling."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

from squeal.connection.arguments import check_at_least, listed
from squeal.connection.base import BaseConnection
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.relations.relation import Context

if TYPE_CHECKING:
    from squeal.crawl.crawler import CrawlSummary


class CrawlMethods(BaseConnection):
    def crawl(
        self,
        seeds: str | Iterable[str] = (),
        *,
        topic: str | None = None,
        strategy: str | None = None,
        batch: int | None = None,
        random_seed: int | None = None,
        max_pages: int | None = None,
        scope: str | None = None,
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        depth: int | None = None,
        pages_per_site: int | None = None,
        sitemaps: bool = True,
        ignore_nofollow: bool = False,
        ignore_traps: bool = False,
        restart: bool = False,
        listener: Listener | None = None,
    ) -> CrawlSummary:
        """Fetch every page in scope. A crawl that was stopped goes on when it is asked for again.

        With `topic`, fetch the pages most likely to be about those words, from any host. The seeds may then be left to
        the helpers, and the listener's `status` gets the share on topic after each round.
        """
        from squeal.crawl.crawler import Crawler, checked_seeds
        from squeal.crawl.scope import Rules
        from squeal.crawl.topical.strategies import DEFAULT

        check_at_least(1, max_pages=max_pages, pages_per_site=pages_per_site, batch=batch)
        check_at_least(0, depth=depth, random_seed=random_seed)
        given = list(listed(seeds))
        starts = checked_seeds(given) if given or topic is None else ()
        scope = scope or ("host" if topic is None else "any")
        rules = Rules(
            starts,
            scope,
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

        def work(context: Context) -> CrawlSummary:
            if topic is None:
                return Crawler(context.store, context.pages, context.job, rules, max_pages).run(restart)
            from squeal.crawl.topical.crawler import crawl_topic

            topical = replace(
                rules, topic=topic, strategy=strategy or DEFAULT, batch=batch, random_seed=random_seed or 0
            )
            return crawl_topic(context, topical, max_pages, restart=restart)

        return self._perform(work, listener, may_be_partial=True)
