"""Where a page's elements start and end among its characters.

The parser records tags, but not where it closed an element that has no end tag. A comment, though, becomes a
child of whichever element is open. So the page is parsed once more with a comment before every token, each
holding its own offset, and an element reaches as far as the last comment inside it.
"""

from __future__ import annotations

import re
from functools import cached_property

import turbohtml
from turbohtml import Comment, Element, Node, SourceSpan, Text, TokenType

from squeal.document.decoding import decode, parse_html, without_template_contents

_SIGN = "\ud800"  # no decoder yields a surrogate, so a page cannot forge a marker
_TAGS = (TokenType.START_TAG, TokenType.END_TAG)
# On its own the tokenizer takes what is in this element for text, so it gets another name of equal length.
_NOSCRIPT = re.compile("<noscript", re.IGNORECASE)


class Source:
    """A page's tree, with offsets into `decode(body, encoding)`."""

    def __init__(self, body: bytes, encoding: str) -> None:
        self.tree = without_template_contents(parse_html(body, encoding, source_locations=True))
        self._text = decode(body, encoding)
        self._lines = _Lines(self._text)

    def start(self, element: Element) -> int | None:
        """None if the parser implied the element, or made it by reopening another."""
        location = element.source_location
        return location and self._lines.start(location.start_tag)

    def end(self, element: Element) -> int | None:
        """Past the element's end tag, or where the parser closed it. None if `start` is."""
        return self._ends.get(element)

    @cached_property
    def _ends(self) -> dict[Element, int]:
        reach = self._reach()
        ends = {}
        inside: dict[Node | None, int] = {}  # the parser puts some elements into ones already closed
        for element in reversed(list(self.tree.iter_elements())):
            end = inside.pop(element, 0)
            if location := element.source_location:
                last_tag = location.end_tag or location.start_tag
                open_until = reach.get(self._lines.start(location.start_tag), 0)
                end = ends[element] = max(end, open_until, self._lines.end(last_tag))
            inside[element.parent] = max(end, inside.get(element.parent, 0))
        return ends

    def _reach(self) -> dict[int, int]:
        """For the offset of a start tag, the last offset at which its element was open."""
        marked, original_offsets = self._marked()
        marked_lines = _Lines(marked)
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
        """The text with its markers, and where each of its tokens stood before."""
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


class _Lines:
    """The parser's own offsets count CRLF as one character, but its lines and columns are right."""

    def __init__(self, text: str) -> None:
        self._starts = [0, *(match.end() for match in re.finditer(r"\r\n?|\n", text))]

    def offset(self, line: int, column: int) -> int:
        return self._starts[line - 1] + column

    def start(self, tag: SourceSpan) -> int:
        return self.offset(tag.start_line, tag.start_col)

    def end(self, tag: SourceSpan) -> int:
        return self.offset(tag.end_line, tag.end_col)


def _marker(offset: int) -> str:
    # Without dashes, which mean something inside a script.
    return f"<!{_SIGN}{offset}>"


def _last_marker(data: str) -> int:
    """In a script or title a marker stays text, and counts all the same."""
    _, sign, rest = data.rpartition(_SIGN)
    return int(rest.partition(">")[0]) if sign else 0
