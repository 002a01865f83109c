"""Cookies on their way between Squeal's client and the browser, which keeps them while it shows a page."""

from __future__ import annotations

import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from http.cookiejar import parse_ns_headers  # type: ignore[attr-defined]
from typing import Any

from squeal import urls
from squeal.net.cookies import Cookies

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}


class BrowserCookies(Cookies):
    """The cookies of one request. The browser has chosen those to send, and is handed those that come back."""

    def __init__(self, header: str) -> None:
        super().__init__()
        self._header = header
        self.set_cookie_headers: list[str] = []

    def header_for(self, url: str) -> str:
        return self._header

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        self.set_cookie_headers += set_cookie_headers


def for_browser(cookies: Cookies) -> Iterator[dict[str, Any]]:
    """Yield the arguments of the DevTools command `Network.setCookie` for each cookie, oldest first."""
    for url, headers in cookies.received:
        for (name, value), *pairs in parse_ns_headers(headers):
            attributes = dict(pairs)
            with suppress(KeyError, TypeError, ValueError):
                attributes["expires"] = max(1.0, time.time() + int(attributes["max-age"]))
            domain, path = attributes.get("domain"), attributes.get("path") or ""
            cookie = {
                "url": url,
                "name": name,
                "value": value or "",
                "domain": domain and "." + domain.lstrip("."),
                "path": path if path.startswith("/") else _default_path(url),
                "secure": "secure" in attributes,
                "expires": attributes.get("expires"),
            }
            for key, setting in pairs:  # these two come in the case that the server wrote
                if key.lower() == "httponly":
                    cookie["httpOnly"] = True
                elif key.lower() == "samesite":
                    cookie["sameSite"] = _SAME_SITE.get((setting or "").lower())
            if _may_set(url, domain):
                yield {key: setting for key, setting in cookie.items() if setting is not None}


def set_cookie_header(cookie: Mapping[str, Any]) -> str:
    """Return the header that would set a cookie which the browser has."""
    domain = f"; Domain={cookie['domain']}" if cookie["domain"].startswith(".") else ""
    return f"{cookie['name']}={cookie['value']}; Path={cookie['path']}{domain}{'; Secure' * cookie['secure']}"


def _default_path(url: str) -> str:
    path = "/" + url.partition("?")[0].split("/", 3)[3]
    return path.rpartition("/")[0] or "/"


def _may_set(url: str, domain: str | None) -> bool:
    """Tell whether `url` is within the cookie's domain. DevTools would take a cookie for any."""
    return not domain or f".{urls.host(url)}".endswith("." + domain.lower().lstrip("."))
