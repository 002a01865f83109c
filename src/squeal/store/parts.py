"""Keep the costly parts of documents, such as their text, so that the next statement need not parse them.

A part is kept with the body that it came from, which is stored once for each content hash. Keeping is best effort:
a reader never waits long for a writer, and nothing is kept in a read-only store or inside the user's transaction.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Collection, Generator, Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from squeal.document import Document
from squeal.document.problems import Kind
from squeal.errors import OperationalError
from squeal.store.compression import compress, decompress
from squeal.store.database import SHORT_BUSY_TIMEOUT, Row, Store, as_json
from squeal.store.parallel import Progress, read_documents
from squeal.version import __version__

# All three were chosen by judgement.
MAX_SHARE = 1 / 2  # of the store's file. Then no more is added, as a scan would evict just what it needs next
FEWEST_KEPT = 50  # documents; a statement that reads fewer is quick anyway, and writes nothing
_BATCH = 200  # documents in a transaction

_REVISION = 1  # raise it when a change to `document/` alters a kept part between releases
_STATE = f"parts of {__version__}, {_REVISION}"  # a row of squeal_derived with their size in bytes

# What a part depends on besides the body. The reader of a file that is not HTML may go by its URL.
_READING = "iif(d.is_html AND NOT :by_url, json_array(d.content_type, d.encoding), d.id)"
_JOIN_KEPT = f"""CROSS JOIN squeal_part p ON p.body_id = d.body_id AND p.reading = {_READING}
    AND p.name IN (SELECT :prefix || value FROM json_each(:names))"""
_NAME = "substr(p.name, length(:prefix) + 1)"

Packed = dict[str, bytes]  # by name


@dataclass(frozen=True)
class Parts:
    """Some parts of a document. `read(document, names)` gives each of the named ones, as a value that JSON can hold."""

    owner: str  # such as the relation, which keeps its parts' names apart from others
    names: Sequence[str]
    read: Callable[[Document, Collection[str]], Mapping[str, Any]]
    by_url: bool = True  # whether they can differ between two addresses of one body, as resolved links do

    def packed(self, document: Document, names: Collection[str]) -> Packed:
        """Read the named parts. Each is packed with the warnings, so that it is never used without them."""
        warnings: dict[tuple[str, str, Kind], None] = {}
        warn = document.warn
        document.warn = lambda cause, kind=Kind.OTHER: warnings.setdefault((document.url, cause, kind))
        try:
            found = self.read(document, names)
            if document.problem:  # of which an earlier reading of this document may have had the warning
                document.warn(document.problem)
        finally:
            document.warn = warn
        texts = {name: json.dumps([part, list(warnings)], ensure_ascii=False) for name, part in found.items()}
        return {name: compress(text.encode(errors="surrogatepass")) for name, text in texts.items()}


def attributes(document: Document, names: Collection[str]) -> dict[str, Any]:
    """Read the parts that are simply attributes of a document, such as `text`."""
    return {name: getattr(document, name) for name in names}


class ReportingJob(Progress, Protocol):
    def report_page(self, url: str, cause: str, kind: Kind) -> None: ...


class KeptParts:
    """Gives one statement the `parts` of stored documents: from the store if they are kept, and else by reading them.

    It keeps what it reads in batches, so it must be closed for the last batch to be kept.
    """

    def __init__(self, store: Store, job: ReportingJob, parts: Parts, load: Callable[[int], Document | None]) -> None:
        self._store, self._job, self._parts, self._load = store, job, parts, load
        self._parameters = {"prefix": f"{parts.owner}.", "names": as_json(parts.names), "by_url": parts.by_url}
        self._has_any = _kept_by_this_release(store) is not None
        self._may_keep = not store.is_read_only and not store.db.in_transaction
        self._unsaved: dict[int, Packed] = {}
        self._coming: set[int] = set()  # the documents that `_reading` has yet to give
        self._reading: Generator[None] | None = None
        self._asked = self._read_ahead = 0
        self.misses = 0  # how many of the documents asked for had to be read, ahead or on the spot

    def expect(self, document_ids: Iterable[int]) -> None:
        """Say which documents `get` will probably be asked for, in order, so that every core can read them."""
        missing = {document_id: list(self._parts.names) for document_id in document_ids}
        sql = f"SELECT d.id, {_NAME} FROM json_each(:ids) CROSS JOIN squeal_document d ON d.id = value {_JOIN_KEPT}"
        for document_id, name in self._kept(sql, ids=as_json(missing)):
            missing[document_id].remove(name)
        tasks = [(key, names) for key, names in missing.items() if names and key not in self._unsaved]
        self._stop_reading()
        self._coming, self._reading = {document_id for document_id, _ in tasks}, self._read(tasks)

    def is_expected(self, document_id: int) -> bool:
        return document_id in self._coming

    def get(self, document_id: int) -> dict[str, Any] | None:
        """Return a document's parts, reading those that are not kept. None if the document is gone."""
        self._asked += 1
        self.misses += document_id in self._coming
        # If the order was guessed wrongly, at most as much is read in vain as is wanted.
        while self._reading and document_id in self._coming and self._read_ahead < 2 * self._asked:
            next(self._reading, None)
        found = self._find(document_id)
        if missing := [name for name in self._parts.names if name not in found]:
            self.misses += 1
            if (document := self._load(document_id)) is None:
                return None
            found |= self._add(document_id, self._parts.packed(document, missing))
        return {name: self._unpacked(packed) for name, packed in found.items()}

    def close(self) -> None:
        self._stop_reading()
        if self.misses >= FEWEST_KEPT:
            self._save()

    def _read(self, tasks: Sequence[tuple[int, list[str]]]) -> Generator[None]:
        """Read one document at each step."""
        results = read_documents(self._store, self._job, self._parts.packed, tasks, load=self._load)
        with closing(results):
            for place, packed in results:
                self._add(tasks[place][0], packed)
                self._read_ahead += 1
                yield
        self._coming.clear()  # any that are left have been pruned meanwhile

    def _unpacked(self, packed: bytes) -> Any:
        part, warnings = json.loads(decompress(packed))
        for url, cause, kind in warnings:
            self._job.report_page(url, cause, Kind(kind))
        return part

    def _stop_reading(self) -> None:
        if self._reading:
            self._reading.close()

    def _find(self, document_id: int) -> Packed:
        found = dict(self._unsaved.get(document_id, ()))
        if len(found) < len(self._parts.names):
            sql = f"SELECT {_NAME}, p.zstd FROM squeal_document d {_JOIN_KEPT} WHERE d.id = :id"
            found.update(self._kept(sql, id=document_id))
        return found

    def _kept(self, sql: str, **parameters: Any) -> list[Row]:
        return self._store.rows(sql, self._parameters | parameters) if self._has_any else []

    def _add(self, document_id: int, packed: Packed) -> Packed:
        if len(self._unsaved) >= _BATCH:
            self._save()
        self._coming.discard(document_id)
        self._unsaved[document_id] = packed
        return packed

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, {}
        rows = [
            self._parameters | {"id": document_id, "name": name, "zstd": packed}
            for document_id, parts in unsaved.items()
            for name, packed in parts.items()
        ]
        if self._may_keep and rows:
            try:
                with self._store.writing(SHORT_BUSY_TIMEOUT):
                    self._may_keep = _insert_if_room(self._store, rows)
                self._has_any = True
            except OperationalError:
                self._may_keep = False


