"""Questions about the stored pages. Each application is loaded when it is used, so that a query starts quickly."""

from __future__ import annotations

from typing import TYPE_CHECKING

from squeal.apps.search import SEARCH, SearchResult
from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection

if TYPE_CHECKING:
    from collections.abc import Sequence
    from datetime import date

    from squeal.apps.changes import Change
    from squeal.apps.diff import Diff
    from squeal.apps.rank import RankedPage
    from squeal.language.listener import Listener
    from squeal.mining.mirrors import Mirror
    from squeal.store.duplicates import Duplicate


class AnalysisMethods(BaseConnection):
    def search(self, words: str, limit: int = 10) -> list[SearchResult]:
        """Pages with all these words and "phrases", from each helper in turn."""
        return [SearchResult(*row) for row in self.execute(SEARCH, [words, limit])]

    def rank(
        self,
        method: str = "pagerank",
        seeds: str | Sequence[str] = (),
        *,
        limit: int | None = 20,
        listener: Listener | None = None,
    ) -> list[RankedPage]:
        """The best stored pages by `pagerank`, `hubs` or `authorities`. URLs in `seeds` personalise PageRank."""
        from squeal.apps.rank import rank

        return self._perform(lambda context: rank(context, method, listed(seeds), limit), listener)

    def duplicates(self, threshold: float = 0.8) -> list[Duplicate]:
        """Pairs of stored pages whose main texts are at least this similar, each pair once."""
        from squeal.apps.duplicates import duplicate_pages

        return self._perform(lambda context: duplicate_pages(context, threshold))

    def mirrors(self, threshold: float = 0.8) -> list[Mirror]:
        """Pairs of directory trees that hold near-duplicates under the same names."""
        from squeal.apps.duplicates import mirrored_trees

        return self._perform(lambda context: mirrored_trees(context, threshold))

    def diff(
        self,
        url: str,
        since: str | date | None = None,
        until: str | date | None = None,
        *,
        source: bool = False,
        listener: Listener | None = None,
    ) -> Diff:
        """What changed between the versions stored at two times; by default, between the last two."""
        from squeal.apps.diff import diff

        return self._perform(lambda context: diff(context, url, since, until, source), listener)

    def changes(
        self, site: str, since: str | date, until: str | date | None = None, *, listener: Listener | None = None
    ) -> list[Change]:
        """The stored pages of a host, or under a URL, that are not as they were at `since`."""
        from squeal.apps.changes import changes

        return self._perform(lambda context: changes(context, site, since, until), listener)
