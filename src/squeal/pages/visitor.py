"""Visit a URL: follow its redirects, revalidate or parse what it lands on, and queue the result for the store.

Within a job no URL is requested twice, even when several redirect to it at the same moment. A response is
shared from memory until it is written, and from the store after that.
"""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial

from squeal import urls
from squeal.net.client import Client, Cookies
from squeal.net.pace import WaitBudget
from squeal.net.redirects import follow
from squeal.net.replies import BAD_GATEWAY, Fault, Reply
from squeal.pages import sessions
from squeal.pages.credentials import Access
from squeal.pages.job import Job
from squeal.pages.log_out import LOG_OUT_LINK, would_log_out
from squeal.pages.logins_denied import why_denied
from squeal.pages.masking import SECRET_IN_REDIRECT, mask_for
from squeal.pages.parsers import Parsers
from squeal.pages.reading import outcome_of
from squeal.pages.rendering import Renderer
from squeal.pages.script_access import ScriptAccess
from squeal.pages.shared_replies import SharedReplies
from squeal.store import visits
from squeal.store.database import Store, now
from squeal.store.writer import Content, Visit

_MAX_REMEMBERED = 100_000

_UPGRADED = 307  # the status that browsers show for their own step from HTTP to HTTPS
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}


@dataclass(slots=True)
class _Response:
    visit: Visit  # of this URL alone
    _: KW_ONLY
    location: str | None = None
    cookies_sent: str = ""  # only those that its chain had set
    cookies: Cookies | None = None  # for the next hop, if this response set any
    requested: bool = False
    is_stored: bool = False
    is_rendered: bool = False
    credentials: str | None = None  # the digest of those that this request carried
    fault: Fault | None = None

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
        self._wait_budget = WaitBudget(job.settings.max_wait)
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
        response, chain = await follow(url, request, loop_key=lambda url: (url, cookies.chain_header_for(url)))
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
        sent, access = cookies.chain_header_for(url), self.job.credentials.at(url, via)
        shared = self._responses.get(url)
        stored = None if shared else visits.latest_visit(self._store, url)
        response = await asyncio.shield(shared) if shared else stored and self._reuse(url, stored, access)
        if shared and response and response.credentials not in (access.digest, self.job.credentials.at(url).digest):
            response = None  # it was reached by a redirect that credentials do not follow
        # Only a cookie can make asking again worthwhile: it may be the way past a redirect or a refusal.
        if response and (sent in ("", response.cookies_sent) or response.visit.content is not None):
            return response
        return await self._share(url, self._request(url, cookies, via, is_new=not shared and not stored))

    async def _share(self, url: str, request: Awaitable[_Response]) -> _Response:
        """Await a request, and give its response or its exception to all who ask for the URL meanwhile."""
        future: asyncio.Future[_Response] = asyncio.Future()
        self._responses[url] = future
        is_final = False
        try:
            future.set_result(await request)
            is_final = future.result().visit.verdict != "skipped"  # the job may yet need such a page, and wait
        except Exception as error:
            future.set_exception(error)
        finally:
            future.cancel()  # which matters only if this task was cancelled
            if not is_final:
                self._responses.pop(url, None)
        return future.result()

    def _reuse(self, url: str, stored: visits.StoredVisit, access: Access) -> _Response | None:
        job, age = self.job, stored.age
        is_as_withheld = access.withheld and age.credentials == access.digest and job.policy.may_reuse(url, age)
        if not is_as_withheld and not job.may_reuse([url, *(target for _, _, target in stored.hops)], age):
            return None
        if stored.hops and (stored.hops[-1][2] != url or stored.document_id is None):
            _, status, location = stored.hops[0]
            return _Response(Visit(url, url, now(), "ok", status), location=location, is_stored=True)
        visit = Visit(url, url, now(), stored.age.verdict, stored.status, stored.error, stored.headers)
        visit.content, visit.size_limit = stored.document_id, stored.age.size_limit
        visit.error_body = stored.error_body
        visit.is_signed_out = (stored.error or "").endswith(visits.NOT_SIGNED_IN)
        visit.checked_at = stored.age.checked_at  # a redirect to it is no fresher than it is
        return _Response(visit, is_stored=True, is_rendered=age.steps is not None)

    async def _request(self, url: str, cookies: Cookies, via: Sequence[str], is_new: bool) -> _Response:
        job, access = self.job, self.job.credentials.at(url, via)
        response = partial(_Response, credentials=access.digest)
        if would_log_out(job, self._store, url):
            return response(Visit(url, url, now(), "refused", error=LOG_OUT_LINK))
        if why := why_denied(job, self._store, url):
            return response(Visit(url, url, now(), "refused", error=why))
        response = partial(response, cookies_sent=cookies.chain_header_for(url))
        if secure := await self._secure_first(url, cookies, via):
            return response(_upgrade(url), location=secure, requested=True)

        old = None if is_new else self._to_revalidate(url, access)
        received = await self._get(url, cookies, access, _conditions(old))
        if secure := await self._secure_instead(url, received, cookies, via):
            return response(_upgrade(url), location=secure, requested=True)

        visit, location = await self._read(received, old, cookies, via, access)
        if not location:
            visit = sessions.unless_signed_out(job, self._store, visit, is_new)
        return response(
            visit,
            location=location,
            cookies=cookies if location and cookies.chain_header_for(location) else None,
            requested=received.requested,
            is_rendered=_is_rendered(visit),
            fault=received.fault,
        )

    def _to_revalidate(self, url: str, access: Access) -> visits.StoredVisit | None:
        """Return the stored visit about which the server may be asked whether it has changed."""
        old = visits.latest_good_visit(self._store, url)
        if old and old.age.credentials == access.digest and self.job.policy.may_revalidate(url, old.age):
            return old if _conditions(old) else None
        return None

    async def _get(self, url: str, cookies: Cookies, access: Access, conditions: dict[str, str]) -> Reply:
        get = partial(
            self._client.get,
            self.job.typed_urls.with_password(url),
            may_be_private=self.job.written_hosts.allow,
            headers=access.headers(conditions.items()),
            cookies=cookies.using(lambda _: access.jars),
            wait_budget=self._wait_budget if self.job.policy.caps_wait_for(url) else None,
        )
        return await self._shared_replies.get(url, access.digest, cookies, get)

    async def _read(
        self, received: Reply, old: visits.StoredVisit | None, cookies: Cookies, via: Sequence[str], access: Access
    ) -> tuple[Visit, str | None]:
        """Return the visit that a reply makes, without secrets and rendered if need be, and where it redirects to."""
        job, url, used = self.job, received.url, access
        reply = mask_for(job, url, access).reply(received)
        if reply.status == 304 and old:
            visit, location = _unchanged(old, reply), None
        else:
            visit, location = await outcome_of(reply, now(), self._parsers, job.settings.maxpage)
        if isinstance(visit.content, Content) and self._renderer.is_needed(job, visit, reply):
            self._shared_replies.keep(received, access.digest, cookies)
            scripts = ScriptAccess(job, self._store, self._client, url, via, cookies)
            visit, location = await self._renderer.render(job, visit, received, scripts)
            used = scripts.on_site
        if location and mask_for(job, url, used).has_marked(location):
            visit, location = replace(visit, verdict="error", error=SECRET_IN_REDIRECT), None
        visit.credentials = (used if _is_rendered(visit) else access).digest
        return visit, location

    async def _secure_first(self, url: str, cookies: Cookies, via: Sequence[str]) -> str | None:
        """Return the HTTPS form of a URL typed without a scheme, if it takes credentials and that port is not closed.

        Any other failure may pass, or be the work of someone who wants the secrets in the clear.
        """
        secure = self.job.credentials.secure_form(url)
        if secure is None or secure in via:
            return None
        if (await self._respond(secure, cookies, [*via, url])).fault is not Fault.PORT_CLOSED:
            return secure
        self.job.notice(f"{urls.host(url)} does not answer over HTTPS, so it was asked over HTTP, which is not private")
        return None

    async def _secure_instead(self, url: str, reply: Reply, cookies: Cookies, via: Sequence[str]) -> str | None:
        """Return the HTTPS form of a URL typed without a scheme, if only that answers."""
        is_unreachable = reply.verdict == "error" and reply.status in (None, BAD_GATEWAY)
        secure = self.job.typed_urls.over_https(url) if is_unreachable else None
        return secure if secure and (await self._respond(secure, cookies, [*via, url])).status else None


def _conditions(old: visits.StoredVisit | None) -> dict[str, str]:
    known = dict(old.headers) if old else {}
    if known.get("last-modified") == known.get("date"):  # the page may have changed again within that second
        known.pop("last-modified", None)
    return {header: known[name] for name, header in _VALIDATORS.items() if name in known}


def _unchanged(old: visits.StoredVisit, reply: Reply) -> Visit:
    renewed = {name: value for name, value in reply.headers.items() if not name.startswith("content-")}
    return Visit(reply.url, reply.url, now(), "ok", old.status, None, old.headers | renewed, old.document_id)


def _upgrade(url: str) -> Visit:
    return Visit(url, url, now(), "ok", _UPGRADED)


def _is_rendered(visit: Visit) -> bool:
    return isinstance(visit.content, Content) and visit.content.rendered_from is not None
