"""Fill the store by crawling, and make it smaller again."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import date
from typing import TYPE_CHECKING

from squeal.connection.base import BaseConnection
from squeal.errors import ProgrammingError
from squeal.language.listener import Listener
from squeal.settings import parse_settings

if TYPE_CHECKING:
    from squeal.crawl.crawler import CrawlSummary
    from squeal.store.housekeeping import Removed, StoreInfo


class CrawlMethods(BaseConnection):
    def crawl(
        self,
        seeds: str | Iterable[str],
        *,
        max_pages: int | None = None,
        scope: str = "host",
        include: str | Iterable[str] = (),
        exclude: str | Iterable[str] = (),
        depth: int | None = None,
        pages_per_site: int | None = None,
        sitemaps: bool = True,
        nofollow: bool = True,
        traps: bool = True,
        restart: bool = False,
        listener: Listener | None = None,
    ) -> CrawlSummary:
        """Fetch every page in scope. A crawl that was stopped goes on when it is asked for again."""
        from squeal.crawl.crawler import Crawler, checked_seeds
        from squeal.crawl.scope import Rules

        _check_at_least(1, max_pages=max_pages, pages_per_site=pages_per_site)
        _check_at_least(0, depth=depth)
        starts = checked_seeds(list(_listed(seeds)))
        rules = Rules(
            starts, scope, _listed(include), _listed(exclude), depth, pages_per_site, sitemaps, nofollow, traps
        )
        with self._working(listener) as context:
            return Crawler(context.store, context.pages, context.job, rules, max_pages).run(restart)

    def info(self) -> StoreInfo:
        from squeal.store.housekeeping import info

        with self._in_use():
            return info(self._store)

    def prune(self, keep: int = 1, before: str | date | None = None) -> Removed:
        """Drop old versions: all but each page's last `keep`, and with `before`, only those replaced by then."""
        from squeal.store.housekeeping import prune

        _check_at_least(1, keep=keep)
        moment = parse_settings({"as_of": before}).get("as_of")
        with self._in_use():
            return prune(self._store, keep, moment and round(moment.timestamp() * 1_000_000))

    def forget(self, site: str) -> Removed:
        """Drop every version of every page of a host and its subdomains, or under a URL."""
        from squeal.store.housekeeping import forget

        with self._in_use():
            return forget(self._store, site)


def _listed(values: str | Iterable[str]) -> tuple[str, ...]:
    return (values,) if isinstance(values, str) else tuple(values)


def _check_at_least(minimum: int, **values: int | None) -> None:
    for name, value in values.items():
        if value is not None and (not isinstance(value, int) or value < minimum):
            raise ProgrammingError(f"{name} must be a whole number of {minimum} or more")
