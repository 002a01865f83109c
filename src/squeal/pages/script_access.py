"""The user's credentials in a rendered page. The browser chooses its cookies, and our rules then take some away."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from squeal import urls
from squeal.browser.interface import PageRequest
from squeal.net.client import Client
from squeal.net.cookies import Cookies, RequestCookies
from squeal.net.replies import Reply
from squeal.pages.credentials import Access
from squeal.pages.job import Job
from squeal.pages.log_out import LOG_OUT_LINK, would_log_out
from squeal.pages.sessions import note_unsent_header
from squeal.pages.typed import with_user_of
from squeal.store.database import Store

if TYPE_CHECKING:
    from squeal.net.jar import Cookie


class ScriptAccess:
    """Make the requests of one page's scripts, with the credentials that they may use.

    `via` are the redirects that led to the page, and `cookies` are those of that chain.
    """

    def __init__(self, job: Job, store: Store, client: Client, url: str, via: Sequence[str], cookies: Cookies) -> None:
        self._job, self._store, self._client, self._url, self._via = job, store, client, url, via
        self._redirects: dict[str, Sequence[str]] = {}  # the way to each URL that a script's request was sent on to
        own = job.credentials.at(url, via)
        self.on_site = job.credentials.of_page([url], is_rendered=True, without=own.withheld)
        self.local_storage = own.local_storage
        self._chain = cookies.using(lambda target: job.credentials.at(target, [*via, url]).jars)

    def starting_cookies(self) -> list[Cookie]:
        """Return the cookies that the browser starts with."""
        return [*self._chain.received(), *(cookie for cookie in _cookies(self.on_site) if not cookie.is_expired)]

    def hand_back(self, url: str, cookies: Sequence[Cookie]) -> None:
        """Add the browser's cookies to the chain, when a script goes on to `url`."""
        users = {cookie.pair for cookie in _cookies(self.on_site)}  # as the chain's, these would follow it anywhere
        self._chain.receive(url, [cookie.as_set_cookie() for cookie in cookies if cookie.pair not in users])

    async def send(self, request: PageRequest) -> Reply:
        job = self._job
        if would_log_out(job, self._store, request.url):
            return Reply.unrequested(request.url, "refused", LOG_OUT_LINK)
        url = with_user_of(self._url, request.url)  # a browser, too, repeats a page's password at the same origin
        access = self._access_to(url)
        reply = await self._client.get(
            job.typed_urls.with_password(url) if access.sent else request.url,
            may_be_private=job.written_hosts.allow,
            headers=access.headers(request.headers.items()),
            cookies=_AllowedCookies(request.cookies, access, self.on_site),
            retry=request.method == "GET",
            method=request.method,
            body=request.body,
            on_sent=request.on_sent,
        )
        if reply.location:
            self._redirects[reply.location] = [*self._redirects.get(reply.url, ()), reply.url]
        note_unsent_header(job, url, reply.status, access)
        return reply

    def _access_to(self, url: str) -> Access:
        is_own_site = self.on_site.sent and urls.site(url) == urls.site(self._url)
        is_downgrade = self._url.startswith("https:") and url.startswith("http:")
        via = [*self._via, *self._redirects.get(url, ())]
        return self._job.credentials.at(url, via) if is_own_site and not is_downgrade else Access()


class _AllowedCookies:
    """A request carries the browser's choice, less the user's cookies that must not go there. Its reply renews both."""

    def __init__(self, chosen: RequestCookies, access: Access, on_site: Access) -> None:
        self._chosen = chosen
        self._users = Cookies(lambda _: access.jars)
        self._withheld = {cookie.name for cookie in _cookies(on_site)} - {cookie.name for cookie in _cookies(access)}
        self._sites = {cookie.site for cookie in _cookies(on_site)}

    def header_for(self, url: str) -> str:
        withheld = self._withheld if self._withheld and urls.site(url) in self._sites else ()
        return "; ".join(
            pair for pair in self._chosen.header_for(url).split("; ") if pair.partition("=")[0] not in withheld
        )

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        self._chosen.receive(url, set_cookie_headers)
        self._users.receive(url, set_cookie_headers)


def _cookies(access: Access) -> list[Cookie]:
    return [cookie for jar in access.jars for cookie in jar]
