"""A summary of each element of a page, made in one pass, by which elements can be compared."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from turbohtml import Element, Text

from squeal.document.hiding import is_hidden
from squeal.document.records.names import CURRENCY
from squeal.document.visible import HEADINGS, UNSEEN

SKIPPED = UNSEEN | {"svg", "select", "textarea", "noscript", "br", "hr", "wbr", "source", "link"}
_SHAPE_SIZE = 60  # elements; comparing only the start of a subtree keeps the work linear
_MAX_HEADLINES = 10

_FRAME = (
    "nav,aside,footer,dialog,header:not(main *,article *),[role=navigation],[role=banner],[role=contentinfo],"
    "[role=complementary],[role=menu],[role=menubar],[role=dialog],[role=tablist],[role=listbox],"
    "[id*=consent],[id*=gdpr]"
)
_FRAME_NAME = re.compile(
    r"(?<![a-z])(?<!--)(?<!with-)(?<!has-)(?<!no-)"  # "with-sidebar" names what is beside the sidebar
    r"(?:(?:sub|main|top|mega)?(?:nav|menu)|navbar|navigation|footer|sidebar|breadcrumbs?|pager|pagination"
    r"|filters?|facets?|dropdown|modal|cookies?|consent|comments|toc|share|social"
    r"|related|recommend\w*|recently|upsells?)(?![a-z])"
)
_ASIDE_HEADING = re.compile(r"\b(?:also (?:like|bought|viewed)|related|recommended|recently viewed)\b", re.IGNORECASE)
_CURRENCY = re.compile(CURRENCY)
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Block:
    """An element, with totals over its subtree."""

    element: Element
    parent: Block | None
    start: int  # its index in document order
    kind: str  # its tag and first class, without numbers
    path: int = 0  # stands for the tags from the root down to it
    end: int = 0  # the index after its last descendant
    characters: int = 0
    linked: int = 0  # characters inside links
    pieces: int = 0  # runs of text, and images
    links: int = 0  # to other pages
    images: int = 0
    prices: int = 0
    is_hidden: bool = False
    in_frame: bool = False  # whether it is in what the markup calls a menu, a footer or the like
    children: list[Block] = field(default_factory=list)


class Blocks:
    """The blocks of one page, in document order."""

    def __init__(self, body: Element) -> None:
        self.all: list[Block] = []
        self._edges: list[tuple[str, str]] = []
        self._kinds: list[str] = []
        self._read(body)
        self._mark_frame(body)

    def shape(self, block: Block) -> frozenset[object]:
        """Return the kinds of element in a subtree, and the pairs of a parent's and a child's tag."""
        end = min(block.end, block.start + _SHAPE_SIZE)
        return frozenset((*self._kinds[block.start : end], *self._edges[block.start + 1 : end]))

    def _read(self, body: Element) -> None:
        paths: dict[tuple[int, str], int] = {}
        pending: list[tuple[Element, Block | None]] = [(body, None)]
        while pending:
            element, parent = pending.pop()
            tag, classes = element.tag, (element.attr("class") or "").split(None, 1)
            kind = f"{tag}.{_DIGITS.sub('', classes[0])}" if classes else tag
            block = Block(element, parent, len(self.all), kind, end=len(self.all) + 1)
            self.all.append(block)
            self._kinds.append(kind)
            self._edges.append((parent.element.tag if parent else "", tag))
            if parent:
                parent.children.append(block)
                block.path = paths.setdefault((parent.path, tag), len(paths) + 1)
            block.images = block.pieces = int(tag == "img")
            block.links = int(tag == "a" and leads_away(element))
            for node in reversed(list(element)):
                if isinstance(node, Element):
                    if node.tag not in SKIPPED:
                        pending.append((node, block))
                elif isinstance(node, Text) and (words := node.data.split()):
                    block.characters += sum(map(len, words))
                    block.pieces += 1
                    block.prices += len(words) < 4 and bool(_CURRENCY.search(node.data))
        for block in reversed(self.all):
            if block.element.tag == "a":
                block.linked = block.characters
            if parent := block.parent:
                parent.end = max(parent.end, block.end)
                parent.characters += block.characters
                parent.linked += block.linked
                parent.pieces += block.pieces
                parent.links += block.links
                parent.images += block.images
                parent.prices += block.prices

    def _mark_frame(self, body: Element) -> None:
        landmarks = set(body.select(_FRAME))
        wrappers = {node for part in body.select("main,h1")[:_MAX_HEADLINES] for node in (part, *part.ancestors)}
        half = self.all[0].characters / 2
        for block in self.all:
            if (parent := block.parent) and block.pieces:
                element = block.element
                block.is_hidden = parent.is_hidden or is_hidden(element)
                block.in_frame = parent.in_frame or element in landmarks
                if not block.in_frame and block.pieces > 2 and block.characters < half and element not in wrappers:
                    block.in_frame = _is_called_frame(block)


def _is_called_frame(block: Block) -> bool:
    """Return whether a block's id, classes or heading say that it is not the page's own content."""
    names = f"{block.element.attr('id') or ''} {block.element.attr('class') or ''}"
    headings = (child.element for child in block.children[:1] if child.element.tag in HEADINGS and not child.links)
    return bool(_FRAME_NAME.search(names.lower())) or any(_ASIDE_HEADING.search(heading.text) for heading in headings)


def leads_away(anchor: Element) -> bool:
    """Return whether an `a` element links to another page."""
    href = (anchor.attr("href") or "").strip().lower()
    return bool(href) and not href.startswith(("#", "javascript:", "data:", "vbscript:"))


def jaccard(first: frozenset[object], second: frozenset[object]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)
