"""Headers as a user writes them, and the `[sites."example.org"]` sections of config.toml.

No error here quotes a value, since that may be a secret.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from squeal import urls
from squeal.errors import ProgrammingError, did_you_mean

Pairs = tuple[tuple[str, str], ...]

NAME = re.compile(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+")  # of a header or a cookie: a token of RFC 9110

_VARIABLE = re.compile(r"\$\{(\w+)\}")
_NOT_THE_USERS = ("host", "content-length", "transfer-encoding", "proxy-authorization")
_KEYS = ("headers", "cookies", "delay", "render")


@dataclass(frozen=True)
class Site:
    """One section. Its values stay as they were written, because a variable is read only when its site is asked."""

    name: str
    root: str  # a normalised URL without a path
    headers: Pairs = field(default=(), repr=False)
    cookies: str | Pairs = field(default=(), repr=False)  # a cookies.txt file, or names and values
    delay: str | None = None
    render: str | None = None

    @property
    def title(self) -> str:
        return f'[sites."{self.name}"]'

    def covers(self, url: str) -> bool:
        """Tell whether a URL is on this host or a subdomain. A port narrows that to one server; `https://` to HTTPS."""
        return urls.is_under(url, self.root) and (url.startswith("https:") or self.root.startswith("http:"))


def parse_headers(value: object) -> Pairs:
    """Parse a mapping, or lines of `Name: value` in one text or several."""
    if isinstance(value, Mapping):
        return tuple(map(_header, value.keys(), value.values()))
    items = value if isinstance(value, list | tuple) else [value]
    headers = []
    for item in items:
        if isinstance(item, tuple) and len(item) == 2:
            headers.append(_header(*item))
        elif isinstance(item, str):
            headers += [_header(*line.partition(":")[::2]) for line in item.splitlines() if line.strip()]
        else:
            raise ValueError("expected 'Name: value'")
    return tuple(headers)


def _header(name: object, value: object) -> tuple[str, str]:
    if not (isinstance(name, str) and NAME.fullmatch(name.strip()) and isinstance(value, str | int)):
        raise ValueError("expected 'Name: value'")
    name, text = name.strip(), str(value).strip()
    if not text or not text.isprintable():
        raise ValueError("expected 'Name: value', in quotes and with a value of one line")
    if name.lower() in _NOT_THE_USERS:
        raise ValueError(f"{name} is set by the connection, and cannot be given")
    return name, text


def parse_sites(value: object) -> tuple[Site, ...]:
    """Parse the sections, and put the most specific first."""
    if isinstance(value, tuple) and all(isinstance(site, Site) for site in value):
        return value
    if not isinstance(value, Mapping):
        raise ValueError('expected sections such as [sites."example.org"]')
    sites = [_site(str(name), section) for name, section in value.items()]
    return tuple(sorted(sites, key=lambda site: -len(site.root)))


def _site(name: str, section: object) -> Site:
    root = urls.normalize_http(name)
    if root is None or root != f"{urls.origin(root)}/" or "*" in root:
        raise ValueError('name a site by its host, as in [sites."example.org"], which covers its subdomains too')
    title = Site(name, root).title
    if not isinstance(section, Mapping):
        raise ValueError(f"{title} must be a section")
    for key in section.keys() - set(_KEYS):
        advice = "; put the site's name in quotes" if isinstance(section[key], Mapping) and "." not in name else ""
        raise ValueError(f"{title} takes {', '.join(_KEYS)}, not {key}{advice or did_you_mean(key, _KEYS)}")
    try:
        headers, cookies = parse_headers(section.get("headers", ())), _cookies(section.get("cookies", {}))
    except ValueError as error:
        raise ValueError(f"{title}: {error}") from None
    delay, render = (None if section.get(key) is None else str(section[key]) for key in ("delay", "render"))
    return Site(name, root, headers, cookies, delay, render)


def _cookies(value: object) -> str | Pairs:
    if isinstance(value, str | os.PathLike):
        if not re.match(r"[\w.-]+=", text := str(value)):
            return text
        value = dict(part.strip().partition("=")[::2] for part in text.split(";") if part.strip())
    if not isinstance(value, Mapping) or not all(NAME.fullmatch(str(name)) for name in value):
        raise ValueError("expected cookies to be a cookies.txt file, or names and values")
    cookies = tuple((str(name), str(text)) for name, text in value.items())
    if fault := _cookie_fault(cookies):
        raise ValueError(fault)
    return cookies


def _cookie_fault(cookies: Pairs) -> str | None:
    """Describe the first value that would end its cookie, or the header, and begin another."""
    for name, value in cookies:
        if ";" in value or not value.isprintable():
            return f"the value of the cookie {name} must be one line without a semicolon"
    return None


def names_variable(text: str) -> bool:
    return bool(_VARIABLE.search(text))


def expand(text: str, needed_by: str) -> str:
    """Replace each `${NAME}` with the value of that environment variable."""

    def value_of(found: re.Match[str]) -> str:
        if not (value := os.environ.get(found[1], "").strip()):
            raise ProgrammingError(f"{needed_by} needs the environment variable {found[1]}, which is not set")
        if not value.isprintable():
            raise ProgrammingError(f"{needed_by} needs one line of text in the environment variable {found[1]}")
        return value

    return _VARIABLE.sub(value_of, text)


def expand_pairs(pairs: Iterable[tuple[str, str]], needed_by: str) -> Pairs:
    return tuple((name, expand(value, needed_by)) for name, value in pairs)


def expand_cookies(cookies: Pairs, needed_by: str) -> Pairs:
    expanded = expand_pairs(cookies, needed_by)
    if fault := _cookie_fault(expanded):
        raise ProgrammingError(f"{needed_by}: {fault}")
    return expanded
