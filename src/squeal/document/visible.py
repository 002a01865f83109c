"""The words that a reader sees in a tree: the one definition of text for articles, cells, anchors and elements.

Only what lies inside the given node is judged, so a hidden element that is asked for still has its text.
"""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from io import StringIO

from turbohtml import Element, Node, Text

from squeal.document.formulas import tex_of
from squeal.document.hiding import is_hidden

MAX_LABEL = 500  # characters kept of an anchor, heading or title

HEADINGS = frozenset({"h1", "h2", "h3", "h4", "h5", "h6"})
ANY_HEADING = ",".join(sorted(HEADINGS))  # as a CSS selector
UNSEEN = frozenset({"head", "script", "style", "template", "iframe", "noembed", "noframes"})
CELLS = frozenset({"td", "th", "button", "select", "textarea", "input", "rt"})
BLOCKS = HEADINGS | {
    *("address", "article", "aside", "blockquote", "br", "caption", "center", "dd", "details", "dialog"),
    *("dir", "div", "dl", "dt", "fieldset", "figcaption", "figure", "footer", "form", "header", "hgroup"),
    *("hr", "legend", "li", "listing", "main", "menu", "nav", "noscript", "ol", "option", "p", "plaintext"),
    *("pre", "search", "section", "summary", "table", "text", "title", "tr", "ul", "xmp"),
}
_WORD_BREAKS = BLOCKS | CELLS
INLINE = frozenset({"a", "b", "em", "i", "label", "small", "span", "strong", "time"})
_SPACES = re.compile(r"\s+")
# Soft hyphens, zero-width spaces, direction marks, and the private characters of icon fonts. Joiners affect spelling.
_UNPRINTED = re.compile("[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff\ue000-\uf8ff]")

REWRITTEN = frozenset({"sup", "sub", "math", "select"})
_SCRIPT_CHARACTERS = "0123456789+-−–"
_RAISED = str.maketrans(_SCRIPT_CHARACTERS + "n", "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁻⁻ⁿ")
_LOWERED = str.maketrans(_SCRIPT_CHARACTERS, "₀₁₂₃₄₅₆₇₈₉₊₋₋₋")
_INTEGER = re.compile(r"[-+−–]?[0-9]+|n")
_EXPONENT = re.compile(r"[-+−–]?[0-9][\w.,/+−–-]{0,20}|[a-z] ?[-+−–] ?\w+|[ijkxy]")


def lines(
    root: Node,
    *,
    skip: Container[str] = UNSEEN,
    stop_at: Container[str] = (),
    split_pre: bool = False,
    blocks: Container[str] = BLOCKS,
    with_hidden: bool = False,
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
                elif (text := stand_in(node, with_hidden)) is not None:
                    line.append(text)
                    continue
                else:
                    if tag in INLINE and stands_apart(node):
                        line.append(" ")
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


def stand_in(element: Element, with_hidden: bool = False) -> str | None:
    """Return the text that takes the place of an element's own, or None if it reads as it is written."""
    if not with_hidden and is_hidden(element):
        return ""
    if element.tag not in REWRITTEN:
        return None
    match element.tag:
        case "math":
            return f" {tex_of(element)} " if element.attr("display") == "block" else tex_of(element)
        case "select":
            return None if with_hidden else _chosen_option(element)
        case _:
            return _raised_or_lowered(element)


def _chosen_option(select: Element) -> str | None:
    if "multiple" in select.attrs or "size" in select.attrs:
        return None  # a list box shows them all
    option = select.select_one("option[selected]") or select.select_one("option")
    return None if option is None else f" {option.text} "


def _raised_or_lowered(element: Element) -> str | None:
    """Return raised or lowered text in a form that cannot run into the number before it: 10⁴, 2^0.5, 101₂."""
    written = element.text
    text = written.strip()
    if element.tag == "sub":
        previous = element.previous_sibling
        follows_number = isinstance(previous, Text) and previous.data.endswith((*"0123456789/⁄",))
        return written.translate(_LOWERED) if follows_number and text.isdigit() else None
    if _INTEGER.fullmatch(text):
        return written.translate(_RAISED)
    return f"^{written.lstrip()}" if _EXPONENT.fullmatch(text) else None


def stands_apart(element: Element) -> bool:
    """Return whether an inline element touches the one before it in the markup, but starts a new word on the screen.

    Style sheets set such elements apart. In 686 real pages they were nearly always separate words if both were links,
    or if the second began with a capital or a digit. Editors split words too, but before a small letter.
    """
    previous = element.previous_sibling
    if not isinstance(previous, Element) or previous.tag not in INLINE or element.tag not in INLINE:
        return False
    if previous.tag == element.tag == "a":
        is_apart = previous.attr("href") != element.attr("href")
    else:
        before, first = previous.text, element.text[:1]
        is_initial = len(before) == 1 and before.isalpha()
        is_apart = before[-1:].isalnum() and (first.isupper() or first.isdecimal()) and not is_initial
    return is_apart and not is_hidden(previous) and element.closest("pre,code") is None


class _CollapsedText(StringIO):
    """Text whose white space is collapsed as it is added."""

    _after_space = True

    def add(self, text: str) -> None:
        text = _SPACES.sub(" ", printed(text))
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
            elif (text := stand_in(node)) is not None:
                buffer.add(text)
                buffer = _CollapsedText()
            elif node.tag in _WORD_BREAKS or stands_apart(node):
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
    for _ in range(4):  # nearly every label is one run of text in a few wrappers, perhaps beside an icon
        if len(node) == 1:
            node = node[0]
        else:
            worded = [child for child in node if child.text.strip()]
            if not worded:
                return ""
            if len(worded) > 1:
                break
            node = worded[0]
        if isinstance(node, Text):
            return shorten(node.data)
        if not isinstance(node, Element) or node.tag in UNSEEN or node.tag in stop_at or stand_in(node) is not None:
            break
    return shorten(" ".join(lines(element, stop_at=stop_at)))


def shorten(text: str) -> str:
    return collapse(text)[:MAX_LABEL].rstrip()


def collapse(text: str) -> str:
    return " ".join((text if text.isascii() else printed(text)).split())


def printed(text: str) -> str:
    """Return `text` without the characters that leave no mark, or that only an icon font can draw."""
    return _UNPRINTED.sub("", text)
