"""Visit a URL: follow its redirects, revalidate or parse what it lands on, and queue the result for the store.

Within a job no URL is requested twice, even when several redirect to it at the same moment. A response is
shared from memory until it is written, and from the store after that.
"""

from __future__ import annotations

import asyncio
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from squeal import urls
from squeal.browser.interface import PageRequest
from squeal.net.client import Client, Cookies
from squeal.net.pace import Patience
from squeal.net.redirects import follow
from squeal.net.replies import Reply
from squeal.pages import sessions
from squeal.pages.credentials import Access
from squeal.pages.job import Job
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.pages.rendering import Renderer
from squeal.pages.routes import SharedReplies
from squeal.pages.script_access import ScriptAccess
from squeal.store import visits
from squeal.store.database import Store, now
from squeal.store.writer import Content, Visit

_MAX_REMEMBERED = 100_000

_BAD_GATEWAY = 502  # how a proxy says that a port is closed
_UPGRADED = 307  # the status that browsers show for their own step from HTTP to HTTPS
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_HAS_HTTPS = re.compile("certificate|within")  # errors after which HTTP is no place for secrets: the host may be slow


@dataclass(slots=True)
class _Response:
    visit: Visit  # of this URL alone
    location: str | None = None
    cookies_sent: str = ""  # only those that its chain had set
    cookies: Cookies | None = None  # for the next hop, if this response set any
    requested: bool = False
    is_stored: bool = False
    is_rendered: bool = False
    credentials: str | None = None  # the digest of those that this request carried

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
        self._shared_replies = SharedReplies()
        self._responses: dict[str, asyncio.Future[_Response]] = {}

    async def visit(self, url: str) -> tuple[Visit, bool]:
        """Return the outcome, and whether it took a request."""
        cookies, requested = Cookies(), False
        via: list[str] = []

        async def request(url: str) -> _Response:
            nonlocal cookies, requested
            response = await self._respond(url, cookies, tuple(via))
            via.append(url)
            cookies, requested = response.cookies or cookies, requested or response.requested
            return response

        # Coming back to a URL is no loop if it is with a new cookie.
        response, chain = await follow(url, request, loop_key=lambda url: (url, cookies.news_for(url)))
        visit = response.visit
        if chain.error:
            visit = replace(visit, verdict="error", error=chain.error)
        elif not response.is_stored and (chain.url != url or not chain.hops):
            self._keep(visit)
        if chain.hops:
            visit = sessions.unless_signed_out(
                self.job, self._store, replace(visit, url=url, hops=chain.hops, at=now())
            )
            is_rendered = response.is_rendered and visit.content is not None
            visit.credentials = self.job.credentials.of_page(visit.addresses, is_rendered).digest
            self._keep(visit)
        sessions.advise(self.job, visit)
        return visit, requested

    def written(self, visit: Visit) -> None:
        """Let go of a response's body, which the store now has."""
        response = self._responses.get(visit.url)
        if response and response.done() and not response.cancelled() and response.result().location is None:
            del self._responses[visit.url]
        if len(self._responses) > _MAX_REMEMBERED:  # of a long crawl's redirects and refusals
            self._responses = {url: response for url, response in self._responses.items() if not response.done()}

    async def _respond(self, url: str, cookies: Cookies, via: Sequence[str]) -> _Response:
        sent, access = cookies.news_for(url), self.job.credentials.at(url, via)
        shared = self._responses.get(url)
        stored = None if shared else visits.latest_visit(self._store, url)
        response = await asyncio.shield(shared) if shared else stored and self._reuse(url, stored, access)
        if shared and response and response.credentials not in (access.digest, self.job.credentials.at(url).digest):
            response = None  # it was reached by a redirect that credentials do not follow
        # Only a cookie can make asking again worthwhile: it may be the way past a redirect or a refusal.
        if response and (sent in ("", response.cookies_sent) or response.visit.content is not None):
            return response
        future: asyncio.Future[_Response] = asyncio.Future()
        self._responses[url] = future
        try:
            future.set_result(await self._request(url, cookies, via, is_new=not shared and not stored))
        finally:
            future.cancel()
        if future.result().visit.verdict == "skipped":  # the job may yet need it, and wait
            self._responses.pop(url, None)
        return future.result()

    def _reuse(self, url: str, stored: visits.StoredVisit, access: Access) -> _Response | None:
        job, age = self.job, stored.age
        is_as_withheld = access.withheld and age.credentials == access.digest and job.policy.may_reuse(url, age)
        if not is_as_withheld and not job.may_reuse([url, *(target for _, _, target in stored.hops)], age):
            return None
        if stored.hops and (stored.hops[-1][2] != url or stored.document_id is None):
            _, status, location = stored.hops[0]
            return _Response(Visit(url, url, now(), "ok", status), location, is_stored=True)
        visit = Visit(url, url, now(), stored.age.verdict, stored.status, stored.error, stored.headers)
        visit.content, visit.size_limit = stored.document_id, stored.age.size_limit
        visit.error_body = stored.error_body
        visit.checked_at = stored.age.checked_at  # a redirect to it is no fresher than it is
        return _Response(visit, is_stored=True, is_rendered=age.steps is not None)

    async def _request(self, url: str, cookies: Cookies, via: Sequence[str], is_new: bool) -> _Response:
        job, sent, access = self.job, cookies.news_for(url), self.job.credentials.at(url, via)
        if sessions.would_log_out(job, self._store, url):
            return _Response(Visit(url, url, now(), "refused", error=sessions.LOG_OUT_LINK), credentials=access.digest)
        if secure := await self._secure_first(url, cookies, via):
            return _upgrade(url, secure, sent, access)
        old = None if is_new else visits.latest_good_visit(self._store, url)
        if old and (old.age.credentials != access.digest or not job.policy.may_revalidate(url, old.age)):
            old = None
        known = old.headers if old else {}
        conditions = {header: known[name] for name, header in _VALIDATORS.items() if name in known}
        get = partial(
            self._client.get,
            job.typed_urls.with_password(url),
            may_be_private=job.written_hosts.allow,
            headers=access.headers(conditions.items()),
            cookies=cookies.using(lambda _: access.jars),
            patience=self._patience if job.policy.caps_wait_for(url) else None,
        )
        received = await self._shared_replies.get(url, access.digest, cookies, get)
        reply = sessions.without_secrets(job, received, access)
        is_unreachable = reply.verdict == "error" and reply.status in (None, _BAD_GATEWAY)
        secure = job.typed_urls.over_https(url) if is_unreachable else None
        if secure and (await self._respond(secure, cookies, [*via, url])).status:
            return _upgrade(url, secure, sent, access)
        if reply.status == 304 and old and conditions:
            renewed = {name: value for name, value in reply.headers.items() if not name.startswith("content-")}
            visit, location = Visit(url, url, now(), "ok", old.status, None, known | renewed, old.document_id), None
        else:
            visit, location = await outcome_of(reply, now(), self._parsers, job.settings.maxpage)
        used = access
        if isinstance(visit.content, Content) and self._renderer.is_needed(job, visit, reply):
            self._shared_replies.keep(received, access.digest, cookies)
            scripts = ScriptAccess(job.credentials, url, via, cookies)
            send, used = partial(self._send_for_page, scripts), scripts.on_site
            visit, location = await self._renderer.render(job, visit, received, scripts, send)
        if not location:
            visit = sessions.unless_signed_out(job, self._store, visit, is_new)
        is_rendered = isinstance(visit.content, Content) and visit.content.rendered_from is not None
        visit.credentials = (used if is_rendered else access).digest
        next_cookies = cookies if location and cookies.news_for(location) else None
        return _Response(
            visit, location, sent, next_cookies, reply.requested, is_rendered=is_rendered, credentials=access.digest
        )

    async def _secure_first(self, url: str, cookies: Cookies, via: Sequence[str]) -> str | None:
        """Return the HTTPS form of a URL typed without a scheme, if it takes credentials and its host has HTTPS."""
        secure = self.job.credentials.secure_form(url)
        if secure is None or secure in via:
            return None
        tried = (await self._respond(secure, cookies, [*via, url])).visit
        if tried.status or tried.verdict not in ("error", "gone") or _HAS_HTTPS.search(tried.error or ""):
            return secure
        self.job.notice(f"{urls.host(url)} does not answer over HTTPS, so it was asked over HTTP, which is not private")
        return None

    async def _send_for_page(self, scripts: ScriptAccess, request: PageRequest) -> Reply:
        if sessions.would_log_out(self.job, self._store, request.url):
            return Reply.unrequested(request.url, "refused", sessions.LOG_OUT_LINK)
        url = scripts.address(request.url)
        access, cookies = scripts.for_request(url, request.cookies)
        reply = await self._client.get(
            self.job.typed_urls.with_password(url) if access.sent else request.url,
            may_be_private=self.job.written_hosts.allow,
            headers=access.headers(request.headers.items()),
            cookies=cookies,
            retry=request.method == "GET",
            method=request.method,
            body=request.body,
            on_sent=request.on_sent,
        )
        scripts.note_reply(reply)
        sessions.note_unsent_header(self.job, url, reply.status, access)
        return reply


def _upgrade(url: str, secure: str, cookies_sent: str, access: Access) -> _Response:
    visit = Visit(url, url, now(), "ok", _UPGRADED)
    return _Response(visit, secure, cookies_sent, requested=True, credentials=access.digest)
