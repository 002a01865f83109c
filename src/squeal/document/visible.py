"""The words that a reader sees in a tree."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from io import StringIO

from turbohtml import Element, Node, Text

MAX_LABEL = 500  # characters kept of an anchor, heading or title

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
UNSEEN = frozenset({"head", "script", "style", "template", "iframe", "noembed", "noframes"})
_CELLS = frozenset({"td", "th", "button", "select", "textarea", "input", "rt"})
_BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "dialog"),
    *("dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup"),
    *("hr", "legend", "li", "listing", "main", "menu", "nav", "noscript", "ol", "option", "p", "plaintext"),
    *("pre", "search", "section", "summary", "table", "text", "title", "tr", "ul", "xmp"),
}
_WORD_BREAKS = _BLOCKS | _CELLS
_SPACES = re.compile(r"\s+")


def lines(
    root: Node,
    *,
    skip: Container[str] = UNSEEN,
    stop_at: Container[str] = (),
    split_pre: bool = False,
    blocks: Container[str] = _BLOCKS,
) -> Iterator[str]:
    """Yield the text of each block under `root`, with white space collapsed. A table row is one line."""
    line: list[str] = []
    in_pre = False
    open_elements = [("", iter(root))]
    while open_elements:
        _, children = open_elements[-1]
        for node in children:
            if isinstance(node, Text):
                line.append(node.data)
            elif isinstance(node, Element) and (tag := node.tag) not in skip:
                if tag in stop_at:
                    open_elements.clear()
                else:
                    open_elements.append((tag, iter(node)))
                break
        else:
            tag, _ = open_elements.pop()
        # `tag` has just opened or closed.
        if tag in blocks or not open_elements:
            if in_pre:
                yield from filter(None, map(collapse, "".join(line).splitlines()))
            elif text := collapse("".join(line)):
                yield text
            line.clear()
            if split_pre and tag == "pre":
                in_pre = any(name == "pre" for name, _ in open_elements)
        elif tag in _WORD_BREAKS:
            line.append(" ")


def one_line(element: Element) -> str:
    return " ".join(lines(element))


class _CollapsedText(StringIO):
    """Text whose white space is collapsed as it is added."""

    _after_space = True

    def add(self, text: str) -> None:
        text = _SPACES.sub(" ", text)
        if text := text.lstrip() if self._after_space else text:
            self.write(text)
            self._after_space = text.endswith(" ")


@dataclass(slots=True)
class TextSpan:
    """The place of one element's text in a buffer that it shares with its ancestors."""

    buffer: _CollapsedText
    start: int
    end: int = 0

    def read(self, limit: int) -> str:
        self.buffer.seek(self.start)
        return self.buffer.read(min(self.end - self.start, limit)).strip()


def text_spans(root: Node) -> dict[Node, TextSpan]:
    """Find `one_line` of every element under `root`, in one pass and without a copy for each level of nesting."""
    found = {root: TextSpan(_CollapsedText(), 0)}
    open_elements = [("", iter(root), found[root])]
    while open_elements:
        tag, children, span = open_elements[-1]
        buffer = span.buffer
        node = next(children, None)
        if isinstance(node, Text):
            buffer.add(node.data)
        elif isinstance(node, Element):
            if node.tag in UNSEEN:
                buffer = _CollapsedText()  # its text is not its ancestors'
            elif node.tag in _WORD_BREAKS:
                buffer.add(" ")
            found[node] = TextSpan(buffer, buffer.tell())
            open_elements.append((node.tag, iter(() if node.tag == "template" else node), found[node]))
        elif node is None:
            open_elements.pop()
            span.end = buffer.tell()
            if tag in _WORD_BREAKS:
                buffer.add(" ")
    return found


def label(element: Element, stop_at: Container[str] = ()) -> str:
    """Return an element's text as one short line.

    Stopping at the next element of its own kind keeps the work linear when unclosed ones nest.
    """
    node: Node = element
    for _ in range(3):  # nearly every label is one run of text in a wrapper or two
        if len(node) != 1:
            break
        node = node[0]
        if isinstance(node, Text):
            return shorten(node.data)
        if not isinstance(node, Element) or node.tag in UNSEEN or node.tag in stop_at:
            break
    return shorten(" ".join(lines(element, stop_at=stop_at)))


def shorten(text: str) -> str:
    return collapse(text)[:MAX_LABEL].rstrip()


def collapse(text: str) -> str:
    return " ".join(text.split())
