"""Bytes to characters and trees, by the rules that browsers follow."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import TypeAlias

import turbohtml
from turbohtml import Element
from turbohtml.detect import Detection, detect  # the import also registers the whatwg-* codecs

Tree: TypeAlias = turbohtml.Document

_BYTE_ORDER_MARKS = {
    codecs.BOM_UTF8: "UTF-8",
    codecs.BOM_UTF16_LE: "UTF-16LE",
    codecs.BOM_UTF16_BE: "UTF-16BE",
}
_XML_OR_CSS_DECLARATION = re.compile(rb"""(?:<\?xml\s[^>]{0,100}?encoding\s*=\s*|@charset )["']([\w.:-]{1,40})""")
# The detector obeys a <meta> in its first 1,024 bytes, but in plain text that is only a quotation.
_PAST_META_PRESCAN = b" " * 1024
# Unrestricted, the detector takes one short Western file in six for another code page.
_OF_FILES = Detection(allowed=frozenset({"UTF-8", "UTF-8-SIG", "UTF-16LE", "UTF-16BE", "windows-1252"}))


def decode(body: bytes, encoding: str) -> str:
    """Return the characters that the parser sees in `body`. `encoding` is a WHATWG name, as in `Facts`."""
    mark = _byte_order_mark(body)
    return body[len(mark) :].decode(f"whatwg-{_BYTE_ORDER_MARKS.get(mark, encoding)}")


def parse_html(body: bytes, encoding: str | None, *, source_locations: bool = False) -> Tree:
    """Return the tree that a browser without scripts builds. With no encoding, find one as browsers do."""
    return turbohtml.parse(
        body,
        encoding=encoding,
        detect_encoding=True,
        source_locations=source_locations,
        allow_declarative_shadow_roots=False,
    )


def live_elements(tree: Tree, tags: Iterable[str] | None = None) -> Iterator[Element]:
    """Yield the elements, or those with these tags, except any in a template: a browser keeps those apart."""
    inert = template_contents(tree)
    return (element for element in tree.iter_elements(tags) if element not in inert)


def template_contents(tree: Tree) -> set[Element]:
    contents: set[Element] = set()
    for template in tree.iter_elements("template"):
        if template not in contents:
            contents.update(template.iter_elements())
    return contents


@lru_cache(maxsize=256)
def encoding_named(label: str | None) -> str | None:
    """Return the WHATWG name that `label` stands for, or None if browsers do not know it.

    >>> encoding_named("latin1")
    'windows-1252'
    """
    try:
        return turbohtml.parse(b"", encoding=label).encoding if label else None
    except LookupError:
        return None


def declared_encoding(body: bytes) -> str | None:
    """Return the encoding in a leading XML declaration or CSS `@charset`."""
    match = _XML_OR_CSS_DECLARATION.match(body)
    name = encoding_named(match[1].decode()) if match else None
    # A declaration that could be read as ASCII is wrong to say UTF-16.
    return "UTF-8" if name in ("UTF-16LE", "UTF-16BE") else name


def text_encoding(body: bytes, from_header: str | None) -> str:
    """Return the encoding of text that is not HTML."""
    stated = _BYTE_ORDER_MARKS.get(_byte_order_mark(body)) or from_header or declared_encoding(body)
    if stated:
        return stated
    if body.isascii() and b"\x1b" not in body:  # escapes may be ISO-2022-JP
        return "UTF-8"
    return detect(_PAST_META_PRESCAN + body).encoding or "windows-1252"


def file_encoding(data: bytes) -> str:
    """Return the Python codec of a user's file: UTF-8, UTF-16 or Windows-1252. A `<meta>` in it is not obeyed."""
    return "UTF-8" if data.isascii() else detect(data.replace(b"<", b" "), _OF_FILES).encoding or "windows-1252"


def _byte_order_mark(body: bytes) -> bytes:
    return next((mark for mark in _BYTE_ORDER_MARKS if body.startswith(mark)), b"")
