"""Cookies on their way between Squeal's client and the browser, which keeps them while it shows a page."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from squeal.net.jar import Cookie


class PageCookies(Protocol):
    """A page starts with these cookies, and hands its own back when a script goes on to another page."""

    def starting_cookies(self) -> list[Cookie]: ...

    def hand_back(self, url: str, cookies: Sequence[Cookie]) -> None: ...


class BrowserCookies:
    """The cookies of one request. The browser has chosen those to send, and is handed those that come back."""

    def __init__(self, header: str) -> None:
        self._header = header
        self.set_cookie_headers: list[str] = []

    def header_for(self, url: str) -> str:
        return self._header

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        self.set_cookie_headers += set_cookie_headers


def to_devtools(cookie: Cookie) -> dict[str, Any]:
    """Return the arguments of the DevTools command `Network.setCookie`."""
    arguments = {
        "url": f"{'https' if cookie.secure else 'http'}://{cookie.domain}/",
        "name": cookie.name,
        "value": cookie.value,
        "domain": f".{cookie.domain}" if cookie.subdomains else None,
        "path": cookie.path,
        "secure": cookie.secure,
        "httpOnly": cookie.http_only,
        "sameSite": cookie.same_site,
        "expires": None if cookie.expires is None else max(1.0, cookie.expires),  # less would mean a session's
    }
    return {name: value for name, value in arguments.items() if value is not None}


def from_devtools(found: Mapping[str, Any]) -> Cookie:
    """Return the cookie that DevTools or Playwright describes."""
    return Cookie(
        found["name"],
        found["value"],
        found["domain"].lstrip("."),
        subdomains=found["domain"].startswith("."),
        path=found["path"],
        secure=found["secure"],
        expires=found["expires"] if found["expires"] > 0 else None,
        http_only=found["httpOnly"],
        same_site=found.get("sameSite"),
    )
