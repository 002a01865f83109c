"""Recommendations for people's bookmarks."""

from __future__ import annotations

from datetime import datetime
from typing import TYPE_CHECKING

from squeal.connection.arguments import check_at_least
from squeal.connection.base import BaseConnection
from squeal.store.bookmarks import DEFAULT_OWNER
from squeal.store.recommendations import Recommendation, last_cycle_ended_at

if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence

    from squeal.apps.recommend.nightly import Night
    from squeal.language.listener import Listener


class RecommendMethods(BaseConnection):
    def recommend(
        self,
        method: str | None = None,
        *,
        owner: str = DEFAULT_OWNER,
        folder: str | None = None,
        limit: int = 10,
        ask_helpers: bool = False,
        listener: Listener | None = None,
    ) -> list[Recommendation]:
        """Run one cycle, and give what it recommends: up to `limit` pages for each folder by each method."""
        from squeal.apps.recommend.cycle import run_cycle

        check_at_least(1, limit=limit)
        return self._perform(lambda context: run_cycle(context, owner, method, folder, limit, ask_helpers), listener)

    def recommendations(self, *, owner: str = DEFAULT_OWNER) -> list[Recommendation]:
        """Those that were neither added nor deleted, oldest first."""
        from squeal.apps.recommend.feedback import open_recommendations

        with self._in_use():
            return open_recommendations(self._store, owner)

    def rate_recommendation(
        self, url: str, action: str, *, owner: str = DEFAULT_OWNER, folder: str | Sequence[str] | None = None
    ) -> Recommendation:
        """Say that a recommendation was added, deleted or read. `add` makes it a bookmark, in `folder` if given."""
        from squeal.apps.recommend.feedback import record

        with self._in_use():
            return record(self._store, owner, url, action, folder)

    def watch_bookmarks(
        self,
        method: str | None = None,
        *,
        owner: str = DEFAULT_OWNER,
        at: str = "00:00",
        folder: str | None = None,
        limit: int = 10,
        ask_helpers: bool = False,
        listener: Listener | None = None,
    ) -> Iterator[Night]:
        """Run a cycle every day at a local time, for as long as the results are taken."""
        from squeal.apps.recommend import nightly
        from squeal.apps.recommend.cycle import planned

        def cycle() -> list[Recommendation]:
            try:
                return self.recommend(
                    method, owner=owner, folder=folder, limit=limit, ask_helpers=ask_helpers, listener=listener
                )
            finally:
                with self._session.lock:
                    self._pages.close()  # its sockets and processes would idle for a day

        check_at_least(1, limit=limit)
        self._perform(lambda context: planned(context, owner, method, folder, limit))
        with self._in_use():
            ended_at = last_cycle_ended_at(self._store, owner)
        last = None if ended_at is None else datetime.fromtimestamp(ended_at / 1e6)
        return nightly.nights(cycle, last, nightly.time_of_day(at), nightly.Clock())
