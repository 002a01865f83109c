"""A summary of each element of a page, made in one pass, by which elements can be compared."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from turbohtml import Element, Text

from squeal.document.hiding import is_hidden
from squeal.document.records.kinds import has_currency
from squeal.document.visible import HEADINGS, UNSEEN

SKIPPED = UNSEEN | {"svg", "select", "textarea", "noscript", "br", "hr", "wbr", "source", "link"}
_SHAPE_SIZE = 60  # elements; comparing only the start of a subtree keeps the work linear
_MAX_HEADLINES = 10
_PARAGRAPH = 80  # characters
_SMALL = 300  # characters; a block with fewer is no wrapper of a page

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
_DIGITS = re.compile(r"\d+")


@dataclass(slots=True, eq=False)
class Block:
    """An element, with totals over its subtree."""

    element: Element
    tag: str
    classes: str | None
    kind: str  # its tag and first class, without numbers
    parent: Block | None
    children: list[Block]
    start: int  # its index in document order
    end: int  # the index after its last descendant
    path: int = 0  # stands for the tags from the root down to it
    characters: int = 0
    linked: int = 0  # characters inside links
    pieces: int = 0  # runs of text, and images
    links: int = 0  # to other pages
    images: int = 0
    prices: int = 0
    prose: int = 0  # characters in long paragraphs
    links_in_prose: int = 0
    is_hidden: bool = False
    in_frame: bool = False  # whether it is in what the markup calls a menu, a footer or the like
    shape: frozenset[object] | None = None  # kept by `PageSummary.shape`


class PageSummary:
    """The blocks of one page, in document order."""

    def __init__(self, body: Element) -> None:
        self.blocks: list[Block] = []
        self._edges: list[str] = []
        self._kinds: list[str] = []
        main = body.select_one("main")
        around_main = set(main.ancestors if main else ())  # such as a header that was never closed
        landmarks = {element for element in body.select(_FRAME) if element not in around_main}
        # Menus can be most of a page's elements, so not reading them saves much time.
        self._read(body, left_out={element for element in landmarks if _is_large_menu(element)})
        self._add_up()
        self._mark_frame(body, landmarks)

    def shape(self, block: Block) -> frozenset[object]:
        """Return the kinds of element in a subtree, and the pairs of a parent's and a child's tag."""
        if block.shape is None:
            end = min(block.end, block.start + _SHAPE_SIZE)
            block.shape = frozenset(self._kinds[block.start : end] + self._edges[block.start + 1 : end])
        return block.shape

    def _read(self, body: Element, left_out: set[Element]) -> None:
        paths: dict[tuple[int, str], int] = {}
        pending: list[tuple[Element, Block | None]] = [(body, None)]
        while pending:
            element, parent = pending.pop()
            tag = element.tag
            if tag in SKIPPED or element in left_out:
                continue
            start = len(self.blocks)
            classes = element.attr("class")
            block = Block(element, tag, classes, _kind(tag, classes), parent, [], start, start + 1)
            self.blocks.append(block)
            self._kinds.append(block.kind)
            self._edges.append(f"{parent.tag}>{tag}" if parent else "")
            if parent:
                parent.children.append(block)
                block.path = paths.setdefault((parent.path, tag), len(paths) + 1)
            if tag == "img":
                block.images = block.pieces = 1
            elif tag == "a" and leads_away(element):
                block.links = 1
            for node in element.children[::-1]:
                if type(node) is Element:
                    pending.append((node, block))
                elif type(node) is Text and (text := node.data.strip()):
                    words = text.split()
                    block.characters += len("".join(words))
                    block.pieces += 1
                    block.prices += len(words) < 4 and has_currency(text)

    def _add_up(self) -> None:
        for block in reversed(self.blocks):
            if block.tag == "a":
                block.linked = block.characters
            elif block.tag == "p" and block.characters > _PARAGRAPH:
                block.prose, block.links_in_prose = block.characters, block.links
            if parent := block.parent:
                if block.end > parent.end:
                    parent.end = block.end
                parent.characters += block.characters
                parent.linked += block.linked
                parent.pieces += block.pieces
                parent.links += block.links
                parent.images += block.images
                parent.prices += block.prices
                parent.prose += block.prose
                parent.links_in_prose += block.links_in_prose

    def _mark_frame(self, body: Element, landmarks: set[Element]) -> None:
        wrappers = {node for part in body.select("main,h1")[:_MAX_HEADLINES] for node in (part, *part.ancestors)}
        # Most of a page is not its frame, whatever it is named, unless it is all links.
        half = max(self.blocks[0].characters / 2, _SMALL)
        for block in self.blocks:
            if (parent := block.parent) and block.pieces:
                element = block.element
                block.is_hidden = parent.is_hidden or is_hidden(element)
                block.in_frame = parent.in_frame or element in landmarks
                could_be_frame = block.characters < half or block.linked > 0.9 * block.characters
                if not block.in_frame and block.pieces > 2 and could_be_frame and element not in wrappers:
                    block.in_frame = _is_called_frame(block)


@lru_cache(maxsize=4096)
def _kind(tag: str, classes: str | None) -> str:
    names = (classes or "").split()
    return f"{tag}.{_DIGITS.sub('', names[0])}" if names else tag


def _is_large_menu(landmark: Element) -> bool:
    is_aside = landmark.tag == "aside" or landmark.attr("role") == "complementary"
    return not is_aside and next(islice(landmark.iter_elements(), _SHAPE_SIZE, None), None) is not None


@lru_cache(maxsize=4096)
def _is_frame_name(names: str | None) -> bool:
    return bool(names and _FRAME_NAME.search(names.lower()))


def _is_called_frame(block: Block) -> bool:
    """Return whether a block's id, classes or heading say that it is not the page's own content."""
    if _is_frame_name(block.element.attr("id")) or _is_frame_name(block.classes):
        return True
    heading = block.children[0] if block.children else block
    return heading.tag in HEADINGS and not heading.links and bool(_ASIDE_HEADING.search(heading.element.text))


def leads_away(anchor: Element) -> bool:
    """Return whether an `a` element links to another page."""
    href = (anchor.attr("href") or "").strip().lower()
    return bool(href) and not href.startswith(("#", "javascript:", "data:", "vbscript:"))


def jaccard(first: frozenset[object], second: frozenset[object]) -> float:
    shared = len(first & second)
    return shared / (len(first) + len(second) - shared or 1)
