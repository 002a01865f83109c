"""Bodies are compressed, and stored once however many URLs or versions have them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from squeal.document import Document, read_stored
from squeal.store.compression import compress, decompress
from squeal.store.database import Store

_DOCUMENT = """SELECT s.text, b.zstd, d.content_type, d.encoding, d.is_html, d.title, d.lang FROM squeal_document d
    JOIN squeal_body b ON b.id = d.body_id JOIN squeal_string s ON s.id = d.url_id WHERE d.id = ?"""


class PackedBody(NamedTuple):
    sha256: bytes  # the identity: two bodies with one MD5 are easy to make
    md5: str
    size: int
    compressed: bytes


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
    ((_, document),) = load_documents(store, [document_id])
    return document


def load_documents(store: Store, document_ids: Iterable[int]) -> Iterator[tuple[int, Document]]:
    """Yield those of the documents that exist, with their ids. Only one body is in memory at a time."""
    for document_id in document_ids:
        for url, compressed, content_type, encoding, is_html, title, lang in store.rows(_DOCUMENT, (document_id,)):
            document = read_stored(url, decompress(compressed), content_type, encoding, bool(is_html))
            document.title, document.lang = title, lang  # which spares parsing the body for them
            yield document_id, document


def describe(store: Store, document_id: int | None) -> Description:
    """Return what was stored about a document. It is empty for a page that has none."""
    rows = store.rows(f"SELECT {', '.join(Description._fields)} FROM squeal_document WHERE id = ?", (document_id,))
    return Description(*rows[0]) if rows else Description()
