"""A lake's backlinks, and the pages that its anchors and titles name. It is read with pyarrow, without Spark."""

from __future__ import annotations

import heapq
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from functools import cached_property
from itertools import islice
from typing import Any

from squeal import urls
from squeal.errors import Error
from squeal.formats.lake.layout import label_key
from squeal.formats.lake.lookup import Lookup
from squeal.helpers import words
from squeal.helpers.helper import Backlink, Helper, HelperFailed, Hit, Session

_READ_FOR_EACH_WANTED = 100  # rows, from which the answer is chosen


class Lake(Helper):
    name = "lake"
    may_store = False  # asking again costs nothing, and the lake may have grown

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        """Yield the backlinks round-robin by site, or one site's menus would fill the answer."""
        (target,) = targets
        spellings = [url for url in urls.spellings(target) if "/index." not in url or url == target]
        turns: Counter[str | None] = Counter()
        found = []
        for source, anchor in self._rows(session, "link", spellings, "source_url", "anchor"):
            turns[site := urls.site(source)] += 1
            found.append((turns[site], source, anchor))
        for _, source, anchor in sorted(found):
            yield Backlink(source, target, anchor)

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        """Yield pages whose title or anchor is the query, or else its first quoted phrase, the most cited first."""
        for text in [query, *words.terms(query)[:1] * query.startswith('"')]:
            pages: Counter[str] = Counter()
            label_of = {}
            for url, label, count in self._rows(session, "_label", [label_key(text)], "url", "text", "pages"):
                pages[url] += count
                label_of[url] = label
            for url in heapq.nsmallest(session.wanted, pages, key=lambda url: (-pages[url], url)):
                yield Hit(url, label_of[url])
            if pages:
                return

    @cached_property
    def _lookup(self) -> Lookup:
        return Lookup(self.settings.lake or "")

    def _rows(self, session: Session, table: str, values: list[str], *columns: str) -> Iterator[tuple[Any, ...]]:
        try:
            yield from islice(self._lookup.rows(table, values, columns), session.wanted * _READ_FOR_EACH_WANTED)
        except (Error, OSError) as error:
            raise HelperFailed(str(error)) from None
