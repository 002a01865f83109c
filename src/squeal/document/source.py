"""Where a page's elements start and end among its characters.

The parser records tags, but not where it closed an element that has no end tag. A comment, though, becomes a
child of whichever element is open. So the page is parsed once more with a comment before every token, each
holding its own offset, and an element reaches as far as the last comment inside it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property

import turbohtml
from turbohtml import Comment, Element, Node, Text, TokenType

from squeal.document.decoding import Tree, live_elements
from squeal.document.occurrences import Lines
from squeal.document.outline import LISTS, Outline
from squeal.document.visible import HEADINGS, label

_SIGN = "\ud800"  # no decoder yields a surrogate, so a page cannot forge a marker
_TAGS = (TokenType.START_TAG, TokenType.END_TAG)
# On its own the tokenizer takes what is in this element for text, so it gets another name of equal length.
_NOSCRIPT = re.compile("<noscript", re.IGNORECASE)


class Source:
    """A page's tree, parsed with source locations, and the characters that it was parsed from."""

    def __init__(self, tree: Tree, text: str) -> None:
        self._tree = tree
        self._text = text
        self._lines = Lines(text)

    def tags(self) -> Iterator[tuple[str, int | None, int | None]]:
        return ((each.tag, self.start(each), self.end(each)) for each in live_elements(self._tree))

    def headings(self) -> list[tuple[str, int | None, int, str]]:
        outline = Outline()
        rows = []
        for heading in live_elements(self._tree, HEADINGS):
            level = int(heading.tag[1])
            outline.add_heading(level)
            rows.append((outline.hstruct, self.start(heading), level, label(heading, stop_at=HEADINGS)))
        return rows

    def lists(self) -> list[tuple[str, int | None]]:
        outline = Outline()
        rows: list[tuple[str, int | None]] = []
        closings: list[tuple[str, int | None]] = []  # one for each open list, outermost first
        for element in live_elements(self._tree, LISTS):
            outside = outline.place_of(element)
            outline.add_list(element)
            inside = outline.place_of(element)
            if inside.lists == outside.lists:
                continue  # deeper than there are counters
            while len(closings) > len(outside.lists):
                rows.append(closings.pop())
            rows.append((inside.lstruct, self.start(element)))
            closings.append((outside.lstruct, self.end(element)))
        return rows + closings[::-1]

    def start(self, element: Element) -> int | None:
        """Return the element's offset, or None if the parser implied it or made it by reopening another."""
        location = element.source_location
        return location and self._lines.start(location.start_tag)

    def end(self, element: Element) -> int | None:
        """Return the offset past the element's end tag, or where the parser closed it. It is None if `start` is."""
        return self._ends.get(element)

    @cached_property
    def _ends(self) -> dict[Element, int]:
        reach = self._reach()
        ends = {}
        inside: dict[Node | None, int] = {}  # the parser puts some elements into ones already closed
        for element in reversed(list(live_elements(self._tree))):
            end = inside.pop(element, 0)
            if location := element.source_location:
                last_tag = location.end_tag or location.start_tag
                open_until = reach.get(self._lines.start(location.start_tag), 0)
                end = ends[element] = max(end, open_until, self._lines.end(last_tag))
            inside[element.parent] = max(end, inside.get(element.parent, 0))
        return ends

    def _reach(self) -> dict[int, int]:
        """Map the offset of each start tag to the last offset at which its element was open."""
        marked, original_offsets = self._marked()
        marked_lines = Lines(marked)
        tree = turbohtml.parse(marked, source_locations=True, allow_declarative_shadow_roots=False)
        reach: dict[int, int] = {}
        inside: dict[Node | None, int] = {}
        for node in reversed(list(tree.descendants)):
            offset = _last_marker(node.data) if isinstance(node, Comment | Text) else inside.pop(node, 0)
            if offset > inside.get(parent := node.parent, 0):
                inside[parent] = offset
            if offset and (location := node.source_location):
                start = marked_lines.start(location.start_tag)
                if start in original_offsets:
                    reach[original_offsets[start]] = offset
        return reach

    def _marked(self) -> tuple[str, dict[int, int]]:
        """Return the text with its markers, and where each of its tokens stood before."""
        text = self._text
        pieces: list[str] = []
        original_offsets = {}
        copied = added = 0
        ends_in_tag = False
        for token in turbohtml.tokenize(_NOSCRIPT.sub("<ordinary", text), capture_attributes=False):
            offset = self._lines.offset(token.line, token.col)
            pieces += text[copied:offset], _marker(offset)
            copied, added = offset, added + len(pieces[-1])
            original_offsets[offset + added] = offset
            ends_in_tag = token.type in _TAGS
        # A page that was cut off may end in half a tag or comment, which would swallow the last marker.
        rest = text[copied:]
        pieces.append(rest if ends_in_tag else rest.partition("<")[0])
        return "".join(pieces) + _marker(len(text)), original_offsets


def _marker(offset: int) -> str:
    # Without dashes, which mean something inside a script.
    return f"<!{_SIGN}{offset}>"


def _last_marker(data: str) -> int:
    """Return the offset in the last marker, or 0. In a script or title a marker stays text, and still counts."""
    _, sign, rest = data.rpartition(_SIGN)
    return int(rest.partition(">")[0]) if sign else 0
