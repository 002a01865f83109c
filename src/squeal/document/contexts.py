"""A page's own text, and where each link stands in it."""

from __future__ import annotations

from itertools import islice
from typing import NamedTuple

from turbohtml import Element

from squeal.document.content import own_content
from squeal.document.decoding import decode, parse_html
from squeal.document.references import Resolver
from squeal.document.visible import excerpts, label

MAX_LINKS = 5000  # later ones get no context
MAX_TEXT = 500_000  # characters


class LinkContext(NamedTuple):
    """Offsets into the text."""

    url: str
    start: int
    end: int
    parent_start: int
    parent_end: int


class Contexts(NamedTuple):
    text: str
    own_length: int  # what follows is the anchors of the links in the site's frame, which have no other context
    links: list[LinkContext]


def link_contexts(body: bytes, encoding: str, is_html: bool, url: str) -> Contexts:
    if not is_html:
        text = decode(body, encoding)[:MAX_TEXT]
        return Contexts(text, len(text), [])
    tree = parse_html(body, encoding).remove("template")
    resolver = Resolver(url, tree.iter_elements("base"), encoding)
    dests = {
        element: resolver.resolve(href)[0]
        for element in islice(tree.iter_elements(("a", "area")), MAX_LINKS)
        if (href := element.attr("href")) is not None and resolver.allowance > 0
    }
    pieces = [label(title) + " " for title in islice(tree.iter_elements("title"), 1)]
    length = sum(map(len, pieces))
    placed: dict[Element, LinkContext] = {}
    for part in own_content(tree):
        found, room = excerpts(part), max(0, MAX_TEXT - length)
        for element in part.iter_elements(("a", "area")):
            if element in dests and (own := found[element]).end <= room:
                parent = found.get(_parent_with_more(element), own)
                offsets = (own.start, own.end, parent.start, min(parent.end, room))
                placed[element] = LinkContext(dests[element], *(length + offset for offset in offsets))
        pieces.append(found[part].transcript.getvalue()[:room] + " ")
        length += len(pieces[-1])
    own_length = length
    for element, dest in dests.items():
        if element not in placed:
            pieces.append(label(element, stop_at=("a",)) + " ")
            start, length = length, length + len(pieces[-1])
            placed[element] = LinkContext(dest, start, length, start, length)
    return Contexts("".join(pieces), own_length, [placed[element] for element in dests])


def _parent_with_more(link: Element) -> Element:
    """A `b` or `span` around nothing but the link is no context."""
    while isinstance(parent := link.parent, Element):
        link = parent
        if len(parent) > 1 or parent.tag in ("li", "p", "div"):
            break
    return link
