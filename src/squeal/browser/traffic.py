"""One page's requests: which are made, what the browser is answered, and which are still awaited.

The browser follows redirects, applies CORS and chooses cookies itself. Each of its requests comes here, hop by hop.
"""

from __future__ import annotations

import asyncio
import re
import time
from collections import Counter
from dataclasses import dataclass, replace
from typing import NamedTuple

from squeal import urls
from squeal.browser.cache import ScriptCache
from squeal.browser.cookies import BrowserCookies
from squeal.browser.interface import Loaded, PageRequest, Send
from squeal.browser.messages import NO_CONTENT, InterceptedRequest, Response, response_of, response_of_page
from squeal.net.replies import Reply

MAX_REQUESTS = 500  # of one page, and again for each time that more is loaded
MAX_BYTES = 200_000_000  # of all the responses to one page
_MAX_RELOADS = 2
_POLLS = 10  # requests for one path, with nothing new on the page, after which they are taken for polling

DATA = frozenset({"XHR", "Fetch"})
_CACHED = frozenset({"Script", "Stylesheet"})
_MADE = DATA | _CACHED | {"Document", "Preflight", "Other"}  # not images, fonts, media, beacons or prefetches
_CACHE_BUSTER = re.compile(r"\d{9,}")  # the time, or the digits of a random number


@dataclass(slots=True)
class Exchange:
    """A request that was made for the page, and its reply once there is one."""

    asked: InterceptedRequest
    is_polling: bool
    sent_at: float | None = None  # None while it waits for its turn at the host
    reply: Reply | None = None

    def note_sent(self) -> None:
        self.sent_at = time.monotonic()

    def as_loaded(self) -> Loaded:
        url, method = self.asked.url, self.asked.method
        if self.reply is None:
            return Loaded(url, method, None, None, None, "no response yet when the page was read")
        reply = self.reply
        has_data = self.asked.kind in DATA and reply.status and not reply.location
        body = reply.body if has_data and (reply.body or reply.verdict == "ok") else None
        return Loaded(url, method, reply.status, reply.headers.get("content-type"), body, reply.error)


class Navigation(NamedTuple):
    url: str
    method: str


class Traffic:
    def __init__(self, url: str, page: Reply, send: Send, cache: ScriptCache, credentials: str | None) -> None:
        self.url = url
        self.exchanges: list[Exchange] = []
        self.navigation: Navigation | None = None  # where the page last tried to go, in this step
        self.blocked_navigations: list[Navigation] = []  # of all the steps
        self.may_reload = True
        self.has_stream = False
        self.limit_reached: str | None = None
        self.changed = asyncio.Event()  # set whenever a request ends, or the page tries to leave
        self._page = page
        self._send = send
        self._cache = cache
        self._credentials = credentials  # the digest of those that `send` may add
        self._loads = 0
        self._requests_left = MAX_REQUESTS
        self._bytes_left = MAX_BYTES
        self._sending: set[asyncio.Task[Reply]] = set()
        self._answered: set[tuple[str, bytes | None]] = set()
        self._times_by_path: Counter[str] = Counter()

    @property
    def unanswered(self) -> list[Exchange]:
        return [exchange for exchange in self.exchanges if exchange.reply is None]

    @property
    def is_waiting_for_pace(self) -> bool:
        return any(exchange.sent_at is None and not exchange.is_polling for exchange in self.unanswered)

    def begin_step(self) -> None:
        """Note that the page is about to be asked for more, so that its next requests are not taken for polling."""
        self._requests_left = MAX_REQUESTS
        self._answered.clear()
        self.navigation = None
        self.may_reload = False
        self.note_growth()

    def note_growth(self) -> None:
        self._times_by_path.clear()

    async def answer(self, asked: InterceptedRequest) -> Response | None:
        """Return the response for the browser, or None if the request is to fail."""
        if asked.is_navigation:
            return await self._navigate(asked)
        self.has_stream |= asked.kind == "EventSource"
        is_foreign_frame = asked.kind == "Document" and urls.origin(asked.url) != urls.origin(self._page.url)
        if asked.kind not in _MADE or is_foreign_frame or asked.is_optional or not urls.is_http(asked.url):
            return None
        return await self._request(asked)

    async def _navigate(self, asked: InterceptedRequest) -> Response | None:
        self._loads += 1
        if self._loads == 1:
            return response_of_page(self._page)
        is_reload = asked.method == "GET" and asked.url == urls.normalize(self._page.url)
        if is_reload and self.may_reload and self._loads <= 1 + _MAX_RELOADS:
            self._answered.clear()
            response = await self._request(asked)
            return response if response and response.status < 400 else NO_CONTENT
        if not is_reload or not self.may_reload:
            self.navigation = Navigation(urls.with_route(asked.url, asked.fragment), asked.method)
            self.blocked_navigations.append(self.navigation)
            self.changed.set()
        return NO_CONTENT  # which leaves the browser where it is

    async def _request(self, asked: InterceptedRequest) -> Response | None:
        if self._requests_left <= 0 or self._bytes_left <= 0:
            self._note_limit()
            return None
        self._requests_left -= 1
        key, path = (asked.method + _CACHE_BUSTER.sub("", asked.url), asked.body), asked.url.partition("?")[0]
        is_repeat = key in self._answered or self._times_by_path[path] >= _POLLS
        exchange = Exchange(asked, is_polling=is_repeat and asked.kind in DATA)
        self.exchanges.append(exchange)
        cookies = BrowserCookies(asked.cookie)
        reply = await self._reply_within_limit(exchange, cookies)
        self._times_by_path[path] += 1
        if reply.verdict == "ok" and not reply.location:
            self._answered.add(key)
        exchange.reply = reply if asked.kind in DATA else replace(reply, body=b"")
        self.changed.set()
        return response_of(reply, cookies.set_cookie_headers)

    def _note_limit(self) -> None:
        is_size = self._bytes_left <= 0
        self.limit_reached = f"{MAX_BYTES:,} bytes of responses" if is_size else f"{MAX_REQUESTS} requests"

    async def _reply_within_limit(self, exchange: Exchange, cookies: BrowserCookies) -> Reply:
        """Return the reply if it fits in `MAX_BYTES`. The first that does not also ends the requests under way."""
        sending = asyncio.create_task(self._reply_to(exchange, cookies))
        self._sending.add(sending)
        try:
            await asyncio.wait([sending])
        finally:
            self._sending.remove(sending)
            sending.cancel()
        if not sending.cancelled():
            reply = sending.result()
            self._bytes_left -= len(reply.body)
            if self._bytes_left >= 0:
                return reply
        for other in self._sending:
            other.cancel()
        self._note_limit()
        return Reply(exchange.asked.url, "too_big", error=f"the page's responses exceed {MAX_BYTES:,} bytes")

    async def _reply_to(self, exchange: Exchange, cookies: BrowserCookies) -> Reply:
        asked = exchange.asked
        request = PageRequest(asked.url, asked.method, asked.headers, asked.body, cookies, exchange.note_sent)
        if asked.kind not in _CACHED or asked.method != "GET":
            return await self._send(request)

        async def send() -> tuple[Reply, bool]:
            reply = await self._send(request)
            is_file = "etag" in reply.headers or "last-modified" in reply.headers or "cache-control" in reply.headers
            may_be_personal = cookies.set_cookie_headers or (asked.cookie and not is_file)
            return reply, not may_be_personal

        # By the page's origin, as in browsers: another site's page may be refused what this one was given.
        key = urls.origin(self._page.url), asked.url, asked.headers.get("Origin"), self._credentials
        return await self._cache.get(key, send)
