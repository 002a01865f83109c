"""The user's credentials in a rendered page. The browser chooses its cookies, and our rules then take some away."""

from __future__ import annotations

from collections.abc import Sequence

from squeal import urls
from squeal.browser.interface import Rendering
from squeal.net.cookies import Cookies
from squeal.net.replies import Reply
from squeal.pages.credentials import Access, Credentials
from squeal.pages.typed import with_user_of


class ScriptAccess:
    """What one page's scripts may use. `via` are the redirects that led to the page, with the chain's `cookies`."""

    def __init__(self, credentials: Credentials, url: str, via: Sequence[str], cookies: Cookies) -> None:
        self._credentials, self._url, self._via = credentials, url, via
        self._redirects: dict[str, Sequence[str]] = {}  # the way to each URL that a script's request was sent on to
        own = credentials.at(url, via)
        self.on_site = credentials.of_page([url], is_rendered=True, without=own.withheld)
        self.local_storage = own.local_storage
        chain = cookies.using(lambda target: credentials.at(target, [*via, url]).jars)
        self.cookies = _StartingCookies(chain, self.on_site)

    def address(self, url: str) -> str:
        """Return the URL to request. A browser, too, repeats a page's password in its requests to the same origin."""
        return with_user_of(self._url, url)

    def for_request(self, url: str, chosen: Cookies) -> tuple[Access, Cookies]:
        """Return the access for one of the page's requests, and its cookies, given those that the browser chose."""
        is_own_site = self.on_site.sent and urls.site(url) == urls.site(self._url)
        is_downgrade = self._url.startswith("https:") and url.startswith("http:")
        via = [*self._via, *self._redirects.get(url, ())]
        access = self._credentials.at(url, via) if is_own_site and not is_downgrade else Access()
        return access, _RequestCookies(chosen, access, self.on_site)

    def note_reply(self, reply: Reply) -> None:
        if reply.location:
            self._redirects[reply.location] = [*self._redirects.get(reply.url, ()), reply.url]

    def masked(self, rendering: Rendering) -> Rendering:
        """Return the rendering without the secrets that scripts put into the page, its requests or their replies."""
        mask = self.on_site.masking()
        loaded = [
            one._replace(url=mask.text(one.url), body=one.body and mask.data(one.body)) for one in rendering.loaded
        ]
        html, location, error = (
            text and mask.text(text) for text in (rendering.html, rendering.location, rendering.error)
        )
        warnings = list(map(mask.text, rendering.warnings))
        return rendering._replace(html=html, location=location, error=error, loaded=loaded, warnings=warnings)


class _StartingCookies(Cookies):
    """Those that the browser starts with, and hands back when a script goes on to another page."""

    def __init__(self, chain: Cookies, on_site: Access) -> None:
        super().__init__()
        self._chain, self._on_site = chain, on_site

    @property
    def received(self) -> Sequence[tuple[str, Sequence[str]]]:
        users = [cookie.as_received() for jar in self._on_site.jars for cookie in jar if not cookie.is_expired]
        return [*self._chain.received, *users]

    def header_for(self, url: str) -> str:
        return self._chain.header_for(url)

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        users = _pairs(self._on_site)  # as the chain's, these would follow it anywhere
        self._chain.receive(url, [header for header in set_cookie_headers if header.partition(";")[0] not in users])


class _RequestCookies(Cookies):
    """The browser's choice without the user's cookies that must not go there. A reply renews both sides."""

    def __init__(self, chosen: Cookies, access: Access, on_site: Access) -> None:
        super().__init__(lambda _: access.jars)
        self._chosen = chosen
        allowed = {cookie.name for jar in access.jars for cookie in jar}
        self._withheld = {cookie.name for jar in on_site.jars for cookie in jar} - allowed
        self._sites = {urls.site(f"http://{cookie.domain}/") for jar in on_site.jars for cookie in jar}

    def header_for(self, url: str) -> str:
        withheld = self._withheld if self._withheld and urls.site(url) in self._sites else ()
        return "; ".join(
            pair for pair in self._chosen.header_for(url).split("; ") if pair.partition("=")[0] not in withheld
        )

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        self._chosen.receive(url, set_cookie_headers)
        super().receive(url, set_cookie_headers)


def _pairs(access: Access) -> set[str]:
    return {cookie.pair for jar in access.jars for cookie in jar}
