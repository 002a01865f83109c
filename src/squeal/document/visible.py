"""The words that a reader sees in a tree."""

from __future__ import annotations

from collections.abc import Container, Iterator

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


def lines(root: Node, *, skip: Container[str] = UNSEEN, stop_at: Container[str] = ()) -> Iterator[str]:
    """The text of each block under `root`, with white space collapsed. A table row is one line."""
    line: list[str] = []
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
        if tag in _BLOCKS or not open_elements:
            if text := collapse("".join(line)):
                yield text
            line.clear()
        elif tag in _CELLS:
            line.append(" ")


def label(element: Element, stop_at: Container[str] = ()) -> str:
    """An element's text as one short line.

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
    return " ".join(text.split())[:MAX_LABEL].rstrip()


def collapse(text: str) -> str:
    return " ".join(text.split())
