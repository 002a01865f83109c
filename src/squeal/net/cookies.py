"""Cookies for one chain of redirects: some sites set one and redirect until it comes back."""

from __future__ import annotations

from collections.abc import Sequence


class Cookies:
    """A cookie jar that parses nothing until it must: most chains end with the response that sets a cookie."""

    def __init__(self) -> None:
        self._received: list[tuple[str, Sequence[str]]] = []

    @property
    def received(self) -> Sequence[tuple[str, Sequence[str]]]:
        """Each URL with the Set-Cookie headers that it sent, oldest first. The browser starts from these."""
        return self._received

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        self._received.append((url, set_cookie_headers))

    def header_for(self, url: str) -> str:
        """Return the Cookie header that a request for `url` would carry, or "". Call it on the event loop."""
        if not self._received:
            return ""
        from aiohttp import CookieJar
        from yarl import URL

        jar = CookieJar(unsafe=True, quote_cookie=False)  # "unsafe" admits hosts that are addresses
        try:
            for source, headers in self._received:
                jar.update_cookies_from_headers(headers, URL(source, encoded=True))
            cookies = jar.filter_cookies(URL(url, encoded=True))
        except ValueError:  # a URL that aiohttp cannot read, and so will not request
            return ""
        return "; ".join(f"{name}={cookie.coded_value}" for name, cookie in cookies.items())