def _insert_if_room(store: Store, rows: Sequence[Mapping[str, Any]]) -> bool:
    if (kept := _kept_by_this_release(store)) is None:
        store.rows("DELETE FROM squeal_part; DELETE FROM squeal_derived WHERE name GLOB 'parts of *'")
    added = sum(len(row["zstd"]) for row in rows)
    if (kept or 0) + added > MAX_SHARE * (store.size() + added):
        return False
    # Another process, or another address of the same body, may have got there first.
    sql = f"""INSERT OR IGNORE INTO squeal_part SELECT d.body_id, {_READING}, :prefix || :name, :zstd
        FROM squeal_document d WHERE d.id = :id RETURNING length(zstd)"""
    added = sum(size for (size,) in store.db.executemany(sql, rows))
    store.rows("REPLACE INTO squeal_derived VALUES (?, ?)", (_STATE, (kept or 0) + added))
    return True


def drop_orphans(store: Store) -> None:
    """Drop the parts whose body or document is gone. The caller holds the write lock."""
    store.rows(
        """DELETE FROM squeal_part WHERE body_id NOT IN (SELECT id FROM squeal_body)
            OR (typeof(reading) = 'integer' AND reading NOT IN (SELECT id FROM squeal_document));
        UPDATE squeal_derived SET state = (SELECT coalesce(sum(length(zstd)), 0) FROM squeal_part)
            WHERE name GLOB 'parts of *'"""
    )


def kept_bytes(store: Store) -> int:
    return int(store.value("SELECT total(state) FROM squeal_derived WHERE name GLOB 'parts of *'"))


def _kept_by_this_release(store: Store) -> int | None:
    """Return the size of what this release has kept, or None if it has kept nothing."""
    size: int | None = store.value("SELECT state FROM squeal_derived WHERE name = ?", (_STATE,))
    return size
