"""Links as their author wrote them, for reporting and rewriting in place."""

from __future__ import annotations

import html
import re
from bisect import bisect_right
from collections.abc import Container, Iterator, Mapping
from typing import Literal, NamedTuple
from urllib.parse import unquote

import turbohtml
from turbohtml import Element, SourceSpan

from squeal.document.decoding import Tree
from squeal.document.images import SRCSET_CANDIDATE
from squeal.document.resources import RESOURCE_TAGS, loading_attributes
from squeal.document.visible import label

Syntax = Literal["attribute", "srcset", "markdown", "rst", "bare", "css", "verbatim"]

_HYPERLINKS = ("a", "area")
_HREF = (("href", "html"),)
_KIND_OF_REL = {"stylesheet": "stylesheet", "canonical": "canonical", "alternate": "metadata", "manifest": "html"}
_SHARED_IMAGES = ("og:image", "og:image:url", "og:image:secure_url", "twitter:image")
_REFRESH_URL = re.compile(r"""(?i:url)\s*=\s*['"]?([^'"]+)""")
_QUOTE = r"""(?:["']|&quot;|&#39;|&#x27;)"""
# Comments and other strings are matched so that nothing is found in them.
_CSS_URL = re.compile(
    r"/\*.*?(?:\*/|\Z)|@namespace[^;]*"
    rf"""|(?:(?<![\w-])url\(\s*+|@import\s*+(?=["']))(?:({_QUOTE})((?:(?!\1)[^\n])*+)\1|([^\s"'()]++)(?=\s*\)))"""
    r"""|"[^"\n]*+"|'[^'\n]*+['\n]""",
    re.DOTALL | re.IGNORECASE,
)
_END_OF_STYLE = re.compile("</style", re.IGNORECASE)
_VALUE = re.compile(r"""[^=]*=\s*(?:"\s*([^"]*?)\s*"|'\s*([^']*?)\s*'|(.*))""", re.DOTALL | re.ASCII)


class Spelling(NamedTuple):
    """Where a link's characters are, and the rules by which they are escaped."""

    start: int
    end: int
    syntax: Syntax


class Occurrence(NamedTuple):
    reference: str  # with the format's escapes undone
    line: int
    anchor: str = ""
    spelling: Spelling | None = None
    kind: str = "html"  # how it is written, which may decide how it is resolved


class Scan(NamedTuple):
    links: list[Occurrence]
    targets: set[str] | None = None  # of fragments; None if the format does not say
    base: str | None = None
    routed: Mapping[str, tuple[str, str | None]] = {}  # the URL and fragment of references that a route changes
    other_targets: str | None = None  # why it may have targets that cannot be known, such as a macro


class Lines:
    """The offset of each line of a text. The parser's own offsets are no use: they count CRLF as one character."""

    def __init__(self, text: str) -> None:
        self.starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text)), len(text) + 1]

    def number(self, offset: int) -> int:
        return bisect_right(self.starts, offset)

    def offset(self, line: int, column: int) -> int:
        return self.starts[line - 1] + column

    def start(self, span: SourceSpan) -> int:
        return self.offset(span.start_line, span.start_col)

    def end(self, span: SourceSpan) -> int:
        return self.offset(span.end_line, span.end_col)

    def occurrence(
        self, reference: str, span: tuple[int, int], syntax: Syntax, anchor: str = "", kind: str = ""
    ) -> Occurrence:
        return Occurrence(reference, self.number(span[0]), anchor, Spelling(*span, syntax), kind or syntax)


def has_fragment(targets: Container[str], fragment: str) -> bool:
    """Return whether a browser finds a place for `fragment`, which is as in a URL, without the #."""
    fragment = fragment.partition(":~:")[0]  # the rest asks the browser to highlight text
    decoded = unquote(fragment)
    return fragment in targets or decoded in targets or decoded.lower() in ("", "top")


def scan_html(text: str, for_repair: bool) -> Scan:
    tree = turbohtml.parse(text, source_locations=for_repair, allow_declarative_shadow_roots=False)
    return scan_tree(tree, text, for_repair)


