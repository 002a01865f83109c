"""Bold, italic and struck text.

Markdown cannot write emphasis that ends in punctuation right beside a letter, as in `**Note:**text`. For one such place
the parser's converter writes all the emphasis of a page as HTML. So it is given private characters instead, and only
those places become HTML afterwards.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from turbohtml import Element, Text

from squeal.document.visible import BLOCKS, HEADINGS


class _Kind(NamedTuple):
    tags: tuple[str, ...]
    delimiter: str
    start: str
    end: str


_KINDS = (
    _Kind(("em", "i"), "*", "\ue001", "\ue002"),
    _Kind(("strong", "b"), "**", "\ue003", "\ue004"),
    _Kind(("del", "s", "strike"), "~~", "\ue005", "\ue006"),
)
_KIND_OF_TAG = {tag: kind for kind in _KINDS for tag in kind.tags}
_PARAGRAPHS = tuple(BLOCKS - {"br"})
_MARKS = re.compile("[\ue001-\ue006]")


def mark(root: Element) -> None:
    for element in reversed(list(root.iter_elements(_KIND_OF_TAG))):  # inner ones first, so that the marks nest
        kind = _KIND_OF_TAG[element.tag]
        element.tag = "span"
        is_redundant = element.closest(",".join(("code", *kind.tags, *(HEADINGS if "b" in kind.tags else ()))))
        if is_redundant is None and element.text.strip() and next(element.iter_elements(_PARAGRAPHS), None) is None:
            element.insert(0, Text(kind.start))
            element.append(Text(kind.end))
            for line_break in element.select("br:not(code *)"):
                line_break.insert_before(Text(kind.end))
                line_break.insert_after(Text(kind.start))


def write(markdown: str) -> str:
    for kind in _KINDS:
        markdown = _write_kind(markdown.replace(kind.end + kind.start, ""), kind)
    return _MARKS.sub("", markdown)


def _write_kind(markdown: str, kind: _Kind) -> str:
    def written(found: re.Match[str]) -> str:
        before, words, after = found[1].partition(found[1].strip() or found[1] + " ")
        if not _MARKS.sub("", words).strip():
            return found[1]
        opens = before or words[0].isalnum() or not markdown[found.start() - 1 : found.start()].isalnum()
        closes = after or words[-1].isalnum() or not markdown[found.end() : found.end() + 1].isalnum()
        start, end = (kind.delimiter,) * 2 if opens and closes else (f"<{kind.tags[0]}>", f"</{kind.tags[0]}>")
        return before + start + words + end + after

    return re.sub(f"{kind.start}([^{kind.start}{kind.end}]*){kind.end}", written, markdown)
