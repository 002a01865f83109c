"""Cookies, which requests get them (RFC 6265), and the cookies.txt files that hold them.

The standard library parses Set-Cookie here. Its jar would send a host's own cookies to the subdomains, takes an expiry
of 0 for 1970, and quotes a damaged line, secret and all, in its errors.
"""

from __future__ import annotations

import http.cookiejar
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from squeal import urls
from squeal.errors import ProgrammingError
from squeal.net.addresses import is_address

_SAME_SITE = {"strict": "Strict", "lax": "Lax", "none": "None"}
_HTTP_ONLY = "#HttpOnly_"
# Domain, subdomains, path, secure, expiry, name and value. Browsers allow spaces in a path or a name, and no name.
_LINE = re.compile(r"(\S+)\t(TRUE|FALSE)\t([^\t]+)\t(TRUE|FALSE)\t(-?\d+)(?:\.\d*)?(?:\t([^\t]*)\t?(.*))?", re.I)
# Editors and terminals turn the tabs into spaces.
_LOOSE_LINE = re.compile(
    r"(\S+)\s+(TRUE|FALSE)\s+(\S+)\s+(TRUE|FALSE)[\t ]+(?:(-?\d+)(?:\.\d*)?[\t ]+)?(\S+)[\t ]*(.*)", re.I
)


@dataclass(frozen=True)
class Cookie:
    name: str
    value: str = field(repr=False)
    domain: str
    subdomains: bool = False
    path: str = "/"
    secure: bool = False
    expires: float | None = None  # seconds since 1970; None lasts for the session
    http_only: bool = False
    same_site: str | None = None  # Strict, Lax or None, as a word; only the browser heeds it

    @property
    def is_expired(self) -> bool:
        return self.expires is not None and self.expires <= time.time()

    @property
    def pair(self) -> str:
        return f"{self.name}={self.value}" if self.name else self.value

    @property
    def site(self) -> str | None:
        return urls.site(f"http://{self.domain}/")

    def as_set_cookie(self) -> str:
        """Return a Set-Cookie header that would set this cookie for a session."""
        flags = {
            f"Domain={self.domain}": self.subdomains,
            "Secure": self.secure,
            "HttpOnly": self.http_only,
            f"SameSite={self.same_site}": self.same_site,
        }
        return "; ".join([self.pair, f"Path={self.path}", *(flag for flag, is_set in flags.items() if is_set)])

    def is_for_server(self, url: str) -> bool:
        """Tell whether the cookie belongs to a URL's host and scheme. As in a browser, the port plays no part."""
        host = urls.host(url) or ""
        is_for_host = host == self.domain or (self.subdomains and _is_below(host, self.domain))
        return is_for_host and (url.startswith("https:") or not self.secure)

    def is_for(self, url: str) -> bool:
        path = _path_of(url)
        is_for_path = path == self.path or path.startswith(self.path.removesuffix("/") + "/")
        return is_for_path and self.is_for_server(url) and not self.is_expired


class Jar:
    """Holds cookies, oldest first."""

    def __init__(self, cookies: Iterable[Cookie] = ()) -> None:
        self._cookies: dict[tuple[str, str, str], Cookie] = {}
        for cookie in cookies:
            self.put(cookie)

    def __iter__(self) -> Iterator[Cookie]:
        return iter(self._cookies.values())

    def put(self, cookie: Cookie) -> None:
        key = cookie.name, cookie.domain, cookie.path
        self._cookies.pop(key, None)
        self._cookies[key] = cookie


def parse_set_cookie(url: str, header: str) -> Cookie | None:
    """Return the cookie that a response from `url` sets, or None if it is malformed or for another site."""
    parsed = cast(Any, http.cookiejar).parse_ns_headers([header])  # which the type stubs leave out
    if not parsed or parsed[0][0][1] is None or not header.isprintable():
        return None
    (name, value), *others = parsed[0]
    attributes, host = {key.lower(): text for key, text in others}, urls.host(url) or ""
    domain = (attributes.get("domain") or "").lstrip(".").lower()
    if domain and domain != host and not _is_below(host, domain):
        return None
    path = attributes.get("path") or ""
    if not path.startswith("/"):
        path = _path_of(url).rpartition("/")[0] or "/"
    max_age = attributes.get("max-age") or ""
    expires = time.time() + float(max_age) if re.fullmatch(r"-?\d+", max_age) else attributes.get("expires")
    secure, http_only = "secure" in attributes, "httponly" in attributes
    same_site = _SAME_SITE.get((attributes.get("samesite") or "").lower())
    return Cookie(name, value, domain or host, bool(domain), path, secure, expires, http_only, same_site)


def read_cookie_file(path: Path) -> list[Cookie]:
    """Read a cookies.txt file, as curl and browsers' extensions write it."""
    # Someone who knows curl may give the cookie itself.
    shown = "the cookies file" if "=" in str(path) else f"the cookies file {path}"
    try:
        lines = path.read_text(encoding="utf-8-sig").split("\n")
    except OSError as error:
        raise ProgrammingError(f"cannot read {shown}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise ProgrammingError(f"{shown} is not UTF-8 text; export it in the cookies.txt format") from None
    cookies = []
    for number, line in enumerate(map(str.strip, lines), 1):
        if not line or (line.startswith("#") and not line.startswith(_HTTP_ONLY)):
            continue
        if not (cookie := _parse_line(line)):
            raise ProgrammingError(
                f"line {number} of {shown} is not in the cookies.txt (Netscape) format, with seven fields to a cookie"
            )
        cookies.append(cookie)
    if not cookies:
        raise ProgrammingError(f"{shown} holds no cookie")
    return cookies


def _parse_line(line: str) -> Cookie | None:
    text = line.removeprefix(_HTTP_ONLY)
    fields = _LINE.fullmatch(text) or _LOOSE_LINE.fullmatch(text)
    if not fields or not "".join(fields.groups("")).isprintable():
        return None
    domain, subdomains, path, secure, expiry, name, value = fields.groups("")
    host = urls.host(urls.normalize(f"http://{domain.lstrip('.')}") or "") or domain
    expires = float(expiry) if expiry and float(expiry) > 0 else None
    is_wide = subdomains.upper() == "TRUE" or domain.startswith(".")
    return Cookie(name, value, host, is_wide, path, secure.upper() == "TRUE", expires, line.startswith(_HTTP_ONLY))


def _is_below(host: str, domain: str) -> bool:
    """Tell whether a host is a subdomain within one site, so that a cookie for `co.uk` goes nowhere."""
    if not host.endswith(f".{domain}") or is_address(host):
        return False
    return urls.site(f"http://{host}/") == urls.site(f"http://{domain}/")


def _path_of(url: str) -> str:
    return urls.path(url).partition("?")[0]
