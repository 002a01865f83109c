"""Bodies are compressed, and stored once however many URLs or versions have them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import lru_cache, partial
from typing import NamedTuple

from squeal.document import Document, read_stored
from squeal.store.compression import compress, decompress
from squeal.store.database import Store, as_json
from squeal.store.hiding import is_hidden

MAX_SHARED_BYTES = 512 * 2**20  # of parsed documents for one statement; chosen by judgement

_DOCUMENT = """SELECT s.text, b.zstd, d.content_type, d.encoding, d.is_html, d.title, d.lang, e.zstd
    FROM squeal_document d JOIN squeal_body b ON b.id = d.body_id JOIN squeal_string s ON s.id = d.url_id
    LEFT JOIN squeal_extract e ON e.document_id = d.id WHERE d.id = ?"""
_AMONG = "json_each(?) CROSS JOIN squeal_document d ON d.id = value"


class PackedBody(NamedTuple):
    sha256: bytes  # the identity: two bodies with one MD5 are easy to make
    md5: str
    size: int
    compressed: bytes


class PackedDocument(NamedTuple):
    """A document as it is stored, which is small enough to send to another process."""

    url: str
    compressed: bytes
    content_type: str | None
    encoding: str | None
    is_html: bool
    title: str | None
    lang: str | None
    extract: bytes | None

    def unpacked(self) -> Document:
        body = decompress(self.compressed)
        document = read_stored(self.url, body, self.content_type, self.encoding, bool(self.is_html))
        document.title, document.lang = self.title, self.lang  # which spares parsing the body for them
        if self.extract:
            document.extract = decompress(self.extract)
        return document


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


def keep(store: Store, body: PackedBody) -> int:
    """Store a body unless it is there already, and return its id. The caller holds the write lock."""
    if known := store.value("SELECT id FROM squeal_body WHERE sha256 = ?", (body.sha256,)):
        return int(known)
    sql = "INSERT INTO squeal_body (sha256, bytes, zstd) VALUES (?, ?, ?)"
    store.rows(sql, (body.sha256, body.size, body.compressed))
    return store.db.last_insert_rowid()


def load_document(store: Store, document_id: int) -> Document:
    ((_, document),) = load_documents(store, [document_id])
    return document


def load_documents(store: Store, document_ids: Iterable[int]) -> Iterator[tuple[int, Document]]:
    """Yield those of the documents that exist, with their ids. Only one body is in memory at a time."""
    for document_id in document_ids:
        if packed := packed_document(store, document_id):
            yield document_id, packed.unpacked()


def packed_document(store: Store, document_id: int) -> PackedDocument | None:
    return next(map(PackedDocument._make, store.rows(_DOCUMENT, (document_id,))), None)


class DocumentCache:
    """The documents that the running statement has read, so that its relations and functions share one parse.

    A statement goes through all its pages once for each relation, and then a least-recently-used cache that is too
    small never hits. So the first documents are kept until `MAX_SHARED_BYTES` is reached, and beyond that only the
    latest two, which serve the columns of one row.
    """

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: dict[int, Document | None] = {}
        self._room = 0
        self._read: Callable[[int], Document | None] = self._load

    def get(self, document_id: int) -> Document | None:
        return self._kept.get(document_id) or self._read(document_id)

    @contextmanager
    def for_statement(self, passes: int, warn: Callable[..., None]) -> Iterator[None]:
        """Cache inside the block, for a statement that makes this many passes over its pages.

        Nothing is kept after it, because the id of a document that was rolled back is used again. `warn` gets the
        URL, and then the arguments of each `Document.warn`.
        """

        def read(document_id: int) -> Document | None:
            if document := self._load(document_id):
                document.warn = partial(warn, document.url)
            return document

        outer = self._kept, self._room, self._read
        self._kept, self._room, self._read = {}, MAX_SHARED_BYTES if passes > 1 else 0, lru_cache(2)(read)
        try:
            yield
        finally:
            self._kept, self._room, self._read = outer

    def _load(self, document_id: int) -> Document | None:
        if is_hidden(self._store, document_id):
            return None
        document = dict(load_documents(self._store, [document_id])).get(document_id)
        if document and self._room and (size := _size_when_parsed(document.body)) <= self._room:
            self._kept[document_id] = document
            self._room -= size
        return document


def _size_when_parsed(body: bytes) -> int:
    """Estimate the memory of a parsed document. The factors cover that measured on real, dense and tiny pages."""
    return 8000 + 14 * len(body) + 550 * body.count(b"<")


def shells_among(store: Store, document_ids: Iterable[int | None]) -> dict[int, bool]:
    """Return the ids of the documents that are empty until scripts fill them, each with whether those have run."""
    sql = f"SELECT d.id, d.steps IS NOT NULL FROM {_AMONG} WHERE d.needs_javascript"
    return dict(store.rows(sql, (as_json(document_ids),)))


def other_types_among(store: Store, document_ids: Iterable[int | None]) -> dict[int, str | None]:
    """Return the Content-Type of each document that is not HTML. Only those can lack a part."""
    sql = f"SELECT d.id, d.content_type FROM {_AMONG} WHERE NOT d.is_html"
    return dict(store.rows(sql, (as_json(document_ids),)))


def describe(store: Store, document_id: int | None) -> Description:
    """Return what was stored about a document. It is empty for a page that has none."""
    rows = store.rows(f"SELECT {', '.join(Description._fields)} FROM squeal_document WHERE id = ?", (document_id,))
    return Description(*rows[0]) if rows else Description()


def noindex_among(store: Store, document_ids: Iterable[int]) -> set[int]:
    """Return the ids of the documents that ask not to be indexed."""
    return {row[0] for row in store.rows(f"SELECT d.id FROM {_AMONG} WHERE d.noindex", (as_json(document_ids),))}
