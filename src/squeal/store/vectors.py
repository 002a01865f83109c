"""Embeddings, saved by the model and the text that they were made from, so that a text is embedded only once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress

from squeal.errors import OperationalError
from squeal.store.database import SHORT_BUSY_TIMEOUT, Store, as_json


def digest(text: str) -> int:
    """Return the 64-bit number under which a text's vectors are saved."""
    import hashlib

    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:8], signed=True)


def saved(store: Store, model_id: int, digests: Iterable[int]) -> dict[int, bytes]:
    sql = "SELECT digest, vector FROM json_each(?) CROSS JOIN squeal_vector ON model_id = ? AND digest = value"
    return dict(store.db.execute(sql, (as_json(digests), model_id)))


def saved_after(store: Store, model_id: int, last_id: int) -> list[tuple[int, int, bytes]]:
    """Return the id, the digest and the vector of the next few thousand that were saved after the one with this id."""
    sql = "SELECT id, digest, vector FROM squeal_vector WHERE id > ? AND model_id = ? ORDER BY id LIMIT 5000"
    return store.rows(sql, (last_id, model_id))


def keep_with(store: Store, digests: Mapping[int, Iterable[int]]) -> None:
    """Hand the vectors of texts over to newer documents that have them too, so that they outlive the old versions."""
    if not store.is_read_only:
        store.db.executemany(
            "UPDATE squeal_vector SET document_id = ?1 "
            "WHERE digest IN (SELECT value FROM json_each(?2)) AND +document_id < ?1",
            [(document_id, as_json(own)) for document_id, own in digests.items()],
        )


def save(store: Store, model_id: int, rows: Sequence[tuple[int, int | None, bytes]]) -> None:
    """Save (digest, document id, vector) rows whose documents exist, unless the store is busy or read-only."""
    if kept := [(model_id, *row) for row in rows if row[1] is not None]:
        with suppress(OperationalError), store.writing(SHORT_BUSY_TIMEOUT):
            store.db.executemany(
                "INSERT OR IGNORE INTO squeal_vector (model_id, digest, document_id, vector) "
                "SELECT ?1, ?2, id, ?4 FROM squeal_document WHERE id = ?3",
                kept,
            )
