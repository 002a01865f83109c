"""Picking the reader for a body, from its Content-Type and its first bytes (MIME sniffing)."""

from __future__ import annotations

import codecs
import re
from collections.abc import Mapping
from functools import cache
from importlib import import_module

from squeal.document.base import Document
from squeal.document.files import GZIP, gunzip_start

# Every body is one of these, which is read by their reader unless its own type has one.
_GENERAL_TYPES = HTML, XHTML, TEXT, BINARY = (
    "text/html",
    "application/xhtml+xml",
    "text/plain",
    "application/octet-stream",
)

PDF = "application/pdf"

# The type under which the browser's output is stored. No server sends it.
RENDERED = "text/html; charset=utf-8; source=browser"

# A reader is named and not imported, so that its parser is loaded only when a body needs it.
READERS = {
    HTML: "squeal.document.html:HtmlDocument",
    RENDERED: "squeal.document.rendered:RenderedDocument",
    XHTML: "squeal.document.html:XhtmlDocument",
    TEXT: "squeal.document.plain:TextDocument",
    BINARY: "squeal.document.base:Document",
    PDF: "squeal.document.pdf.reader:PdfDocument",
}
# A CSV or xlsx file may come under any general type, and keeps that reader's other parts.
_WITH_TABLES = {
    READERS[HTML]: "squeal.document.data_files:HtmlDataFile",
    READERS[TEXT]: "squeal.document.data_files:TextDataFile",
    READERS[BINARY]: "squeal.document.data_files:DataFile",
}
# These are chosen by how a text starts too, since it is served under many types.
_JSON_READER = "squeal.document.plain:JsonDocument"
_XML_READER = "squeal.document.plain:DataDocument"
_GZIPPED = {
    _JSON_READER: "squeal.document.gzipped:GzippedJson",
    _XML_READER: "squeal.document.gzipped:GzippedData",
}

