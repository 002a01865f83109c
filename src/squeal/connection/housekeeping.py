"""See what the store holds, and make it smaller."""

from __future__ import annotations

from datetime import date
from typing import TYPE_CHECKING

from squeal.connection.arguments import check_at_least
from squeal.connection.base import BaseConnection
from squeal.settings import moment

if TYPE_CHECKING:
    from squeal.store.housekeeping import Removed, StoreInfo


class HousekeepingMethods(BaseConnection):
    def info(self) -> StoreInfo:
        from squeal.store.housekeeping import info

        with self._in_use():
            return info(self._store)

    def prune(self, keep: int = 1, before: str | date | None = None) -> Removed:
        """Drop old versions: all but each page's last `keep`, and with `before`, only those replaced by then."""
        from squeal.apps.diff import parse_time
        from squeal.formats.archives.captures import microseconds
        from squeal.store.housekeeping import prune

        check_at_least(1, keep=keep)
        cutoff = parse_time(before, moment)
        with self._in_use():
            return prune(self._store, keep, microseconds(cutoff) if cutoff else None)

    def forget(self, site: str) -> Removed:
        """Drop every version of every page of a host and its subdomains, or under a URL."""
        from squeal.store.housekeeping import forget

        with self._in_use():
            return forget(self._store, site)
