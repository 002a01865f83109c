"""Marginalia: an independent index of the whole Web, which can also search by link."""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator, Mapping
from typing import Any, ClassVar

from squeal import urls
from squeal.helpers import words
from squeal.helpers.helper import Backlink, Helper, Hit, Session, Unanswerable
from squeal.helpers.services.parsing import as_list

_MAX_WORDS = 11  # a longer query gets an empty reply, with no error
_MAX_COUNT = 100


class Marginalia(Helper):
    name = "marginalia"
    conjunctive = True
    advice: ClassVar[Mapping[int, str]] = {
        401: "check marginalia-key",
        429: "the key's quota is used up; all who set no marginalia-key share one",
    }

    @property
    def headers(self) -> Mapping[str, str]:
        return {"API-Key": self.key or "public"}

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        async for row in _results(session, words.literal(query)):
            yield Hit(row["url"], row.get("title"), row.get("description"))

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        async for row in _results(session, " ".join(map(_link_term, targets))):
            yield Backlink(row["url"])


def _link_term(target: str) -> str:
    """Return the search term for links to `target`. A home page stands for its whole host."""
    return f"links:{urls.host(target)}" if target == f"{urls.origin(target)}/" else target


async def _results(session: Session, query: str) -> AsyncIterator[Any]:
    if len(query.split()) > _MAX_WORDS:
        raise Unanswerable(f"it takes no search of more than {_MAX_WORDS} words")
    count = min(session.wanted, _MAX_COUNT)
    for page in itertools.count(1):
        # Left out, `dc` would allow only two results from each domain.
        reply = await session.json("/search", {"query": query, "count": count, "dc": count, "page": page})
        for row in as_list(reply["results"]):
            yield row
        if not reply["results"] or page >= reply["pages"]:
            return
