"""Read a source file so that it can be written back byte for byte."""

from __future__ import annotations

import codecs
from contextlib import suppress
from typing import NamedTuple

from squeal.document.decoding import parse_html, text_encoding
from squeal.document.occurrences import Scan, scan_html

FORMAT_OF_SUFFIX = {
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("md", "markdown", "mdx"), "markdown"),
    "rst": "rst",
    "txt": "text",
}

_MARKS = {  # UTF-32's little-endian mark begins with UTF-16's
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    codecs.BOM_UTF8: "utf-8",
}


class Decoded(NamedTuple):
    text: str
    codec: str
    mark: bytes = b""

    def encode(self, text: str) -> bytes:
        return self.mark + text.encode(self.codec)


def format_of(name: str) -> str | None:
    _, dot, suffix = name.rpartition(".")
    return FORMAT_OF_SUFFIX.get(suffix.lower()) if dot else None


def decode(data: bytes, format: str | None) -> Decoded:
    mark = next(filter(data.startswith, _MARKS), b"")
    body, codec = data[len(mark) :], _MARKS.get(mark, "utf-8")
    with suppress(UnicodeError):
        return Decoded(body.decode(codec), codec, mark)
    codec = (parse_html(body, None).encoding if format == "html" else text_encoding(body, None)) or codec
    with suppress(UnicodeError, LookupError):
        if (text := body.decode(codec)).encode(codec) == body:
            return Decoded(text, codec, mark)
    return Decoded(body.decode("latin-1"), "latin-1", mark)  # it keeps any bytes


def scan(text: str, format: str | None, for_repair: bool = False) -> Scan:
    match format:
        case "html":
            return scan_html(text, for_repair)
        case "markdown":
            from squeal.formats.markup.markdown import scan_markdown

            return scan_markdown(text)
        case "rst":
            from squeal.formats.markup.rst import scan_rst

            return scan_rst(text)
    from squeal.formats.markup.plain import scan_plain

    return scan_plain(text)
