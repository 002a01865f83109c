"""URLs as Squeal keeps them: in WHATWG form, without the fragment. Only a rendered page's may end in a route."""

from __future__ import annotations

import re
from functools import cache, lru_cache
from typing import Any
from urllib.parse import unquote

import ada_url

from squeal.errors import DataError

# WHATWG parsing would read the host in `localhost:8000/x` as a scheme.
_SCHEME = re.compile(r"(?:tel|sms|fax):|[a-z][a-z0-9+.-]*:(?!\d{1,5}(?:[/?#]|$))", re.IGNORECASE)
# Controls, and every space that comes along when a URL is copied from a document.
_PADDING = "".join(map(chr, (*range(0x21), 0x85, 0xA0, *range(0x2000, 0x200C), 0x202F, 0x3000, 0xFEFF)))
# None of these extensions is a top-level domain, as md, py, pl and zip are.
_FILE_NAME = re.compile(
    r"[^/?#@:]*\.(?:[spx]?html?|php\d?|aspx?|jsp|cfm|cgi|css|js|json|xml|rss|atom|txt|rst|[ct]sv|pdf|epub|ipynb"
    r"|(?:doc|xls|ppt)x?|png|jpe?g|gif|svg|webp|avif|ico|mp[34]|webm|woff2?|t?gz|tar|bz2|xz|exe)(?:[/?#]|$)",
    re.IGNORECASE,
)
_IGNORED = re.compile(r"[\t\n\r]")
_INDEX_FILE = re.compile(r"/(?:(?:index|default)\.(?:s?html?|php|aspx?))?$", re.IGNORECASE)
_HOME_FILE = re.compile(r"/(?:index|default|home|homepage|welcome)\.(?:s?html?|php|aspx?)$", re.IGNORECASE)
_TRACKING = re.compile(r"(?:utm_\w+|fbclid|gclid)=")
# A URL starts a text or a JSON string. One inside another's path or query is only part of that address.
PASSWORD = re.compile(r"""(?<![^"])([a-z][a-z0-9+.-]*://)([^/?#@:\s"]*):[^/?#@\s"]*@""")
_ORIGIN = re.compile(r"([a-z][a-z0-9+.-]*)://(?:[^/?@]*@)?((\[[^\]]*\]|[^/?:]*)(?::\d+)?)")


@lru_cache(maxsize=65536)
def normalize(typed: str, *, keep_password: bool = False, keep_route: bool = False) -> str | None:
    """Return the URL that a person means by `typed`, or None if it is not one.

    A password is a secret, so it is no part of a page's address. The user name is.

    >>> normalize(" Example.org:80/a/../b#top ")
    'http://example.org/b'
    """
    text = _IGNORED.sub("", typed).strip(_PADDING)
    if text.startswith("//"):
        text = "http:" + text
    elif text.startswith(("/", ".", "\\")) or _FILE_NAME.match(text):  # relative to some page
        return None
    elif not _SCHEME.match(text):
        text = "http://" + text
    try:
        url, _, fragment = ada_url.normalize_url(text).partition("#")
    except ValueError:
        return None
    if keep_route:
        url = with_route(url, fragment)
    return url if keep_password else without_password(url)


def is_route(fragment: str) -> bool:
    """Tell whether a fragment is one by which scripts pick a page, as `/guide` and `!guide` are. `/` is the start."""
    return fragment.startswith(("/", "!")) and bool(fragment.lstrip("!/"))


def with_route(url: str, fragment: str | None) -> str:
    """Return a normalised URL with the fragment if that is a route, and else as it is."""
    return f"{url}#{fragment}" if fragment and is_route(fragment) and is_http(url) else url


def without_route(url: str) -> str:
    return url.partition("#")[0]


def lacks_scheme(typed: str) -> bool:
    return not _SCHEME.match(typed.strip(_PADDING))


def without_password(url: str) -> str:
    """Drop the password. With no user name, `-` is put for one, lest the page pass for one that needs no login."""
    found = PASSWORD.match(url) if "@" in url else None
    return f"{found[1]}{found[2] or '-'}@{url[found.end() :]}" if found else url


def resolve(base: str, reference: str) -> tuple[str, str | None] | None:
    """Return (URL, fragment) for where `reference` leads from `base`, or None if a browser could not follow it."""
    try:
        url, mark, fragment = ada_url.join_url(base, reference).partition("#")
    except ValueError:
        return None
    return without_password(url), fragment if mark else None


def is_http(url: str) -> bool:
    return url.startswith(("http://", "https://"))


def host(url: str) -> str | None:
    """Return the host of a normalised URL, without the port. An IPv6 address keeps its brackets."""
    match = _ORIGIN.match(url)
    return match[3] or None if match else None


