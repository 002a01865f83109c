"""Questions about the stored pages."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING, Annotated

from squeal.apps.rank import METHODS, RankedPage, rank
from squeal.apps.search import SearchResult, search
from squeal.connection.arguments import listed
from squeal.connection.base import BaseConnection
from squeal.connection.operation import Arg, operation
from squeal.language.listener import Listener
from squeal.mining.mirrors import Mirror
from squeal.store.duplicates import THRESHOLD, Duplicate

if TYPE_CHECKING:
    from squeal.apps.diff import Change, PageDiff

_Threshold = Annotated[float, Arg("the least similarity, from 0.1 to 1")]


class AnalysisMethods(BaseConnection):
    @operation()
    def search(
        self,
        words: Annotated[str, Arg("all, or failing that most, must occur; '\"two words\"' is a phrase", words=True)],
        limit: Annotated[int, Arg("results to show", least=1, short="-n")] = 10,
        *,
        listener: Listener | None = None,
    ) -> list[SearchResult]:
        """Find pages by their words.

        The results come from each helper in turn.
        """
        return self._perform(lambda context: search(context, words, limit), listener)

    @operation(fetches=False, progress="ranking")
    def rank(
        self,
        method: Annotated[str, Arg(choices=METHODS)] = "pagerank",
        seeds: Annotated[
            str | Sequence[str],
            Arg("personalise PageRank: rank as seen from these stored pages", "URL", flag="--from", greedy=True),
        ] = (),
        *,
        limit: Annotated[int | None, Arg("pages to show", least=1, short="-n")] = 20,
        listener: Listener | None = None,
    ) -> list[RankedPage]:
        """List the most central stored pages."""
        return self._perform(lambda context: rank(context, method, listed(seeds), limit), listener)

    @operation(fetches=False, progress="comparing pages")
    def duplicates(self, threshold: _Threshold = THRESHOLD, *, listener: Listener | None = None) -> list[Duplicate]:
        """List stored pages that are nearly the same.

        Their main texts are compared, and each pair is given once.
        """
        from squeal.apps.duplicates import duplicate_pages

        return self._perform(lambda context: duplicate_pages(context, threshold), listener)

    @operation(fetches=False, progress="comparing pages")
    def mirrors(self, threshold: _Threshold = THRESHOLD, *, listener: Listener | None = None) -> list[Mirror]:
        """List pairs of directory trees that hold near-duplicates under the same names."""
        from squeal.apps.duplicates import mirrored_trees

        return self._perform(lambda context: mirrored_trees(context, threshold), listener)

    @operation()
    def diff(
        self,
        url: Annotated[str, Arg("a stored page")],
        since: Annotated[
            str | date | None, Arg("the old time, or an age such as 7d (default: a version or a crawl back)", "DATE")
        ] = None,
        until: Annotated[str | date | None, Arg("the new version's time (default: the latest)", "DATE")] = None,
        *,
        source: Annotated[bool, Arg("compare the source instead of the visible text")] = False,
        listener: Listener | None = None,
    ) -> PageDiff:
        """Show what changed between two versions of a page."""
        from squeal.apps.diff import diff

        return self._perform(lambda context: diff(context, url, since, until, source), listener)

    @operation(columns=("url", "change", "detail"))
    def changes(
        self,
        site: str,
        since: str | date | None = None,
        until: str | date | None = None,
        *,
        listener: Listener | None = None,
    ) -> list[Change]:
        """List the stored pages of a host, or under a URL, that changed since `since`, or the previous crawl."""
        from squeal.apps.diff import changes

        return self._perform(lambda context: changes(context, site, since, until), listener)
