"""Keep what was costly to work out: for the whole store until it changes, and for a document for ever.

Keeping is best effort, so that a reader neither waits for a writer nor fails on a read-only store.
"""

from __future__ import annotations

import json
from array import array
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, Protocol

from squeal.errors import OperationalError
from squeal.store.compression import decompress
from squeal.store.database import Row, Store
from squeal.store.generation import generation
from squeal.store.visits import pages_sql

PATIENCE = 0.25  # seconds
_BATCH = 500  # documents in a transaction
_KEPT_RESULTS = 20


class Work(Protocol):
    """What analysis needs of a job."""

    @property
    def read_time(self) -> int: ...

    def check_cancelled(self) -> None: ...


class GoodPage(NamedTuple):
    url: str
    url_id: int
    document_id: int


class TextBody(NamedTuple):
    body: bytes
    encoding: str
    is_html: bool
    title: str | None
    lang: str | None


def good_pages(store: Store, read_time: int) -> list[GoodPage]:
    """The pages that ranks and duplicates are about, sorted by URL."""
    pages = pages_sql("?1", "v.url_id = v.final_url_id", "v.verdict = 'ok'", "v.document_id IS NOT NULL")
    return sorted(map(GoodPage._make, store.rows(f"SELECT url, url_id, document_id FROM ({pages})", (read_time,))))


def urls_of(store: Store, url_ids: Iterable[int]) -> dict[int, str]:
    sql = "SELECT s.id, s.text FROM json_each(?) CROSS JOIN squeal_string s ON s.id = value"
    return dict(store.db.execute(sql, (json.dumps(list(set(url_ids))),)))


def kept_columns(
    store: Store,
    job: Work,
    name: str,
    types: str,
    make_rows: Callable[[], Iterable[Sequence[float]]],
    read_at: int | None = None,
) -> list[Sequence[Any]]:
    """The columns of `make_rows()`. `types` has `q` for each of integers, and `d` for each of reals.

    As plain arrays they are written in a moment and read without numpy, however many pages there are.
    `read_at` is the generation at which the caller began to read what `make_rows` uses, if that was before now.
    """
    # The generation is read first, so that a change meanwhile makes the result stale.
    key = (name, generation(store) if read_at is None else read_at, job.read_time)
    packed = store.value("SELECT columns FROM squeal_result WHERE (name, generation, horizon) = (?, ?, ?)", key)
    if packed is None:
        rows = list(make_rows())
        packed = b"".join(array(code, [row[n] for row in rows]).tobytes() for n, code in enumerate(types))
        with suppress(OperationalError), store.writing(PATIENCE):
            store.rows("REPLACE INTO squeal_result VALUES (?, ?, ?, ?)", (*key, packed))
            store.rows(
                "DELETE FROM squeal_result WHERE generation < ? OR rowid <= last_insert_rowid() - ?",
                (key[1], _KEPT_RESULTS),
            )
    size = len(packed) // len(types)
    return [array(code, packed[n * size : (n + 1) * size]) for n, code in enumerate(types)]


def kept_for_documents(
    store: Store, job: Work, table: str, pages: Sequence[GoodPage], read: Callable[[TextBody], Any]
) -> dict[int, Any]:
    """What `read` makes of each body, by document id, for those of the pages that are text."""
    values: dict[int, Any] = {}
    document_ids = sorted(page.document_id for page in pages)
    for start in range(0, len(document_ids), _BATCH):
        job.check_cancelled()
        batch = document_ids[start : start + _BATCH]
        values.update(_with_ids(store, f"SELECT document_id, value FROM {table} WHERE document_id", batch))
        new = []
        for document_id, compressed, encoding, is_html, *described in _with_ids(
            store,
            "SELECT d.id, b.zstd, d.encoding, d.is_html, d.title, d.lang FROM squeal_document d "
            "CROSS JOIN squeal_body b ON b.id = d.body_id WHERE d.encoding IS NOT NULL AND d.id",
            [document_id for document_id in batch if document_id not in values],
        ):
            job.check_cancelled()
            new.append((document_id, read(TextBody(decompress(compressed), encoding, bool(is_html), *described))))
        if new:
            values.update(new)
            with suppress(OperationalError), store.writing(PATIENCE):
                # The document may have been pruned meanwhile.
                store.db.executemany(f"REPLACE INTO {table} SELECT id, ?2 FROM squeal_document WHERE id = ?1", new)
    return values


def _with_ids(store: Store, select: str, ids: Sequence[int]) -> Iterable[Row]:
    return store.db.execute(f"{select} IN (SELECT value FROM json_each(?))", (json.dumps(ids),))
