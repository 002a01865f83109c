"""Visit a URL: follow its redirects, revalidate or parse what it lands on, and queue the result for the store.

Within a job no URL is requested twice, even when several redirect to it at the same moment. A response is
shared from memory until it is written, and from the store after that.
"""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from squeal.browser.exchange import PageRequest
from squeal.net.client import Client, Cookies
from squeal.net.pace import Patience
from squeal.net.redirects import follow
from squeal.net.replies import Reply
from squeal.pages.job import Job
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.pages.rendering import Renderer
from squeal.store import visits
from squeal.store.database import Store, now
from squeal.store.writer import Visit

_MAX_REMEMBERED = 100_000

_BAD_GATEWAY = 502  # how a proxy says that a port is closed
_UPGRADED = 307  # the status that browsers show for their own step from HTTP to HTTPS
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(slots=True)
class _Response:
    visit: Visit  # of this URL alone
    location: str | None = None
    cookies_sent: str = ""
    cookies: Cookies | None = None  # for the next hop, if this response set any
    requested: bool = False
    is_stored: bool = False

    @property
    def status(self) -> int | None:
        return self.visit.status


class Visitor:
    def __init__(
        self,
        job: Job,
        store: Store,
        client: Client,
        parsers: Parsers,
        renderer: Renderer,
        keep: Callable[[Visit], None],
    ) -> None:
        self.job = job
        self._store = store
        self._client = client
        self._parsers = parsers
        self._renderer = renderer
        self._keep = keep
        self._patience = Patience(job.settings.max_wait)
        self._responses: dict[str, asyncio.Future[_Response]] = {}

    async def visit(self, url: str) -> tuple[Visit, bool]:
        """Return the outcome, and whether it took a request."""
        cookies, requested = Cookies(), False

        async def request(url: str) -> _Response:
            nonlocal cookies, requested
            response = await self._respond(url, cookies)
            cookies, requested = response.cookies or cookies, requested or response.requested
            return response

        # Coming back to a URL is no loop if it is with a new cookie.
        response, chain = await follow(url, request, loop_key=lambda url: (url, cookies.header_for(url)))
        visit = response.visit
        if chain.error:
            visit = replace(visit, verdict="error", error=chain.error)
        elif not response.is_stored and (chain.url != url or not chain.hops):
            self._keep(visit)
        if chain.hops:
            visit = replace(visit, url=url, hops=chain.hops, at=now())
            self._keep(visit)
        return visit, requested

    def written(self, visit: Visit) -> None:
        """Let go of a response's body, which the store now has."""
        response = self._responses.get(visit.url)
        if response and response.done() and not response.cancelled() and response.result().location is None:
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
        if future.result().visit.verdict == "skipped":  # the job may yet need it, and wait
            self._responses.pop(url, None)
        return future.result()

    def _reuse(self, url: str, stored: visits.StoredVisit) -> _Response | None:
        if not self.job.policy.may_reuse(url, stored.age):
            return None
        if stored.hops and (stored.hops[-1][2] != url or stored.document_id is None):
            _, status, location = stored.hops[0]
            return _Response(Visit(url, url, now(), "ok", status), location, is_stored=True)
        visit = Visit(url, url, now(), stored.age.verdict, stored.status, stored.error, stored.headers)
        visit.content, visit.size_limit = stored.document_id, stored.age.size_limit
        visit.error_body = stored.error_body
        visit.checked_at = stored.age.checked_at  # a redirect to it is no fresher than it is
        return _Response(visit, is_stored=True)

    async def _request(self, url: str, cookies: Cookies, is_new: bool) -> _Response:
        old = None if is_new else visits.latest_good_visit(self._store, url)
        if old and not self.job.policy.may_revalidate(url, old.age):
            old = None
        known = old.headers if old else {}
        conditions = {header: known[name] for name, header in _VALIDATORS.items() if name in known}
        sent = cookies.header_for(url)
        typed, may_be_private = self.job.typed_urls, self.job.written_hosts.allow
        reply = await self._client.get(
            typed.with_password(url),
            may_be_private=may_be_private,
            headers=conditions,
            cookies=cookies,
            patience=self._patience if self.job.policy.caps_wait_for(url) else None,
        )
        is_unreachable = reply.verdict == "error" and reply.status in (None, _BAD_GATEWAY)
        if is_unreachable and (secure := typed.over_https(url)) and (await self._respond(secure, cookies)).status:
            return _Response(Visit(url, url, now(), "ok", _UPGRADED), secure, sent, requested=True)
        if reply.status == 304 and old and conditions:
            renewed = {name: value for name, value in reply.headers.items() if not name.startswith("content-")}
            visit, location = Visit(url, url, now(), "ok", old.status, None, known | renewed, old.document_id), None
        else:
            visit, location = await outcome_of(reply, now(), self._parsers, self.job.settings.maxpage)
            if self._renderer.is_needed(self.job, visit, reply):
                visit, location = await self._renderer.render(self.job, visit, reply, cookies, self._send_for_page)
        response = _Response(visit, location, sent, requested=reply.requested)
        if response.location and cookies.header_for(response.location):
            response.cookies = cookies
        return response

    async def _send_for_page(self, request: PageRequest) -> Reply:
        return await self._client.get(
            self.job.typed_urls.with_password(request.url),
            may_be_private=self.job.written_hosts.allow,
            headers=request.headers,
            cookies=request.cookies,
            retry=request.method == "GET",
            method=request.method,
            body=request.body,
            on_sent=request.on_sent,
        )
