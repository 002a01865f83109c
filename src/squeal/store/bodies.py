"""Bodies are compressed, and stored once however many URLs or versions have them."""

from __future__ import annotations

from typing import NamedTuple

from squeal.store.compression import compress, decompress
from squeal.store.database import Store


class PackedBody(NamedTuple):
    sha256: bytes  # the identity: two bodies with one MD5 are easy to make
    md5: str
    size: int
    compressed: bytes


class Document(NamedTuple):
    url: str
    body: bytes
    encoding: str | None  # None if the body is not text
    is_html: bool


class Description(NamedTuple):
    title: str | None = None
    lang: str | None = None
    canonical_url: str | None = None
    noindex: bool = False
    needs_javascript: bool = False


def pack(body: bytes) -> PackedBody:
    import hashlib

    md5 = hashlib.md5(body, usedforsecurity=False).hexdigest()
    return PackedBody(hashlib.sha256(body).digest(), md5, len(body), compress(body))


def load_document(store: Store, document_id: int) -> Document:
    ((url, compressed, encoding, is_html),) = store.rows(
        "SELECT s.text, b.zstd, d.encoding, d.is_html FROM squeal_document d "
        "JOIN squeal_body b ON b.id = d.body_id JOIN squeal_string s ON s.id = d.url_id WHERE d.id = ?",
        (document_id,),
    )
    return Document(url, decompress(compressed), encoding, bool(is_html))


def describe(store: Store, document_id: int | None) -> Description:
    """Empty for a page that has no document."""
    rows = store.rows(f"SELECT {', '.join(Description._fields)} FROM squeal_document WHERE id = ?", (document_id,))
    return Description(*rows[0]) if rows else Description()
