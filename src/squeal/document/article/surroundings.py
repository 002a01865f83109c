"""The short runs of text around a headline, which is where a page shows its byline."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from turbohtml import Element, Node, Text

from squeal.document.visible import HEADINGS, UNSEEN, collapse

# These sizes were chosen with benchmarks/bylines.py.
_PROSE = 160  # characters in a run that is too long to be part of a byline
_MAX_NODES = 1500
_LEVELS = 4  # of ancestors whose names describe a run

_SKIPPED = UNSEEN | {"svg", "option", "noscript", "pre", "code", "title"}


class TextRun(NamedTuple):
    text: str
    element: Element
    previous: str  # the text of the run before it, which may be its label

    def names(self) -> str:
        """Return what the markup calls the elements that hold the run."""
        holders = islice(chain([self.element], self.element.ancestors), _LEVELS)
        return " ".join(_names(holder) for holder in holders if isinstance(holder, Element)).lower()

    def is_incidental(self) -> bool:
        """Say whether the run is part of a paragraph of prose, a caption or a table of facts."""
        block = self.element.closest("p, li, figcaption, td, div, header")
        if block is not None and block.tag in ("p", "li"):
            return len(collapse(block.text)) >= _PROSE
        return self.element.closest("figcaption, th + td") is not None


def runs_around(heading: Element) -> list[TextRun]:
    """Return the runs from a heading down to where the prose is under way, and then the few above it."""
    above = _texts(heading.preceding, runs=8, paragraphs=1)
    return _runs(_texts(heading.following, runs=60, paragraphs=3)) + _runs(above[::-1])


def runs_in(element: Element) -> list[TextRun]:
    return _runs(_texts(element.descendants, runs=8, paragraphs=1))


def _texts(nodes: Iterable[Node], runs: int, paragraphs: int) -> list[tuple[str, Element]]:
    """Return the short texts among `nodes`, until there are `runs` of them or `paragraphs` long ones have passed."""
    found, passed = [], 0
    for text, parent in _nonblank(islice(nodes, _MAX_NODES)):
        if len(text) < _PROSE:
            found.append((text, parent))
        else:
            passed += 1
        if _is_teaser(text, parent):
            return found if passed else []  # teasers before any prose make the page an index
        if len(found) == runs or passed == paragraphs:
            break
    return found


def _nonblank(nodes: Iterable[Node]) -> Iterator[tuple[str, Element]]:
    for node in nodes:
        if isinstance(node, Text) and node.data.strip():
            parent = node.parent
            if isinstance(parent, Element) and parent.tag not in _SKIPPED and (text := collapse(node.data)):
                yield text, parent


def _runs(texts: list[tuple[str, Element]]) -> list[TextRun]:
    return [TextRun(text, parent, texts[index - 1][0] if index else "") for index, (text, parent) in enumerate(texts)]


def _is_teaser(text: str, element: Element) -> bool:
    """Say whether this is the linked headline of another page, so that any byline after it is that page's."""
    outer = element.parent
    if text.count(" ") < 3 or not isinstance(outer, Element):  # an author's name can be a linked heading too
        return False
    link = (element.tag in HEADINGS or outer.tag in HEADINGS) and element.closest("a[href]")
    return isinstance(link, Element) and "#" not in (link.attr("href") or "")


def _names(element: Element) -> str:
    if element.tag in ("html", "body", "main", "article"):  # their classes tell of the whole page
        return ""
    return " ".join(filter(None, map(element.attr, ("class", "id", "itemprop", "rel", "data-testid"))))
