"""Read sitemaps in every form that the protocol allows: XML, an index, plain text, RSS and Atom.

Real ones are often not well-formed, so tags are scanned rather than parsed. Nothing here knows of DTDs,
which rules out entity bombs and external entities.
"""

from __future__ import annotations

import gzip
import html
import io
import re
import zlib
from collections.abc import Iterable
from typing import NamedTuple

from squeal import urls
from squeal.document.decoding import decode, text_encoding
from squeal.document.files import GZIP

MAX_BYTES = 50 * 1024 * 1024  # the protocol's limit, after decompression

_ENTRIES_OF_ROOT = {
    "urlset": ("url", "sitemap"),
    "sitemapindex": ("url", "sitemap"),
    "rss": ("item",),
    "rdf": ("item",),
    "feed": ("entry",),
}
_DATES = ("lastmod", "updated", "pubdate", "published", "dc:date")
_CUT_SHORT = "the file is cut short"

_TOKEN = re.compile(
    r"""(?P<text>[^<]++)
    | <(?P<closing>/)?(?P<name>[\w:.-]++)(?P<attributes>[^<>]*+)>
    | <!\[CDATA\[(?P<cdata>.*?)(?:]]>|\Z)
    | <!--.*?(?:-->|\Z)
    | <[!?][^<>]*+>?""",
    re.DOTALL | re.VERBOSE,
)
_ATTRIBUTE = re.compile(r"""\s([\w:-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_REFERENCE = re.compile(r"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#[xX][0-9a-fA-F]{1,6});")
_HTML = re.compile(r"<(?:!doctype\s+html|html|head|body)[\s>]", re.IGNORECASE)
_LISTED_URL = re.compile(r"https?://[^\t<>]+", re.IGNORECASE)


class Sitemap(NamedTuple):
    pages: list[tuple[str, str | None]]  # (URL, lastmod as written)
    sitemaps: list[str]
    problem: str | None  # why the lists may be empty or incomplete


class _Entry(NamedTuple):
    location: str
    lastmod: str | None = None
    is_sitemap: bool = False


def read_sitemap(body: bytes, url: str) -> Sitemap:
    """Return the distinct URLs that `body`, served from `url`, lists. Any bytes will do."""
    data, damage = _gunzip(body) if body.startswith(GZIP) else (body, None)
    if len(data) > MAX_BYTES:
        data, damage = data[:MAX_BYTES], f"only the first {MAX_BYTES >> 20} MB were read, the limit for a sitemap"
    text = _decode(data).strip("\ufeff \t\r\n")
    if not text:
        return Sitemap([], [], damage or "the file is empty")
    if text.startswith("<") or "<?xml" in text:
        entries, problem = _read_xml(text)
    else:
        entries, problem = _read_lines(text, last_is_whole=not damage)
    return _collect(entries, url, damage or problem)


def _gunzip(body: bytes) -> tuple[bytes, str | None]:
    """Return as much as can be unpacked, and why that is not all."""
    data = bytearray()
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(body)) as file:
            while len(data) <= MAX_BYTES and (chunk := file.read1()):
                data += chunk
    except EOFError:
        return bytes(data), _CUT_SHORT
    except (gzip.BadGzipFile, zlib.error):
        return bytes(data), "the gzip data is damaged"
    return bytes(data), None


def _decode(data: bytes) -> str:
    if b"\0" in data[:2]:  # UTF-16 without a byte-order mark
        return decode(data, "UTF-16BE" if data[0] == 0 else "UTF-16LE")
    data = data.lstrip()
    return decode(data, text_encoding(data, None))


def _read_lines(text: str, last_is_whole: bool) -> tuple[list[_Entry], str | None]:
    lines = [line.strip() for line in text.splitlines()[: None if last_is_whole else -1]]
    lines = [line for line in lines if line and not line.startswith("#")]
    entries = [_Entry(line) for line in lines if _LISTED_URL.fullmatch(line)]
    if not entries:
        return [], "this is not a sitemap: it is neither XML nor a list of URLs"
    return entries, _left_out(len(lines) - len(entries))


def _read_xml(text: str) -> tuple[list[_Entry], str | None]:
    tokens = _TOKEN.finditer(text)
    for token in tokens:  # a server's warnings may come before the root
        if _HTML.match(token[0]):
            return [], "this is an HTML page, not a sitemap"
        if (root := _local(token["name"] or "")) in _ENTRIES_OF_ROOT:
            break
    else:
        return [], "this is not a sitemap: it has no urlset, sitemapindex or feed"
    if token[0].endswith("/>"):
        return [], None
    entries: list[_Entry] = []
    opened: _OpenEntry | None = None
    problem: str | None = _CUT_SHORT
    for token in tokens:
        name = (token["name"] or "").lower()
        if _local(name) == root:
            # Some generators write one whole sitemap after another.
            problem = None if token["closing"] else _CUT_SHORT
        elif opened is not None and name != opened.name:
            opened.add(name, token)
        elif _local(name) in _ENTRIES_OF_ROOT[root]:
            if opened is not None:
                entries.append(opened.entry())
            opened = None if token["closing"] else _OpenEntry(name)
    if opened is not None and opened.entry().location:
        entries.append(opened.entry())
    return entries, problem


class _OpenEntry:
    """An entry whose children are being read. Deeper elements, such as an image's `loc`, are not its own."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._prefix = name.removesuffix(_local(name))
        self._fields: dict[str, str] = {}
        self._depth = 0
        self._text: list[str] = []

    def add(self, name: str, token: re.Match[str]) -> None:
        field = name.removeprefix(self._prefix)
        if not name:
            self._text.append(token["cdata"] or _unescape(token["text"] or ""))
        elif token["closing"]:
            self._depth = max(self._depth - 1, 0)
            if self._depth == 0 and (text := "".join(self._text).strip()):
                self._fields.setdefault(field, text)
            self._text.clear()
        else:
            if self._depth == 0 and field == "link" and (href := _alternate(token["attributes"])):
                self._fields.setdefault(field, href)
            self._depth += not token[0].endswith("/>")
            self._text.clear()

    def entry(self) -> _Entry:
        fields = self._fields
        guid = fields.get("guid", "")
        location = fields.get("loc") or fields.get("link") or (guid if urls.is_http(guid) else "")
        lastmod = next((fields[name] for name in _DATES if name in fields), None)
        return _Entry(location, lastmod, _local(self.name) == "sitemap")


def _alternate(attributes: str) -> str | None:
    """Return where an Atom link leads, if that is the entry's own page."""
    values = {name: double or single for name, double, single in _ATTRIBUTE.findall(attributes)}
    return _unescape(values.get("href", "")) if values.get("rel", "alternate") == "alternate" else None


def _local(name: str) -> str:
    return name.rpartition(":")[2].lower()


def _unescape(text: str) -> str:
    """Replace only XML's own references, so that the & in `?a=1&copy=2` survives."""
    return _REFERENCE.sub(lambda found: html.unescape(found[0]), text)


def _collect(entries: Iterable[_Entry], base: str, problem: str | None) -> Sitemap:
    pages: dict[str, str | None] = {}
    sitemaps: dict[str, None] = {}
    unusable = 0
    for entry in entries:
        url = _web_url(entry.location, base)
        if url is None:
            unusable += 1
        elif entry.is_sitemap:
            sitemaps[url] = None
        else:
            pages[url] = pages.get(url) or entry.lastmod
    return Sitemap(list(pages.items()), list(sitemaps), problem or _left_out(unusable))


def _web_url(location: str, base: str) -> str | None:
    if not location:
        return None
    if location.lower().partition("/")[0].removeprefix("www.") == urls.authority(base).removeprefix("www."):
        location = "//" + location  # the site's own name, without a scheme
    resolved = urls.resolve(base, location)
    return resolved[0] if resolved and urls.is_http(resolved[0]) else None


def _left_out(count: int) -> str | None:
    if not count:
        return None
    return f"{count:,} {'entry has' if count == 1 else 'entries have'} no HTTP URL"