def scan_tree(tree: Tree, text: str, for_repair: bool) -> Scan:
    """Return the links of `text`, each on the line of its tag. Anchors and spellings are costly, so are for repair.

    Their kinds are html, stylesheet, canonical, metadata (such as `hreflang` and `og:image`) and refresh.
    """
    lines = Lines(text) if for_repair else None
    links: list[Occurrence] = []
    seen = set()
    for element in tree.iter_elements((*_HYPERLINKS, *RESOURCE_TAGS, "meta")):
        line, column = element.source_line, element.source_col
        if line is None or (line, column) in seen:  # the parser's copy of an element that was left open
            continue
        seen.add((line, column))
        for name, kind in _HREF if element.tag in _HYPERLINKS else _linking_attributes(element):
            if not (value := element.attr(name)):
                continue
            if lines:
                links += _spelled(element, name, kind, text, lines)
            elif name == "srcset" or kind == "refresh":
                links += (Occurrence(value[slice(*span)], line, kind=kind) for span in _parts(name, value))
            else:
                links.append(Occurrence(value, line, "", None, kind))
    if "url(" in text or "@import" in text:
        links += _in_styles(tree, text, lines)
    targets = {element.attr("id") or "" for element in tree.select("[id]")}
    targets.update(element.attr("name") or "" for element in tree.select("a[name]"))
    base = next(filter(None, (element.attr("href") for element in tree.iter_elements("base"))), None)
    return Scan(links, targets, base)


def html_headings(text: str) -> list[tuple[str, str]]:
    """Return the tag and the words of a page's title and of its main headings."""
    return [(element.tag, element.text) for element in turbohtml.parse(text).iter_elements(("title", "h1", "h2", "h3"))]


def scan_css(text: str) -> Scan:
    lines = Lines(text)
    return Scan([lines.occurrence(url, span, "css", kind=kind) for url, span, kind in _css_urls(text)])


def _css_urls(text: str) -> Iterator[tuple[str, tuple[int, int], str]]:
    for found in _CSS_URL.finditer(text):
        url = found[2] or found[3]
        if url and found.lastindex and not url.startswith(("#", "%23", "data:")):  # `#id` is a part of the page
            kind = "stylesheet" if url.partition("?")[0].endswith(".css") else "html"
            yield re.sub(r"\\(\W)", r"\1", url), found.span(found.lastindex), kind


def _linking_attributes(element: Element) -> list[tuple[str, str]]:
    """List the attributes that hold a link, each with its kind."""
    if element.tag == "meta":
        if (element.attr("http-equiv") or "").lower() == "refresh":
            return [("content", "refresh")]
        return [("content", "metadata")] * ((element.attr("property") or element.attr("name")) in _SHARED_IMAGES)
    if element.tag == "link":
        for rel in (element.attr("rel") or "").lower().split():
            if rel in _KIND_OF_REL:
                return [("href", _KIND_OF_REL[rel])]
    return [(name, "html") for name in loading_attributes(element)]


def _parts(name: str, value: str) -> Iterator[tuple[int, int]]:
    """Yield the spans of the URLs in a `srcset`, or in the `content` of a meta refresh."""
    for found in (SRCSET_CANDIDATE if name == "srcset" else _REFRESH_URL).finditer(value):
        yield found.start(1), found.start(1) + len(found[1].rstrip(","))


def _spelled(element: Element, name: str, kind: str, text: str, lines: Lines) -> Iterator[Occurrence]:
    if not (location := element.source_location):
        return
    span, line = location.attrs[name], element.source_line or 1
    value = _VALUE.match(text, lines.start(span), lines.end(span))
    assert value and value.lastindex
    start, end = value.span(value.lastindex)
    if name == "srcset" or kind == "refresh":
        for first, last in _parts(name, text[start:end]):
            spelling = Spelling(start + first, start + last, "srcset")
            yield Occurrence(html.unescape(text[spelling.start : spelling.end]), line, "", spelling, kind)
    elif name == "style":
        for url, (first, last), _ in _css_urls(text[start:end]):
            yield Occurrence(html.unescape(url), line, "", Spelling(start + first, start + last, "css"))
    else:
        anchor = label(element, stop_at=("a",)) if element.tag == "a" else element.attr("alt")
        yield Occurrence(element.attr(name) or "", line, anchor or "", Spelling(start, end, "attribute"), kind)


def _in_styles(tree: Tree, text: str, lines: Lines | None) -> Iterator[Occurrence]:
    for element in tree.select('style, [style*="url("]'):
        line, location = element.source_line or 1, element.source_location
        if element.tag == "style":
            css = element.text
            start = lines.end(location.start_tag) if lines and location else None
            if start is not None:  # the parser's copy has other line ends
                closing = _END_OF_STYLE.search(text, start)
                css = text[start : closing.start() if closing else None]
            for link in scan_css(css).links:
                assert link.spelling
                first, last, syntax = link.spelling
                spelling = None if start is None else Spelling(start + first, start + last, syntax)
                yield link._replace(line=line + link.line - 1, spelling=spelling)
        elif lines:
            yield from _spelled(element, "style", "html", text, lines)
        else:
            yield from (Occurrence(url, line) for url, _, _ in _css_urls(element.attr("style") or ""))
