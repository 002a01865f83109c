"""A page's own text, and where each link stands in it."""

from __future__ import annotations

from itertools import islice

from turbohtml import Element

from squeal.document.base import MAX_CONTEXT_TEXT, Contexts, LinkContext
from squeal.document.content import own_content
from squeal.document.decoding import Tree
from squeal.document.references import Resolver
from squeal.document.visible import label, text_spans

MAX_LINKS = 5000  # later ones get no context


def read_contexts(tree: Tree, resolver: Resolver) -> Contexts:
    """Cut the site's frame out of `tree`, and return the rest as text with the place of each link."""
    dests = {
        element: resolver.resolve(href)[0]
        for element in islice(tree.iter_elements(("a", "area")), MAX_LINKS)
        if (href := element.attr("href")) is not None and resolver.characters_left > 0
    }
    pieces = [label(title) + " " for title in islice(tree.iter_elements("title"), 1)]
    length = sum(map(len, pieces))
    placed: dict[Element, LinkContext] = {}
    for part in own_content(tree):
        found, room = text_spans(part), max(0, MAX_CONTEXT_TEXT - length)
        for element in part.iter_elements(("a", "area")):
            if element in dests and (own := found[element]).end <= room:
                parent = found.get(_parent_with_more(element), own)
                offsets = (own.start, own.end, parent.start, min(parent.end, room))
                placed[element] = LinkContext(dests[element], *(length + offset for offset in offsets))
        pieces.append(found[part].buffer.getvalue()[:room] + " ")
        length += len(pieces[-1])
    own_length = length
    for element, dest in dests.items():
        if element not in placed:
            pieces.append(label(element, stop_at=("a",)) + " ")
            start, length = length, length + len(pieces[-1])
            placed[element] = LinkContext(dest, start, length, start, length)
    return Contexts("".join(pieces), own_length, [placed[element] for element in dests])


def _parent_with_more(link: Element) -> Element:
    """Return the nearest ancestor that holds more than the link. A `b` or `span` around only it is no context."""
    while isinstance(parent := link.parent, Element):
        link = parent
        if len(parent) > 1 or parent.tag in ("li", "p", "div"):
            break
    return link
