"""Whether a body is HTML, other text or binary, from its Content-Type and its first bytes."""

from __future__ import annotations

import codecs
import re
from enum import Enum, auto


class Kind(Enum):
    HTML = auto()
    XHTML = auto()
    TEXT = auto()
    BINARY = auto()


_ESSENCE = re.compile(r"\s*([\w.+-]+/[\w.+-]+)", re.ASCII)
_CHARSET = re.compile(r""";\s*charset\s*=\s*["']?\s*([\w.:-]+)""", re.ASCII | re.IGNORECASE)

# What servers send when they do not know.
_USELESS_TYPES = frozenset(
    {"", "unknown/unknown", "application/unknown", "application/octet-stream", "binary/octet-stream"}
)
_BINARY_FAMILIES = ("image/", "audio/", "video/", "font/", "application/pdf")

_SNIFFED_BYTES = 1445  # as many as browsers look at
_SIGNATURES = (b"%PDF-", b"\x89PNG", b"GIF87a", b"GIF89a", b"\xff\xd8\xff", b"PK\x03\x04", b"\x1f\x8b\x08")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0e-\x1a\x1c-\x1f]")
_HTML_OPENING = re.compile(
    r"""\s*(?:
        <\?xml[^>]*>\s*(?:<\?[^>]*>\s*|<!--.*?-->\s*)*+<(?:!doctype\s+)?html[\s>]
        | <!--
        | <(?:!doctype\s+html|html|head|body|title|meta|link|base|script|style|frameset|iframe|h[1-6]
            |div|table|center|font|pre|ul|ol|img|a|b|br|p)[\s/>]
    )""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)


def charset(content_type: str | None) -> str | None:
    """The charset parameter of a Content-Type header, as written."""
    match = _CHARSET.search(content_type or "")
    return match[1] if match else None


def kind_of(body: bytes, content_type: str | None) -> Kind:
    match = _ESSENCE.match(content_type or "")
    essence = match[1].lower() if match else ""
    if body.startswith(_SIGNATURES):
        return Kind.BINARY
    if essence == "text/html":
        return Kind.HTML
    if essence == "application/xhtml+xml":
        return Kind.XHTML
    if essence.endswith(("+xml", "+json")):
        return Kind.TEXT
    if essence.startswith(_BINARY_FAMILIES):
        return Kind.BINARY
    opening = _opening(body, charset(content_type) or "")
    if essence.startswith("text/"):
        return Kind.BINARY if "\0" in opening else Kind.TEXT
    if essence in _USELESS_TYPES and _HTML_OPENING.match(opening):
        return Kind.HTML
    return Kind.BINARY if _CONTROL.search(opening) else Kind.TEXT


def _opening(body: bytes, label: str) -> str:
    """The start of the body, decoded just well enough to tell markup and control characters."""
    start = body[:_SNIFFED_BYTES]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) or label.lower().startswith("utf-16"):
        return start.decode("utf-16", "replace")
    return start.removeprefix(codecs.BOM_UTF8).decode("latin-1")
