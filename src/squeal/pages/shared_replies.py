"""One request for all the routes of a page. To the server, `/#/guide` and `/#/faq` are the same URL."""

from __future__ import annotations

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable
from dataclasses import replace

from squeal import urls
from squeal.net.cookies import Cookies
from squeal.net.replies import Reply

_MAX_KEPT = 16  # a job has few routed pages, but may render many others

_Key = tuple[str, str | None]  # the URL without a route, and the digest of the credentials that were sent


class SharedReplies:
    """The replies of the pages that a job rendered last."""

    def __init__(self) -> None:
        self._replies: dict[_Key, Reply] = {}
        self._turns: defaultdict[_Key, asyncio.Lock] = defaultdict(asyncio.Lock)

    async def get(
        self, url: str, credentials: str | None, cookies: Cookies, request: Callable[[], Awaitable[Reply]]
    ) -> Reply:
        if "#" not in url:
            return await request()
        key = urls.without_route(url), credentials
        async with self._turns[key]:
            if key in self._replies:
                return replace(self._replies[key], url=url)
            reply = await request()
            self.keep(reply, credentials, cookies)
            return reply

    def keep(self, reply: Reply, credentials: str | None, cookies: Cookies) -> None:
        """Keep a good reply, unless its request set cookies: another route's scripts would lack those."""
        if reply.verdict == "ok" and reply.body and not cookies.chain_header_for(reply.url):
            self._replies[urls.without_route(reply.url), credentials] = reply
            if len(self._replies) > _MAX_KEPT:
                del self._replies[next(iter(self._replies))]