def authority(url: str) -> str:
    """Return the host of a normalised URL with its port, if that is not the scheme's own."""
    match = _ORIGIN.match(url)
    return match[2] if match else ""


def origin(url: str) -> str:
    """Return `scheme://host[:port]` of a normalised URL: what one robots.txt covers."""
    match = _ORIGIN.match(url)
    return f"{match[1]}://{match[2]}" if match else ""


def path(url: str) -> str:
    """Return what follows the host and port of a normalised URL: its path, with the query.

    >>> path("http://example.org/a/b?c")
    '/a/b?c'
    """
    return "/" + "".join(url.split("/", 3)[3:])


def site(url: str) -> str | None:
    """Return the registrable domain of a normalised URL, or its host if that is an address or has none."""
    name = host(url)
    return name and _site_of(name)


def directory(url: str) -> str:
    """Return a normalised URL without its file name and query."""
    if not host(url):
        return url
    path = without_route(url).partition("?")[0]
    return path[: path.rfind("/") + 1] if path.count("/") > 2 else path + "/"


def parent_directory(url: str) -> str | None:
    """Return the directory above `directory(url)`, or None at the root."""
    folder = directory(url)
    return directory(folder[:-1]) if host(url) and folder.count("/") > 3 else None


def page_key(url: str, *, home_files: bool = False) -> str:
    """Return a key that the usual spellings of one page share. This is the definition of "the same page".

    The key ignores the scheme, `www.`, a last slash or index file, percent-encoding and tracking parameters.
    With `home_files`, names such as `home.html` stand for their directory too, as they do on personal sites.
    `Corpus.page_keys` adds what only the store knows: redirects and near-duplicates.

    >>> page_key("https://www.example.org/%7Ea/index.html?utm_source=b")
    'example.org/~a'
    >>> page_key("http://example.org/~a/Welcome.html", home_files=True)
    'example.org/~a'
    """
    if home_files:
        url = _HOME_FILE.sub("/", url)
    address, _, query = url.partition("://")[2].removeprefix("www.").partition("?")
    query = "&".join(part for part in query.split("&") if not _TRACKING.match(part))
    return unquote(_INDEX_FILE.sub("", address)) + "?" * bool(query) + query


def as_cited(url: str) -> str:
    """Return a normalised URL without its scheme and trailing slash, which people vary when they cite it.

    Unlike a `page_key`, this still occurs in the URL's citations, so a service can be asked to search for it.
    """
    path, mark, query = url.partition("://")[2].partition("?")
    return path.removesuffix("/") + mark + query


def spellings(url: str) -> list[str]:
    """Return the usual URLs that have the same `page_key` as this one, itself first."""
    address, mark, query = url.partition("://")[2].removeprefix("www.").partition("?")
    stem = _INDEX_FILE.sub("", address)
    usual = (
        f"{start}{path}{ending}{mark}{query}"
        for start in ("https://", "https://www.", "http://", "http://www.")
        for path in (stem.replace("%7E", "~"), stem.replace("~", "%7E"))
        for ending in ("", "/", "/index.html", "/index.htm", "/index.php")
    )
    return list(dict.fromkeys([url, *usual]))


def normalize_http(typed: str) -> str | None:
    """Return the normalised URL, or None unless it is HTTP or HTTPS."""
    url = normalize(typed)
    return url if url and is_http(url) else None


def web_url(typed: str, *, keep_route: bool = False, keep_password: bool = False) -> str:
    """Normalise an argument that has to be a page's address, or raise DataError."""
    url = normalize(typed, keep_route=keep_route, keep_password=keep_password) if isinstance(typed, str) else None
    if not url or not is_http(url):
        raise DataError(f"{typed!r} is not an HTTP or HTTPS URL")
    return url


def is_under(url: str, root: str) -> bool:
    """Return whether `url` is on the host of `root` or a subdomain. A port or a path in `root` narrows it to that."""
    prefix, own = path(root), path(url)
    if not is_http(url):
        return False
    if prefix == "/" and authority(root) == host(root):
        return site(url) == site(root) and f".{host(url)}".endswith(f".{host(root)}")  # so `org` is not everything
    is_below = own.startswith(prefix) and (prefix.endswith("/") or own[len(prefix) :][:1] in ("", "/", "?"))
    return authority(url) == authority(root) and is_below


@lru_cache(maxsize=65536)
def _site_of(name: str) -> str:
    if name.startswith("[") or name.rpartition(".")[2].isdigit():
        return name
    return _public_suffixes().privatesuffix(name) or name


@cache
def _public_suffixes() -> Any:
    from publicsuffixlist import PublicSuffixList

    return PublicSuffixList()
