"""Read a source file so that it can be written back byte for byte."""

from __future__ import annotations

from contextlib import suppress
from typing import NamedTuple

from squeal.document.decoding import file_encoding, parse_html, text_encoding
from squeal.document.files import Unreadable
from squeal.document.occurrences import Scan, scan_css, scan_html
from squeal.formats.markup.prose import scan_plain

FORMAT_OF_SUFFIX = {
    **dict.fromkeys(("html", "htm", "xhtml"), "html"),
    **dict.fromkeys(("md", "markdown", "mdx"), "markdown"),
    "css": "css",
    "pdf": "pdf",
    "rst": "rst",
    "txt": "text",
}


class Decoded(NamedTuple):
    text: str
    codec: str
    mark: str = ""  # the byte-order mark, which is not in `text`

    def encode(self, text: str) -> bytes:
        return (self.mark + text).encode(self.codec)


def format_of(name: str) -> str | None:
    _, dot, suffix = name.rpartition(".")
    return FORMAT_OF_SUFFIX.get(suffix.lower()) if dot else None


def decode(data: bytes, format: str | None) -> Decoded:
    """Decode a file so that encoding it gives the same bytes. One that is not Unicode is read as a browser would."""
    codec = file_encoding(data)
    if codec == "windows-1252":
        codec = (parse_html(data, None).encoding if format == "html" else text_encoding(data, None)) or codec
    with suppress(UnicodeError, LookupError):
        if (text := data.decode(codec)).encode(codec) == data:
            return Decoded(text.removeprefix("\ufeff"), codec, "\ufeff" * text.startswith("\ufeff"))
    return Decoded(data.decode("latin-1"), "latin-1")  # it keeps any bytes


def scan_file(data: bytes, format: str | None, for_repair: bool = False) -> Scan:
    """Find the links in a file's bytes. Raises Unreadable if they are not text in an encoding that `decode` knows."""
    if format == "pdf":
        return _scan_pdf(data)
    text = decode(data, format).text
    return unless_binary(scan(text, format, for_repair), text)


def unless_binary(found: Scan, text: str) -> Scan:
    if "\0" in text and not found.links:  # a stray NUL among readable links does no harm
        raise Unreadable(
            "its links cannot be read: it is binary, UTF-32, or UTF-16 without a byte-order mark (save it as UTF-8)"
        )
    return found


def _scan_pdf(data: bytes) -> Scan:
    from squeal.document.pdf.reader import PdfDocument

    document = PdfDocument("", data)
    if document.fragment_names() is None:
        raise Unreadable(f"its links cannot be read: {document.problem}")
    return document.link_occurrences(for_repair=False)


def scan(text: str, format: str | None, for_repair: bool = False) -> Scan:
    match format:
        case "html":
            return scan_html(text, for_repair)
        case "markdown":
            from squeal.formats.markup.markdown import scan_markdown

            return scan_markdown(text)
        case "css":
            return scan_css(text)
        case "rst":
            from squeal.formats.markup.rst import scan_rst

            return scan_rst(text)
    return scan_plain(text)
