"""Hacker News, through Algolia: stories and comments, and the links in them."""

from __future__ import annotations

import itertools
from collections.abc import AsyncIterator
from html import escape
from typing import Any

from squeal import urls
from squeal.helpers import words
from squeal.helpers.helper import Backlink, Helper, Hit, Parameters, Rate, Session, Unanswerable
from squeal.helpers.services.parsing import as_list, links_in, plain_text

_MAX_HITS = 1000  # for a page, and for a search in all
_MAX_QUERY = 512  # bytes
_SNIPPET = 300  # characters


class HackerNews(Helper):
    name = "hackernews"
    conjunctive = True
    rate = Rate(160, 60)  # 10,000 an hour

    async def search(self, session: Session, query: str) -> AsyncIterator[Hit]:
        async for item in _items(session, words.literal(query), session.wanted, {"tags": "(story,comment)"}):
            text = plain_text(_html(item)) or ""
            yield Hit(_url_of(item), item.get("title") or item.get("story_title"), text[:_SNIPPET])

    async def backlinks(self, session: Session, targets: tuple[str, ...]) -> AsyncIterator[Backlink]:
        query = " ".join(f'"{urls.as_cited(target)}"' for target in targets)
        # Submissions go first and apart, or comments could crowd them out. Many hits are for other URLs.
        submissions = {"tags": "story", "restrictSearchableAttributes": "url"}
        for scope in [submissions] * (len(targets) == 1) + [{"tags": "(story,comment)"}]:
            async for item in _items(session, query, _MAX_HITS, scope):
                if item.get("url"):
                    story = f'<a href="{escape(item["url"])}">{escape(item.get("title") or "")}</a><p>{_html(item)}'
                    yield Backlink(_url_of(item), item["url"], item.get("title"), excerpt=story)
                for link in links_in(_html(item), _url_of(item)):
                    yield link


async def _items(session: Session, query: str, size: int, scope: Parameters) -> AsyncIterator[Any]:
    if len(query.encode()) > _MAX_QUERY:
        raise Unanswerable(f"it takes no search of more than {_MAX_QUERY} bytes")
    size = min(size, _MAX_HITS)
    for page in itertools.count():
        reply = await session.json(
            "/search", {"query": query, **scope, "typoTolerance": "false", "hitsPerPage": size, "page": page}
        )
        for item in as_list(reply["hits"]):
            yield item
        if not reply["hits"] or page + 1 >= reply["nbPages"]:
            return


def _url_of(item: Any) -> str:
    return f"https://news.ycombinator.com/item?id={int(item['objectID'])}"


def _html(item: Any) -> str:
    return item.get("comment_text") or item.get("story_text") or ""
