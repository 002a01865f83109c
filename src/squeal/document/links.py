"""A page's links, each with its words and its place."""

from __future__ import annotations

from turbohtml import Element

from squeal.document.base import LinkRow
from squeal.document.decoding import Tree
from squeal.document.outline import LISTS, Outline
from squeal.document.references import Resolver
from squeal.document.visible import HEADINGS, collapse, label, lines, shorten

_WANTED = ("a", "area", *HEADINGS, *LISTS)


def read_links(tree: Tree, resolver: Resolver) -> list[LinkRow]:
    links: list[LinkRow] = []
    outline = Outline()
    anchors: dict[str, str] = {}  # equal anchors share an object, which is pickled once
    heading = None
    line = 1
    for element in tree.iter_elements(_WANTED):
        tag = element.tag
        if tag in LISTS:
            outline.add_list(element)
        elif tag in HEADINGS:
            outline.add_heading(int(tag[1]))
            heading = label(element, stop_at=HEADINGS)
        elif (href := element.attr("href")) is not None:
            if resolver.characters_left <= 0:
                break
            url, fragment = resolver.resolve(href)
            anchor = label(element, stop_at=("a",)) or _alt_text(element) or _hidden_text(element)
            if rel := element.attr("rel"):
                resolver.characters_left -= len(rel)
                rel = collapse(rel).lower()
            anchor = anchors.setdefault(anchor, anchor)
            line = element.source_line or line
            region, _, _, lstruct = outline.place_of(element)
            links.append((url, anchor, fragment, rel, line, heading, region, outline.hstruct, lstruct))
    return links


def _hidden_text(link: Element) -> str:
    """Return the words that a link which shows only an icon has for screen readers."""
    return shorten(" ".join(lines(link, stop_at=("a",), with_hidden=True))) if link.text.strip() else ""


def _alt_text(link: Element) -> str:
    if link.tag == "area":
        return shorten(link.attr("alt") or "")
    for element in link.iter_elements(("img", "a")):
        if element.tag == "a":
            break
        if alt := shorten(element.attr("alt") or ""):
            return alt
    return ""
