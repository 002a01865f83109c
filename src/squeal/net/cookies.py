"""Cookies for one chain of redirects: some sites set one and redirect until it comes back."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    from squeal.net.jar import Cookie, Jar

UsersJars = Callable[[str], Sequence["Jar"]]  # gives the user's own jars that a request for a URL may use


class RequestCookies(Protocol):
    """A request takes its cookies from such an object, and gives it those of the response."""

    def header_for(self, url: str) -> str: ...

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None: ...


class Cookies:
    """A chain's cookies. They are parsed only when they must be: most chains end with the response that sets one."""

    def __init__(self, users_jars: UsersJars = lambda url: ()) -> None:
        self._users_jars = users_jars
        self._received: list[tuple[str, Sequence[str], bool]] = []  # with whether they went into the user's jars

    def using(self, users_jars: UsersJars) -> Cookies:
        """Return the same chain's cookies, joined by the user's own."""
        joined = Cookies(users_jars)
        joined._received = self._received
        return joined

    def received(self) -> list[Cookie]:
        """Return every cookie that the chain has set, oldest first."""
        return self._set_in_chain(with_renewed=True)

    def receive(self, url: str, set_cookie_headers: Sequence[str]) -> None:
        """Take in a response's cookies. Where the user has some, they renew those, and so outlast the chain."""
        jars = self._users_jars(url)
        self._received.append((url, set_cookie_headers, bool(jars)))
        for cookie in _parsed(url, set_cookie_headers) if jars else ():
            holders = [jar for jar in jars if any(held.name == cookie.name for held in jar)]
            for jar in holders or jars[:1]:
                jar.put(cookie)

    def header_for(self, url: str) -> str:
        """Return the Cookie header that a request for `url` would carry, or ""."""
        users = [cookie for jar in self._users_jars(url) for cookie in jar]
        if not users and not self._received:
            return ""
        return _header(_chosen([*self._set_in_chain(with_renewed=False), *users], url))

    def chain_header_for(self, url: str) -> str:
        """Return just the cookies that this chain has set for `url`, which may change what the URL answers."""
        return _header(_chosen(self.received(), url)) if self._received else ""

    def _set_in_chain(self, with_renewed: bool) -> list[Cookie]:
        responses = [(url, headers) for url, headers, renewed in self._received if with_renewed or not renewed]
        return [cookie for url, headers in responses for cookie in _parsed(url, headers)]


def _parsed(url: str, set_cookie_headers: Sequence[str]) -> list[Cookie]:
    from squeal.net.jar import parse_set_cookie

    return [cookie for header in set_cookie_headers if (cookie := parse_set_cookie(url, header))]


def _chosen(cookies: Sequence[Cookie], url: str) -> list[Cookie]:
    """Return the latest cookie of each name and path that is for `url`, those with longer paths first."""
    latest = {(cookie.name, cookie.path): cookie for cookie in cookies if cookie.is_for_server(url)}
    return sorted((cookie for cookie in latest.values() if cookie.is_for(url)), key=lambda cookie: -len(cookie.path))


def _header(cookies: Sequence[Cookie]) -> str:
    return "; ".join(cookie.pair for cookie in cookies)
