"""Visit a URL: follow its redirects, revalidate or parse what it lands on, and queue the result for the store.

Within a job no URL is requested twice, even when several redirect to it at the same moment. A response is
shared from memory until it is written, and from the store after that.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from squeal.net.client import Client, Cookies
from squeal.pages.job import Job
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.store import visits
from squeal.store.database import Store, now
from squeal.store.writer import Visit

MAX_REDIRECTS = 20  # as in browsers

_MAX_REMEMBERED = 100_000

_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(slots=True)
class _Response:
    visit: Visit  # of this URL alone
    next_url: str | None = None
    cookies_sent: str = ""
    cookies: Cookies | None = None  # for the next hop, if this response set any
    requested: bool = False
    is_stored: bool = False


class Visitor:
    def __init__(self, job: Job, store: Store, client: Client, parsers: Parsers, keep: Callable[[Visit], None]) -> None:
        self.job = job
        self._store = store
        self._client = client
        self._parsers = parsers
        self._keep = keep
        self._responses: dict[str, asyncio.Future[_Response]] = {}

    async def visit(self, url: str) -> tuple[Visit, bool]:
        """The outcome, and whether it took a request."""
        hops: list[tuple[str, int, str]] = []
        seen: set[tuple[str, str]] = set()
        cookies, current, requested = Cookies(), url, False
        while True:
            seen.add((current, cookies.header_for(current)))
            response = await self._respond(current, cookies)
            requested |= response.requested
            landing, cookies = response.visit, response.cookies or cookies
            if response.next_url is None:
                if hops and current != url and not response.is_stored:
                    self._keep(landing)
                break
            hops.append((current, landing.status or 0, response.next_url))
            current = response.next_url
            is_loop = (current, cookies.header_for(current)) in seen
            if is_loop or len(hops) > MAX_REDIRECTS:
                error = "redirect loop" if is_loop else f"more than {MAX_REDIRECTS} redirects"
                landing = replace(landing, verdict="error", error=error)
                break
        visit = replace(landing, url=url, hops=hops, at=now()) if hops else landing
        if hops or not response.is_stored:
            self._keep(visit)
        return visit, requested

    def written(self, visit: Visit) -> None:
        """The store has this URL's response now, so memory can let go of its body."""
        response = self._responses.get(visit.url)
        if response and response.done() and not response.cancelled() and response.result().next_url is None:
            del self._responses[visit.url]
        if len(self._responses) > _MAX_REMEMBERED:  # of a long crawl's redirects and refusals
            self._responses = {url: response for url, response in self._responses.items() if not response.done()}

    async def _respond(self, url: str, cookies: Cookies) -> _Response:
        sent = cookies.header_for(url)
        shared = self._responses.get(url)
        stored = None if shared else visits.latest_visit(self._store, url)
        response = await asyncio.shield(shared) if shared else stored and self._reuse(url, stored)
        # Only a cookie can make asking again worthwhile: it may be the way past a redirect or a refusal.
        if response and (sent in ("", response.cookies_sent) or response.visit.content is not None):
            return response
        future: asyncio.Future[_Response] = asyncio.Future()
        self._responses[url] = future
        try:
            future.set_result(await self._request(url, cookies, is_new=not shared and not stored))
        finally:
            future.cancel()
        return future.result()

    def _reuse(self, url: str, stored: visits.StoredVisit) -> _Response | None:
        if not self.job.policy.is_fresh(stored.age):
            return None
        if stored.hops and (stored.hops[-1][2] != url or stored.document_id is None):
            _, status, next_url = stored.hops[0]
            return _Response(Visit(url, url, now(), "ok", status), next_url, is_stored=True)
        visit = Visit(url, url, now(), stored.age.verdict, stored.status, stored.error, stored.headers)
        visit.content, visit.size_limit = stored.document_id, stored.age.size_limit
        visit.checked_at = stored.age.checked_at  # a redirect to it is no fresher than it is
        return _Response(visit, is_stored=True)

    async def _request(self, url: str, cookies: Cookies, is_new: bool) -> _Response:
        old = None if is_new else visits.latest_good_visit(self._store, url)
        known = old.headers if old else {}
        conditions = {header: known[name] for name, header in _VALIDATORS.items() if name in known}
        sent = cookies.header_for(url)
        reply = await self._client.get(
            url, may_be_private=self.job.written_hosts.allow, headers=conditions, cookies=cookies
        )
        if reply.status == 304 and old and conditions:
            renewed = {name: value for name, value in reply.headers.items() if not name.startswith("content-")}
            visit, next_url = Visit(url, url, now(), "ok", old.status, None, known | renewed, old.document_id), None
        else:
            visit, next_url = await outcome_of(reply, now(), self._parsers, self.job.settings.maxpage)
        response = _Response(visit, next_url, sent, requested=reply.requested)
        if response.next_url and cookies.header_for(response.next_url):
            response.cookies = cookies
        return response
