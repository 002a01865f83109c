"""The marks that refer to footnotes."""

from __future__ import annotations

import re

from turbohtml import Element, Node

_MARK = re.compile(r"(?:\[[^\]]{1,30}\]|[*†‡§¶]|\s)+(?::[\s\d–-]+)?")  # a page number may follow
_LINKED_MARK = re.compile(r"[\[(]?(?:\w{1,3}|[*†‡§¶]+)[\])]?")
_MAX_NODES = 3  # a mark is a few characters; this keeps the work small where `sup` elements nest


def remove_marks(root: Node) -> None:
    """Take the footnote marks out of a tree. A raised number that is no link may be a power, so it stays."""
    for element in list(root.iter_elements(("sup", "a"))):
        if len(element) <= _MAX_NODES and _is_mark(element):
            element.extract()


def _is_mark(element: Element) -> bool:
    if element.attr("role") == "doc-noteref":
        return True
    text = element.text.strip()
    if element.tag == "sup":
        return bool(_MARK.fullmatch(text)) or any(map(_leads_to_note, element.iter_elements("a")))
    return _leads_to_note(element) and (bool(_MARK.fullmatch(text)) or element.select_one("sup") is not None)


def _leads_to_note(link: Element) -> bool:
    text = link.text.strip()
    return "#" in (link.attr("href") or "") and bool(_LINKED_MARK.fullmatch(text) or _MARK.fullmatch(text))
