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

Syntax = Literal["attribute", "srcset", "markdown", "rst", "bare", "verbatim"]

_HYPERLINKS = ("a", "area")
_HREF = ("href",)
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
    """Return the links of `text`, each on the line of its tag. Anchors and spellings are costly, so are for repair."""
    lines = Lines(text) if for_repair else None
    links: list[Occurrence] = []
    seen = set()
    for element in tree.iter_elements((*_HYPERLINKS, *RESOURCE_TAGS)):
        line, column = element.source_line, element.source_col
        if line is None or (line, column) in seen:  # the parser's copy of an element that was left open
            continue
        seen.add((line, column))
        for name in _HREF if element.tag in _HYPERLINKS else loading_attributes(element):
            if not (value := element.attr(name)):
                continue
            if lines:
                links += _spelled(element, name, line, text, lines)
            elif name == "srcset":
                links += (Occurrence(url.rstrip(","), line) for url in SRCSET_CANDIDATE.findall(value))
            else:
                links.append(Occurrence(value, line))
    targets = {element.attr("id") or "" for element in tree.select("[id]")}
    targets.update(element.attr("name") or "" for element in tree.select("a[name]"))
    base = next(filter(None, (element.attr("href") for element in tree.iter_elements("base"))), None)
    return Scan(links, targets, base)


def _spelled(element: Element, name: str, line: int, text: str, lines: Lines) -> Iterator[Occurrence]:
    if not (location := element.source_location):
        return
    span = location.attrs[name]
    value = _VALUE.match(text, lines.start(span), lines.end(span))
    assert value and value.lastindex
    start, end = value.span(value.lastindex)
    if name == "srcset":
        for candidate in SRCSET_CANDIDATE.finditer(text, start, end):
            url, at = candidate[1].rstrip(","), candidate.start()
            yield Occurrence(html.unescape(url), line, "", Spelling(at, at + len(url), "srcset"))
    else:
        anchor = label(element, stop_at=("a",)) if element.tag == "a" else element.attr("alt")
        yield Occurrence(element.attr(name) or "", line, anchor or "", Spelling(start, end, "attribute"))