_ESSENCE = re.compile(r"\s*([\w.+-]+/[\w.+-]+)", re.ASCII)
_CODE_OR_DATA = re.compile(r"(?![^;]*xhtml)[^;]*(?:/css|script|json|xml)\b", re.IGNORECASE)
_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?\s*([\w.:-]+)""", re.ASCII | re.IGNORECASE)
_TABLE_NAME = re.compile(r"""filename\*?\s*=\s*(?:"[^"]*|[^";]*)\.[ct]sv(?:\.gz)?\s*(?:[";]|$)""", re.IGNORECASE)

# What servers send when they do not know.
_USELESS_TYPES = frozenset(
    {"", "unknown/unknown", "application/unknown", "application/octet-stream", "binary/octet-stream"}
)
_BINARY_FAMILIES = ("image/", "audio/", "video/", "font/")

_SNIFFED_BYTES = 1445  # as many as browsers look at
_SIGNATURES = {
    b"%PDF-": PDF,
    b"\x89PNG": "image/png",
    b"GIF87a": "image/gif",
    b"GIF89a": "image/gif",
    b"\xff\xd8\xff": "image/jpeg",
    b"PK\x03\x04": None,  # many types are zip or gzip files, so only the header can tell which
    b"\x1f\x8b\x08": None,
}
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
# Left uncompiled until it is needed, because every command imports this module.
_HTML_OPENING = r"""(?isx)\s*(?:
        <\?xml[^>]*>\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+)?html[\s>]
        | <!--
        | <(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|frameset|iframe|h[1-6]
            |div|table|center|font|pre|ul|ol|img|a|b|br|p)[\s/>]
    )"""
_JSON_OPENING = r"""\s*(?:\[\s*)*(?:\{\s*"(?:[^"\\\n]|\\.)*"\s*:|(?:\[\s*\]|\{\s*\})\s*\Z)"""
_XML_OPENING = r"\s*<(?:\?xml|rss|feed)[\s>]"


def stated_type(headers: Mapping[str, str]) -> str | None:
    """Return the Content-Type to read a response by. A download with the name of a table is one, whatever its type.

    Other files need no name, since their first bytes tell them.
    """
    content_type = headers.get("content-type")
    if not _TABLE_NAME.search(headers.get("content-disposition", "")[:_SNIFFED_BYTES]):
        return content_type
    charset = _charset(content_type)
    return f"text/csv; charset={charset}" if charset else "text/csv"


def read_response(url: str, body: bytes, content_type: str | None) -> Document:
    """Read a response from `url`, given its raw Content-Type header. Any bytes will do."""
    from squeal.document.decoding import encoding_named

    reader = _reader(url, body, content_type, _general_type(body, content_type))
    document = reader.from_response(url, body, encoding_named(_charset(content_type)))
    return _labelled(document, content_type)


def read_stored(url: str, body: bytes, content_type: str | None, encoding: str | None, is_html: bool) -> Document:
    """Read a body again, given what a store or a lake kept of its `Facts`."""
    document = _reader(url, body, content_type, HTML if is_html else TEXT if encoding else BINARY)(url, body, encoding)
    return _labelled(document, content_type)


def _labelled(document: Document, content_type: str | None) -> Document:
    document.charset = _charset(content_type)
    document.is_prose = not _CODE_OR_DATA.match(content_type or "")
    return document


def read_html(markup: str, url: str = "") -> Document:
    return read_stored(url, markup.encode(errors="replace"), HTML, "UTF-8", is_html=True)


def media_type(body: bytes, content_type: str | None) -> str:
    """Return the type that a body's first bytes show, or else the one that its header gives."""
    if _is_pdf(body, content_type):
        return PDF
    by_signature = next((name for signature, name in _SIGNATURES.items() if body.startswith(signature)), None)
    return by_signature or _essence(content_type) or BINARY


def needs_worker(body: bytes, content_type: str | None) -> bool:
    """Return whether a body's reader runs native code that only a worker process may load."""
    return media_type(body, content_type) == PDF


def _is_pdf(body: bytes, content_type: str | None) -> bool:
    """Return whether a body is a PDF, even behind junk such as a script's warning. A page may only quote a header."""
    if not _PDF_HEADER.search(body, 0, _SNIFFED_BYTES):
        return False
    has_binary_objects = b"endobj" in body and b"\0" in body
    return _essence(content_type) == PDF or has_binary_objects or body[-64:].rstrip(b"\0\t\n\r ").endswith(b"%%EOF")


def _reader(url: str, body: bytes, content_type: str | None, general_type: str) -> type[Document]:
    from squeal.document.sheets.sniffing import is_data_file

    own_type = RENDERED if content_type == RENDERED else media_type(body, content_type)
    if own_type == PDF and general_type != BINARY:  # a page that was sent in place of the file
        own_type = general_type
    name = READERS[own_type if own_type in READERS and own_type not in _GENERAL_TYPES else general_type]
    if name in _WITH_TABLES and is_data_file(url, body, _essence(content_type)):
        name = _WITH_TABLES[name]
    if name == READERS[TEXT]:
        name = _data_reader(own_type, _opening(body, "")) or name
    elif name == READERS[BINARY] and body.startswith(GZIP):
        inner = _data_reader("", _opening(gunzip_start(body, _SNIFFED_BYTES), ""))
        name = _GZIPPED[inner] if inner else name
    return _loaded(name)


@cache
def _loaded(name: str) -> type[Document]:
    module, _, attribute = name.partition(":")
    reader: type[Document] = getattr(import_module(module), attribute)
    return reader


def _data_reader(own_type: str, opening: str) -> str | None:
    """Return the reader of a text that is JSON or XML."""
    if own_type.endswith(("/json", "+json")) or re.match(_JSON_OPENING, opening):
        return _JSON_READER
    return _XML_READER if own_type.endswith(("/xml", "+xml")) or re.match(_XML_OPENING, opening) else None


def _essence(content_type: str | None) -> str:
    """Return the media type without its parameters."""
    match = _ESSENCE.match(content_type or "")
    return match[1].lower() if match else ""


def _charset(content_type: str | None) -> str | None:
    match = _CHARSET.search(content_type or "")
    return match[1] if match else None


def _general_type(body: bytes, content_type: str | None) -> str:
    essence = _essence(content_type)
    if body.startswith(tuple(_SIGNATURES)) or _is_pdf(body, content_type):
        return BINARY
    if essence == HTML:
        return _type_served_as_html(_opening(body, ""))
    if essence == XHTML:
        return essence
    if essence.endswith(("+xml", "+json")):
        return TEXT
    if essence.startswith(_BINARY_FAMILIES):
        return BINARY
    opening = _opening(body, _charset(content_type) or "")
    if essence == PDF:
        return HTML if re.match(_HTML_OPENING, opening) else TEXT if _data_reader("", opening) else BINARY
    if essence.startswith("text/") or essence.endswith(("/json", "/xml")):
        return BINARY if "\0" in opening else TEXT
    if essence in _USELESS_TYPES and re.match(_HTML_OPENING, opening):
        return HTML
    return BINARY if _CONTROL.search(opening) else TEXT


def _type_served_as_html(opening: str) -> str:
    """Return the type of what a script may have sent without naming one. XML keeps the title that a browser shows."""
    if re.match(_JSON_OPENING, opening):
        return TEXT
    return XHTML if re.match(_XML_OPENING, opening) and not re.match(_HTML_OPENING, opening) else HTML


def _opening(body: bytes, label: str) -> str:
    """Return the start of the body, decoded just well enough to tell markup and control characters."""
    start = body[:_SNIFFED_BYTES]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or label.lower().startswith("utf-16"):
        return start.decode("utf-16", "replace")
    return start.removeprefix(codecs.BOM_UTF8).decode("latin-1")
