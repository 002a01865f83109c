"""A page's body as a tree of blocks, held in parallel lists so that whole columns can be computed at once."""

from __future__ import annotations

import re
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from turbohtml import Element, Text

from squeal.document.hiding import is_hidden
from squeal.document.visible import HEADINGS, UNSEEN, collapse

Numbers = NDArray[Any]  # of any numeric type
Flags = NDArray[np.bool_]
Indexes = NDArray[np.intp]

_BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "button", "caption", "center", "dd", "details", "dialog", "div"),
    *("dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup", "legend", "li", "main"),
    *("menu", "nav", "noscript", "ol", "p", "pre", "search", "section", "summary", "table", "td", "th", "tr", "ul"),
}
_CONTROLS = frozenset({"input", "select", "textarea"})
_NOT_READ = UNSEEN | _CONTROLS | {"svg", "math"}
_NAME_WORDS = re.compile(r"[A-Z]?[a-z]{2,}|[A-Z]{2,}").findall
_MAX_NAME = 200  # characters read of an element's class, id and role


class Blocks:
    """The block-level elements of a body, in document order. The body is block 0, and its own parent.

    A block's text, links, images, code and controls are those that are in no block inside it.
    """

    def __init__(self, body: Element) -> None:
        self.elements = [body]
        self.parents = [0]
        pieces: list[list[str]] = [[]]
        ends = [0]
        linked: list[tuple[int, str]] = []
        images: list[int] = []
        controls: list[int] = []
        code: list[int] = []
        open_elements = [(iter(body), 0, False)]
        while open_elements:
            children, block, in_link = open_elements[-1]
            for node in children:
                if isinstance(node, Text):
                    text = node.data
                    if pieces[block] or not text.isspace():
                        pieces[block].append(text)
                        if in_link:
                            linked.append((block, text))
                elif isinstance(node, Element):
                    tag = node.tag
                    if tag in _CONTROLS:
                        controls.append(block)
                    elif tag == "img":
                        images.append(block)
                    elif tag == "br" and pieces[block]:
                        pieces[block].append(" ")
                    if tag in _NOT_READ or not len(node) or is_hidden(node):
                        continue
                    # A custom element is taken for a block unless it stands in running text.
                    if tag in _BLOCKS or ("-" in tag and not pieces[block]):
                        self.elements.append(node)
                        self.parents.append(block)
                        block = len(pieces)
                        pieces.append([])
                        ends.append(0)
                    elif tag == "a" and node.attr("href") is not None:
                        in_link = True
                    elif tag == "code":
                        code.append(block)
                    open_elements.append((iter(node), block, in_link))
                    break
            else:
                open_elements.pop()
                ends[block] = len(pieces)

        count = len(pieces)
        self.tags = [element.tag for element in self.elements]
        self.parent_array: Indexes = np.array(self.parents)
        self._tag_numbers: dict[str, int] = {}
        self._tag_array = np.array([self._tag_numbers.setdefault(tag, len(self._tag_numbers)) for tag in self.tags])
        # A body's classes describe the whole page, as in "has-sidebar".
        self.names = [_names("body", ""), *map(_names_of, self.elements[1:])]
        self.texts = [collapse("".join(own)) if own else "" for own in pieces]
        self.ends: Indexes = np.array(ends)  # the first block after each one that is not inside it
        self.sizes: Numbers = np.array([_size(text) for text in self.texts], float)
        self.link_sizes = np.bincount([at for at, _ in linked], [_size(text.strip()) for _, text in linked], count)
        self.images: Numbers = np.bincount(images, minlength=count).astype(float)
        self.controls: Numbers = np.bincount(controls, minlength=count).astype(float)
        self.code: Numbers = np.bincount(code, minlength=count) + self.tagged("pre")
        self.with_text: Indexes = np.flatnonzero(self.sizes)

    def __len__(self) -> int:
        return len(self.elements)

    @cached_property
    def headline(self) -> int:
        """The longest `h1`, or 0 if there is none."""
        return int(np.argmax(self.tagged("h1") * self.within(self.sizes)))

    def tagged(self, *tags: str) -> Numbers:
        """Return 1 for each block that has one of these tags, and 0 for the others."""
        return np.array([tag in tags for tag in self._tag_numbers], float).take(self._tag_array)

    def within(self, values: Numbers) -> Numbers:
        """Return, for each block, the sum of `values` over it and the blocks inside it."""
        running = np.cumsum(values, axis=0)
        return np.asarray(running[self.ends - 1] - running + values)

    def along_path(self, values: Numbers) -> Numbers:
        """Return, for each block, the sum of `values` over it and the blocks around it."""
        return np.cumsum(values - np.bincount(self.ends, values, len(self) + 1)[:-1])

    def nearest(self, chosen: Flags) -> Indexes:
        """Return, for each block, the innermost chosen one that is it or is around it, or else the body."""
        found = np.where(chosen, np.arange(len(self)), self.parent_array)
        while not np.array_equal(further := found[found], found):  # pointer jumping
            found = further
        return found


def _size(text: str) -> int:
    # Bytes are fairer than characters or words to scripts that write a word with one or two signs and no spaces.
    return len(text.encode(errors="replace"))


def _names_of(element: Element) -> frozenset[str]:
    """Return what the markup calls an element: its tag, and the words of its id, role, property and class."""
    attr = element.attr
    return _names(
        element.tag, f"{attr('id', '')} {attr('role', '')} {attr('itemprop', '')} {attr('class', '')}"[:_MAX_NAME]
    )


@lru_cache(maxsize=8192)
def _names(tag: str, attributes: str) -> frozenset[str]:
    return frozenset([f"<{tag}>", *map(str.lower, _NAME_WORDS(attributes))])
